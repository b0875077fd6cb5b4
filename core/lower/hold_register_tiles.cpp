#include "core/lower/elements.h"
#include "core/lower/lockstep_body.h"
#include "core/model/isl_tools.h"

#include <bit>
#include <ranges>

namespace espalier {
namespace {

using code::Block;
using code::For;
using code::Node;

/// What 32 registers of 64 bytes hold of floats.
constexpr long mostElements = 512;
/// Twice what any processor has.
constexpr long mostRegisters = 64;

/// Short loops around one statement. At the edges of an array, their lengths vary.
struct Tile {
  std::vector<For*> loops;
  code::Instance* instance = nullptr;
};

std::vector<Affine> partsOf(const Affine& bound, Affine::Op extreme) {
  return bound.op == extreme ? bound.operands : std::vector{bound};
}

bool isFull(const For& loop) {
  return (*loop.last - loop.first).isNumber();
}

/// The most iterations that it can have; 0 if there is no such number.
long lengthOf(const For& loop) {
  long length = 0;
  for (const Affine& last : partsOf(*loop.last, Affine::Op::Min))
    for (const Affine& first : partsOf(loop.first, Affine::Op::Max))
      if (const long double span = (last - first).range().most; span < mostElements)
        length = std::min(length > 0 ? length : mostElements, static_cast<long>(span) + 1);
  return length;
}

std::optional<Tile> tileIn(Node& node) {
  const std::set<std::string> outer = {node.as<For>()->variable.text};
  Tile tile;
  long elements = 1;
  for (Block* body = &node.body; body->size() == 1; body = &body->front().body) {
    tile.instance = body->front().as<code::Instance>();
    if (tile.instance)
      return tile.loops.empty() || !tile.instance->statement ||
                     tile.instance->exclusion != code::Instance::Exclusion::None
                 ? std::nullopt
                 : std::optional(tile);
    For* loop = body->front().as<For>();
    if (!loop || !loop->last || loop->step != 1 || loop->stride || loop->concurrent() ||
        loop->first.mentions(outer) || loop->last->mentions(outer) || lengthOf(*loop) < 1 ||
        lengthOf(*loop) > mostElements / elements)
      break;
    elements *= lengthOf(*loop);
    tile.loops.push_back(loop);
  }
  return std::nullopt;
}

/// How many iterations of a loop of the tile run as one block. A partial tile gets small blocks,
/// which fit into it more often.
long blockOf(const Tile& tile, const For& loop, bool vectors) {
  constexpr long partialRows = 4;
  const std::set<std::string> own = {loop.variable.text};
  if (std::ranges::any_of(tile.loops, [&](const For* inner) {
        return inner->first.mentions(own) || inner->last->mentions(own);
      }))
    return 1;
  if (isFull(loop))
    return lengthOf(loop);
  return vectors ? 0 : std::min(lengthOf(loop), partialRows);
}

bool isPlain(const Access& access) {
  return access.exact && (!access.conditional || access.certainIfRun) && access.reference >= 0;
}

/// Whether the instance's accesses are all that it does, and it always makes them.
bool isOrdinary(const code::Instance& instance) {
  return instance.statement && instance.statement->body && instance.statement->exits.empty() &&
         !instance.statement->touchesAnything &&
         instance.exclusion == code::Instance::Exclusion::None;
}

Expr elementOf(const code::Instance& instance, const Access& access) {
  return withIterators(*findReference(instance.code, access.reference), instance);
}

/// The registers that the tile's last loop takes. They are vectors if the loop `walksInSequence`.
long registersFor(const For& loop, const Type& element, long vectorBytes) {
  const long length = lengthOf(loop);
  return length / std::min(std::max(vectorBytes / element.bytes(), 1L),
                           1L << std::countr_zero(static_cast<unsigned long>(length)));
}

/// Whether each element that the instance names stays in place along the loop, or follows it.
bool walksInSequence(const code::Instance& instance, const For& loop) {
  const Lanes lanes(loop.variable, 0, 1, 2, {});
  return std::ranges::all_of(instance.statement->accesses, [&](const Access& access) {
    if (access.reference < 0 || !findReference(instance.code, access.reference))
      return access.inBound;
    const Expr element = elementOf(instance, access);
    return !lanes.varies(element) ||
           (fitsLanes(element.type) && lanes.walksInSequence(element, access.exact));
  });
}

/// The names that the block declares, also in the headers of its loops.
std::set<std::string> declaredIn(const Block& block) {
  std::set<std::string> names;
  for (const For* loop : code::collect<For>(block))
    names.insert(loop->variable.text);
  for (const code::Declare* declaration : code::collect<code::Declare>(block))
    names.insert(declaration->variable.text);
  return names;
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

  /// Each of `known` is at least 0 in the block, which may be in a loop that runs `inLanes`.
  void visit(Block& block, const std::vector<Affine>& known, bool inLanes) {
    for (Node& node : block) {
      const For* loop = node.as<For>();
      const bool sequential = loop && loop->origin && loop->last && !loop->concurrent();
      if (const std::optional<Tile> tile = sequential ? tileIn(node) : std::nullopt;
          tile && holdTile(node, *tile, known))
        continue;
      std::vector<Affine> inside = known;
      if (loop && loop->last)
        std::ranges::copy(marginsOf(*loop, loop->counter), std::back_inserter(inside));
      if (sequential && inLanes && holdSums(node, known))
        continue;
      visit(node.body, inside, inLanes || (loop && loop->vector));
      visit(node.otherwise, known, inLanes);
    }
  }

private:
  /// A variable that stands in for an element, with its declaration and its final store.
  struct Sum {
    Expr variable;
    Node load;
    Node store;
  };

  Sum sumFor(const std::string& array, const Expr& element) {
    const Expr variable =
        build::variable(lowering_.freshName(array + "_held"), element.type.unqualified());
    return {variable,
            {code::Declare{variable, element}},
            {code::Evaluate{build::assign(element, variable)}}};
  }

  /// Moves the loop inside the tile's loops, which then run in lockstep.
  bool holdTile(Node& node, const Tile& tile, const std::vector<Affine>& known) {
    const For loop = *node.as<For>();
    code::Instance& instance = *tile.instance;
    const std::vector<Access>& accesses = instance.statement->accesses;
    const auto write = std::ranges::find_if(accesses, &Access::writes);
    if (std::ranges::count_if(accesses, &Access::writes) != 1 || !isOrdinary(instance) ||
        !isCertain(*write) || !canRunInLockstep(node.body))
      return false;
    const Expr element = elementOf(instance, *write);
    if (element.kind == Expr::Kind::Variable || mentions(element, loop.variable.text))
      return false;
    For& last = *tile.loops.back();
    const bool vectors = fitsLanes(element.type) && walksInSequence(instance, last);
    long registers =
        vectors ? registersFor(last, element.type, lowering_.target.vectorBytes) : lengthOf(last);
    for (const For* outer : tile.loops | std::views::take(tile.loops.size() - 1))
      registers *= lengthOf(*outer);
    const std::vector<int> updates = updatesOf(instance, *write, *loop.origin);
    if (updates.size() < 2 || registers > mostRegisters ||
        ((!vectors || tile.loops.size() == 1) &&
         !std::ranges::all_of(tile.loops, [](const For* one) { return isFull(*one); })))
      return false;

    const Sum sum = sumFor(write->array, element);
    std::map<int, Expr> replacements;
    for (const int access : updates)
      replacements[accesses[access].reference] = sum.variable;
    instance.code = withReferences(instance.code, replacements);
    Block body = {sum.load, {loop, {{instance}}}, sum.store};
    for (For* inner : tile.loops | std::views::reverse) {
      inner->lockstep = true;
      inner->vector = vectors && inner == &last;
      inner->unrolled = blockOf(tile, *inner, inner->vector);
      body = {{*inner, std::move(body)}};
    }
    body.insert(body.begin(), {code::Comment{"A block of " + program_.array(write->array).label +
                                             " stays in registers."}});
    node = {code::If{conditionsToRun(loop, known)}, std::move(body)};
    return true;
  }

  /// Gives a variable to each element that a perfect nest updates in all its iterations.
  bool holdSums(Node& nest, const std::vector<Affine>& known) {
    const std::set<std::string> inside = declaredIn({nest});
    const std::vector<code::Instance*> instances = code::collect<code::Instance>(nest.body);
    if (!std::ranges::all_of(instances, [](const code::Instance* one) { return isOrdinary(*one); }))
      return false;
    Node outer{code::If{conditionsToRun(*nest.as<For>(), known)}};
    const Node* innermost = &nest;
    while (innermost->body.size() == 1) {
      const For* next = innermost->body.front().as<For>();
      if (!next || !next->last || next->concurrent() || next->first.mentions(inside) ||
          next->last->mentions(inside))
        break;
      std::ranges::copy(conditionsToRun(*next, known),
                        std::back_inserter(outer.as<code::If>()->conditions));
      innermost = &innermost->body.front();
    }
    Block stores;
    for (const Node& child : innermost->body) {
      const code::Instance* instance = child.as<code::Instance>();
      for (const Access& write : instance ? instance->statement->accesses : noAccesses_) {
        if (!isCertain(write) || !findReference(instance->code, write.reference))
          continue;
        const Expr element = elementOf(*instance, write);
        const auto moves = [&](const std::string& name) { return mentions(element, name); };
        if (element.kind == Expr::Kind::Variable || std::ranges::any_of(inside, moves) ||
            !namesOnly(instances, write.array, element))
          continue;
        const Sum sum = sumFor(write.array, element);
        for (code::Instance* user : instances)
          user->code = withReferences(user->code, referencesTo(*user, write.array, sum.variable));
        outer.body.push_back(sum.load);
        stores.push_back(sum.store);
      }
    }
    if (stores.empty())
      return false;
    outer.body.push_back(std::move(nest));
    code::append(outer.body, std::move(stores));
    nest = std::move(outer);
    return true;
  }

  static bool isCertain(const Access& write) {
    return write.writes() && isPlain(write) &&
           (write.kind == AccessKind::Write || write.certainIfRun);
  }

  /// Whether the instances touch the array at no other element.
  static bool namesOnly(const std::vector<code::Instance*>& instances, const std::string& array,
                        const Expr& element) {
    return std::ranges::all_of(instances, [&](const code::Instance* instance) {
      return std::ranges::all_of(instance->statement->accesses, [&](const Access& access) {
        return access.array != array || (findReference(instance->code, access.reference) &&
                                         elementOf(*instance, access) == element);
      });
    });
  }

  static std::map<int, Expr> referencesTo(const code::Instance& instance, const std::string& array,
                                          const Expr& replacement) {
    std::map<int, Expr> replacements;
    for (const Access& access : instance.statement->accesses)
      if (access.array == array)
        replacements[access.reference] = replacement;
    return replacements;
  }

  /// The accesses to the element that is written. Empty unless each point of the tile has an
  /// element of its own, and no other access of the statement reaches one during the loop.
  std::vector<int> updatesOf(const code::Instance& instance, const Access& write,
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
  const std::vector<Access> noAccesses_;
};

} // namespace

void holdRegisterTiles(Lowering& lowering, Lowered& code) {
  Holder(lowering).visit(code.loops, {}, false);
}

} // namespace espalier
