#pragma once

// Decides what holds a loop back.

#include "core/explain/explanation.h"
#include "core/measure/instruction_mix.h"

namespace espalier {

/// What is known of one hot loop. Each `of...` is the time that one resource alone would need,
/// over the time that the loop takes.
struct BoundEvidence {
  double ofPeak = 0;
  double ofBandwidth = 0; ///< Of all levels, each for the data that come from it.
  std::string level;      ///< The one that needs most; empty if all its data stay in L1.
  double ofCycles = 0;    ///< Those that llvm-mca expects; 0 if that is not known.
  CycleEstimate estimate;
  InstructionMix mix;
  bool leftOver = false; ///< It has no vectors, and runs beside a loop of its statement that has.
  bool carries = false;  ///< An iteration uses a result of an earlier one.
  double idle = 0;       ///< The part of its threads' time without work.
  /// An access that uses only a little of each cache line, as written, and how it moves: "by 8 KB".
  std::string jumper;
  std::string jump;
  bool jumpsByData = false;
};

/// The bound, and a sentence that gives the evidence for it.
std::pair<Bound, std::string> judgeBound(const BoundEvidence& evidence);

} // namespace espalier
