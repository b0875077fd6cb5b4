#include "core/lower/elements.h"
#include "core/lower/passes.h"
#include "core/model/isl_tools.h"

#include <ranges>

namespace espalier {
namespace {

using code::Block;
using code::For;
using code::Instance;
using code::Node;

/// What 32 registers of 64 bytes hold of floats.
constexpr long mostElements = 512;

/// Loops of constant length around one statement.
struct Tile {
  std::vector<For*> loops;
  Instance* instance = nullptr;
};

long lengthOf(const For& loop) {
  return (*loop.last - loop.first).constant + 1;
}

std::optional<Tile> tileIn(Node& node) {
  std::set<std::string> varying = {node.as<For>()->variable.text};
  Tile tile;
  long elements = 1;
  for (Block* body = &node.body; body->size() == 1; body = &body->front().body) {
    tile.instance = body->front().as<Instance>();
    if (tile.instance)
      return tile.loops.empty() || !tile.instance->statement ||
                     tile.instance->exclusion != Instance::Exclusion::None
                 ? std::nullopt
                 : std::optional(tile);
    For* loop = body->front().as<For>();
    if (!loop || !loop->last || loop->step != 1 || loop->concurrent() ||
        loop->first.mentions(varying) || !(*loop->last - loop->first).isNumber() ||
        lengthOf(*loop) < 1 || lengthOf(*loop) > mostElements / elements)
      break;
    elements *= lengthOf(*loop);
    varying.insert(loop->variable.text);
    tile.loops.push_back(loop);
  }
  return std::nullopt;
}

/// `to = from` for each point of the tile.
Node copy(const Tile& tile, const Expr& to, const Expr& from) {
  Node node{code::Evaluate{build::assign(to, from)}};
  for (const For* loop : tile.loops | std::views::reverse) {
    node = {*loop, {node}};
    node.as<For>()->origin.reset();
    node.as<For>()->number = -1;
  }
  return node;
}

std::vector<Affine> partsOf(const Affine& bound, Affine::Op extreme) {
  return bound.op == extreme ? bound.operands : std::vector{bound};
}

/// The values that are at least 0 where the loop is at `position`: one for each part of its bound.
std::vector<Affine> marginsOf(const For& loop, const Affine& position) {
  std::vector<Affine> margins;
  for (const Affine& part : partsOf(*loop.last, loop.step > 0 ? Affine::Op::Min : Affine::Op::Max))
    margins.push_back(loop.step > 0 ? part - position : position - part);
  return margins;
}

/// The conditions that the loop has an iteration, but for those that follow from `known`.
std::vector<Expr> conditionsToRun(const For& loop, const std::vector<Affine>& known) {
  std::vector<Expr> conditions;
  for (const Affine& margin : marginsOf(loop, loop.first))
    if (margin.range().least < 0 && std::ranges::none_of(
                                        known,
                                        [&](const Affine& other) {
                                          const Affine excess = margin - other;
                                          return excess.isNumber() && excess.constant >= 0;
                                        }))
      conditions.push_back(toExpr(lessOrEqual(Affine::number(0), margin)));
  return conditions;
}

class Holder {
public:
  explicit Holder(Lowering& lowering) : lowering_(lowering), program_(lowering.program) {}

  /// Each of `known` is at least 0 in the block.
  void visit(Block& block, const std::vector<Affine>& known) {
    for (Node& node : block) {
      if (const For* loop = node.as<For>();
          loop && loop->origin && loop->last && !loop->concurrent())
        if (const std::optional<Tile> tile = tileIn(node); tile && hold(node, *tile, known))
          continue;
      std::vector<Affine> inside = known;
      if (const For* loop = node.as<For>(); loop && loop->last)
        std::ranges::copy(marginsOf(*loop, loop->counter), std::back_inserter(inside));
      visit(node.body, inside);
      visit(node.otherwise, known);
    }
  }

private:
  bool hold(Node& node, const Tile& tile, const std::vector<Affine>& known) {
    const For& loop = *node.as<For>();
    Instance& instance = *tile.instance;
    const std::vector<Access>& accesses = instance.statement->accesses;
    const auto write = std::ranges::find_if(accesses, &Access::writes);
    if (std::ranges::count_if(accesses, &Access::writes) != 1 ||
        (write->kind != AccessKind::Write && !write->certainIfRun) ||
        !instance.statement->exits.empty() || !isPlain(*write) ||
        instance.statement->touchesAnything)
      return false;
    const Expr element = withIterators(*findReference(instance.code, write->reference), instance);
    if (element.kind == Expr::Kind::Variable || mentions(element, loop.variable.text))
      return false;
    const std::vector<int> updates = updatesOf(instance, *write, *loop.origin);
    if (updates.size() < 2)
      return false;

    Type type = element.type.unqualified();
    for (For* inner : tile.loops | std::views::reverse) {
      inner->unrolled = lengthOf(*inner);
      type = Type::arrayOf(type, build::integer(inner->unrolled));
    }
    const Expr registers = build::variable(lowering_.freshName(write->array + "_held"), type);
    Expr held = registers;
    for (const For* inner : tile.loops)
      held = build::index(held, toExpr(inner->counter - inner->first));
    std::map<int, Expr> replacements;
    for (const int access : updates)
      replacements[accesses[access].reference] = held;
    instance.code = withReferences(instance.code, replacements);

    Node outer{code::If{conditionsToRun(loop, known)},
               {{code::Comment{"A block of " + program_.array(write->array).label +
                               " stays in registers."}},
                {code::Declare{registers}},
                copy(tile, held, element)}};
    Node store = copy(tile, element, held);
    outer.body.push_back(std::move(node));
    outer.body.push_back(std::move(store));
    node = std::move(outer);
    return true;
  }

  static bool isPlain(const Access& access) {
    return access.exact && (!access.conditional || access.certainIfRun) && access.reference >= 0;
  }

  /// The accesses to the element that is written. Empty unless each point of the tile has an
  /// element of its own, and no other access of the statement reaches one during the loop.
  std::vector<int> updatesOf(const Instance& instance, const Access& write,
                             const LoopRef& loop) const {
    const Statement& statement = *instance.statement;
    const auto placements = lowering_.order.of(program_.indexOf(statement.domain.space()));
    const auto inLoop = [&](const Placement& one) { return one.levelOf(loop) >= 0; };
    if (std::ranges::count_if(placements, inLoop) != 1)
      return {};
    const Placement& placement = *std::ranges::find_if(placements, inLoop);
    const auto touched = [&](const Access& access, int levels) {
      return joinRanges(placement.values(levels), access.relation)
          .intersect_domain(*instance.points);
    };
    const int level = placement.levelOf(loop);
    if (!touched(write, level + 1).is_injective())
      return {};
    const isl::set held = touched(write, level).range();
    std::vector<int> updates;
    for (int position = 0; position < std::ssize(statement.accesses); ++position) {
      const Access& access = statement.accesses[position];
      if (access.array != write.array)
        continue;
      if (isPlain(access) && access.relation.is_equal(write.relation))
        updates.push_back(position);
      else if (!touched(access, level).range().is_disjoint(held))
        return {};
    }
    return updates;
  }

  Lowering& lowering_;
  const Program& program_;
};

} // namespace

void holdRegisterTiles(Lowering& lowering, Lowered& code) {
  Holder(lowering).visit(code.loops, {});
}

} // namespace espalier
