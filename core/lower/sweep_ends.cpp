#include "core/lower/sweep_ends.h"

#include "core/lower/helpers.h"

namespace espalier {
namespace {

using code::Block;
using code::Node;
using Kind = Expr::Kind;

/// Each loop that goes doubles the notes.
constexpr std::size_t mostNotes = 8;

/// Whether the integer is a linear function of the variable, in arithmetic that does not wrap.
bool isLinearIn(const Expr& integer, const std::string& variable) {
  const Expr& node = integer.meaning();
  const auto linear = [&](const Expr& operand) { return isLinearIn(operand, variable); };
  if (!mentions(node, variable) || node.kind == Kind::Variable)
    return true;
  if (node.type.kind != Type::Kind::Signed && !(node.type.isInteger() && node.type.bits == 64))
    return false;
  if (node.kind == Kind::Cast || node.kind == Kind::Conversion)
    return (node.type.bits >= node[0].type.bits || node[0].kind == Kind::Variable) &&
           node.type.bits >= intType().bits && linear(node[0]);
  if (node.is(Operator::Multiply) && mentions(node[0], variable) && mentions(node[1], variable))
    return false;
  return (node.is(Operator::Add) || node.is(Operator::Subtract) || node.is(Operator::Multiply) ||
          node.is(Operator::Negate)) &&
         std::ranges::all_of(node.operands, linear);
}

/// Whether the element's address is one too: no pointer on its way depends on the variable.
bool movesEvenly(const Expr& element, const std::string& variable) {
  const Expr& node = element.meaning();
  if (!mentions(node, variable))
    return true;
  const bool inPlace =
      (node.kind == Kind::Index || node.kind == Kind::Member) &&
      (node[0].type.isPointer() ? !mentions(node[0], variable) : movesEvenly(node[0], variable));
  return inPlace && (node.kind == Kind::Member || isLinearIn(node[1], variable));
}

bool onlyMovesElements(const Block& body, const std::string& variable) {
  bool only = true;
  code::forEachExpr(body, [&](const Expr& expr) {
    const bool isNote = expr.kind == Kind::Call && expr.text == helper::note;
    only = only && (!mentions(expr, variable) ||
                    (isNote && !mentions(expr[1], variable) && expr[2].is(Operator::AddressOf) &&
                     movesEvenly(expr[2][0], variable)));
  });
  return only;
}

} // namespace

Block withEndsOfSweeps(Block loops) {
  for (Node& node : loops) {
    node.body = withEndsOfSweeps(std::move(node.body));
    node.otherwise = withEndsOfSweeps(std::move(node.otherwise));
    const code::For* loop = node.as<code::For>();
    if (!loop || !loop->last || std::abs(loop->step) != 1 || loop->stride ||
        2 * code::collect<code::Evaluate>(node.body).size() > mostNotes ||
        !onlyMovesElements(node.body, loop->variable.text))
      continue;
    Block ends;
    for (const Expr& end : {loop->start, toExpr(*loop->last)}) {
      Block one = node.body;
      code::rewriteAll(one, [&](const Expr& part) {
        return part.kind == Kind::Variable && part.text == loop->variable.text ? std::optional(end)
                                                                               : std::nullopt;
      });
      if (std::ranges::any_of(one, [](const Node& own) { return own.as<code::Declare>(); }))
        one = {{code::If{}, std::move(one)}};
      code::append(ends, std::move(one));
    }
    const bool certain = (*loop->last - loop->first).isNumber();
    node = {code::If{certain ? std::vector<Expr>() : std::vector{toExpr(loop->runs())}},
            std::move(ends)};
  }
  return loops;
}

} // namespace espalier
