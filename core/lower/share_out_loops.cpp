#include "core/legality/source_promises.h"
#include "core/lower/elements.h"
#include "core/lower/source_sharing.h"
#include "core/model/isl_tools.h"

namespace espalier {
namespace {

using code::Block;
using code::collect;
using code::For;
using code::Node;

struct Update {
  code::Instance* instance;
  Reduction reduction;

  const Access& write() const { return instance->statement->accesses[reduction.accesses.front()]; }
  Expr element() const {
    return withIterators(*findReference(instance->code, write().reference), *instance);
  }
};

/// The conditions under which `wanted` runs at least once, if they are just that each loop on the
/// way has an iteration, whatever the `varying` variables are. The outermost comes first.
std::optional<std::vector<Affine>> reachedIf(const Node& node, const code::Instance* wanted,
                                             const std::set<std::string>& varying) {
  if (const auto* instance = node.as<code::Instance>())
    return instance == wanted ? std::optional(std::vector<Affine>{}) : std::nullopt;
  const auto* loop = node.as<For>();
  if (!loop || !loop->last || loop->first.mentions(varying) || loop->last->mentions(varying))
    return std::nullopt;
  for (const Node& child : node.body) {
    if (auto conditions = reachedIf(child, wanted, varying)) {
      if (!loop->runs().operands.front().isNumber())
        conditions->insert(conditions->begin(), loop->runs());
      return conditions;
    }
  }
  return std::nullopt;
}

/// The processor updates these in one step. Wider types would need libatomic.
bool fitsAtomic(const Type& type) {
  return type.kind != Type::Kind::Complex && type.bits <= longType().bits;
}

/// Leaves only the update itself atomic: `if (c) n++` keeps its test outside.
void makeAtomic(Node& node) {
  const Expr code = node.as<code::Instance>()->code.meaning();
  node.as<code::Instance>()->code = code;
  node.as<code::Instance>()->code.parenthesized = false;
  if (code.kind == Expr::Kind::Block) {
    node.as<code::Instance>()->code = code[0];
    makeAtomic(node);
  } else if (code.kind == Expr::Kind::If) {
    Node inner = node;
    inner.as<code::Instance>()->code = code[1];
    makeAtomic(inner);
    node = {code::If{{withIterators(code[0], *inner.as<code::Instance>())}}, {inner}};
  }
}

void settleAtomics(Block& block) {
  for (Node& node : block) {
    settleAtomics(node.body);
    settleAtomics(node.otherwise);
    if (node.as<code::Instance>() &&
        node.as<code::Instance>()->exclusion == code::Instance::Exclusion::Atomic)
      makeAtomic(node);
  }
}

/// Variables that stand in for elements while a loop runs.
struct Accumulators {
  Block before;
  Block after;
  std::vector<Affine> reachedIf; ///< All hold just when the loop touches those elements.
};

class Sharer {
public:
  explicit Sharer(Lowering& lowering) : lowering_(lowering), tree_(lowering.state.tree) {}

  void visit(Block& block, bool threaded) {
    for (Node& node : block) {
      Accumulators totals;
      For* loop = node.as<For>();
      if (loop && loop->origin && (loop->last || loop->stride) && !loop->sharesLocals) {
        const Loop& marks = loopAt(tree_, *loop->origin);
        loop->threads = marks.parallel && !threaded && !isThreadBound(node.body);
        loop->vector = marks.vector && !yieldsLanes(node);
        loop->unrolled = marks.held;
        loop->inTeam = loop->threads && lowering_.program.region->threading.team;
        if (loop->threads)
          loop->collapse = collapsedLoops(node);
        if (loop->concurrent())
          totals = protectReductions(node);
        loop->dynamic = loop->threads && hasLargeIterations(node);
      }
      visit(node.body, threaded || (loop && loop->threads));
      visit(node.otherwise, threaded);
      if (!totals.before.empty())
        surround(node, std::move(totals));
    }
  }

private:
  static void surround(Node& node, Accumulators totals) {
    Node outer{code::If{}, std::move(totals.before)};
    std::ranges::transform(totals.reachedIf, std::back_inserter(outer.as<code::If>()->conditions),
                           toExpr);
    outer.body.push_back(std::move(node));
    code::append(outer.body, std::move(totals.after));
    node = std::move(outer);
  }

