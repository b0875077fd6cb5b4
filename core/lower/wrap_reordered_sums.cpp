#include "core/legality/dependences.h"
#include "core/lower/passes.h"

namespace espalier {
namespace {

/// Whether a partial result can leave its type. A count moves one way, by one at a time.
bool canOverflow(const Reduction& reduction) {
  const Expr& update = *reduction.update;
  return update.kind == Expr::Kind::Assign && update.type.kind == Type::Kind::Signed &&
         (reduction.op == Reduction::Op::Product ||
          (reduction.op == Reduction::Op::Sum && update.type.bits >= intType().bits));
}

/// Whether some of the statement's updates may run out of the source's order.
bool isReordered(Lowering& lowering, int statement) {
  for (const StatementDependences& between : dependencesOf(lowering.original())) {
    if (between.source != statement && between.sink != statement)
      continue;
    for (const Dependence& part : between.parts) {
      if (!part.reorderable)
        continue;
      for (const Placement& source : lowering.order.of(between.source))
        for (const Placement& sink : lowering.order.of(between.sink))
          if (!possiblyInOrder(part.pairs.intersect_params(lowering.program.context)
                                   .intersect_domain(source.instances)
                                   .intersect_range(sink.instances)
                                   .reverse(),
                               sink, source, 0, Threads::Many)
                   .is_empty())
            return true;
    }
  }
  return false;
}

Expr withoutSign(const Expr& operand) {
  const Type type = Type::integer(std::max(operand.type.bits, intType().bits), false);
  return build::cast(type, operand.kind == Expr::Kind::Conversion ? operand[0] : operand);
}

/// `s += e` becomes `s += (unsigned)e`, and `s = s + e` becomes `s = (unsigned)s + e`.
Expr wrapping(const Expr& assignment) {
  Expr result = assignment;
  const Expr& target = assignment[0];
  result.operands[1] = assignment.op != Operator::None
                           ? withoutSign(assignment[1])
                           : rewritten(assignment[1], [&](const Expr& node) {
                               return node.kind != Expr::Kind::Macro && node.bare() == target
                                          ? std::optional(withoutSign(node))
                                          : std::nullopt;
                             });
  return result;
}

} // namespace

void wrapReorderedSums(Lowering& lowering, Lowered& code) {
  for (int index = 0; index < std::ssize(lowering.program.statements); ++index) {
    const Statement& statement = lowering.program.statements[index];
    const std::optional<Reduction> reduction = findReduction(lowering.program, statement);
    if (!reduction || !canOverflow(*reduction) || !isReordered(lowering, index))
      continue;
    const int target = statement.accesses[reduction->accesses.front()].reference;
    for (code::Instance* instance : code::collect<code::Instance>(code.loops)) {
      if (instance->statement != &statement)
        continue;
      instance->wraps = true;
      instance->code = rewritten(instance->code, [&](const Expr& node) {
        return node.kind == Expr::Kind::Assign && findReference(node[0], target)
                   ? std::optional(wrapping(node))
                   : std::nullopt;
      });
    }
  }
}

} // namespace espalier
