#include "core/legality/order.h"

#include "core/legality/flatten.h"
#include "core/model/isl_context.h"
#include "core/model/isl_tools.h"

namespace espalier {
namespace {

bool plainlyCovers(const isl::set& set, const isl::set& instances) {
  return isl_set_plain_is_universe(set.get()) == isl_bool_true ||
         isl_set_plain_is_equal(set.get(), instances.get()) == isl_bool_true;
}

/// Narrows a placement, and tells whether anything is left.
bool narrow(Placement& placement, const isl::set& kept) {
  if (plainlyCovers(kept, placement.instances))
    return true;
  placement.instances = placement.instances.intersect(kept);
  return !placement.instances.is_empty();
}

/// Those that pass a filter; `active` is sorted by statement, and so is the result.
std::vector<Placement> passing(const Program& program, const std::vector<Placement>& active,
                               const Filter& filter) {
  std::vector<Placement> passed;
  for (const isl::set& set : setsOf(filter.instances)) {
    const int statement = program.indexOf(set.space());
    const auto found = std::ranges::lower_bound(active, statement, {}, &Placement::statement);
    if (found == active.end() || found->statement != statement)
      continue;
    if (Placement copy = *found; narrow(copy, set))
      passed.push_back(std::move(copy));
  }
  std::ranges::sort(passed, {}, &Placement::statement);
  return passed;
}

bool enterBand(Placement& placement, const Tree& node, const Path& path) {
  for (int member = 0; const Loop& loop : node.as<Band>()->loops) {
    const isl::pw_aff value = partOn(loop.value, placement.instances.space());
    if (!value.isa_aff() && !narrow(placement, value.domain()))
      return false;
    placement.levels.push_back({&node, {path, member++}, value});
  }
  return true;
}

isl::map orderedPairs(isl::map pairs, const Placement& a, const Placement& b, std::size_t first,
                      bool concurrency) {
  isl::map result = isl::map::empty(pairs.space());
  const std::size_t shared = sharedLevels(a, b);
  for (std::size_t k = first; k < shared; ++k) {
    const Level& level = a.levels[k];
    if (!level.value)
      continue;
    result = result.unite(pairs.intersect(lessMap(*level.value, *b.levels[k].value)));
    if (concurrency && level.concurrent())
      result = result.unite(pairs.intersect(greaterMap(*level.value, *b.levels[k].value)));
    pairs = pairs.intersect(equalMap(*level.value, *b.levels[k].value));
  }
  if (shared < a.levels.size()) {
    const bool unordered = concurrency && a.levels[shared].node->type() == NodeType::Set;
    return unordered || a.levels[shared].place.member < b.levels[shared].place.member
               ? result.unite(pairs)
               : result;
  }
  if (a.statement == b.statement)
    return result.unite(pairs.intersect(lexLess(a.instances.space())));
  return concurrency || a.statement < b.statement ? result.unite(pairs) : result;
}

} // namespace

int Placement::levelOf(const LoopRef& loop) const {
  const auto found = std::ranges::find(levels, loop, &Level::place);
  return found == levels.end() ? -1 : static_cast<int>(found - levels.begin());
}

isl::map Placement::values(std::size_t count) const {
  isl::map result = toNothing(instances);
  for (std::size_t k = 0; k < count; ++k)
    if (levels[k].value)
      result = joinRanges(result, levels[k].value->as_map());
  return result;
}

isl::map Placement::valuesOf(const std::vector<LoopRef>& loops) const {
  isl::map result = toNothing(instances);
  for (const LoopRef& loop : loops)
    result = joinRanges(result, levels[levelOf(loop)].value->as_map());
  return result;
}

Order::Order(const Program& program, const Tree& root)
    : program_(&program), placements_(program.statements.size()),
      repeated_(isl::union_set::empty(islContext())) {
  const FlatTree flat = flatten(root);
  tree_ = flat.tree;
  repeated_ = flat.repeated;
  std::vector<Placement> active;
  for (const isl::set& set : setsOf(tree_.as<Domain>()->instances))
    if (const int statement = program.indexOf(set.space()); statement >= 0)
      active.push_back({statement, set});
  std::ranges::sort(active, {}, &Placement::statement);
  place(tree_.child(), {0}, std::move(active));

  for (const std::vector<Placement>& placements : placements_)
    for (std::size_t i = 0; i < placements.size(); ++i)
      for (std::size_t j = 0; j < i; ++j)
        if (!placements[i].instances.is_disjoint(placements[j].instances))
          repeated_ = repeated_.unite(placements[i].instances.intersect(placements[j].instances));
}

void Order::place(const Tree& node, const Path& path, std::vector<Placement> active) {
  if (node.type() == NodeType::Leaf) {
    for (Placement& placement : active) {
      placement.leaf = path;
      placements_[placement.statement].push_back(std::move(placement));
    }
    return;
  }
  if (node.branches()) {
    for (int position = 0; const Tree& child : node.children()) {
      std::vector<Placement> passed = passing(*program_, active, *child.as<Filter>());
      for (Placement& placement : passed)
        placement.levels.push_back({&node, {path, position}});
      place(child.child(), path + position++ + 0, std::move(passed));
    }
    return;
  }
  // Code is generated only for the outer values that a guard or context node allows.
  const auto within = [&](const isl::set& values) {
    std::erase_if(active, [&](Placement& placement) {
      const isl::set allowed =
          placement.values(placement.levels.size()).intersect_range(values).domain();
      return !narrow(placement, allowed);
    });
  };
  if (const auto* filter = node.as<Filter>())
    active = passing(*program_, active, *filter);
  else if (const auto* guard = node.as<Guard>())
    within(guard->values);
  else if (const auto* context = node.as<Context>())
    within(context->values);
  else if (node.as<Band>())
    std::erase_if(active, [&](Placement& placement) { return !enterBand(placement, node, path); });
  place(node.child(), path + 0, std::move(active));
}

std::vector<const Placement*> Order::below(const Path& path) const {
  std::vector<const Placement*> found;
  for (const std::vector<Placement>& placements : placements_)
    for (const Placement& placement : placements)
      if (isPrefix(path, placement.leaf))
        found.push_back(&placement);
  return found;
}

isl::set Order::executed(int statement) const {
  const std::vector<Placement>& placements = placements_[statement];
  if (placements.size() == 1)
    return placements.front().instances;
  isl::set all = isl::set::empty(program_->statements[statement].domain.space());
  for (const Placement& placement : placements)
    all = all.unite(placement.instances);
  return all;
}

isl::map Order::inOrder(int source, int sink) const {
  const auto instances = [&](const Placement& placement) {
    return of(placement.statement).size() == 1 ? placement.instances.space().universe_set()
                                               : placement.instances;
  };
  isl::map pairs = isl::map::empty(
      allPairs(program_->statements[source].domain, program_->statements[sink].domain).space());
  for (const Placement& a : of(source))
    for (const Placement& b : of(sink))
      pairs = pairs.unite(orderedPairs(allPairs(instances(a), instances(b)), a, b, 0, false));
  return pairs;
}

std::size_t sharedLevels(const Placement& a, const Placement& b) {
  std::size_t k = 0;
  while (k < a.levels.size() && a.levels[k].place.member == b.levels[k].place.member)
    ++k;
  return k;
}

isl::map sameIteration(isl::map pairs, const Placement& a, const Placement& b, std::size_t count) {
  for (std::size_t k = 0; k < count; ++k)
    if (a.levels[k].value)
      pairs = pairs.intersect(equalMap(*a.levels[k].value, *b.levels[k].value));
  return pairs;
}

isl::map possiblyInOrder(isl::map pairs, const Placement& a, const Placement& b, std::size_t first,
                         Threads threads) {
  return orderedPairs(pairs, a, b, first, threads == Threads::Many);
}

} // namespace espalier
