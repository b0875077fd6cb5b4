#pragma once

// What the machine of a run has, and what it can do at best.

#include "core/model/cancel.h"
#include "core/target/executor.h"
#include "core/target/target.h"

namespace espalier {

struct MemoryLevel {
  std::string name;    ///< "L1", "L2", "L3", "memory"
  double bytes = 0;    ///< Infinite for the last.
  bool shared = false; ///< Among the cores.

  /// A run counts on half of a shared cache, which also holds the copy that restores its input.
  double usableBytes() const { return shared ? bytes / 2 : bytes; }
};

/// The nearest first.
using MemoryLevels = std::vector<MemoryLevel>;

MemoryLevels memoryLevelsOf(const Executor& executor, const Target& target);
/// The position of the nearest level that holds this much.
std::size_t levelHolding(const MemoryLevels& levels, double bytes);

/// Of some number of threads together.
struct Peaks {
  double gigahertz = 0;
  double floatGflops = 0;
  double doubleGflops = 0;
  std::vector<double> gbs; ///< For each of the levels.
};

/// Measures them with all the processor's instructions, whatever the target's flags are. That takes
/// about half a second, once for each machine and number of threads. Throws RunError.
///
/// If code has `beaten` them, the machine was busy at that time. They are then measured once more,
/// and the higher ones are kept.
Peaks peaksOf(const Executor& executor, const Target& target, int threads, bool beaten,
              const Cancel& cancel);

} // namespace espalier