  static bool isThreadBound(const Block& body) {
    return std::ranges::any_of(collect<code::Instance>(body), [](const code::Instance* instance) {
      return instance->statement && !instance->statement->threadBound.empty();
    });
  }

  /// Whether a loop inside has threads, or has the lanes, unless this one runs in blocks around it.
  bool yieldsLanes(const Node& node) const {
    const bool held = loopAt(tree_, *node.as<For>()->origin).held > 0;
    return std::ranges::any_of(collect<For>(node.body), [&](const For* inner) {
      return inner->origin && (loopAt(tree_, *inner->origin).parallel ||
                               (loopAt(tree_, *inner->origin).vector && !held));
    });
  }

  /// The threads share inner loops too if those are marked, and carry no reduction of ours.
  int collapsedLoops(const Node& node) const {
    const std::vector<const For*> loops = collapsibleLoops(lowering_, node);
    int count = 1;
    while (count < std::ssize(loops) && reductionsIn(*loops[count]->origin, true).first.empty())
      ++count;
    return count;
  }

  /// Whether each iteration is a tile with several loops in it. Such tiles differ in size at the
  /// borders, and are large enough to be handed out one by one.
  bool hasLargeIterations(const Node& node) const {
    const auto deep = [](const auto& self, const Block& block, int levels) -> bool {
      return levels == 0 || std::ranges::any_of(block, [&](const Node& inner) {
               return self(self, inner.body, levels - (inner.as<For>() ? 1 : 0)) ||
                      self(self, inner.otherwise, levels);
             });
    };
    return loopAt(tree_, *node.as<For>()->origin).tileSize > 1 && deep(deep, node.body, 3);
  }

  Accumulators protectReductions(Node& node) {
    For& loop = *node.as<For>();
    Accumulators totals;
    const auto [carried, entangled] = reductionsIn(*loop.origin, loop.threads && !loop.vector);
    if (loop.threads)
      loop.copies = copiesFor(lowering_, node, carried);
    for (const std::string& array : carried) {
      const std::vector<Update> updates = updatesOf(array, node.body);
      if (updates.empty())
        continue;
      // Each thread of a team adds to its own, as in the source.
      if (loop.inTeam && isOwnTotal(lowering_.program.array(array))) {
        loop.vector = false;
        continue;
      }
      const bool locked = updates.front().instance->exclusion != code::Instance::Exclusion::None;
      if (const auto variable = entangled.contains(array) || locked
                                    ? std::nullopt
                                    : accumulator(node, updates, totals)) {
        loop.reductions.push_back(clauseFor(*variable, updates.front().reduction.op));
        continue;
      }
      loop.vector = false;
      const bool atomic = std::ranges::all_of(updates, [](const Update& update) {
        return update.reduction.compound && fitsAtomic(update.reduction.update->type);
      });
      for (const Update& update : updates)
        if (loop.threads)
          update.instance->exclusion =
              atomic ? code::Instance::Exclusion::Atomic : code::Instance::Exclusion::Critical;
    }
    loop.vector =
        loop.vector && std::ranges::all_of(collect<code::Instance>(node.body), [](auto* one) {
          return one->exclusion == code::Instance::Exclusion::None;
        });
    return totals;
  }

  bool isOwnTotal(const Array& array) const {
    return isPerThread(lowering_.program, array) &&
           std::ranges::none_of(
               lowering_.program.region->threading.shares,
               [&](const WorkShare& share) { return array.localDepth > share.depth; });
  }

  /// OpenMP starts a floating maximum at the least finite number, which is wrong for infinities,
  /// and may combine wide types through libatomic.
  code::ReductionClause clauseFor(const Expr& variable, Reduction::Op op) {
    const bool extreme = op == Reduction::Op::Min || op == Reduction::Op::Max;
    const bool declared = (extreme && variable.type.isFloating()) || !fitsAtomic(variable.type);
    return {build::variable(variable.text, variable.type), op,
            declared ? lowering_.freshName(variable.text + "_combined") : ""};
  }

