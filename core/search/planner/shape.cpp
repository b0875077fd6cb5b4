#include "core/search/planner/shape.h"

#include "core/lower/lanes.h"
#include "core/measure/counting.h"
#include "core/measure/workload.h"
#include "core/model/isl_tools.h"

#include <cmath>
#include <numeric>
#include <ranges>

namespace espalier::planner {
namespace {

/// Taken for a range that has no bounds, and for the step of a subscript that data choose.
constexpr double unknown = 1000;
constexpr double longestUnrolled = 8;

isl::set fixed(const isl::set& points, int position, const isl::val& value) {
  return isl::manage(isl_set_fix_val(points.copy(), isl_dim_set, position, value.copy()));
}

/// Whether the dimension takes all its values wherever the others are.
bool isTheSameEverywhere(const isl::set& points, int position) {
  isl_set* box = isl_set_eliminate(points.copy(), isl_dim_set, position, 1);
  box = isl_set_lower_bound_val(box, isl_dim_set, position, leastOf(points, position).release());
  box = isl_set_upper_bound_val(box, isl_dim_set, position, greatestOf(points, position).release());
  return isl::manage(box).is_subset(points);
}

/// The coordinates of some point, from `first` on.
PerIterator sampleOf(const isl::set& points, int first) {
  const isl::multi_val point = points.sample_point().multi_val();
  PerIterator coordinates;
  for (int position = first; position < static_cast<int>(point.size()); ++position)
    coordinates.push_back(toDouble(point.at(position)));
  return coordinates;
}

/// Goes through the loops from the outside in, and keeps to the middle iteration of each.
class Walk {
public:
  /// `points` has the values of the loops, and then the iterators.
  Walk(const isl::set& points, std::vector<LoopShape>& loops)
      : all_(points), left_(points), loops_(loops), depth_(static_cast<int>(loops.size())) {}

  /// Returns the iterators' values in the middle.
  PerIterator run() {
    PerIterator extents(all_.tuple_dim() - depth_, 0);
    for (int level = 0; level < depth_; ++level) {
      for (int position = depth_; double& extent : extents) {
        extent = extent == 1 ? 1 : spanOf(left_, position);
        ++position;
      }
      loops_[level].extents = extents;
      enter(level);
    }
    PerIterator middle = sampleOf(left_, depth_);
    for (int level = 0; level < depth_; ++level)
      loops_[level].direction = directionOf(level, middle);
    return middle;
  }

private:
  void enter(int level) {
    const isl::val least = leastOf(left_, level);
    const isl::val greatest = greatestOf(left_, level);
    const isl::val step = left_.stride(level).max(std::max(loops_[level].loop->tileSize, 1L));
    isl::val middle = left_.sample_point().multi_val().at(level);
    loops_[level].trips = unknown;
    if (least.is_int() && greatest.is_int()) {
      const isl::val steps = greatest.sub(least).div(step).floor();
      loops_[level].trips = toDouble(steps) + 1;
      middle = least.add(steps.div(2).floor().mul(step));
      if (fixed(left_, level, middle).is_empty())
        middle = least;
    }
    left_ = fixed(left_, level, middle);
    middles_.push_back(middle);
    steps_.push_back(step);
  }

  PerIterator directionOf(int level, const PerIterator& middle) const {
    PerIterator direction(middle.size(), 0);
    if (loops_[level].loop->tileSize > 0 || loops_[level].trips == 1)
      return direction;
    isl::set line = all_;
    for (int other = 0; other < depth_; ++other)
      if (other != level && (other < level || loops_[other].loop->tileSize == 0))
        line = fixed(line, other, middles_[other]);
    for (const long sign : {1, -1}) {
      const isl::set next = fixed(line, level, middles_[level].add(steps_[level].mul(sign)));
      if (next.is_empty())
        continue;
      std::ranges::transform(sampleOf(next, depth_), middle, direction.begin(), std::minus());
      return direction;
    }
    // The loops inside follow this one, so it moves what they leave alone.
    for (std::size_t position = 0; position < direction.size(); ++position) {
      const double inside = level + 1 < depth_ ? loops_[level + 1].extents[position] : 1;
      direction[position] = loops_[level].extents[position] > inside ? 1 : 0;
    }
    return direction;
  }

