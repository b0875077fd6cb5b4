#include "core/measure/workload.h"

#include "core/lower/reach.h"
#include "core/measure/counting.h"
#include "core/model/error.h"
#include "core/model/isl_context.h"
#include "core/model/isl_tools.h"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <isl/aff.h>
#include <isl/set.h>

#include <cmath>

namespace espalier {
namespace {

std::optional<long> finite(const isl::val& value) {
  return value.is_int() ? std::optional(toLong(value)) : std::nullopt;
}

std::optional<long> extentAt(const Array& array, int dimension, const Sizes& sizes) {
  const auto& extent = array.extents[dimension];
  if (!extent)
    return {};
  return finite(greatestOf(fixedAt(isl::manage(isl_set_from_pw_aff(extent->copy())), sizes), 0));
}

std::vector<bool> dataDependentSubscripts(const Program& program, const Array& array) {
  std::vector<bool> byData(array.rank());
  for (const Statement& statement : program.statements)
    for (const Access& access : statement.accesses)
      for (int dimension = 0; access.array == array.name && dimension < array.rank(); ++dimension)
        if (!access.exact && !outputDimension(access.relation, dimension).is_single_valued())
          byData[dimension] = true;
  return byData;
}

/// A global array that a called function names is copied there from the driver's memory.
bool isCopiedWhole(const Program& program, const Array& array) {
  const auto& variables = program.region->variables;
  const auto variable = std::ranges::find(variables, array.variable, &Variable::name);
  return variable != variables.end() && variable->usedByCallee &&
         std::ranges::none_of(array.extents, std::logical_not());
}

} // namespace

isl::set fixedAt(isl::set set, const Sizes& sizes) {
  for (const auto& [name, value] : sizes)
    if (const int position = isl_set_find_dim_by_name(set.get(), isl_dim_param, name.c_str());
        position >= 0)
      set = isl::manage(
          isl_set_fix_val(set.release(), isl_dim_param, position, toVal(value).release()));
  return set.project_out_all_params();
}

long productAt(const Parameter& parameter, const Sizes& sizes) {
  constexpr double largest = 1e18;
  double product = 1;
  for (const std::string& factor : parameter.factors) {
    const isl::set value =
        isl::manage(isl_set_from_pw_aff(isl::pw_aff(islContext(), factor).release()));
    product *= static_cast<double>(toLong(fixedAt(value, sizes).dim_max_val(0)));
  }
  return static_cast<long>(std::clamp(product, -largest, largest));
}

std::shared_ptr<const Program> withExtents(const std::shared_ptr<const Program>& program,
                                           const Sizes& extents) {
  if (extents.empty())
    return program;
  const auto sized = std::make_shared<Program>(*program);
  for (const auto& [label, length] : extents) {
    std::vector<std::string> labels;
    bool found = false;
    for (Array& array : sized->arrays) {
      const auto open = std::ranges::find_if(array.extents, std::logical_not());
      if (open == array.extents.end() || array.variable.empty())
        continue;
      labels.push_back(array.label);
      if (array.label == label || array.name == label) {
        *open = isl::pw_aff(islContext(), fmt::format("{{ [({})] }}", length));
        found = true;
      }
    }
    if (!found || length < 1)
      throw Error(fmt::format("cannot set the extent of {}: {}", label,
                              found            ? "it must be at least 1"
                              : labels.empty() ? "every array has a declared size"
                                               : fmt::format("the arrays without a size are: {}",
                                                             fmt::join(labels, ", "))));
  }
  return sized;
}

long Footprints::usedLimit() const {
  const long limit = indices == Indices::Half     ? indexLimit / 2
                     : indices == Indices::Root   ? std::lround(std::sqrt(indexLimit / 2))
                     : indices == Indices::Binary ? 2
                                                  : indexLimit;
  return std::min(indexLimit, std::max(limit, 1L));
}

Workload::Workload(std::shared_ptr<const Program> program)
    : program_(std::move(program)), dataLoops_(dataLoopsOf(*program_)) {
  for (const Statement& statement : program_->statements)
    typical_.push_back(statement.typicalDomain());
  for (const Array& array : program_->arrays) {
    const std::vector<bool> byData = dataDependentSubscripts(*program_, array);
    dependsOnData_ = dependsOnData_ || std::ranges::count(byData, true) > 0;
    if (array.rank() > 0 && !array.variable.empty())
      arrays_.push_back(
          {&array, reach(*program_, array).coalesce(), byData, isCopiedWhole(*program_, array)});
    else if (array.rank() > 0 && std::ranges::count(byData, true) > 0)
      locals_.push_back({&array, reach(*program_, array).coalesce(), byData});
  }
  dependsOnData_ =
      dependsOnData_ || std::ranges::any_of(program_->statements,
                                            [](const auto& each) { return !each.bounds.empty(); });
}

double Workload::instances(const Sizes& sizes) const {
  double count = 0;
  for (const isl::set& domain : typical_)
    count += countPoints(fixedAt(domain, sizes), 2);
  return count;
}

double Workload::flops(const Sizes& sizes) const {
  double count = 0;
  for (const Statement& statement : program_->statements) {
    // Only the data tell how often it runs.
    if (statement.flops > 0 && !(statement.bounds.empty() && statement.strides.empty()))
      return 0;
    if (statement.flops > 0)
      count += statement.flops * countPoints(fixedAt(statement.domain, sizes), 12);
  }
  return count;
}

isl::set Workload::elementsOf(const Reached& reached, const std::vector<isl::set>& domains) const {
  if (reached.whole)
    return declaredElements(*reached.array, reached.elements.space(), 0, reached.array->rank() - 1)
        .unite(reached.elements);
  if (dataLoops_.empty())
    return reached.elements;
  isl::set elements = isl::set::empty(reached.elements.space());
  for (std::size_t at = 0; at < domains.size(); ++at)
    for (const Access& access : program_->statements[at].accesses)
      if (access.array == reached.array->name)
        elements = elements.unite(access.relation.intersect_domain(domains[at]).range());
  return elements.intersect(reached.elements);
}

Footprints Workload::footprints(const Sizes& sizes) const {
  // An array of unknown size is taken to be as long as the loops are. It gets room to spare, for
  // subscripts that are computed from the data.
  constexpr long spare = 4096;
  constexpr long shortest = 4;
  constexpr long withoutSizes = 1000;
  long longest = sizes.empty() ? withoutSizes : shortest;
  for (const auto& [name, value] : sizes)
    longest = std::max(longest, value);

  Footprints result;
  const auto limitIndices = [&](long limit) {
    limit = std::max(limit, 1L);
    result.indexLimit = result.indexLimit > 0 ? std::min(result.indexLimit, limit) : limit;
  };
  const std::vector<isl::set> domains = closeDataLoops(*program_, dataLoops_, sizes, result.bounds);
  for (const Reached& reached : arrays_) {
    const Array& array = *reached.array;
    const isl::set elements = fixedAt(elementsOf(reached, domains), sizes);
    Box& box = result.boxes[array.name] = Box(array.rank(), {0, -1});
    if (elements.is_empty())
      continue;
    if (dependsOnData_ && !array.extents.front())
      result.open.insert(array.name);
    auto bytes = static_cast<double>(array.type.bytes());
    for (int dimension = 0; dimension < array.rank(); ++dimension) {
      const auto first = finite(leastOf(elements, dimension));
      const auto last = finite(greatestOf(elements, dimension));
      box[dimension] = {first.value_or(std::min(0L, last.value_or(0))),
                        last.value_or(longest + (array.rank() == 1 ? spare : 0))};
      if (reached.byData[dimension])
        limitIndices(last ? *last + 1 : longest);
      const double used = static_cast<double>(box[dimension].second) -
                          static_cast<double>(box[dimension].first) + 1;
      const auto declared = dimension > 0 ? extentAt(array, dimension, sizes) : std::nullopt;
      bytes *= declared ? static_cast<double>(*declared) : used;
    }
    result.bytes += bytes;
  }
  for (const auto& [array, elements, byData, whole] : locals_)
    for (int dimension = 0; dimension < array->rank(); ++dimension)
      if (byData[dimension])
        limitIndices(extentAt(*array, dimension, sizes).value_or(longest));
  if (dependsOnData_ && result.indexLimit == 0)
    limitIndices(longest);
  return result;
}

} // namespace espalier
