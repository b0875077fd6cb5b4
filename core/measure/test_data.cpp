#include "core/measure/test_data.h"

#include "core/measure/measurement.h"
#include "core/target/cache.h"

#include <fmt/format.h>

#include <climits>

namespace espalier {
namespace {

constexpr double wantedSeconds = 0.2;
/// About what a statement takes in a loop that is not vectorised.
constexpr double typicalInstanceSeconds = 1e-9;
/// The rest of the memory is left to the system and to Espalier itself.
constexpr double memoryShare = 0.8;

} // namespace

long unsuitable(const Census& census) {
  return census.nonFinite + (census.subnormal > census.changed / 100 ? census.subnormal : 0);
}

TestData::TestData(const BenchSetup& setup, Builder& builder)
    : setup_(setup), builder_(builder),
      usableMemory_(memoryShare * setup.executor->probe().memory) {
  setup_.analyse([&] {
    sizer_.emplace(withExtents(setup_.original.program, setup_.settings.extents), *setup_.assumed,
                   setup_.settings.sizes);
    places_ = placesOf(*setup_.original.program, setup_.settings.contents);
  });
  if (!sizer_->adjustable())
    requireRoom(trialAt(proposedSizes(), 0));
}

Sizes TestData::proposedSizes() const {
  Sizes sizes;
  setup_.analyse(
      [&] { sizes = sizer_->atScale(sizer_->scaleFor(wantedSeconds / typicalInstanceSeconds)); });
  return sizes;
}

Trial TestData::trialAt(const Sizes& sizes, int seed) const {
  // Far more than any statement takes, even on a busy machine.
  constexpr double leastLimit = 10;
  constexpr double secondsPerInstance = 2e-7;
  Trial trial{.sizes = sizes, .limit = setup_.settings.patience, .seed = seed};
  setup_.analyse([&] {
    trial.footprints = sizer_->workload().footprints(sizes);
    trial.footprints.indices = firstIndices_;
    if (trial.limit <= 0)
      trial.limit = leastLimit + secondsPerInstance * sizer_->workload().instances(sizes);
  });
  return trial;
}

Trial TestData::trialOf(double instances) const {
  Sizes sizes;
  setup_.analyse([&] { sizes = sizer_->atScale(sizer_->scaleFor(instances)); });
  Trial trial = trialAt(sizes, 0);
  trial.flavour = likelyFlavour_;
  return trial;
}

Trial& TestData::timedTrial() {
  if (timed_)
    return *timed_;
  long scale = 1;
  if (sizer_->adjustable()) {
    // Remembered, so that every state of the region is timed at the same sizes.
    const std::string key = builder_.timedOriginal().library + toString(setup_.settings.sizes) +
                            toString(setup_.settings.extents);
    if (const auto record = recall(*setup_.executor, key)) {
      scale = std::stol(record->at(0));
    } else {
      setup_.progress("Choosing sizes", 0.3);
      scale = sizer_->workload().dependsOnData() ? calibrateByTrying() : calibrate();
      remember(*setup_.executor, key, {std::to_string(scale)});
    }
  }
  Sizes sizes;
  setup_.analyse([&] { sizes = sizer_->atScale(scale); });
  timed_ = trialAt(sizes, 0);
  timed_->replayed = replayedAt(setup_.settings, *setup_.original.program->region, sizes);
  coverCall(timed_->replayed, places_, timed_->footprints);
  timed_->footprints.room = std::max(moderateBytes, usableMemory_ / 3 - timed_->footprints.bytes);
  return *timed_;
}

/// The model tells neither the work nor the memory of code that depends on data. So this starts
/// small, and gives only a scale at which the original has run.
long TestData::calibrateByTrying() {
  constexpr int rounds = 10;
  constexpr double growth = 24;
  double wanted = 2e4;
  std::optional<long> good;
  long scale = 0;
  for (int round = 0; round < rounds; ++round) {
    const long previous = scale;
    Sizes sizes;
    setup_.analyse([&] { sizes = sizer_->atScale(scale = sizer_->scaleFor(wanted)); });
    if (scale == previous)
      break;
    Trial trial = trialAt(sizes, 0);
    trial.flavour = likelyFlavour_;
    try {
      loadSuitable(trial);
    } catch (const Crashed&) {
      if (good)
        break;
      wanted /= growth;
      continue;
    }
    good = scale;
    const double factor =
        std::min(wantedSeconds / driver().run(builder_.timedOriginal(), 1, 1, trial.limit),
                 moderateBytes / std::max(trial.footprints.bytes, 1.0));
    if (factor < 3)
      break;
    wanted *= std::min(factor / 1.5, growth);
  }
  return good.value_or(scale);
}

/// Grows the sizes in a few steps, since an instance costs more as the data leaves the caches.
long TestData::calibrate() {
  constexpr int rounds = 5;
  constexpr double growth = 16;
  double wanted = 1e6;
  long scale = 0;
  for (int round = 0; round < rounds; ++round) {
    const long previous = scale;
    Sizes sizes;
    double instances = 0;
    setup_.analyse([&] {
      sizes = sizer_->atScale(scale = sizer_->scaleFor(wanted));
      instances = std::max(sizer_->workload().instances(sizes), 1.0);
    });
    if (scale == previous || instances < wanted / 2)
      break;
    Trial trial = trialAt(sizes, 0);
    trial.flavour = likelyFlavour_;
    load(trial);
    double factor = 0;
    try {
      factor = wantedSeconds / driver().run(builder_.timedOriginal(), 1, 1, trial.limit);
    } catch (const Crashed&) {
      break; // Verification looks for data that suits it, and reports the crash if there is none.
    }
    wanted = instances * std::min(factor, std::max(growth, factor / 8));
    if (factor > 0.25 && factor < 4) {
      setup_.analyse([&] { scale = sizer_->scaleFor(wanted); });
      break;
    }
  }
  return scale;
}

void TestData::setRolesFor(const Program& program) {
  setup_.analyse([&] {
    places_ = placesOf(*setup_.original.program, setup_.settings.contents);
    for (Place& place : places_)
      place.role = roleIn(program, place);
  });
}

void TestData::requireRoom(const Trial& trial) const {
  // The driver holds the data for a run, the input, and the expected results.
  const double needed = 3 * trial.footprints.bytes;
  if (needed > usableMemory_)
    throw Error(
        fmt::format("cannot run{}: that needs {} of memory, and this machine has {} to give. "
                    "Choose smaller sizes",
                    atSizes(trial.sizes), formatBytes(needed), formatBytes(usableMemory_)));
}

void TestData::load(const Trial& trial) {
  requireRoom(trial);
  ++loads_;
  driver().prepare(places_, trial.sizes, trial.footprints, trial.flavour, trial.seed, trial.oddity);
  if (trial.replayed.call)
    driver().replay(replayRequest(trial.replayed, places_));
}

/// Loads a captured call, unless its results would prove nothing, as when it repeats the call
/// before it. The trial then keeps only the call's integers, or after a crash nothing of it.
bool TestData::suitsAsCaptured(Trial& trial, bool wantsResults) {
  try {
    loadWithResults(trial);
    if (trial.census.changed > 2 * trial.census.nonFinite || !wantsResults)
      return true;
    trial.replayed.integersOnly = true;
  } catch (const Crashed&) {
    trial.replayed = {};
  }
  return false;
}

void TestData::grow(Trial& trial, const Outgrown& overrun) const {
  Footprints& footprints = trial.footprints;
  for (const auto& [place, range] : overrun.reached) {
    Box& box = footprints.boxes.at(places_.at(place).array);
    const auto length = [](std::pair<long, long> ends) {
      return static_cast<double>(ends.second - ends.first + 1);
    };
    double bytes = (length(range) - length(box.front())) *
                   static_cast<double>(places_[place].element.type.bytes());
    for (std::size_t dimension = 1; dimension < box.size(); ++dimension)
      bytes *= length(box[dimension]);
    box.front() = range;
    footprints.bytes += bytes;
    footprints.room -= bytes;
  }
}

void TestData::tryTimedOriginal(const Trial& trial) {
  const Version& original = builder_.timedOriginal();
  load(trial);
  driver().run(original, builder_.threadsOfOriginal(), 1, trial.limit);
}

bool TestData::crashesTimedOriginal(const Trial& trial) {
  try {
    tryTimedOriginal(trial);
  } catch (const Crashed&) {
    return true;
  }
  return false;
}

void TestData::loadWithResults(Trial& trial) {
  // New elements that hold subscripts can lead further still.
  constexpr int rounds = 6;
  for (int round = 1;; ++round) {
    load(trial);
    driver().run(builder_.shared().strictOriginal, 1, 1, trial.limit);
    try {
      trial.census = driver().keep();
      return;
    } catch (const Outgrown& overrun) {
      grow(trial, overrun);
      if (round == rounds || trial.footprints.room < 1)
        throw;
    }
  }
}

/// Tries the kinds of data from the trial's own on. The driver is left with the best, if that
/// has results.
std::optional<Trial> TestData::bestFlavour(const Trial& trial, bool wantsResults,
                                           std::string& crash) {
  constexpr int kinds = static_cast<int>(Flavour::Small) + 1;
  const auto badness = [&](const Census& census) {
    return wantsResults && census.changed == 0 ? LONG_MAX : unsuitable(census);
  };
  std::optional<Trial> best;
  for (int tried = 0, crashes = 0; tried < kinds; ++tried) {
    Trial next = best.value_or(trial);
    next.flavour = static_cast<Flavour>((static_cast<int>(trial.flavour) + tried) % kinds);
    try {
      loadWithResults(next);
    } catch (const Crashed& failure) {
      crash = crash.empty() ? failure.what() : crash;
      // The later kinds have the same integers.
      if (++crashes == 2 && !best && trial.footprints.indexLimit > 0)
        break;
      continue;
    }
    if (badness(next.census) == 0)
      return next;
    if (!best || badness(next.census) < badness(best->census))
      best = next;
    if (tried > 0 && best->census.changed == 0)
      return best;
  }
  if (best)
    loadWithResults(*best);
  return best;
}

void TestData::loadSuitable(Trial& trial, bool wantsResults) {
  if (trial.replayed.call && !trial.replayed.integersOnly && suitsAsCaptured(trial, wantsResults))
    return;
  // Whether anything changes may hang on a few scalars, as on the start of a search for a minimum.
  // Odd seeds also give few different integers, so that tests for equality succeed.
  constexpr int furtherSeeds = 5;
  const bool byData = trial.footprints.indexLimit > 0;
  std::string crash;
  std::optional<Trial> idle;
  for (Trial next = trial;;) {
    Indices& indices = next.footprints.indices;
    try {
      if (const std::optional<Trial> best = bestFlavour(next, wantsResults, crash)) {
        if (!wantsResults || best->census.changed > 0) {
          trial = *best;
          return;
        }
        idle = idle ? idle : best;
      }
    } catch (const Hung&) {
      if (!byData || indices == Indices::Trees)
        throw;
      indices = firstIndices_ = indices < Indices::Chains ? Indices::Chains : Indices::Trees;
      continue;
    }
    if (idle && next.footprints.passedValues &&
        std::ranges::any_of(places_, [](const Place& place) { return place.value.has_value(); }))
      next.footprints.passedValues = false;
    else if (idle && next.seed < trial.seed + furtherSeeds)
      ++next.seed;
    else if (byData && indices < Indices::Trees)
      indices = static_cast<Indices>(static_cast<int>(indices) + 1);
    else
      break;
  }
  if (!idle)
    throw Crashed(crash + ". If it needs special data, set the arrays' contents");
  loadWithResults(trial = *idle);
}

Driver& TestData::driver() {
  if (!driver_)
    driver_.emplace(*setup_.executor, builder_.shared().driver, builder_.shared().glue,
                    usableMemory_, setup_.cancel);
  return *driver_;
}

} // namespace espalier
