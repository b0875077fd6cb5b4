#pragma once

// The instructions of a build, each with the line of code that it was made from. Plain data.

#include "core/model/cancel.h"

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace espalier {

class Executor;

/// The file of a timed build that holds the region's code.
inline constexpr std::string_view generatedFile = "espalier/transformed.c";

struct Instruction {
  std::uint64_t address = 0;
  std::string text;                    ///< "vaddpd (%rax),%zmm0,%zmm0"
  std::string callee;                  ///< If it is a call.
  std::optional<std::uint64_t> target; ///< If it is a jump to a known place.
  bool fallsThrough = true;
  int function = 0; ///< Equal for those of one function.
  /// A position among the lines that the user sees, or -1. What was inlined has the line of its
  /// call.
  int line = -1;
  int loop = -1; ///< The innermost around it, as a position in MachineCode::loops, or -1.
};

/// Instructions that a jump backward repeats, as positions in MachineCode::instructions.
struct MachineLoop {
  int first = 0;
  int last = 0;
};

struct MachineCode {
  std::vector<Instruction> instructions; ///< By address.
  std::vector<MachineLoop> loops;

  /// The position of the instruction that holds this byte, or -1.
  int at(std::uint64_t address) const;
};

/// Reads what `objdump -d -l --inlines --no-show-raw-insn` prints. `shownLines` has, for each line
/// of the generatedFile, the line that the user sees for it, or -1.
MachineCode readDisassembly(const std::string& text, const std::vector<int>& shownLines);

/// The same for a library on the executor's machine. Throws RunError.
MachineCode disassemble(const Executor& executor, const std::string& library,
                        const std::vector<int>& shownLines, const Cancel& cancel);

/// What a tool on the executor's machine prints. Throws RunError if it fails or takes very long.
std::string outputOf(const Executor& executor, const std::string& program,
                     const std::vector<std::string>& arguments, const Cancel& cancel);

} // namespace espalier
