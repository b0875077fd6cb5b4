#pragma once

#include "core/load/input.h"
#include "core/model/state.h"
#include "core/search/tuning.h"

namespace espalier::tuner {

struct Job {
  const Input& input;
  State original;
  State start; ///< Must be legal.
  TuneSettings settings;
  double timeLimit = 10; ///< For one analysis.
  std::function<void(const TuneProgress&)> progress;
  Cancel stop;
  Cancel cancel;
};

/// See tuneState.
TuneResult tune(const Job& job);

} // namespace espalier::tuner
