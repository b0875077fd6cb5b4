#pragma once

#include "core/load/input.h"
#include "core/measure/measurement.h"
#include "core/model/isl_context.h"
#include "core/model/state.h"
#include "core/target/executor.h"

namespace espalier {

/// What a bench works on, and how. Its parts all refer to one.
struct BenchSetup {
  const Input& input; ///< Must outlive the bench.
  State original;
  std::shared_ptr<const Program> assumed; ///< Sizes satisfy its assumptions.
  RunSettings settings;
  double timeLimit = 10; ///< For one analysis.
  Progress progress;
  Cancel cancel;
  std::shared_ptr<const Executor> executor = executorFor(settings); ///< Builds and runs the code.

  /// Does work with isl under the time limit, and stops it on a request to cancel.
  void analyse(const std::function<void()>& work) const { runLimited(cancel, timeLimit, work); }
};

} // namespace espalier