  /// The arrays whose updates the loop carries, and those on which it has other dependences too.
  /// With `promised`, updates that the source's own directive takes care of do not count.
  std::pair<std::set<std::string>, std::set<std::string>> reductionsIn(const LoopRef& loop,
                                                                       bool promised) const {
    std::set<std::string> carried;
    std::set<std::string> entangled;
    const auto reorderable = [&](const Statement& statement) {
      return reorderableReduction(statement).has_value();
    };
    if (std::ranges::none_of(lowering_.program.statements, reorderable))
      return {};
    forEachDependence(
        dependencesOf(lowering_.state.program), lowering_.order, loop.band,
        [&](const StatementDependences& between, const Placement& source, const Placement& sink,
            const isl::map&) {
          const int level = source.levelOf(loop);
          for (const Dependence& part : between.parts) {
            const isl::map pairs = sameIteration(
                part.pairs.intersect_domain(source.instances).intersect_range(sink.instances),
                source, sink, level);
            if (!part.reorderable && !pairs.is_empty())
              entangled.insert(part.array);
            if (part.reorderable &&
                !(promised ? unpromised(pairs, lowering_.program, between, part) : pairs)
                     .is_subset(equalMap(*source.levels[level].value, *sink.levels[level].value)))
              carried.insert(part.array);
          }
        });
    return {carried, entangled};
  }

  std::vector<Update> updatesOf(const std::string& array, Block& body) const {
    std::vector<Update> updates;
    for (code::Instance* instance : collect<code::Instance>(body))
      if (instance->statement)
        if (const auto reduction = reorderableReduction(*instance->statement);
            reduction && reduction->array == array)
          updates.push_back({instance, *reduction});
    return updates;
  }

  /// The variable for a reduction clause, if all the updates go to one element.
  std::optional<Expr> accumulator(Node& node, const std::vector<Update>& updates,
                                  Accumulators& totals) {
    const Update& first = updates.front();
    Expr element = first.element();
    if (!std::ranges::all_of(updates, [&](const Update& update) {
          return update.element() == element && update.reduction.op == first.reduction.op;
        }))
      return std::nullopt;
    // OpenMP would combine the threads' sums with a sign, and a narrow type without promoting it.
    const bool narrowSum =
        first.reduction.op == Reduction::Op::Sum && element.type.bits < intType().bits;
    const bool wraps = element.type.kind == Type::Kind::Signed &&
                       (narrowSum || std::ranges::any_of(updates, [](const Update& update) {
                          return update.instance->wraps;
                        }));
    const bool scalar = element.kind == Expr::Kind::Variable;
    // A team's reduction needs a variable that its threads share, and new ones are not.
    if (node.as<For>()->inTeam) {
      const Array& array = lowering_.program.array(first.write().array);
      return scalar && !array.temporary && !isPerThread(lowering_.program, array)
                 ? std::optional(element)
                 : std::nullopt;
    }
    if (scalar && !wraps)
      return element;

    if (!scalar) {
      std::set<std::string> varying = {node.as<For>()->variable.text};
      for (const For* inner : collect<For>(node.body))
        varying.insert(inner->variable.text);
      const auto conditions = reachedIf(node, first.instance, varying);
      const bool moves = std::ranges::any_of(
          varying, [&](const std::string& name) { return mentions(element, name); });
      if (moves || !first.write().exact || first.write().conditional || !conditions ||
          (!totals.before.empty() && *conditions != totals.reachedIf))
        return std::nullopt;
      totals.reachedIf = *conditions;
    }
    Expr total = build::variable(lowering_.freshName(first.write().array + "_total"),
                                 wraps ? Type::integer(element.type.bits, false)
                                       : element.type.unqualified());
    totals.before.push_back({code::Declare{total, element}});
    totals.after.push_back({code::Evaluate{build::assign(element, total)}});
    for (const Update& update : updates) {
      std::map<int, Expr> replacements;
      for (const int access : update.reduction.accesses) {
        total.reference = update.instance->statement->accesses[access].reference;
        replacements[total.reference] = total;
      }
      update.instance->code = withReferences(update.instance->code, replacements);
    }
    return total;
  }

  Lowering& lowering_;
  const Tree& tree_;
};

} // namespace

void shareOutLoops(Lowering& lowering, Lowered& code) {
  for (code::Instance* instance : collect<code::Instance>(code.loops))
    if (instance->statement && instance->statement->exclusive)
      instance->exclusion = code::Instance::Exclusion::Own;
  Sharer(lowering).visit(code.loops, false);
  settleAtomics(code.loops);
}

} // namespace espalier
