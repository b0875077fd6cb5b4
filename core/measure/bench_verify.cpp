// The part of Bench that compares results.

#include "core/measure/bench.h"

#include "core/model/isl_tools.h"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <isl/aff.h>

namespace espalier {
namespace {

/// The largest number by which a loop's value is divided.
long largestTile(const Tree& tree) {
  constexpr long mostTile = 1L << 20;
  long tile = 1;
  for (const LoopRef& loop : allLoops(tree))
    isl::manage(isl_union_pw_aff_get_pw_aff_list(loopAt(tree, loop).value.get()))
        .foreach ([&](const isl::pw_aff& value) {
          for (const isl::aff& piece : piecesOf(value))
            for (int at = 0; at < isl_aff_dim(piece.get(), isl_dim_div); ++at) {
              const isl::aff quotient = isl::manage(isl_aff_get_div(piece.get(), at));
              const isl::val divisor = isl::manage(isl_aff_get_denominator_val(quotient.get()));
              tile = std::max(tile, toLong(divisor.min(mostTile)));
            }
        });
  return tile;
}

/// The relative error that reordered sums may have; 0 if none are reordered.
double toleranceOf(const Program& program) {
  constexpr double single = 1e-3;
  constexpr double full = 1e-9;
  double tolerance = 0;
  for (const Statement& statement : program.statements)
    for (const Access& access : statement.accesses)
      if (statement.reassociated && access.writes())
        tolerance = std::max(
            tolerance,
            program.array(access.array).type.find("float") != std::string::npos ? single : full);
  return tolerance;
}

/// The tree with its parallel and vector loops run backwards by one thread, as they may be.
Tree inAnotherOrder(const Tree& root) {
  Tree result = root;
  root.walk([&](const Tree& node, const Path& path) {
    if (node.as<Band>() == nullptr)
      return;
    Band band = *node.as<Band>();
    for (Loop& loop : band.loops) {
      if (loop.parallel || loop.vector)
        loop.value = times(loop.value, -1);
      loop.parallel = loop.vector = false;
    }
    band.isolated.reset();
    result = result.replaced(path, result.at(path).withContent(band));
  });
  return result;
}

/// Subnormal numbers carry few digits, and are slow.
long unsuitable(const Census& census) {
  return census.nonFinite + (census.subnormal > census.changed / 100 ? census.subnormal : 0);
}

long comparable(const Census& census) {
  return census.changed - census.nonFinite;
}

std::string describe(Flavour flavour) {
  const std::array kinds = {"random", "positive", "symmetric and diagonally dominant",
                            "small and positive"};
  return fmt::format("Random data of both signs does not suit this code, so the data is {}.",
                     kinds.at(static_cast<size_t>(flavour)));
}

std::string describeReference(InputKind kind) {
  return kind == InputKind::C    ? "the original source"
         : kind == InputKind::Ir ? "the original IR"
                                 : "the code of the original tree";
}

} // namespace

bool Bench::verify(const State& state, const Verdict& verdict, const Version& version, int threads,
                   Measurement& result) {
  const double tolerance = toleranceOf(*state.program);
  std::vector<Trial> trials;
  analyse([&] {
    places_ = placesOf(*setup_.original.program, setup_.settings.contents);
    for (Place& place : places_)
      place.role = roleIn(*state.program, place);
    trials = smallTrials(state, verdict);
  });
  const auto fail = [&](const std::string& why) {
    result.verification = why;
    result.verification.front() = why.starts_with("the ") ? 'T' : why.front();
    result.verification += '.';
    return false;
  };

  report("Verifying", 0.2);
  std::set<Sizes> compared;
  for (Trial& trial : trials) {
    try {
      runOriginalOnSuitableData(trial);
    } catch (const Crashed&) {
      continue; // The user's code need not work at sizes that the user never asked for.
    }
    result.sizes = trial.sizes;
    if (const auto difference = check(trial, version, threads, tolerance))
      return fail(*difference);
    compared.insert(trial.sizes);
    likelyFlavour_ = trial.flavour;
  }

  shownTiming_ = glimpse_();
  report("Verifying", 0.25);
  Trial& trial = timedTrial();
  report("Verifying" + atSizes(trial.sizes), 0.4);
  trial.flavour = std::max(trial.flavour, likelyFlavour_);
  runOriginalOnSuitableData(trial);
  result.sizes = trial.sizes;
  if (const auto difference = check(trial, version, threads, tolerance))
    return fail(*difference);
  holdsTimedData_ = true;
  compared.erase(trial.sizes);
  if (verdict.witness && verdict.witness->cause == Witness::Cause::Unordered)
    if (const auto difference = checkOtherOrder(state, trials, tolerance))
      return fail(*difference + ", when its parallel iterations run last to first");

  const Census& census = trial.census;
  if (census.changed == 0)
    return fail("Nothing was compared: the original code changes no result" + atSizes(trial.sizes));
  if (comparable(census) <= census.nonFinite)
    return fail(
        fmt::format("Nothing was verified: {} of the original's {} results are NaN or infinite{}, "
                    "on every kind of data tried. Set the arrays' contents",
                    census.nonFinite, census.changed, atSizes(trial.sizes)));

  result.verification = fmt::format(
      "{} {} {} {}{}{}.", census.changed, census.changed == 1 ? "result matches" : "results match",
      describeReference(setup_.input.kind),
      tolerance > 0 ? fmt::format("within {:g}", tolerance) : "bit for bit", atSizes(trial.sizes),
      compared.empty() ? "" : fmt::format(", and so do those at {} other sizes", compared.size()));
  result.notes = notesOn(trial, tolerance, verdict);
  return true;
}

std::vector<std::string> Bench::notesOn(const Trial& trial, double tolerance,
                                        const Verdict& verdict) const {
  std::vector<std::string> notes;
  if (verdict.refused())
    notes.emplace_back(
        "The schedule is not known to be legal: other data or sizes may give wrong results.");
  if (trial.flavour != Flavour::Signed)
    notes.push_back(describe(trial.flavour));
  if (trial.footprints.indexLimit > 0)
    notes.push_back(
        fmt::format("Some subscripts depend on data, so random integers lie from 0 to {}.",
                    trial.footprints.indexLimit - 1));
  for (const auto& [array, expression] : setup_.settings.contents)
    notes.push_back(fmt::format("{} holds {}.", array, expression));
  if (trial.census.nonFinite > 0)
    notes.push_back(fmt::format("{} of the results are NaN or infinite, and prove nothing.",
                                trial.census.nonFinite));
  if (tolerance > 0)
    notes.push_back(
        fmt::format("Sums are reordered, so a result may differ by {:g} of its own size, or of "
                    "the mean size in its array if that is larger.",
                    tolerance));
  return notes;
}

std::vector<Bench::Trial> Bench::smallTrials(const State& state, const Verdict& verdict) const {
  std::vector<Sizes> all = sizer_->awkward(largestTile(state.tree));
  if (verdict.witness) {
    const auto& values = verdict.witness->params;
    all.insert(all.begin(), sizer_->nearest({values.begin(), values.end()}));
  }
  std::vector<Trial> trials;
  for (const Sizes& sizes : all)
    trials.push_back(trialAt(sizes, static_cast<int>(trials.size()) + 1));
  return trials;
}

void Bench::runOriginal(Trial& trial) {
  prepare(trial);
  driver_->run(strictOriginal_, 1, 1, trial.limit);
  trial.census = driver_->keep();
}

/// Tries the kinds of data from the trial's own on, until the results are ordinary numbers. Failing
/// that it takes the best, and throws if every one crashed.
void Bench::runOriginalOnSuitableData(Trial& trial) {
  constexpr int kinds = static_cast<int>(Flavour::Small) + 1;
  const auto first = static_cast<int>(trial.flavour);
  std::optional<Trial> best;
  std::string crash;
  for (int tried = 0; tried < kinds; ++tried) {
    trial.flavour = static_cast<Flavour>((first + tried) % kinds);
    try {
      runOriginal(trial);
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
  runOriginal(trial = *best);
}

/// The original may be far slower than `code`, so it only tries the kinds of data at a small size.
double Bench::loadTimedData(const Runnable& code, double limit) {
  constexpr double fewInstances = 2e6;
  Trial& trial = timedTrial();
  if (!timedDataSuits_) {
    Sizes sizes;
    analyse([&] { sizes = sizer_->reduced(trial.sizes, fewInstances); });
    if (sizes != trial.sizes) {
      Trial small = trialAt(sizes, 0);
      runOriginalOnSuitableData(small);
      trial.flavour = std::max(trial.flavour, small.flavour);
    }
  }
  for (;; trial.flavour = static_cast<Flavour>(static_cast<int>(trial.flavour) + 1)) {
    const bool last = timedDataSuits_ || trial.flavour == Flavour::Small;
    prepare(trial);
    try {
      const double seconds = driver_->run(code.version, code.threads, 1, limit);
      if (unsuitable(driver_->keep()) == 0 || last) {
        timedDataSuits_ = true;
        return seconds;
      }
    } catch (const Crashed&) {
      if (last)
        throw;
    }
  }
}

std::optional<std::string> Bench::check(const Trial& trial, const Version& version, int threads,
                                        double tolerance) {
  driver_->run(version, threads, 1, trial.limit);
  return driver_->compare(tolerance);
}

/// Threads need not lose a race in any run, so this takes an order that they could have taken.
std::optional<std::string> Bench::checkOtherOrder(const State& state, std::vector<Trial> trials,
                                                  double tolerance) {
  const BuildJob job =
      plan_.generated(codeOf(state.with(inAnotherOrder(state.tree))), Purpose::Verify);
  const Version version{job.what, buildWith({job}).front().path};
  trials.push_back(timedTrial());
  for (Trial& trial : trials) {
    if (trial.census.changed == 0 && &trial != &trials.back())
      continue;
    runOriginal(trial);
    if (auto difference = check(trial, version, 1, tolerance))
      return difference;
  }
  return {};
}

} // namespace espalier
