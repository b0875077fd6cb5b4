#include "core/measure/sizer.h"

#include "core/lower/affine.h"
#include "core/lower/reach.h"
#include "core/model/error.h"
#include "core/model/isl_context.h"
#include "core/model/isl_id.h"
#include "core/model/isl_tools.h"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <isl/aff.h>
#include <isl/ilp.h>
#include <isl/map.h>
#include <isl/set.h>

#include <cmath>

namespace espalier {
namespace {

constexpr double awkwardInstances = 2e7;
constexpr long largestScale = 1L << 30;

using Effect = Integer::Effect;
using Conditions = std::vector<std::pair<isl::set, std::string>>;

/// The parameter values at which no access passes the array's declared ends. Unless `all`, only
/// those count that surely happen.
isl::set withinBounds(const Program& program, const Array& array, bool all) {
  isl::set values = anyParameters();
  for (const Statement& statement : program.statements)
    for (const Access& access : statement.accesses) {
      if (access.array != array.name || !access.exact || (access.conditional && !all))
        continue;
      const isl::set elements = access.relation.intersect_domain(statement.typicalDomain()).range();
      values = values.subtract(
          elements.subtract(declaredElements(array, elements.space(), 0, 0)).params());
    }
  return values.coalesce();
}

/// Parameter values at which a flattened array, as in `v[y * n + x]`, surely stays within the
/// length that `v` is declared with. That limit is not affine, so each subscript gets the same
/// share of it.
isl::set withinFlatLength(const Program& program, const Array& array) {
  const Expr& element = array.element.bare();
  if (array.layout != Layout::Flattened || element.kind != Expr::Kind::Index ||
      !element[0].type.isArray() || element[0].type.bits == 0 || element.type.bits == 0)
    return anyParameters();
  const long length = element[0].type.bits / element.type.bits;
  const auto side = static_cast<long>(std::pow(length, 1.0 / array.rank()));
  const isl::set elements = reach(program, array);
  isl::set values = anyParameters();
  for (int at = 0; at < array.rank(); ++at) {
    values = values.subtract(atLeast(elements, at, side).params());
    if (const std::optional<isl::pw_aff>& extent = array.extents[at]; extent && at > 0)
      values = values.subtract(extent->gt_set(extent->domain().pw_aff_on_domain(side)).params());
  }
  return values;
}

Conditions conditionsOn(const Program& original, const Program& assumed) {
  Conditions conditions;
  for (const Assumption& assumption : assumed.assumptions)
    if (assumption.condition)
      conditions.emplace_back(*assumption.condition, "it breaks an assumption: " + assumption.text);
  conditions.emplace_back(assumed.context, "the loops cannot be reached with it");
  const isl::set working = parameterValues(original.reference.as<Domain>()->instances);
  for (const Array& array : original.arrays) {
    if (array.rank() == 0 || !array.extents.front())
      continue;
    // C lets a parameter's first extent be wrong. If it always is, the accesses tell the size.
    const isl::set values = withinBounds(original, array, false);
    if (!values.intersect(working).intersect(assumed.context).is_empty())
      conditions.emplace_back(
          values, fmt::format("the loops would pass the declared end of {}", array.label));
  }
  for (const Array& array : original.arrays)
    for (const auto& extent : array.extents)
      if (extent)
        conditions.emplace_back(isl::manage(isl_pw_aff_nonneg_set(extent->copy())).params(),
                                fmt::format("{} would have a negative size", array.label));
  return conditions;
}

/// The values that fit a C type.
std::pair<long, long> rangeOf(const Type& type) {
  const Range range = Range::of(type.isFloating() ? longType() : type);
  return {static_cast<long>(std::max<long double>(range.least, -largestModerate)),
          static_cast<long>(std::min<long double>(range.most, largestModerate))};
}

isl::set narrowed(const isl::set& points, const isl::set& preferred) {
  const isl::set both = points.intersect(preferred);
  return both.is_empty() ? points : both.coalesce();
}

/// Two significant digits, and no multiple of 64, at which rows compete for the same cache sets.
long rounded(double scale) {
  const double unit = std::pow(10, std::max(0.0, std::floor(std::log10(scale)) - 1));
  const long value = std::lround(std::round(scale / unit) * unit);
  return value % 64 == 0 && value < 100'000 ? value + std::lround(unit) : value;
}

std::vector<long> primesAbove(long floor, size_t count) {
  std::vector<long> primes;
  for (long number = floor + 1; primes.size() < count; ++number) {
    long divisor = 2;
    while (divisor * divisor <= number && number % divisor != 0)
      ++divisor;
    if (divisor * divisor > number)
      primes.push_back(number);
  }
  return primes;
}

std::vector<long> reversed(std::vector<long> values) {
  std::ranges::reverse(values);
  return values;
}

} // namespace

bool ownCallIsIdle(const Program& program, const Sizes& given) {
  isl::set call = anyParameters();
  for (const Parameter& parameter : program.region->parameters)
    if (parameter.value && !given.contains(parameter.name)) {
      const isl::pw_aff value = anyParameters().param_pw_aff_on_domain(idNamed(parameter.name));
      call = call.intersect(isl::manage(
          isl_pw_aff_zero_set(value.add_constant(toVal(*parameter.value).neg()).release())));
    }
  const auto inLoop = [](const Statement& statement) { return !statement.iterators.empty(); };
  return std::ranges::any_of(program.statements, inLoop) &&
         std::ranges::none_of(program.statements, [&](const Statement& statement) {
           return inLoop(statement) && !statement.domain.intersect_params(call).is_empty();
         });
}

Sizer::Sizer(const std::shared_ptr<const Program>& original, const Program& assumed,
             const Sizes& given)
    : parameters_(original->region->parameters), integers_(integersOf(*original->region, given)),
      workload_(original), set_(integers_.size()) {
  std::vector<std::string> names;
  for (const Integer& integer : integers_)
    names.push_back(integer.name);
  for (const auto& [name, value] : given)
    if (std::ranges::count(names, name) == 0)
      throw Error(fmt::format("there is no parameter {}; {}", name,
                              names.empty()
                                  ? "this region has none"
                                  : fmt::format("there are: {}", fmt::join(names, ", "))));
  findValid(conditionsOn(*original, assumed), given);

  const bool idle = ownCallIsIdle(*original, given);
  for (size_t at = 0; at < integers_.size(); ++at)
    if (const auto value = integers_[at].value;
        value && !idle && !set_[at] && !withValue(timed_, at, *value).is_empty()) {
      timed_ = withValue(timed_, at, *value);
      set_[at] = true;
      // The model says nothing of what other values would do.
      if (!integers_[at].isParameter)
        valid_ = withValue(valid_, at, *value);
    }
  for (const Array& array : original->arrays) {
    const isl::set fitting = asPoints(withinFlatLength(*original, array));
    valid_ = narrowed(valid_, fitting);
    timed_ = narrowed(timed_, fitting);
  }
  busy_ = valid_;
  // The guard lets the new loops run only where it can read every parameter.
  for (const Parameter& parameter : parameters_)
    if (!parameter.readable.empty())
      busy_ = narrowed(busy_, asPoints(isl::set(islContext(), parameter.readable).params()));
  for (const Statement& statement : original->statements)
    busy_ = narrowed(busy_, asPoints(statement.domain.params()));
  timed_ = narrowed(timed_, busy_);
  for (const Array& array : original->arrays)
    if (array.rank() > 0 && array.extents.front())
      timed_ = narrowed(timed_, asPoints(withinBounds(*original, array, true)));
  findEffects();
  findStrides(*original);
  adjustable_ = hasOpenSize();
}

void Sizer::findValid(const Conditions& conditions, const Sizes& given) {
  valid_ = timed_ = asPoints(anyParameters());
  const auto require = [&](const isl::set& points, const std::string& otherwise) {
    valid_ = valid_.intersect(points).coalesce();
    timed_ = timed_.intersect(points).coalesce();
    if (timed_.is_empty())
      throw Error(fmt::format("cannot run with {}: {}",
                              given.empty() ? "any size" : toString(given), otherwise));
  };
  for (size_t at = 0; at < integers_.size(); ++at) {
    const Integer& integer = integers_[at];
    // The code computes a product itself, whatever value it is given.
    set_[at] =
        given.contains(integer.name) && (!integer.isParameter || parameters_[at].factors.empty());
    if (set_[at])
      timed_ = withValue(timed_, at, given.at(integer.name));
    const auto [least, most] = rangeOf(integer.code.type);
    require(atMost(atLeast(valid_, at, least), at, most),
            fmt::format("{} is of type {}", integer.name, integer.code.type.name));
  }
  for (const auto& [values, otherwise] : conditions)
    require(asPoints(values), otherwise);
}

void Sizer::findEffects() {
  constexpr long usual = 64;
  Sizes base;
  for (const Parameter& parameter : parameters_)
    base[parameter.name] = usual;
  const double count = workload_.instances(base);
  for (size_t at = 0; at < parameters_.size(); ++at) {
    Sizes smaller = base;
    smaller[parameters_[at].name] = usual / 8;
    Sizes larger = base;
    larger[parameters_[at].name] = usual * 8;
    const double below = workload_.instances(smaller);
    const bool matters = below != count || workload_.instances(larger) != count;
    integers_[at].effect = !matters        ? Effect::None
                           : below > count ? Effect::Shrinks
                                           : Effect::Grows;
  }
}

void Sizer::findStrides(const Program& program) {
  strides_ = factorsAmong(integers_);
  std::set<std::string> names;
  const auto addParametersOf = [&](const isl::pw_aff& function) {
    const isl::set graph = isl::manage(isl_set_drop_unused_params(
        isl_map_wrap(isl_map_from_pw_aff(function.gist(function.domain()).release()))));
    for (const std::string& name : parametersOf(graph.space()))
      names.insert(name);
  };
  for (const Array& array : program.arrays)
    for (int dimension = 1; array.layout == Layout::Flattened && dimension < array.rank();
         ++dimension)
      if (const std::optional<isl::pw_aff>& extent = array.extents[dimension])
        for (const std::string& name : parametersOf(extent->domain().space()))
          names.insert(name);
  for (const Statement& statement : program.statements)
    for (const Stride& stride : statement.strides)
      addParametersOf(std::ranges::find(statement.bindings, stride.step, &Binding::name)->value);
  for (size_t at = 0; at < integers_.size(); ++at)
    if (names.contains(integers_[at].name) || !integers_[at].isParameter ||
        workload_.dependsOnData())
      strides_.insert(at);
}

isl::set Sizer::asPoints(const isl::set& values) const {
  isl::id_list ids(islContext(), static_cast<int>(integers_.size()));
  for (const Integer& integer : integers_)
    ids = ids.add(idNamed(integer.name));
  const isl::space space = isl::space::unit(islContext()).add_unnamed_tuple(integers_.size());
  return values.unbind_params(isl::multi_id(space, ids)).project_out_all_params();
}

Sizes Sizer::named(const std::vector<long>& values) const {
  Sizes sizes;
  for (size_t at = 0; at < values.size(); ++at)
    sizes[integers_[at].name] = integers_[at].isParameter && !parameters_[at].factors.empty()
                                    ? productAt(parameters_[at], sizes)
                                    : values[at];
  return sizes;
}

Sizes Sizer::closest(const isl::set& points, const std::vector<long>& targets) const {
  return named(closestPoint(points, integers_, [&](size_t at, long) { return targets[at]; }));
}

/// A derived parameter is open only if something that it is derived from is.
bool Sizer::hasOpenSize() const {
  constexpr long small = 4;
  constexpr long large = 4096;
  const auto open = [&](bool derived) {
    for (size_t at = 0; at < integers_.size(); ++at)
      if (!set_[at] && integers_[at].effect == Effect::Grows &&
          integers_[at].definition.has_value() == derived)
        return true;
    return false;
  };
  return open(false) || (open(true) && atScale(small) != atScale(large));
}

Sizes Sizer::atScale(long scale) const {
  // The loops' bounds are settled first. Offsets then follow the largest of them.
  constexpr long stride = 2;
  return named(closestPoint(timed_, integers_, [&](size_t at, long largest) {
    const Effect effect = integers_[at].effect;
    return effect == Effect::Grows     ? scale
           : strides_.contains(at)     ? stride
           : effect == Effect::Shrinks ? std::max(largest / 8, 1L)
                                       : largest;
  }));
}

long Sizer::scaleFor(double instances) const {
  constexpr long factor = 4;
  double before = 0;
  for (long scale = factor; adjustable(); scale *= factor) {
    const Sizes sizes = atScale(scale);
    const double load = std::max(workload_.instances(sizes) / instances,
                                 workload_.footprints(sizes).bytes / moderateBytes);
    if (load >= 1 && before > 0) // Both grow as a power of the scale.
      return rounded(static_cast<double>(scale) *
                     std::pow(factor, -std::log(load) / std::log(load / before)));
    if (load >= 1 || scale >= largestScale || (load == before && scale > 1000))
      return rounded(static_cast<double>(scale));
    before = load;
  }
  return 1;
}

std::vector<Sizes> Sizer::awkward(long tile) const {
  constexpr size_t varied = 8;
  const size_t count = integers_.size();
  const std::vector<long> small = primesAbove(4, count);
  std::vector<Sizes> lists;
  for (const long value : {0, 1, 2})
    lists.push_back(closest(valid_, std::vector(count, value)));
  for (size_t at = 0; at < std::min(parameters_.size(), varied); ++at)
    for (const long value : {0, 1, integers_[at].effect == Effect::Grows ? 1 : -2}) {
      std::vector<long> targets = small;
      targets[at] = value;
      lists.push_back(closest(narrowed(valid_, withValue(valid_, at, value)), targets));
    }
  tile = std::max(tile, 16L);
  for (std::vector<long> targets :
       {small, reversed(small), primesAbove(tile, count), reversed(primesAbove(2 * tile, count))}) {
    lists.push_back(closest(busy_, targets));
    // Again with offsets that are shorter than the loops.
    for (size_t at = 0; at < count; ++at)
      targets[at] = integers_[at].effect == Effect::Grows ? targets[at] : 3;
    lists.push_back(closest(busy_, targets));
  }

  std::vector<Sizes> result;
  for (const Sizes& sizes : lists)
    if (std::ranges::count(result, sizes) == 0 && workload_.instances(sizes) <= awkwardInstances &&
        workload_.footprints(sizes).bytes <= moderateBytes)
      result.push_back(sizes);
  return result;
}

Sizes Sizer::reduced(const Sizes& sizes, double instances) const {
  // Fewer iterations would not fill a tile.
  constexpr long least = 24;
  constexpr double ratio = 0.85;
  const double bytes = workload_.footprints(sizes).bytes;
  std::vector<std::string> growing;
  std::vector<std::string> harmless;
  for (size_t at = 0; at < parameters_.size(); ++at) {
    if (integers_[at].effect != Effect::Grows)
      continue;
    Sizes half = sizes;
    half[parameters_[at].name] /= 2;
    growing.push_back(parameters_[at].name);
    if (workload_.footprints(half).bytes > 0.99 * bytes)
      harmless.push_back(parameters_[at].name);
  }
  Sizes result = sizes;
  for (const std::vector<std::string>& names : {harmless, growing}) {
    for (Sizes before; before != result && workload_.instances(result) > instances;) {
      before = result;
      for (const std::string& name : names)
        if (result[name] > least)
          result[name] = std::clamp(rounded(ratio * static_cast<double>(result[name])), least,
                                    result[name] - 1);
    }
  }
  return result == sizes ? sizes : nearest(result);
}

Sizes Sizer::small() const {
  return closest(busy_, primesAbove(4, integers_.size()));
}

Sizes Sizer::nearest(const Sizes& wanted) const {
  std::vector<long> targets;
  for (const Integer& integer : integers_)
    targets.push_back(wanted.contains(integer.name) ? wanted.at(integer.name) : 1);
  return closest(valid_, targets);
}

} // namespace espalier
