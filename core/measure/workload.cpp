#include "core/measure/workload.h"

#include "core/lower/reach.h"
#include "core/measure/counting.h"
#include "core/model/isl_context.h"
#include "core/model/isl_tools.h"

#include <isl/aff.h>
#include <isl/set.h>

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

Workload::Workload(std::shared_ptr<const Program> program) : program_(std::move(program)) {
  for (const Array& array : program_->arrays)
    if (array.rank() > 0 && !array.variable.empty())
      arrays_.push_back(
          {&array, reach(*program_, array).coalesce(), dataDependentSubscripts(*program_, array)});
}

double Workload::instances(const Sizes& sizes) const {
  double count = 0;
  for (const Statement& statement : program_->statements)
    count += countPoints(fixedAt(statement.domain, sizes), 2);
  return count;
}

double Workload::flops(const Sizes& sizes) const {
  double count = 0;
  for (const Statement& statement : program_->statements)
    if (statement.flops > 0)
      count += statement.flops * countPoints(fixedAt(statement.domain, sizes), 12);
  return count;
}

Footprints Workload::footprints(const Sizes& sizes) const {
  // An array of unknown size is taken to be as long as the loops are. It gets room to spare, for
  // subscripts that are computed from the data.
  constexpr long spare = 4096;
  long longest = 4;
  for (const auto& [name, value] : sizes)
    longest = std::max(longest, value);

  Footprints result;
  for (const auto& [array, reached, byData] : arrays_) {
    const isl::set elements = fixedAt(reached, sizes);
    Box& box = result.boxes[array->name] = Box(array->rank(), {0, -1});
    if (elements.is_empty())
      continue;
    auto bytes = static_cast<double>(array->type.bytes());
    for (int dimension = 0; dimension < array->rank(); ++dimension) {
      const auto first = finite(leastOf(elements, dimension));
      const auto last = finite(greatestOf(elements, dimension));
      box[dimension] = {first.value_or(0),
                        last.value_or(longest + (array->rank() == 1 ? spare : 0))};
      if (byData[dimension]) {
        const long limit = std::max(last ? *last + 1 : longest, 1L);
        result.indexLimit = result.indexLimit > 0 ? std::min(result.indexLimit, limit) : limit;
      }
      const double used = static_cast<double>(box[dimension].second) -
                          static_cast<double>(box[dimension].first) + 1;
      const auto declared = dimension > 0 ? extentAt(*array, dimension, sizes) : std::nullopt;
      bytes *= declared ? static_cast<double>(*declared) : used;
    }
    result.bytes += bytes;
  }
  return result;
}

} // namespace espalier
