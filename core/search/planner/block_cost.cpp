#include "core/search/planner/block_cost.h"

#include "core/lower/lanes.h"
#include "core/model/library_calls.h"

#include <algorithm>

namespace espalier::planner {
namespace {

/// Processors start about two operations, two loads and one store in a cycle.
constexpr double perCycle = 2;
constexpr double loopOverhead = 0.5;
/// Loads that keep within that rate still get in the way a little, the wide ones more.
constexpr double loadFriction = 0.02;

bool isProduct(const Expr& node) {
  return node.bare().is(Operator::Multiply) && node.type.isFloating();
}

/// Whether it is a call that compilers turn into an instruction or two.
bool rounds(const Expr& call) {
  const std::string_view name = libraryFunctionOf(call);
  return std::ranges::any_of(std::array{"floor", "ceil", "trunc", "rint", "nearbyint", "copysign"},
                             [&](const char* stem) { return name.starts_with(stem); });
}

void count(const Expr& expr, Work& work) {
  constexpr double division = 8;
  constexpr double call = 40;
  const Expr& node = expr.meaning();
  if (node.reference >= 0 && !node.stores())
    return;
  if (isSquareRoot(node)) {
    work += {.operations = division, .roots = true};
  } else if (node.kind == Expr::Kind::Call) {
    work += pickOf(node) != Pick::None ? Work{1} : rounds(node) ? Work{1, 1} : Work{call, call};
  } else if (node.op == Operator::Divide || node.op == Operator::Remainder) {
    work.operations += division;
  } else if (node.op == Operator::Add || node.op == Operator::Subtract) {
    // A product and the sum that takes it are one instruction.
    work.operations += std::ranges::any_of(node.operands, isProduct) ? 0 : 1;
  } else if (node.op != Operator::None || node.kind == Expr::Kind::Select ||
             node.kind == Expr::Kind::If) {
    work += {.operations = 1, .conditions = node.kind == Expr::Kind::If};
  }
  for (const Expr& operand : node.operands)
    count(operand, work);
}

long copiesOf(const Operand& operand, long rows, long vectors) {
  return (operand.inLanes ? vectors : 1) * (operand.inRows ? rows : 1);
}

/// Of one iteration of the innermost loop, for a whole block.
double cycles(const InnerLoop& loop, long rows, long vectors, long width) {
  double loads = 0;
  double stores = 0;
  double jumps = 0;
  double friction = 0;
  for (const Operand& operand : loop.operands) {
    if (operand.stays)
      continue;
    // A lane that lies apart is loaded and then inserted, or extracted and then stored.
    const long each = !operand.gathered ? 1 : operand.stores ? 2 * width - 1 : 3 * width - 2;
    const auto moves = static_cast<double>(copiesOf(operand, rows, vectors) * each);
    (operand.stores ? stores : loads) += moves;
    friction += loadFriction * moves * (operand.inLanes ? 2 : 1);
    jumps += operand.jumps ? static_cast<double>(copiesOf(operand, rows, 1)) : 0;
  }
  // Each lane makes its own call, across which the vectors wait in memory.
  constexpr double callInLane = 1.1;
  const double each = loop.operations + callInLane * loop.calls * static_cast<double>(width - 1);
  const double operations = each * static_cast<double>(vectors * rows);
  return std::max({operations / perCycle, loads / perCycle, stores, loop.latency}) + loopOverhead +
         friction + jumps * jumpCycles;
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
  // One holds what a row shares, and one a value on its way.
  long count = loop.operations > 1 ? 2 : 1;
  for (const Operand& operand : loop.operands)
    count += operand.stays                                    ? copiesOf(operand, rows, vectors)
             : operand.inLanes && rows > 1 && !operand.inRows ? vectors
                                                              : 0;
  return count;
}

} // namespace

Work& Work::operator+=(const Work& other) {
  operations += other.operations;
  calls += other.calls;
  roots = roots || other.roots;
  conditions = conditions || other.conditions;
  return *this;
}

Work workOf(const StatementInfo& statement) {
  Work work;
  if (statement.body)
    count(*statement.body, work);
  else
    work.operations = std::max(statement.flops, 1);
  return work;
}

double unhiddenWait(double length, double operations) {
  constexpr double instructionsInFlight = 160;
  constexpr double loadsAndCounting = 3;
  return std::min(length * (operations + loadsAndCounting) / instructionsInFlight, 1.0);
}

bool mostlyGathers(const InnerLoop& loop) {
  constexpr double operationsPerGather = 8;
  const auto gathers = [](const Operand& operand) { return operand.gathered && !operand.stays; };
  return loop.operations <
         operationsPerGather * static_cast<double>(std::ranges::count_if(loop.operands, gathers));
}

double cyclesEach(const InnerLoop& loop, long rows, long vectors) {
  return cyclesOfRows(loop, rows, vectors) / static_cast<double>(loop.lanes.length * rows);
}

std::vector<RegisterBlock> rankBlocks(const InnerLoop& loop, const Target& target) {
  // Each gathered lane takes a register for its address, and a line of the cache.
  const bool oneVector = mostlyGathers(loop);
  const bool oneRow = oneVector && std::ranges::any_of(loop.operands, [](const Operand& one) {
                        return one.gathered && one.inRows && !one.stays;
                      });
  const double before =
      static_cast<double>(loop.lanes.length * loop.rows.length) * cycles(loop, 1, 1, 1);
  std::vector<RegisterBlock> blocks;
  for (const long rows : {1, 2, 3, 4, 6, 8, 12}) {
    for (const long vectors : {1, 2, 3, 4, 6, 8}) {
      const long whole = std::max(loop.rows.length - loop.rows.edges, 0L) / rows;
      if ((rows > 1 && whole == 0) || (oneRow && rows > 1) || (oneVector && vectors > 1) ||
          (rows * vectors > 1 && registersFor(loop, rows, vectors) > target.vectorRegisters))
        continue;
      const double after =
          static_cast<double>(whole) * cyclesOfRows(loop, rows, vectors) +
          static_cast<double>(loop.rows.length - whole * rows) * cyclesOfRows(loop, 1, vectors);
      // Of two that are alike, the smaller makes less code.
      const double size = loop.operations * static_cast<double>(rows * vectors);
      blocks.push_back({rows, vectors, before / after / (1 + 0.001 * size)});
    }
  }
  std::ranges::sort(blocks, {},
                    [](const RegisterBlock& block) { return std::pair(-block.gain, block.rows); });
  return blocks;
}

} // namespace espalier::planner
