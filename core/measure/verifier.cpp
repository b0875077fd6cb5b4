#include "core/measure/verifier.h"

#include "core/legality/source_promises.h"
#include "core/model/isl_tools.h"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <isl/aff.h>

namespace espalier {
namespace {

/// Two ways of rounding the same code give errors of a similar size, but not the same. An original
/// that uses more than this share of the tolerance leaves too little for a correct transformation.
constexpr double originalShare = 0.01;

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

/// The relative error that rounding in another order may cause in an array's elements. Each is far
/// above the error of a sum of a million terms, and far below that of a wrong term.
double roundingOf(const Array& array) {
  constexpr double single = 1e-3;
  constexpr double full = 1e-9;
  return array.type.isFloating() &&
                 array.type.bits <= (array.type.kind == Type::Kind::Complex ? 64 : 32)
             ? single
             : full;
}

/// Whether the source's own threads update a floating element in an order of their own.
bool isReorderedByThreads(const Program& program, const Statement& statement,
                          const Access& access) {
  const Array& array = program.array(access.array);
  return array.type.isFloating() &&
         (statement.exclusive ||
          std::ranges::count(clausesOn(program, statement, array), DataClause::Kind::Reduction,
                             &DataClause::kind) > 0);
}

/// The relative error that reordered sums may have; 0 if none are reordered.
double strictToleranceOf(const Program& program) {
  double tolerance = 0;
  for (const Statement& statement : program.statements)
    for (const Access& access : statement.accesses)
      if (access.writes() &&
          (statement.reassociated || isReorderedByThreads(program, statement, access)))
        tolerance = std::max(tolerance, roundingOf(program.array(access.array)));
  return tolerance;
}

/// The user's flags may let the compiler fuse or reorder any operation, in any type that is used.
double timedToleranceOf(const Program& program) {
  double tolerance = 0;
  for (const Statement& statement : program.statements)
    for (const Access& access : statement.accesses)
      tolerance = std::max(tolerance, roundingOf(program.array(access.array)));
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

std::string describe(Flavour flavour) {
  const std::array kinds = {"random", "positive", "symmetric and diagonally dominant",
                            "small and positive"};
  return fmt::format("Random data of both signs does not suit this code, so the data is {}.",
                     kinds.at(static_cast<size_t>(flavour)));
}

std::vector<std::string> notesOnIntegers(const Footprints& footprints,
                                         const std::vector<Place>& places) {
  std::vector<std::string> notes;
  if (footprints.indexLimit > 0)
    notes.push_back(
        footprints.indices >= Indices::Chains
            ? "Some subscripts depend on data, so each integer in an array points to an earlier "
              "one."
            : fmt::format("Some subscripts depend on data, so random integers lie from 0 to {}.",
                          footprints.usedLimit() - 1));
  const std::array kinds = {"", "the offsets of rows", "the starts of rows", "the ends of rows",
                            "counts"};
  for (const Place& place : places)
    if (const auto found = footprints.bounds.find(place.array);
        found != footprints.bounds.end() && place.contents.empty())
      notes.push_back(fmt::format("{} holds {}, below {}.", place.label,
                                  kinds.at(static_cast<size_t>(found->second.kind)),
                                  found->second.limit));
  return notes;
}

} // namespace

Verifier::Verifier(const BenchSetup& setup, Builder& builder, TestData& data, const State& state,
                   const Verdict& verdict, const StateBuilds& builds)
    : setup_(setup), builder_(builder), data_(data), state_(state), verdict_(verdict),
      builds_(builds), threads_(builds.strict.threads),
      strictTolerance_(strictToleranceOf(*state.program)),
      timedTolerance_(timedToleranceOf(*state.program)),
      guardCheck_(setup, builder, data, state, builds, strictTolerance_) {
  data_.setRolesFor(*state.program);
}

Verifier::Difference Verifier::atAwkwardSizes(Measurement& result) {
  std::vector<Sizes> all;
  setup_.analyse([&] {
    all = data_.sizer().awkward(largestTile(state_.tree));
    if (verdict_.witness) {
      const auto& values = verdict_.witness->params;
      all.insert(all.begin(), data_.sizer().nearest({values.begin(), values.end()}));
    }
  });
  int seed = 0;
  for (const Sizes& sizes : all) {
    Trial trial = data_.trialAt(sizes, ++seed);
    try {
      data_.loadSuitable(trial);
    } catch (const Crashed&) {
      continue; // The user's code need not work at sizes that the user never asked for.
    }
    result.sizes = sizes;
    try {
      if (Difference difference = checkBothBuilds(trial))
        return difference;
    } catch (const Crashed&) {
      if (data_.crashesTimedOriginal(trial))
        continue;
      throw;
    }
    data_.setLikelyFlavour(trial.flavour);
    if (!fallback_)
      compared_.push_back(std::move(trial));
  }
  return guardCheck_.run(all);
}

Verifier::Difference Verifier::atTimedSizes(Measurement& result) {
  Trial& trial = data_.timedTrial();
  const std::string where = atSizes(trial.sizes);
  setup_.progress("Verifying" + where, 0.4);
  trial.flavour = std::max(trial.flavour, data_.likelyFlavour());
  trial.footprints.indices = std::max(trial.footprints.indices, data_.firstIndices());
  data_.loadSuitable(trial, true);
  result.sizes = trial.sizes;
  try {
    if (Difference difference = checkBothBuilds(trial))
      return difference;
  } catch (const Crashed&) {
    data_.tryTimedOriginal(trial); // If that crashes too, it gets the blame.
    throw;
  }
  if (fallback_)
    return fallback_;
  if (verdict_.witness && verdict_.witness->cause == Witness::Cause::Unordered)
    if (const Difference difference = checkOtherOrder())
      return *difference + ", when its parallel iterations run last to first";

  const Census& census = trial.census;
  if (census.changed == 0)
    return checkEndings(trial, result);
  if (census.changed <= 2 * census.nonFinite)
    return fmt::format(
        "Nothing was verified: {} of the original's {} results are NaN or infinite{}, "
        "on every kind of data tried. Set the arrays' contents",
        census.nonFinite, census.changed, where);

  std::set<Sizes> others;
  for (const Trial& other : compared_)
    others.insert(other.sizes);
  others.erase(trial.sizes);
  result.verification = fmt::format(
      "{} {} {} {}{}{}.", census.changed, census.changed == 1 ? "result matches" : "results match",
      setup_.input.frontEnd().reference,
      strictTolerance_ > 0 ? fmt::format("within {:g}", strictTolerance_) : "bit for bit", where,
      others.empty() ? "" : fmt::format(", and so do those at {} other sizes", others.size()));
  result.verification += guardCheck_.summary();
  result.notes = notesOn(trial);
  return {};
}

Verifier::Difference Verifier::run(const Trial& trial, const Runnable& code, double tolerance) {
  data_.driver().run(code.version, code.threads, 1, trial.limit);
  if (!data_.driver().fallback())
    return data_.driver().compare(tolerance);
  fallback_ = data_.driver().fallback();
  return {};
}

Verifier::Difference Verifier::checkBothBuilds(Trial& trial) {
  fallback_.reset();
  Difference strict = run(trial, {builds_.strict.version, threads_}, strictTolerance_);
  if (strict && threadsChangeTheOriginal(trial)) {
    threads_ = 1;
    strict = run(trial, {builds_.strict.version, threads_}, strictTolerance_);
  }
  if (strict || fallback_)
    return strict;
  if (const Difference difference = checkTimedBuild(trial))
    return fmt::format("{}, when it is built as it is timed, with {}", *difference,
                       fmt::join(setup_.settings.flags, " "));
  return {};
}

/// An iterative solver magnifies the rounding errors of the source's own parallel sums.
bool Verifier::threadsChangeTheOriginal(Trial& trial) {
  if (threads_ == 1 || strictTolerance_ == 0 || state_.program->region->threading.shares.empty())
    return false;
  data_.loadWithResults(trial);
  const bool changes =
      run(trial, {builder_.timedOriginal(), threads_}, originalShare * strictTolerance_)
          .has_value();
  data_.loadWithResults(trial);
  return changes;
}

/// Some code magnifies rounding errors beyond any tolerance. So the timed build is at fault only if
/// the original, built with the same flags, stays close to the strict results.
Verifier::Difference Verifier::checkTimedBuild(Trial& trial) {
  const Runnable timed{builds_.timed.version, threads_};
  timedBuildUnjudged_ = false;
  Difference difference = run(trial, timed, timedTolerance_);
  if (!difference)
    return {};
  const Runnable original{builder_.timedOriginal(), 1};
  // A difference may end the driver, so each further run starts from a new input.
  data_.loadWithResults(trial);
  if (!run(trial, original, originalShare * timedTolerance_))
    return difference;
  data_.load(trial);
  data_.driver().run(original.version, 1, 1, trial.limit);
  data_.driver().keep();
  timedBuildUnjudged_ = run(trial, timed, timedTolerance_).has_value();
  data_.loadWithResults(trial);
  return {};
}

/// A race may not show in any one run, so this takes an order that the threads could have taken.
Verifier::Difference Verifier::checkOtherOrder() {
  const Runnable code = builder_.single(state_.with(inAnotherOrder(state_.tree)), Purpose::Verify);
  std::vector<Trial> trials = compared_;
  std::erase_if(trials, [](const Trial& trial) { return trial.census.changed == 0; });
  trials.push_back(data_.timedTrial());
  for (Trial& trial : trials) {
    data_.loadWithResults(trial);
    if (Difference difference = run(trial, code, strictTolerance_))
      return difference;
  }
  return {};
}

/// Loops that only check their data, and call `exit` or `abort` on a fault, have no results. Both
/// builds have returned as the original does on one kind of data, so this looks for a kind on which
/// the original ends the process.
Verifier::Difference Verifier::checkEndings(const Trial& returning, Measurement& result) {
  const std::string where = atSizes(returning.sizes);
  const bool computes = std::ranges::count(data_.places(), Place::Role::Result, &Place::role) > 0;
  Trial trial = returning;
  const auto endingOf = [&](const Runnable& code) -> std::string {
    data_.load(trial);
    try {
      data_.driver().run(code.version, code.threads, 1, trial.limit);
    } catch (const Ended& end) {
      return end.how;
    }
    return "";
  };
  for (const Flavour flavour : {Flavour::Signed, Flavour::Positive}) {
    trial.flavour = flavour;
    const std::string expected = computes ? "" : endingOf({builder_.shared().strictOriginal});
    if (expected.empty())
      continue;
    for (const Runnable& code : {builds_.strict, builds_.timed})
      if (const std::string own = endingOf(code); own != expected)
        return fmt::format("the original code {}{}, but the transformed code {}", expected, where,
                           own.empty() ? "returned" : own);
    data_.loadWithResults(trial = returning);
    result.verification =
        fmt::format("The loops compute no result. Both versions returned on one kind of data, and "
                    "{} on another{}.",
                    expected, where);
    result.notes = notesOn(trial);
    return {};
  }
  return "Nothing was compared: the original code changes no result" + where;
}

std::vector<std::string> Verifier::notesOn(const Trial& trial) const {
  std::vector<std::string> notes;
  if (verdict_.refused())
    notes.emplace_back(
        "The schedule is not known to be legal: other data or sizes may give wrong results.");
  if (builds_.pragmasOff)
    notes.emplace_back("The loops ran without OpenMP, because the file as it was loaded means "
                       "something else with it. An export with OpenMP runs your own loops.");
  if (!trial.footprints.passedValues)
    notes.emplace_back("With the scalars that the file's own call passes, the original changes "
                       "nothing, so they are random.");
  if (threads_ == 1 && builds_.timed.threads > 1)
    notes.emplace_back(
        "The results were compared on one thread. On several, they depend on which thread gets "
        "which iteration, or on a promise of your directive that random data does not keep.");
  if (trial.flavour != Flavour::Signed)
    notes.push_back(describe(trial.flavour));
  for (const std::string& note : trial.replayed.call
                                     ? notesOnReplay(trial.replayed, data_.places())
                                     : notesOnIntegers(trial.footprints, data_.places()))
    notes.push_back(note);
  if (const std::set<std::string>& missing = data_.driver().standIns(); !missing.empty())
    notes.push_back(
        fmt::format("This file does not define {}, so both versions called {} nothing.",
                    fmt::join(missing, ", "),
                    missing.size() == 1 ? "a stand-in that does" : "stand-ins that do"));
  for (const auto& [array, expression] : setup_.settings.contents)
    notes.push_back(fmt::format("{} holds {}.", array, expression));
  if (trial.census.nonFinite > 0)
    notes.push_back(fmt::format("{} of the results are NaN or infinite, and prove nothing.",
                                trial.census.nonFinite));
  if (strictTolerance_ > 0)
    notes.push_back(
        fmt::format("Sums are reordered, so a result may differ by {:g} of its own size, or of "
                    "the mean size in its array if that is larger.",
                    strictTolerance_));
  if (timedBuildUnjudged_)
    notes.push_back(fmt::format(
        "The results of the timed build could not be compared, because under these flags those "
        "of the original itself change by more than {:g}.",
        originalShare * timedTolerance_));
  return notes;
}

} // namespace espalier
