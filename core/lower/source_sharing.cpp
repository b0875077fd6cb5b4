#include "core/lower/source_sharing.h"

#include "core/legality/source_promises.h"
#include "core/model/isl_context.h"
#include "core/model/isl_tools.h"

namespace espalier {
namespace {

using code::Block;
using code::collect;
using code::For;
using code::Node;

const LoopDescription* firstLoopAt(const NodeDescription& node, int depth, int line) {
  if (depth < std::ssize(node.loops))
    return node.loops[depth].lines.first >= line ? &node.loops[depth] : nullptr;
  for (const NodeDescription& child : node.children)
    if (const LoopDescription* found =
            firstLoopAt(child, depth - static_cast<int>(node.loops.size()), line))
      return found;
  return nullptr;
}

/// Whether the loops around the placement, down to `loop`, are those of the source's order.
bool keepsOuterLoops(const Lowering& lowering, const Placement& placement, const For& loop,
                     const WorkShare& share, int direction) {
  int position = 0;
  for (const Level& level : placement.levels) {
    if (!level.value || position == share.depth + loop.collapse)
      continue;
    const isl::pw_aff value = level.value->intersect_domain(placement.instances)
                                  .intersect_params(lowering.program.context);
    const bool innermost = position == share.depth + loop.collapse - 1;
    const bool same = isDimension(value, position, innermost ? direction : 1) ||
                      (position < share.depth && isDimension(value, position, -1));
    if (!same || (position++ == share.depth) != (level.place == *loop.origin))
      return false;
  }
  return position == share.depth + loop.collapse;
}

isl::set withoutName(const isl::set& set) {
  return isl::manage(isl_set_reset_tuple_id(set.copy()));
}

/// The arrays on which two iterations of the loops depend, as far as a promise of copies allows.
std::set<std::string> copiedArrays(const Lowering& lowering, const std::vector<const For*>& loops) {
  std::set<std::string> arrays;
  forEachDependence(
      dependencesOf(lowering.state.program), lowering.order, loops.back()->origin->band,
      [&](const StatementDependences& between, const Placement& source, const Placement& sink,
          const isl::map&) {
        for (const Dependence& part : between.parts) {
          if (arrays.contains(part.array) ||
              promiseFor(lowering.program, between, part) != Promise::Copies)
            continue;
          const isl::map pairs = sameIteration(
              part.pairs.intersect_domain(source.instances).intersect_range(sink.instances), source,
              sink, source.levelOf(*loops.front()->origin));
          if (!pairs.is_subset(
                  sameIteration(pairs, source, sink, source.levelOf(*loops.back()->origin) + 1)))
            arrays.insert(part.array);
        }
      });
  return arrays;
}

bool usesOwnVariables(const Program& program, const Statement& statement) {
  return shareOf(program, statement) != nullptr &&
         std::ranges::any_of(statement.accesses, [&](const Access& access) {
           const Array& array = program.array(access.array);
           return access.writes() && array.localDepth <= shareOf(program, statement)->depth &&
                  (isPerThread(program, array) || !clausesOn(program, statement, array).empty());
         });
}

void forEachLoop(Block& block, const std::function<void(Node&)>& visit) {
  for (Node& node : block) {
    if (node.as<For>())
      visit(node);
    forEachLoop(node.body, visit);
    forEachLoop(node.otherwise, visit);
  }
}

isl::union_set pointsIn(const Block& block) {
  isl::union_set points = isl::union_set::empty(islContext());
  for (const code::Instance* instance : collect<code::Instance>(block))
    if (instance->points && !instance->made)
      points = points.unite(*instance->points);
  return points;
}

} // namespace

std::set<const Statement*> statementsIn(const Lowering& lowering, const Block& block) {
  std::set<const Statement*> statements;
  for (const code::Instance* instance : collect<code::Instance>(block))
    if (instance->statement && !instance->made)
      statements.insert(instance->statement);
  for (const For* loop : collect<For>(block))
    if (loop->lanes > 0 && loop->origin)
      for (const Placement* placement : lowering.order.below(loop->origin->band))
        statements.insert(&lowering.program.statements[placement->statement]);
  return statements;
}

const WorkShare* onlyShareIn(const Lowering& lowering, const Block& block) {
  std::set<const WorkShare*> shares;
  for (const Statement* statement : statementsIn(lowering, block))
    if (!statement->generated)
      shares.insert(shareOf(lowering.program, *statement));
  return shares.size() == 1 ? *shares.begin() : nullptr;
}

const LoopDescription* sharedLoopOf(const RegionDescription& region, const WorkShare& share) {
  return firstLoopAt(region.tree, share.depth + std::max(share.loops, 1) - 1, share.line);
}

bool sharesAsWritten(const Lowering& lowering, const Node& node, const WorkShare& share) {
  const Program& program = lowering.program;
  const For& loop = *node.as<For>();
  const LoopDescription* source = sharedLoopOf(*program.region, share);
  if (!source || source->iterations.empty() || loop.collapse != share.loops || loop.stride ||
      (loop.collapse == 1 && loop.step != source->step) ||
      onlyShareIn(lowering, node.body) != &share)
    return false;
  const isl::set iterations(islContext(), source->iterations);
  const isl::union_set inside = pointsIn(node.body);
  const std::set<const Statement*> present = statementsIn(lowering, node.body);
  // The points of a statement under a bound from data are in terms of that bound.
  const auto isInside = [&](const Statement& statement, const isl::set& instances) {
    return statement.bounds.empty() ? isl::union_set(instances).is_subset(inside)
                                    : present.contains(&statement);
  };
  isl::set run = isl::set::empty(iterations.space());
  for (int index = 0; index < std::ssize(program.statements); ++index) {
    if (shareOf(program, program.statements[index]) != &share)
      continue;
    for (const Placement& placement : lowering.order.of(index)) {
      const isl::set instances = placement.instances.intersect_params(program.context);
      if (!keepsOuterLoops(lowering, placement, loop, share, source->step < 0 ? -1 : 1) ||
          !isInside(program.statements[index], instances))
        return false;
      run = run.unite(withoutName(leading(instances, share.depth + share.loops)));
    }
  }
  // isl leaves out iterations that do nothing, which would move the others to other threads.
  return iterations.intersect(padded(leading(run, share.depth), share.depth + share.loops))
      .is_subset(run);
}

std::vector<const For*> collapsibleLoops(const Lowering& lowering, const Node& node) {
  const WorkShare* share = onlyShareIn(lowering, node.body);
  std::vector<const For*> loops = {node.as<For>()};
  std::set<std::string> counters = {loops.front()->variable.text};
  for (const Node* outer = &node;
       (!share || std::ssize(loops) < share->loops) && outer->body.size() == 1;) {
    outer = &outer->body.front();
    const For* inner = outer->as<For>();
    if (!inner || !inner->origin || !inner->last || inner->sharesLocals ||
        inner->first.mentions(counters) || inner->last->mentions(counters))
      break;
    const auto isInLanes = [&](const For* loop) {
      return loopAt(lowering.state.tree, *loop->origin).vector;
    };
    if (!loopAt(lowering.state.tree, *inner->origin).parallel || isInLanes(inner) ||
        isInLanes(loops.back()))
      break;
    loops.push_back(inner);
    counters.insert(inner->variable.text);
  }
  return loops;
}

std::vector<DataClause> copiesFor(const Lowering& lowering, const Node& node,
                                  const std::set<std::string>& protectedArrays) {
  const Program& program = lowering.program;
  std::vector<DataClause> copies;
  if (program.region->threading.shares.empty())
    return copies;
  std::vector<const For*> loops = collapsibleLoops(lowering, node);
  loops.resize(node.as<For>()->collapse);
  const std::set<std::string> arrays = copiedArrays(lowering, loops);
  const std::vector<Expr> outer = code::freeVariables(node.body);
  for (const code::Instance* instance : collect<code::Instance>(node.body)) {
    if (!instance->statement)
      continue;
    for (const Access& access : instance->statement->accesses) {
      if (!arrays.contains(access.array) || protectedArrays.contains(access.array))
        continue;
      // A temporary may have got another name.
      const Expr* element =
          access.reference < 0 ? nullptr : findReference(instance->code, access.reference);
      const Expr* root = element ? rootOf(*element) : nullptr;
      const Array& array = program.array(access.array);
      for (DataClause clause : clausesOn(program, *instance->statement, array)) {
        if (array.temporary && root && clause.item == clause.variable)
          clause.item = clause.variable = root->text;
        const auto isSame = [&](const DataClause& other) {
          return other.kind == clause.kind && other.item == clause.item;
        };
        if (std::ranges::count(outer, clause.variable, &Expr::text) > 0 &&
            std::ranges::none_of(copies, isSame))
          copies.push_back(clause);
      }
    }
  }
  return copies;
}

void markSplitIterations(const Lowering& lowering, Block& loops) {
  const Program& program = lowering.program;
  const Tree& tree = lowering.state.tree;
  if (program.region->threading.shares.empty())
    return;
  forEachLoop(loops, [&](Node& node) {
    For& loop = *node.as<For>();
    if (!loop.origin || !loopAt(tree, *loop.origin).parallel)
      return;
    const isl::union_set all =
        instancesAt(tree, loop.origin->band).intersect_params(program.context);
    if (std::ranges::none_of(program.statementsIn(all), [&](const Statement* statement) {
          return usesOwnVariables(program, *statement);
        }))
      return;
    std::vector<LoopRef> nest = loopsAround(tree, *loop.origin);
    nest.push_back(*loop.origin);
    const isl::union_map values = valuesAt(tree, loop.origin->band + 0, nest);
    const std::vector<code::Instance*> own = collect<code::Instance>(node.body);
    isl::union_set outside = isl::union_set::empty(islContext());
    for (const code::Instance* instance : collect<code::Instance>(loops))
      if (instance->points && !instance->made && std::ranges::count(own, instance) == 0)
        outside = outside.unite(*instance->points);
    loop.sharesLocals |= !pointsIn(node.body).apply(values).is_disjoint(outside.apply(values));
  });
}

void requireSerialBuild(RunTimeGuard& guard) {
  if (std::ranges::count(guard.configuration, serialBuild) == 0)
    guard.configuration.emplace_back(serialBuild);
}

} // namespace espalier
