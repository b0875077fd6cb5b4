#include "core/search/planner/block_cost.h"

#include <algorithm>

namespace espalier::planner {
namespace {

/// Processors start about two operations and two loads in a cycle, and a sum waits four.
constexpr double perCycle = 2;
constexpr double latency = 4;
constexpr double loopOverhead = 0.5;
/// What it takes to begin a new row in memory, while several others are on their way.
constexpr double jumpCycles = 30;

long copiesOf(const Operand& operand, long rows, long vectors) {
  return (operand.inLanes ? vectors : 1) * (operand.inRows ? rows : 1);
}

/// Of one iteration of the innermost loop, for a whole block.
double cycles(const InnerLoop& loop, long rows, long vectors, long width) {
  double loads = 0;
  for (const Operand& operand : loop.operands)
    if (!operand.stays)
      loads += static_cast<double>(copiesOf(operand, rows, vectors) *
                                   (operand.gathered ? 2 * width - 1 : 1));
  double jumps = 0;
  for (const Operand& operand : loop.operands)
    jumps += operand.jumps ? static_cast<double>(copiesOf(operand, rows, 1)) : 0;
  const double operations = loop.operations * static_cast<double>(rows * vectors);
  return std::max({operations / perCycle, loads / perCycle, latency}) + loopOverhead +
         jumps * jumpCycles;
}

/// Of all the lanes' iterations in some rows. What fills no block runs in ever narrower ones.
double cyclesOfRows(const InnerLoop& loop, long rows, long vectors) {
  long left = std::max(loop.lanes.length - loop.lanes.edges, 0L);
  double total = 0;
  const auto run = [&](long copies, long width) {
    const long blocks = left / (copies * width);
    total += static_cast<double>(blocks) * cycles(loop, rows, copies, width);
    left -= blocks * copies * width;
  };
  run(vectors, loop.width);
  for (long width = loop.width; width > 1 && 4 * width >= loop.width; width /= 2)
    run(1, width);
  left += loop.lanes.edges;
  run(1, 1);
  return total;
}

long registersFor(const InnerLoop& loop, long rows, long vectors) {
  constexpr long spare = 2;
  long count = spare;
  for (const Operand& operand : loop.operands)
    count += operand.stays                                    ? copiesOf(operand, rows, vectors)
             : operand.inLanes && rows > 1 && !operand.inRows ? vectors
                                                              : 0;
  return count;
}

} // namespace

std::vector<RegisterBlock> rankBlocks(const InnerLoop& loop, const Target& target) {
  // Filling lanes one by one pays only where much is then done with them.
  constexpr double operationsPerGather = 8;
  const auto gathers = [](const Operand& operand) { return operand.gathered && !operand.stays; };
  if (loop.operations <
      operationsPerGather * static_cast<double>(std::ranges::count_if(loop.operands, gathers)))
    return {RegisterBlock()};
  const double before =
      static_cast<double>(loop.lanes.length * loop.rows.length) * cycles(loop, 1, 1, 1);
  std::vector<RegisterBlock> blocks;
  for (const long rows : {1, 2, 3, 4, 6, 8}) {
    for (const long vectors : {1, 2, 3, 4, 6, 8}) {
      const long whole = std::max(loop.rows.length - loop.rows.edges, 0L) / rows;
      if ((rows > 1 && whole == 0) ||
          (rows * vectors > 1 && registersFor(loop, rows, vectors) > target.vectorRegisters))
        continue;
      const double after =
          static_cast<double>(whole) * cyclesOfRows(loop, rows, vectors) +
          static_cast<double>(loop.rows.length - whole * rows) * cyclesOfRows(loop, 1, vectors);
      // Of two that are alike, the smaller makes less code.
      const double size = loop.operations * static_cast<double>(rows * vectors);
      blocks.push_back({rows, vectors, before / after / (1 + 0.002 * size)});
    }
  }
  std::ranges::sort(blocks, {},
                    [](const RegisterBlock& block) { return std::pair(-block.gain, block.rows); });
  return blocks;
}

} // namespace espalier::planner
