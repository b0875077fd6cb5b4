#pragma once

#include "core/measure/machine_code.h"

namespace espalier {

/// What some instructions of x86-64 or AArch64 do.
struct InstructionMix {
  int instructions = 0;
  int packed = 0; ///< Arithmetic on vectors.
  int scalar = 0; ///< Arithmetic on single floating-point numbers.
  int vectorStores = 0;
  int gathers = 0;     ///< And scatters.
  int divisions = 0;   ///< And square roots.
  int flops = 0;       ///< In all lanes.
  int lanes = 0;       ///< Of the widest packed instruction.
  int vectorBytes = 0; ///< Of the widest vector that is stored.
  std::string callee;  ///< The first function that is called.

  void add(const Instruction& instruction);
  /// Whether vectors do most of the arithmetic, or there is none and vectors are copied.
  bool vectorised() const;
  /// "vectorised, 8 lanes", "not vectorised", "done by memcpy"
  std::string verdict() const;
};

} // namespace espalier
