#include "core/search/planner/survey.h"

#include "core/measure/counting.h"
#include "core/measure/workload.h"
#include "core/steps/edit.h"

#include <numeric>

namespace espalier::planner {

Survey::Survey(State state, Sizes sizes)
    : state_(std::move(state)), sizes_(std::move(sizes)), order_(*state_.program, state_.tree) {}

Survey Survey::at(Sizes sizes) const {
  Survey other = *this;
  other.sizes_ = std::move(sizes);
  other.strides_.clear();
  other.sums_.clear();
  other.work_.clear();
  other.shapes_.clear();
  other.bytes_.clear();
  return other;
}

const Statement& Survey::statementOf(const Placement& placement) const {
  return state_.program->statements[placement.statement];
}

std::vector<const Placement*> Survey::inside(const LoopRef& loop) const {
  std::vector<const Placement*> placements = order_.below(loop.band);
  std::ranges::sort(placements, {},
                    [](const Placement* one) { return std::tie(one->leaf, one->statement); });
  return placements;
}

const Placement& Survey::mainOf(const LoopRef& loop) const {
  const std::vector<const Placement*> placements = inside(loop);
  return **std::ranges::max_element(placements, {}, [&](const Placement* one) {
    return std::pair(loopsFrom(loop, *one).size(), work(*one));
  });
}

std::vector<LoopRef> Survey::loopsFrom(const LoopRef& top, const Placement& placement) {
  std::vector<LoopRef> loops;
  for (const Level& level : placement.levels)
    if (level.value && (!loops.empty() || level.place == top))
      loops.push_back(level.place);
  return loops;
}

std::vector<LoopRef> Survey::loopsIn(const std::optional<LoopRef>& parent) const {
  std::vector<LoopRef> loops = allLoops(state_.tree);
  std::erase_if(loops, [&](const LoopRef& loop) {
    const std::vector<LoopRef> around = loopsAround(state_.tree, loop);
    return (around.empty() ? parent.has_value() : parent != around.back()) ||
           order_.below(loop.band).empty();
  });
  return loops;
}

int Survey::depth(const LoopRef& loop) const {
  std::size_t deepest = 0;
  for (const Placement* placement : order_.below(loop.band))
    deepest = std::max(deepest, loopsFrom(loop, *placement).size());
  return static_cast<int>(deepest);
}

const StatementShape& Survey::shape(const Placement& placement) const {
  const auto known = shapes_.find(&placement);
  return known != shapes_.end() ? known->second
                                : shapes_[&placement] = shapeOf(*state_.program, placement, sizes_);
}

Stride Survey::stride(const Placement& placement, const Access& access, const LoopRef& loop) const {
  const auto key = std::tuple(&placement, &access, loop);
  const auto known = strides_.find(key);
  return known != strides_.end() ? known->second
                                 : strides_[key] = findStride(placement, access, loop);
}

Stride Survey::findStride(const Placement& placement, const Access& access,
                          const LoopRef& loop) const {
  std::vector<LoopRef> loops = {loop};
  // A tile's own buffer starts again in each tile, which is no jump within the loop.
  for (const Level& level : placement.levels)
    if (level.value && level.place != loop && (level.loop()->tileSize == 0 || access.lifetime))
      loops.push_back(level.place);
  const isl::map values = placement.valuesOf(loops);
  const isl::multi_aff same = values.space().range().identity_multi_aff_on_domain();
  const isl::map next = same.set_at(0, same.at(0).add_constant(values.range().stride(0))).as_map();
  const isl::map elements = values.reverse().apply_range(access.relation);
  const isl::set moves =
      next.apply_domain(elements).apply_range(elements).deltas().project_out_all_params();
  if (moves.is_empty())
    return Stride::Absent;
  const auto rank = static_cast<int>(moves.tuple_dim());
  Stride result = Stride::Zero;
  for (int position = 0; position < rank; ++position) {
    const isl::val farthest = greatestOf(moves, position).abs().max(leastOf(moves, position).abs());
    if (!farthest.is_zero())
      result = std::max(result,
                        position == rank - 1 && farthest.is_one() ? Stride::Unit : Stride::Large);
  }
  return result;
}

double Survey::largeStrides(const LoopRef& loop) const {
  double count = 0;
  for (const Placement* placement : inside(loop))
    for (const Access& access : statementOf(*placement).accesses)
      if (stride(*placement, access, loop) == Stride::Large)
        count += work(*placement);
  return count / work(loop);
}

bool Survey::runsOnceIn(const Placement& placement, const LoopRef& loop) const {
  return placement.valuesOf({loop})
      .apply_domain(placement.valuesOf(loopsAround(state_.tree, loop)))
      .is_single_valued();
}

bool Survey::accumulates(const Placement& placement, const Access& access,
                         const LoopRef& loop) const {
  const std::vector<Access>& accesses = statementOf(placement).accesses;
  const bool reads = std::ranges::any_of(accesses, [&](const Access& other) {
    return !other.writes() && other.array == access.array;
  });
  if (!access.writes() || !reads)
    return false;
  const auto key = std::tuple(&placement, &access, loop);
  if (const auto known = sums_.find(key); known != sums_.end())
    return known->second;
  const isl::map outer = placement.values(placement.levelOf(loop));
  return sums_[key] = !runsOnceIn(placement, loop) &&
                      access.relation.apply_domain(outer).is_single_valued() &&
                      (!access.lifetime || access.lifetime->apply_domain(outer).is_single_valued());
}

bool Survey::accumulates(const Placement& placement, const LoopRef& loop) const {
  return std::ranges::any_of(statementOf(placement).accesses, [&](const Access& access) {
    return accumulates(placement, access, loop);
  });
}

bool Survey::hasLikeIterations(const LoopRef& loop, const std::optional<LoopRef>& ragged) const {
  const auto position = static_cast<int>(loopsAround(state_.tree, loop).size());
  const std::vector<const Placement*> placements = inside(loop);
  std::optional<isl::set> values;
  for (const Placement* one : placements) {
    const isl::set own = one->values(one->levelOf(loop) + 1).range();
    values = values ? values->unite(own) : own;
  }
  return std::ranges::all_of(placements, [&](const Placement* one) {
    const auto setsOwnBound = [&](const Access& access) {
      return access.inBound && (access.lifetime || stride(*one, access, loop) > Stride::Zero);
    };
    const isl::set points = one->values(one->levels.size()).range();
    // Inside the ragged loop, it must do the same in each iteration that it has.
    const int own = ragged && one->levelOf(*ragged) >= 0
                        ? static_cast<int>(loopsAround(state_.tree, *ragged).size())
                        : position;
    const isl::set around = own == position ? *values : leading(points, own + 1);
    return statementOf(*one).exits.empty() &&
           std::ranges::none_of(statementOf(*one).accesses, setsOwnBound) &&
           isl::manage(isl_set_eliminate(points.copy(), isl_dim_set, position, 1))
               .intersect(padded(around, static_cast<int>(points.tuple_dim())))
               .intersect_params(state_.program->context)
               .is_subset(points);
  });
}

Survey::Carried Survey::carriedBy(const LoopRef& loop) const {
  if (const auto known = carried_.find(loop); known != carried_.end())
    return known->second;
  Carried carried = Carried::Nothing;
  forEachUncarried(dependencesOf(state_.program), order_, loop,
                   [&](const Placement& source, const Placement& sink, std::size_t level,
                       const isl::map& pairs) {
                     const Carried own =
                         source.leaf < sink.leaf ? Carried::Forward : Carried::Backward;
                     if (own > carried && !pairs.is_subset(equalMap(*source.levels[level].value,
                                                                    *sink.levels[level].value)))
                       carried = own;
                   });
  return carried_[loop] = carried;
}

bool Survey::carries(const LoopRef& loop) const {
  return carriedBy(loop) != Carried::Nothing;
}

bool Survey::carriesBackward(const LoopRef& loop) const {
  return carriedBy(loop) == Carried::Backward;
}

std::vector<std::vector<const Placement*>> Survey::groups(const LoopRef& loop) const {
  const std::vector<const Placement*> all = inside(loop);
  const auto indexOf = [&](const Placement& one) {
    return std::ranges::find(all, &one) - all.begin();
  };
  const auto localsOf = [&](const Placement& one) {
    std::set<std::string> names;
    for (const Access& access : statementOf(one).accesses)
      if (access.lifetime && state_.program->array(access.array).rank() == 0)
        names.insert(access.array);
    return names;
  };
  std::vector precedes(all.size(), std::vector(all.size(), false));
  forEachUncarried(dependencesOf(state_.program), order_, loop,
                   [&](const Placement& source, const Placement& sink, std::size_t, const auto&) {
                     precedes[indexOf(source)][indexOf(sink)] = true;
                     // A local variable holds one value at a time, so its users stay together.
                     for (const std::string& name : localsOf(source))
                       if (localsOf(sink).contains(name))
                         precedes[indexOf(sink)][indexOf(source)] = true;
                   });
  for (std::size_t via = 0; via < all.size(); ++via)
    for (std::size_t from = 0; from < all.size(); ++from)
      for (std::size_t to = 0; precedes[from][via] && to < all.size(); ++to)
        precedes[from][to] = precedes[from][to] || precedes[via][to];

  std::vector<std::vector<const Placement*>> result;
  std::vector<std::size_t> left(all.size());
  std::iota(left.begin(), left.end(), 0);
  while (!left.empty()) {
    const std::size_t first = *std::ranges::find_if(left, [&](std::size_t one) {
      return std::ranges::none_of(
          left, [&](std::size_t other) { return precedes[other][one] && !precedes[one][other]; });
    });
    const auto joins = [&](std::size_t one) { return one == first || precedes[one][first]; };
    result.emplace_back();
    for (const std::size_t one : left)
      if (joins(one))
        result.back().push_back(all[one]);
    std::erase_if(left, joins);
  }
  return result;
}

bool Survey::isRagged(const LoopRef& inner, const std::vector<LoopRef>& others) const {
  const Placement& placement = mainOf(inner);
  const isl::map outer =
      placement.valuesOf(loopsAround(state_.tree, std::min(inner, std::ranges::min(others))));
  const isl::map own = placement.valuesOf({inner});
  const isl::map rest = placement.valuesOf(others);
  return !joinRanges(own.apply_domain(outer), rest.apply_domain(outer))
              .is_subset(joinRanges(own, rest).apply_domain(outer));
}

long Survey::length(const LoopRef& loop) const {
  const Placement& placement = mainOf(loop);
  const isl::set values = fixedAt(placement.valuesOf({loop}).range(), sizes_);
  if (values.is_empty())
    return 1;
  auto span = static_cast<long>(spanOf(values, 0));
  const int own = placement.levelOf(loop);
  for (int level = 0; level < own; ++level)
    if (tilesOf(placement, level, own))
      span = std::min(span, placement.levels[level].loop()->tileSize);
  return std::max(span / std::max(1L, loopAt(state_.tree, loop).tileSize), 1L);
}

double Survey::work(const Placement& placement) const {
  const auto [entry, isNew] = work_.try_emplace(&placement, 1);
  if (isNew) {
    const isl::set typical = placement.instances.intersect(statementOf(placement).typicalDomain());
    const isl::set points = isl::manage(isl_set_remove_divs(fixedAt(typical, sizes_).release()));
    if (isl_set_is_bounded(points.get()) == isl_bool_true)
      entry->second = std::max(countPoints(points, 2), 1.0);
  }
  return entry->second;
}

double Survey::work(const LoopRef& loop) const {
  double total = 0;
  for (const Placement* placement : order_.below(loop.band))
    total += work(*placement);
  return total;
}

double Survey::share(const LoopRef& loop) const {
  double total = 0;
  for (const Placement* placement : order_.below({}))
    total += work(*placement);
  return work(loop) / total;
}

double Survey::bytesOf(const Array& array) const {
  if (const auto known = bytes_.find(array.name); known != bytes_.end())
    return known->second;
  const isl::set elements = fixedAt(state_.program->footprint(array), sizes_);
  auto bytes = static_cast<double>(array.type.bytes());
  for (int position = 0; position < array.rank() && !elements.is_empty(); ++position)
    bytes *= spanOf(elements, position);
  return bytes_[array.name] = bytes;
}

double Survey::bytesIn(const LoopRef& loop) const {
  std::set<std::string> arrays;
  for (const Placement* placement : order_.below(loop.band))
    for (const Access& access : statementOf(*placement).accesses)
      arrays.insert(access.array);
  double bytes = 0;
  for (const std::string& name : arrays)
    bytes += bytesOf(state_.program->array(name));
  return bytes;
}

} // namespace espalier::planner