  isl::set all_;
  isl::set left_;
  std::vector<LoopShape>& loops_;
  int depth_;
  std::vector<isl::val> middles_;
  std::vector<isl::val> steps_;
};

/// What follows from a statement's iterations alone.
struct Geometry {
  double instances = 0;
  std::vector<LoopShape> loops;
  PerIterator middle;
};

/// `values` gives the loops' values for each instance.
Geometry findGeometry(const isl::map& values, std::vector<LoopShape> loops, bool generated,
                      const Sizes& sizes) {
  const isl::set points = fixedAt(values.reverse().wrap().flatten(), sizes).coalesce();
  if (points.is_empty())
    return {};
  const PerIterator middle = Walk(points, loops).run();
  double inside = 1;
  for (const LoopShape& loop : loops)
    inside *= loop.trips;
  // A copy's iterators step by whole tiles, which counting would miss.
  const isl::set own =
      isl::manage(isl_set_remove_divs(fixedAt(values.domain(), sizes).release())).coalesce();
  const double counted = generated ? HUGE_VAL : countPoints(own, 2);
  const double instances = std::isinf(counted) ? inside : std::max(counted, 1.0);
  const isl::set anywhere = values.range().coalesce();
  for (int level = 0; LoopShape& loop : loops) {
    loop.runs = level == 0 ? 1 : std::max(instances / inside, 1.0);
    inside /= loop.trips;
    loop.constant = loop.trips <= longestUnrolled && spanOf(anywhere, level) <= longestUnrolled;
    loop.ragged = loop.constant && !isTheSameEverywhere(anywhere, level);
    ++level;
  }
  return {instances, loops, middle};
}

/// Most steps leave most statements as they were, so the answers are kept. One lasts until the next
/// call.
const Geometry& geometryOf(const isl::map& values, const std::vector<LoopShape>& loops,
                           bool generated, const Sizes& sizes) {
  constexpr std::size_t mostKept = 512;
  thread_local std::map<std::tuple<std::string, std::vector<long>, bool, Sizes>, Geometry> known;
  std::vector<long> tiles;
  for (const LoopShape& loop : loops)
    tiles.push_back(loop.loop->tileSize);
  const auto key =
      std::tuple(toText(isl::manage(isl_map_reset_tuple_id(values.copy(), isl_dim_in))), tiles,
                 generated, sizes);
  if (const auto found = known.find(key); found != known.end())
    return found->second;
  if (known.size() == mostKept)
    known.clear();
  return known.emplace(key, findGeometry(values, loops, generated, sizes)).first->second;
}

double valueAt(const isl::aff& function, const PerIterator& iterators) {
  isl_point* point = isl_point_zero(isl_aff_get_domain_space(function.get()));
  for (int position = 0; const double value : iterators)
    point = isl_point_set_coordinate_val(point, isl_dim_set, position++,
                                         toVal(std::lround(value)).release());
  return toDouble(function.eval(isl::manage(point)));
}

/// What the function grows by with the iterator. A remainder grows as its dividend does.
double slopeOf(const isl::aff& function, int iterator, const PerIterator& middle) {
  constexpr long longestStair = 1024;
  if (isl_aff_involves_dims(function.get(), isl_dim_in, iterator, 1) != isl_bool_true)
    return 0;
  const double here = valueAt(function, middle);
  const auto slope = [&](long distance) {
    PerIterator there = middle;
    there[iterator] += static_cast<double>(distance);
    return (valueAt(function, there) - here) / static_cast<double>(distance);
  };
  for (long distance = 1; distance <= longestStair; distance *= 2)
    if (const double gentler = std::ranges::min(slope(distance), slope(-distance), {},
                                                [](double one) { return std::abs(one); });
        gentler != 0)
      return gentler;
  return 0;
}

/// The piece that holds in the middle, or else the first.
isl::aff pieceAt(const isl::pw_aff& function, const PerIterator& middle) {
  std::optional<isl::aff> found;
  function.foreach_piece([&](isl::set domain, const isl::multi_aff& piece) {
    for (int position = 0; const double value : middle)
      domain = fixed(domain, position++, toVal(std::lround(value)));
    if (!found || !domain.is_empty())
      found = piece.at(0);
  });
  return *found;
}

/// For a subscript that the model does not know: it jumps with each iterator that it may follow.
PerIterator slopesByData(const Statement& statement, const Access& access, bool last) {
  const Expr* element = statement.body && access.reference >= 0
                            ? findReference(*statement.body, access.reference)
                            : nullptr;
  const bool named = element && std::ranges::any_of(statement.iterators, [&](const Iterator& one) {
                       return mentions(*element, one.name);
                     });
  PerIterator slopes;
  for (const Iterator& iterator : statement.iterators) {
    const Lanes lanes(build::variable(iterator.name, iterator.type), 0, 1, 2, {});
    if (named && !lanes.varies(*element))
      slopes.push_back(0);
    else if (named && lanes.walksInSequence(*element, false))
      slopes.push_back(last ? 1 : 0);
    else
      slopes.push_back(unknown);
  }
  return slopes;
}

/// The typical domain starts a loop with bounds from data at the same place each time. In truth it
/// goes on from where it ended, as the iterators that its start mentions do.
void followDataBounds(const Statement& statement, PerIterator& slopes) {
  constexpr double typicalLength = 8;
  for (const DataBound& bound : statement.bounds)
    for (int outer = 0; bound.kind == DataBound::Kind::Start && outer < bound.iterator; ++outer)
      if (mentions(bound.value, statement.iterators[outer].name))
        slopes[outer] += typicalLength * slopes[bound.iterator];
}

/// A loop in lanes takes a whole block of its iterations through the loops inside it.
void widenForLanes(std::vector<LoopShape>& loops) {
  constexpr long usualLanes = 8;
  for (auto loop = loops.begin(); loop != loops.end(); ++loop) {
    const long held = loop->loop->held > 0 ? loop->loop->held : usualLanes;
    const double block = loop->loop->vector ? std::min(loop->trips, static_cast<double>(held)) : 1;
    for (auto inner = loop + 1; inner != loops.end(); ++inner) {
      inner->runs /= block;
      for (std::size_t position = 0; position < inner->extents.size(); ++position)
        inner->extents[position] += std::abs(loop->direction[position]) * (block - 1);
    }
  }
}

AccessShape shapeOf(const Program& program, const Statement& statement, const Access& access,
                    const isl::set& instances, const Sizes& sizes, const PerIterator& middle) {
  const Array& array = program.array(access.array);
  AccessShape shape{&access, static_cast<double>(std::max(array.type.bytes(), 1L))};
  if (array.rank() == 0)
    return shape;
  const isl::map relation =
      fixedAt(access.relation.intersect_domain(instances).wrap(), sizes).unwrap();
  if (relation.is_empty())
    return shape;
  const auto iterators = static_cast<int>(relation.domain_tuple_dim());
  for (int position = 0; position < array.rank(); ++position) {
    AccessShape::Subscript subscript{.slopes = PerIterator(iterators, 0), .most = HUGE_VAL};
    if (const std::optional<isl::pw_aff>& extent = array.extents[position]) {
      const isl::val value =
          greatestOf(fixedAt(isl::manage(isl_set_from_pw_aff(extent->copy())), sizes), 0);
      subscript.most = value.is_int() ? subscript.extent = toDouble(value) : HUGE_VAL;
    }
    const isl::map values = outputDimension(relation, position);
    if (access.exact && values.is_single_valued()) {
      const isl::pw_aff rules = values.as_pw_multi_aff().at(0).coalesce();
      const isl::aff function = pieceAt(rules, middle);
      subscript.middle = valueAt(function, middle);
      subscript.clamped = !statement.generated && piecesOf(rules).size() > 1 &&
                          !isl::map(values.affine_hull()).is_single_valued();
      for (int iterator = 0; iterator < iterators; ++iterator)
        subscript.slopes[iterator] = slopeOf(function, iterator, middle);
    } else {
      subscript.slopes = slopesByData(statement, access, position + 1 == array.rank());
      subscript.slopes.resize(iterators);
    }
    followDataBounds(statement, subscript.slopes);
    shape.subscripts.push_back(subscript);
  }
  return shape;
}

double valuesOf(const AccessShape::Subscript& subscript, const PerIterator& extents) {
  double span = 0;
  for (std::size_t position = 0; position < extents.size(); ++position)
    span += std::abs(subscript.slopes[position]) * (extents[position] - 1);
  return std::min(std::floor(span) + 1, std::max(subscript.most, 1.0));
}

} // namespace

bool isInterleaved(const Array& array) {
  return array.rank() > 0 &&
         (array.type.kind == Type::Kind::Record || array.element.kind == Expr::Kind::Member);
}

double spanOf(const isl::set& points, int position) {
  const isl::val span = greatestOf(points, position).sub(leastOf(points, position));
  return span.is_int() ? toDouble(span) + 1 : unknown;
}

double AccessShape::Subscript::stepIn(const LoopShape& loop) const {
  return std::inner_product(slopes.begin(), slopes.end(), loop.direction.begin(), 0.0);
}

Stride AccessShape::stride(const LoopShape& loop) const {
  Stride result = Stride::Zero;
  for (const Subscript& subscript : subscripts) {
    const double step = std::abs(subscript.stepIn(loop));
    if (&subscript == &subscripts.back() && step > 0)
      result = std::max(result, step == 1 && !subscript.clamped ? Stride::Unit : Stride::Large);
    else if (step >= 1)
      result = Stride::Large;
  }
  return result;
}

Reach AccessShape::reach(const PerIterator& extents) const {
  Reach reach{1, elementBytes};
  double jumps = 1; // An iterator makes no more pieces than it has values.
  std::vector<bool> counted(extents.size(), false);
  bool contiguous = true;
  for (const Subscript& subscript : subscripts | std::views::reverse) {
    Subscript near = subscript;
    for (std::size_t position = 0; position < extents.size(); ++position) {
      const double slope = std::abs(subscript.slopes[position]);
      if (slope == 0 ||
          (contiguous && slope * reach.bytesEach <= std::max(lineBytes, reach.bytesEach)))
        continue;
      near.slopes[position] = 0;
      jumps *= counted[position] ? 1 : extents[position];
      counted[position] = true;
    }
    const double dense = valuesOf(near, extents);
    reach.bytesEach *= dense;
    reach.pieces *= valuesOf(subscript, extents) / dense;
    // The few elements at the ends of a row lie in the same lines as the rest.
    constexpr double nearlyAll = 0.9;
    contiguous = contiguous && subscript.extent > 0 && dense >= nearlyAll * subscript.extent;
  }
  reach.pieces = std::min(reach.pieces, jumps);
  return reach;
}

bool AccessShape::covers(const AccessShape& other, const PerIterator& extents) const {
  return other.access->array == access->array &&
         std::ranges::equal(subscripts, other.subscripts, [&](const auto& own, const auto& theirs) {
           const double slack = &own == &subscripts.back() ? lineBytes / elementBytes : 0;
           return std::abs(own.middle - theirs.middle) < valuesOf(own, extents) + slack;
         });
}

StatementShape shapeOf(const Program& program, const Placement& placement, const Sizes& sizes) {
  const Statement& statement = program.statements[placement.statement];
  StatementShape shape{&statement};
  for (const Level& level : placement.levels)
    if (level.value)
      shape.loops.push_back({level.place, level.loop()});
  const isl::map values = placement.values(placement.levels.size())
                              .intersect_domain(placement.instances)
                              .intersect_domain(statement.typicalDomain());
  const Geometry& geometry = geometryOf(values, shape.loops, statement.generated, sizes);
  if (geometry.instances == 0)
    return {&statement};
  shape.instances = geometry.instances;
  for (std::size_t level = 0; LoopShape& loop : shape.loops) {
    const LoopShape own = std::exchange(loop, geometry.loops[level++]);
    loop.place = own.place;
    loop.loop = own.loop;
  }
  const PerIterator& middle = geometry.middle;
  widenForLanes(shape.loops);
  for (const Access& access : statement.accesses)
    shape.accesses.push_back(
        shapeOf(program, statement, access, placement.instances, sizes, middle));
  return shape;
}

} // namespace espalier::planner
