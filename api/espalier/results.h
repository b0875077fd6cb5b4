#pragma once

// Errors, verdicts and timings. Include <espalier/espalier.h>.

#include <map>
#include <optional>
#include <stdexcept>
#include <string>
#include <vector>

namespace espalier::api {

/// What every call throws on bad input. The message names the thing, the cause and the way on.
class Error : public std::runtime_error {
public:
  using std::runtime_error::runtime_error;
};

/// What a call throws if Schedule::cancel() or LoadOptions::interrupted stopped it.
class Cancelled : public Error {
public:
  using Error::Error;
};

/// One execution of a statement.
struct Instance {
  std::string statement;
  std::vector<std::string> iterators;
  std::vector<long> iteration; ///< A value for each iterator, as the source counts.
  int line = 0;
};

/// The smallest pair of instances that a schedule puts in the wrong order, or in none.
struct Witness {
  std::string cause; ///< "reversed", "unordered", "overlap", "lost" or "duplicated".
  std::string kind;  ///< Of the dependence: "flow", "anti" or "output".
  std::string array; ///< Empty where the input states dependences without accesses.
  std::vector<long> element;
  std::map<std::string, long> params; ///< The sizes at which this pair exists.
  Instance source;                    ///< Runs first in the original.
  Instance sink;
  std::string loop; ///< The loop at which the order breaks, if one does.
};

struct Verdict {
  enum class Kind {
    Legal,     ///< Every dependence is kept, for all values of the parameters.
    Illegal,   ///< Some dependence is broken.
    Unknown,   ///< The time limit passed.
    Unchecked, ///< The input has no accesses or dependences.
  };
  Kind kind = Kind::Legal;
  std::string reason;    ///< Why it is not legal, with the witness.
  std::string legalWhen; ///< If illegal: the parameter values that would make it legal, or "false".
  /// For an illegal step: up to three lists of legal steps, each of which replaces it.
  std::vector<std::vector<std::string>> repairs;
  /// For an automatic step: sentences on what its plan chose, and why.
  std::vector<std::string> notes;
  /// If illegal, unless the refusal rests on a subscript or a bound that the model does not know.
  std::optional<Witness> witness;

  bool refused() const { return kind == Kind::Illegal || kind == Kind::Unknown; }
};

/// Code that is not verified is not timed, and its times are 0.
struct Measurement {
  bool verified = false;
  std::string verification; ///< What was compared, or the first element that differs.
  std::map<std::string, long> sizes;
  int threads = 1;
  std::string machine;        ///< Processor, compiler and flags.
  double originalSeconds = 0; ///< Medians.
  double transformedSeconds = 0;
  double speedup = 0;
  double speedupLow = 0; ///< Its 95% confidence interval.
  double speedupHigh = 0;
  double gflops = 0;              ///< Of the transformed code; 0 if that cannot be counted.
  std::vector<std::string> notes; ///< Such as special data or a tolerance.
};

/// One list of steps that the tuner timed.
struct Trial {
  std::vector<std::string> steps;
  double at = 0;      ///< Seconds since the search began.
  double speedup = 0; ///< Over the schedule that the search began with; 0 if it was cut off.
};

struct TuneProgress {
  std::string activity;
  double fraction = 0;       ///< Of the budget.
  std::vector<Trial> trials; ///< All so far.
  std::optional<Trial> best; ///< Empty while nothing beats the starting point.
};

struct Tuning {
  std::vector<std::string> recipe; ///< The steps that won; empty if none did.
  Measurement measurement;         ///< After the recipe, beside the user's own code.
  std::vector<Trial> trials;
  std::string summary;                ///< A sentence: what was tried, and whether anything won.
  std::vector<Measurement> elsewhere; ///< At each further set of sizes.
};

} // namespace espalier::api
