#include "core/legality/source_promises.h"
#include "core/lower/helpers.h"
#include "core/lower/source_sharing.h"

namespace espalier {
namespace {

using code::Block;
using code::For;
using code::Node;

/// Whether it may set errno or raise a floating-point exception.
bool mayRaise(const Statement& statement) {
  bool raises = statement.flops > 0;
  forEachNode(*statement.body, [&](const Expr& node) {
    const bool computes = node.kind == Expr::Kind::Binary || node.kind == Expr::Kind::Cast ||
                          node.kind == Expr::Kind::Conversion;
    const bool floating = node.type.isFloating() || (computes && node[0].type.isFloating());
    raises = raises || node.kind == Expr::Kind::Call ||
             (computes && floating && node[0].bare().kind != Expr::Kind::Integer &&
              node[0].bare().kind != Expr::Kind::Literal);
  });
  return raises;
}

/// The source's own threads do not hand theirs back either.
bool losesStatus(const Lowering& lowering, const Node& node) {
  return std::ranges::any_of(statementsIn(lowering, {node}), [&](const Statement* statement) {
    return statement->body && !shareOf(lowering.program, *statement) && mayRaise(*statement);
  });
}

void handBack(Lowering& lowering, Block& block) {
  const Type type{.kind = Type::Kind::Record, .name = helper::status};
  for (Node& node : block) {
    For* loop = node.as<For>();
    if (!loop || !loop->threads) {
      handBack(lowering, node.body);
      handBack(lowering, node.otherwise);
      continue;
    }
    if (loop->inTeam || !losesStatus(lowering, node))
      continue;
    const Expr raised = build::variable("espalier_raised", type);
    const Expr before = build::variable("espalier_before", type);
    const Expr take = build::call(helper::takeStatus, {}, type);
    loop->inTeam = loop->nowait = true;
    Node team{code::TeamDirective{code::TeamDirective::Kind::Parallel,
                                  std::exchange(loop->teamClauses, {})}};
    team.body.push_back({code::Declare{before, take}});
    team.body.push_back(std::move(node));
    team.body.push_back({code::Evaluate{
        build::call(helper::passStatus, {build::unary(Operator::AddressOf, raised), before}, {})}});
    node = {code::If{},
            {{code::Declare{raised, take}},
             std::move(team),
             {code::Evaluate{build::call(helper::putStatus, {raised}, {})}}}};
  }
}

} // namespace

void handBackStatus(Lowering& lowering, Lowered& code) {
  handBack(lowering, code.loops);
  for (code::Function& function : code.functions)
    handBack(lowering, function.body);
}

} // namespace espalier
