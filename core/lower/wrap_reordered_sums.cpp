#include "core/legality/dependences.h"
#include "core/lower/passes.h"
#include "core/model/library_calls.h"

namespace espalier {
namespace {

/// Whether a partial result can leave its type. A count moves one way, by one at a time.
bool canOverflow(const Reduction& reduction) {
  const Expr& update = *reduction.update;
  return update.kind == Expr::Kind::Assign && update.type.kind == Type::Kind::Signed &&
         (reduction.op == Reduction::Op::Product ||
          (reduction.op == Reduction::Op::Sum && update.type.bits >= intType().bits));
}

/// The placements of one of the source's statements and of the copies that steps made of it, each
/// with { Copy[] -> Statement[] }. A copy's name starts with the statement's, and it has the
/// statement's iterators last.
std::vector<std::pair<const Placement*, isl::map>> placementsOf(const Lowering& lowering,
                                                                const Statement& source) {
  std::vector<std::pair<const Placement*, isl::map>> found;
  for (const Placement* placement : lowering.order.below({})) {
    const Statement& own = lowering.program.statements[placement->statement];
    const auto extra = std::ssize(own.iterators) - std::ssize(source.iterators);
    if (extra < 0 || (own.name != source.name && !own.name.starts_with(source.name + '_')))
      continue;
    isl_map* last = isl_map_project_out(placement->instances.identity().release(), isl_dim_out, 0,
                                        static_cast<unsigned>(extra));
    found.emplace_back(placement,
                       isl::manage(isl_map_set_tuple_name(last, isl_dim_out, source.name.c_str())));
  }
  return found;
}

/// Whether some of the statement's updates may run out of the source's order.
bool isReordered(Lowering& lowering, int statement) {
  const std::vector<Statement>& originals = lowering.original()->statements;
  for (const StatementDependences& between : dependencesOf(lowering.original())) {
    if (std::ranges::none_of(between.parts, &Dependence::reorderable))
      continue;
    const auto sources = placementsOf(lowering, originals[between.source]);
    const auto sinks = placementsOf(lowering, originals[between.sink]);
    const auto isOwn = [&](const auto& one) { return one.first->statement == statement; };
    if (std::ranges::none_of(sources, isOwn) && std::ranges::none_of(sinks, isOwn))
      continue;
    for (const Dependence& part : between.parts)
      for (const auto& [source, fromSource] : sources)
        for (const auto& [sink, fromSink] : sinks)
          if (part.reorderable && !possiblyInOrder(fromSink.apply_range(part.pairs.reverse())
                                                       .apply_range(fromSource.reverse())
                                                       .intersect_params(lowering.program.context),
                                                   *sink, *source, 0, Threads::Many)
                                       .is_empty())
            return true;
  }
  return false;
}

Expr withoutSign(const Expr& operand) {
  const Type type = Type::integer(std::max(operand.type.bits, intType().bits), false);
  return build::cast(type, operand.kind == Expr::Kind::Conversion ? operand[0] : operand);
}

Expr withUnsigned(const Expr& target, const Expr& value) {
  return rewritten(value, [&](const Expr& node) -> std::optional<Expr> {
    // A function would convert its argument back.
    if (isOpenedCall(node))
      return withUnsigned(target, node[0]);
    return node.kind != Expr::Kind::Macro && node.bare() == target
               ? std::optional(withoutSign(node))
               : std::nullopt;
  });
}

/// `s += e` becomes `s += (unsigned)e`, and `s = s + e` becomes `s = (unsigned)s + e`.
Expr wrapping(const Expr& assignment) {
  Expr result = assignment;
  const Expr& target = assignment[0];
  result.operands[1] = assignment.op != Operator::None ? withoutSign(assignment[1])
                                                       : withUnsigned(target, assignment[1]);
  return result;
}

} // namespace

void wrapReorderedSums(Lowering& lowering, Lowered& code) {
  for (int index = 0; index < std::ssize(lowering.program.statements); ++index) {
    const Statement& statement = lowering.program.statements[index];
    const std::optional<Reduction> reduction = findReduction(statement);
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
