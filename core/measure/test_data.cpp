#include "core/measure/test_data.h"

#include "core/measure/own_pragmas.h"
#include "core/target/cache.h"

#include <fmt/format.h>

namespace espalier {
namespace {

constexpr double wantedSeconds = 0.2;
/// About what a statement takes in a loop that is not vectorised.
constexpr double typicalInstanceSeconds = 1e-9;
/// The rest of the memory is left to the system and to Espalier itself.
constexpr double memoryShare = 0.8;

/// "1.5 GB"
std::string formatBytes(double bytes) {
  for (const char* unit : {"kB", "MB", "GB"}) {
    bytes /= 1000;
    if (bytes < 999.5)
      return fmt::format("{:.3g} {}", bytes, unit);
  }
  return fmt::format("{:.3g} TB", bytes / 1000);
}

} // namespace

long unsuitable(const Census& census) {
  return census.nonFinite + (census.subnormal > census.changed / 100 ? census.subnormal : 0);
}

TestData::TestData(const BenchSetup& setup, Builder& builder)
    : setup_(setup), builder_(builder),
      usableMemory_(memoryShare * setup.executor->probe().memory) {
  setup_.analyse([&] {
    sizer_.emplace(setup_.original.program, *setup_.assumed, setup_.settings.sizes);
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
    const std::string key = builder_.timedOriginal().library + toString(setup_.settings.sizes);
    if (const auto record = recall(*setup_.executor, key)) {
      scale = std::stol(record->at(0));
    } else {
      scale = calibrate();
      remember(*setup_.executor, key, {std::to_string(scale)});
    }
  }
  Sizes sizes;
  setup_.analyse([&] { sizes = sizer_->atScale(scale); });
  return timed_.emplace(trialAt(sizes, 0));
}

/// Grows the sizes in a few steps, since an instance costs more as the data leaves the caches.
long TestData::calibrate() {
  constexpr int rounds = 5;
  constexpr double growth = 16;
  setup_.progress("Choosing sizes", 0.3);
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

std::vector<SourcePragma> TestData::pragmasInForce() const {
  if (!asksForOpenMp(setup_.input, setup_.settings.flags))
    return {};
  return pragmasIn(*setup_.original.program->region, setup_.input.file.pragmas);
}

void TestData::setRolesFor(const Program& program) {
  setup_.analyse([&] {
    places_ = placesOf(*setup_.original.program, setup_.settings.contents);
    for (Place& place : places_)
      place.role = roleIn(program, place, pragmasInForce());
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
}

void TestData::loadWithResults(Trial& trial) {
  load(trial);
  driver().run(builder_.shared().strictOriginal, 1, 1, trial.limit);
  trial.census = driver().keep();
}

void TestData::loadSuitable(Trial& trial) {
  constexpr int kinds = static_cast<int>(Flavour::Small) + 1;
  const auto first = static_cast<int>(trial.flavour);
  std::optional<Trial> best;
  std::string crash;
  for (int tried = 0; tried < kinds; ++tried) {
    trial.flavour = static_cast<Flavour>((first + tried) % kinds);
    try {
      loadWithResults(trial);
    } catch (const Crashed& failure) {
      crash = crash.empty() ? failure.what() : crash;
      continue;
    }
    if (unsuitable(trial.census) == 0)
      return;
    if (!best || unsuitable(trial.census) < unsuitable(best->census))
      best = trial;
  }
  if (!best)
    throw Crashed(crash + ". If it needs special data, set the arrays' contents");
  loadWithResults(trial = *best);
}

Driver& TestData::driver() {
  if (!driver_)
    driver_.emplace(*setup_.executor, builder_.shared().driver, builder_.shared().glue,
                    usableMemory_, setup_.cancel);
  return *driver_;
}

} // namespace espalier
