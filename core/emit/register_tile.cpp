#include "core/emit/register_tile.h"

#include "core/emit/statement_text.h"
#include "core/model/c_tokens.h"
#include "core/model/isl_tools.h"
#include "core/model/names.h"

#include <fmt/format.h>

namespace espalier {
namespace {

/// What 32 registers of 64 bytes hold of floats.
constexpr long mostElements = 512;

/// Loops of constant length around one statement.
struct Block {
  std::vector<AstLoop*> loops;
  AstCall* call = nullptr;
};

long lengthOf(const AstLoop& loop) {
  return (*loop.last - loop.first).constant + 1;
}

std::optional<Block> blockIn(AstNode& node) {
  std::set<std::string> varying = {std::get<AstLoop>(node.head).variable};
  Block block;
  long elements = 1;
  for (AstBlock* body = &node.body; body->declarations.empty() && body->nodes.size() == 1;
       body = &body->nodes.front().body) {
    block.call = std::get_if<AstCall>(&body->nodes.front().head);
    if (block.call)
      return block.loops.empty() || !block.call->statement || !block.call->pragma.empty() ||
                     !block.call->replaced.empty()
                 ? std::nullopt
                 : std::optional(block);
    auto* loop = std::get_if<AstLoop>(&body->nodes.front().head);
    if (!loop || !loop->last || loop->step != 1 || !loop->pragma.empty() ||
        loop->first.mentions(varying) || !(*loop->last - loop->first).isNumber() ||
        lengthOf(*loop) < 1 || lengthOf(*loop) > mostElements / elements)
      break;
    elements *= lengthOf(*loop);
    varying.insert(loop->variable);
    block.loops.push_back(loop);
  }
  return std::nullopt;
}

class Holder {
public:
  Holder(const State& state, const Order& order, AstBlock& ast, ExprPrinter& printer)
      : program_(*state.program), order_(order), printer_(printer), taken_(namesUsedBy(program_)) {
    for (const AstLoop* loop : collect<AstLoop>(ast))
      taken_.insert(loop->variable);
  }

  void visit(AstBlock& contents) {
    for (AstNode& node : contents.nodes) {
      if (auto* loop = std::get_if<AstLoop>(&node.head);
          loop && loop->origin && loop->last && loop->pragma.empty())
        if (const std::optional<Block> block = blockIn(node); block && hold(*loop, *block))
          continue;
      visit(node.body);
      visit(node.otherwise);
    }
  }

private:
  bool hold(AstLoop& loop, const Block& block) {
    const Statement& statement = *block.call->statement;
    const auto write = std::ranges::find_if(statement.accesses, &Access::writes);
    if (std::ranges::count_if(statement.accesses, &Access::writes) != 1 ||
        write->kind != AccessKind::Write || !isPlain(*write))
      return false;
    const std::string element = accessText(
        program_, *block.call, static_cast<int>(write - statement.accesses.begin()), printer_);
    if (namesIn(element).contains(loop.variable))
      return false;
    const std::vector<int> updates = updatesOf(*block.call, *write, *loop.origin);
    if (updates.size() < 2)
      return false;

    const Array& array = program_.array(write->array);
    AstLoop::Accumulator held{array.type, unusedName(taken_, array.name + "_held"), element};
    held.declarator = held.name;
    for (AstLoop* inner : block.loops) {
      inner->unrolled = lengthOf(*inner);
      held.over.push_back(*inner);
      held.declarator += fmt::format("[{}]", inner->unrolled);
      held.name +=
          fmt::format("[{}]", printer_.print(Expr::named(inner->variable, inner->type == "long") -
                                             inner->first));
    }
    for (const int access : updates)
      block.call->replaced[access] = held.name;
    loop.accumulators.push_back(held);
    const Expr runs =
        loop.step > 0 ? lessOrEqual(loop.first, *loop.last) : lessOrEqual(*loop.last, loop.first);
    if (!runs.operands.front().isNumber())
      loop.runsIf = {runs};
    return true;
  }

  static bool isPlain(const Access& access) {
    return access.exact && !access.conditional && access.expanded;
  }

  /// The accesses to the element that is written. Empty unless each point of the block has an
  /// element of its own, and no other access of the statement reaches one during the loop.
  std::vector<int> updatesOf(const AstCall& call, const Access& write, const LoopRef& loop) const {
    const auto placements = order_.of(program_.indexOf(call.statement->domain.space()));
    const auto inLoop = [&](const Placement& one) { return one.levelOf(loop) >= 0; };
    if (std::ranges::count_if(placements, inLoop) != 1)
      return {};
    const Placement& placement = *std::ranges::find_if(placements, inLoop);
    const auto touched = [&](const Access& access, int levels) {
      return joinRanges(placement.values(levels), access.relation)
          .intersect_domain(*call.instances);
    };
    const int level = placement.levelOf(loop);
    if (!touched(write, level + 1).is_injective())
      return {};
    const isl::set held = touched(write, level).range();
    std::vector<int> updates;
    for (int position = 0; position < std::ssize(call.statement->accesses); ++position) {
      const Access& access = call.statement->accesses[position];
      if (access.array != write.array)
        continue;
      if (isPlain(access) && access.relation.is_equal(write.relation))
        updates.push_back(position);
      else if (!touched(access, level).range().is_disjoint(held))
        return {};
    }
    return updates;
  }

  const Program& program_;
  const Order& order_;
  ExprPrinter& printer_;
  std::set<std::string> taken_;
};

} // namespace

void holdRegisterTiles(const State& state, const Order& order, AstBlock& ast,
                       ExprPrinter& printer) {
  Holder(state, order, ast, printer).visit(ast);
}

} // namespace espalier
