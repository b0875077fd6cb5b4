#pragma once

// What the tuner is asked to do, and what it found. Plain data.

#include "core/measure/measurement.h"

namespace espalier {

/// Sizes that matter, and how much.
struct SizeSet {
  Sizes sizes;
  double weight = 1; ///< Positive.
};

struct TuneSettings {
  RunSettings run;
  double budget = 60; ///< Seconds for everything, the last measurement included.
  unsigned seed = 1;
  bool reassociate = false; ///< It may add `reassociate` steps of its own.
  /// If there are any, each is laid over the sizes of `run`, and one recipe is sought for all.
  std::vector<SizeSet> sizeSets;
};

/// One list of steps that was timed.
struct TuneTrial {
  std::vector<std::string> steps;
  double at = 0;      ///< Seconds since the start.
  double speedup = 0; ///< Over the starting point, at the search's sizes; 0 if it was cut off.
};

struct TuneProgress {
  std::string activity;
  double fraction = 0; ///< Of the budget.
  std::vector<TuneTrial> trials;
  int best = -1; ///< A position in `trials`; -1 while nothing beats the starting point.
};

struct TuneResult {
  /// The steps to add. Empty if nothing wins.
  std::vector<std::string> recipe;
  /// Of the state after the recipe, beside the user's own code.
  Measurement measurement;
  std::vector<TuneTrial> trials;
  std::string summary; ///< A sentence: what was tried, and whether anything won.
  /// Like `measurement`, which is for the weightiest set of sizes, at each of the others.
  std::vector<Measurement> elsewhere;
};

} // namespace espalier
