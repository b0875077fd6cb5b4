#include "core/lower/even_choices.h"

namespace espalier {
namespace {

using Kind = Expr::Kind;

std::optional<EvenChoice> choose(const Expr& choice, const Lanes& lanes) {
  if (!lanes.varies(choice[0]) || anyNode(choice[0], &Expr::stores))
    return std::nullopt;
  for (const std::size_t arm : {1, 2}) {
    const Expr test = arm == 1 ? choice[0] : build::unary(Operator::Not, choice[0]);
    if (!lanes.holdsBetweenEnds(test))
      continue;
    Expr code = arm < choice.operands.size() ? choice[arm] : build::block({});
    // Out of its choice, a product could be fused with the sum around it, and round otherwise.
    if (code.type.isFloating() &&
        (code.bare().is(Operator::Multiply) || code.bare().is(Operator::Negate)))
      continue;
    // The arm was converted for the other's sake, and no longer would be.
    if (code.kind == Kind::Conversion)
      code = build::cast(code.type, code[0]);
    return EvenChoice{
        {lanes.inIteration(test, lanes.least()), lanes.inIteration(test, lanes.greatest())}, code};
  }
  return std::nullopt;
}

} // namespace

std::optional<EvenChoice> evenChoiceIn(const Expr& statement, const Lanes& lanes) {
  const Expr& node = statement.meaning();
  if (node.kind == Kind::If || node.kind == Kind::Select)
    return choose(node, lanes);
  const bool evaluatesAll = node.kind == Kind::Assign || node.kind == Kind::Conversion ||
                            node.kind == Kind::Cast ||
                            (node.kind == Kind::Binary && node.op <= Operator::BitXor);
  for (std::size_t at = 0; evaluatesAll && at < node.operands.size(); ++at) {
    if (std::optional<EvenChoice> choice = evenChoiceIn(node[at], lanes)) {
      Expr whole = node;
      whole.operands[at] = choice->code;
      return EvenChoice{choice->conditions, whole};
    }
  }
  return std::nullopt;
}

} // namespace espalier
