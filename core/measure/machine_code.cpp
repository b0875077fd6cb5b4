#include "core/measure/machine_code.h"

#include "core/model/error.h"
#include "core/print/text.h"
#include "core/target/executor.h"

#include <QDeadlineTimer>
#include <QRegularExpression>
#include <fmt/format.h>

namespace espalier {
namespace {

/// `text` is as objdump has it: "jne    11a0 <f+0x60>".
Instruction readInstruction(std::uint64_t address, const std::string& text) {
  static const QRegularExpression comment(R"(\s+(# |//).*)");
  static const QRegularExpression branch(R"(^(\S+) (?:.*[ ,])?([0-9a-f]+) <([^+@>]*).*>$)");
  static const QRegularExpression leaves(R"(^(notrack |bnd |repz )?(jmp|ret|ud2|b |br ))");
  QString plain = QString::fromStdString(text).remove(comment).simplified();
  Instruction instruction{.address = address, .fallsThrough = !plain.contains(leaves)};
  if (const auto match = branch.match(plain); match.hasMatch()) {
    if (match.captured(1).startsWith("call") || match.captured(1) == "bl") {
      instruction.callee = match.captured(3).toStdString();
      plain = match.captured(1) + ' ' + match.captured(3);
    } else {
      instruction.target = match.captured(2).toULongLong(nullptr, 16);
      plain.truncate(match.capturedEnd(2));
    }
  }
  instruction.text = plain.toStdString();
  return instruction;
}

/// Compilers also jump backward to return from code that they moved out of the way. That closes no
/// loop, since the jump is not reached from its target within the range.
bool comesAround(const MachineCode& code, const MachineLoop& range) {
  std::vector<bool> reached(range.last + 1 - range.first, false);
  std::vector<int> open = {range.first};
  while (!open.empty()) {
    const int next = open.back();
    open.pop_back();
    if (next < range.first || next > range.last || reached[next - range.first])
      continue;
    reached[next - range.first] = true;
    const Instruction& instruction = code.instructions[next];
    if (instruction.fallsThrough)
      open.push_back(next + 1);
    if (instruction.target)
      open.push_back(code.at(*instruction.target));
  }
  return reached.back();
}

void findMachineLoops(MachineCode& code) {
  std::map<int, int> lastOf;
  for (int last = 0; last < std::ssize(code.instructions); ++last) {
    const Instruction& jump = code.instructions[last];
    const int first = jump.target && *jump.target <= jump.address ? code.at(*jump.target) : -1;
    if (first >= 0 && code.instructions[first].function == jump.function &&
        comesAround(code, {first, last}))
      lastOf.try_emplace(first, last);
  }
  for (const auto& [first, last] : lastOf)
    code.loops.push_back({first, last});
  std::ranges::sort(code.loops, {}, [](const MachineLoop& loop) { return loop.first - loop.last; });
  for (int loop = 0; loop < std::ssize(code.loops); ++loop)
    for (int at = code.loops[loop].first; at <= code.loops[loop].last; ++at)
      code.instructions[at].loop = loop;
}

/// Within a loop, a compiler may give an instruction the line of a declaration far away.
void adoptStrayInstructions(MachineCode& code) {
  std::map<int, int> lineOfLoop;
  for (const Instruction& instruction : code.instructions)
    if (instruction.loop >= 0 && instruction.line >= 0)
      lineOfLoop.try_emplace(instruction.loop, instruction.line);
  for (Instruction& instruction : code.instructions)
    if (const auto known = lineOfLoop.find(instruction.loop); known != lineOfLoop.end())
      instruction.line = known->second = instruction.line < 0 ? known->second : instruction.line;
}

} // namespace

int MachineCode::at(std::uint64_t address) const {
  const auto after = std::ranges::upper_bound(instructions, address, {}, &Instruction::address);
  return static_cast<int>(after - instructions.begin()) - 1;
}

MachineCode readDisassembly(const std::string& text, const std::vector<int>& shownLines) {
  const std::string file = std::string(generatedFile) + ':';
  const auto shownLine = [&](const std::string& place) {
    const std::size_t name = place.rfind(file);
    const long number =
        name == std::string::npos ? 0 : std::strtol(&place[name + file.size()], nullptr, 10);
    return number >= 1 && number <= std::ssize(shownLines) ? shownLines[number - 1] : -1;
  };
  MachineCode code;
  int function = 0;
  int own = -1; // It is printed only where it changes.
  int caller =
      -1; // The calls through which an instruction was inlined precede it, innermost first.
  for (const std::string& line : linesOf(text)) {
    if (const std::size_t tab = line.find(":\t"); tab != std::string::npos) {
      Instruction& instruction = code.instructions.emplace_back(
          readInstruction(std::strtoull(line.c_str(), nullptr, 16), line.substr(tab + 2)));
      instruction.function = function;
      instruction.line = own >= 0 ? own : caller;
      caller = -1;
    } else if (line.starts_with("inlined by ")) {
      caller = caller >= 0 ? caller : shownLine(line);
    } else if (line.ends_with(">:")) {
      ++function;
      own = -1;
    } else if (line.find(':') != std::string::npos && !line.ends_with(':')) {
      own = shownLine(line);
    }
  }
  findMachineLoops(code);
  adoptStrayInstructions(code);
  return code;
}

std::string outputOf(const Executor& executor, const std::string& program,
                     const std::vector<std::string>& arguments, const Cancel& cancel) {
  constexpr std::chrono::seconds patience{120};
  const std::unique_ptr<Process> process =
      executor.spawn({.program = program, .arguments = arguments, .variables = {{"LC_ALL", "C"}}});
  const QDeadlineTimer deadline(patience);
  std::optional<Ending> ending;
  while (!(ending = process->wait(pollInterval))) {
    cancel.throwIfRequested();
    if (deadline.hasExpired())
      throw RunError(fmt::format("{} did not end within {} s", program, patience.count()));
  }
  if (!ending->succeeded())
    throw RunError(
        fmt::format("{} failed: {}", program, ending->errors.substr(0, ending->errors.find('\n'))));
  return std::move(ending->output);
}

MachineCode disassemble(const Executor& executor, const std::string& library,
                        const std::vector<int>& shownLines, const Cancel& cancel) {
  const std::string program = executor.findProgram("objdump");
  if (program.empty())
    throw RunError("objdump is not installed; install the package binutils");
  return readDisassembly(
      outputOf(executor, program,
               {"-d", "-l", "--inlines", "--no-show-raw-insn", "-j", ".text", library}, cancel),
      shownLines);
}

} // namespace espalier
