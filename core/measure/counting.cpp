#include "core/measure/counting.h"

#include "core/model/isl_tools.h"

#include <isl/set.h>
#include <isl/val.h>

#include <cmath>

namespace espalier {
namespace {

/// The values that one dimension takes.
struct Progression {
  double first = 0;
  double stride = 1;
  double count = 0;
};

Progression valuesOf(const isl::set& points, int dimension) {
  const double first = toDouble(leastOf(points, dimension));
  const double last = toDouble(greatestOf(points, dimension));
  if (std::isinf(first) || std::isinf(last))
    return {0, 1, HUGE_VAL};
  const double stride = dimension == 0 ? toDouble(points.stride(0)) : 1;
  return {first, stride, std::floor((last - first) / stride) + 1};
}

} // namespace

double countPoints(const isl::set& points, int slices) {
  const auto rank = static_cast<int>(points.tuple_dim());
  if (points.is_empty())
    return 0;
  if (rank <= 1 || isl_set_is_box(points.get()) == isl_bool_true) {
    double count = 1;
    for (int dimension = 0; dimension < rank; ++dimension)
      count *= valuesOf(points, dimension).count;
    return count;
  }
  const Progression outer = valuesOf(points, 0);
  if (std::isinf(outer.count))
    return outer.count;
  // The work grows as a power of the rank.
  const double taken = std::min<double>(outer.count, rank <= 3 ? slices : std::min(slices, 4));
  double sum = 0;
  for (int slice = 0; slice < taken; ++slice) {
    const double value =
        outer.first + outer.stride * std::floor((slice + 0.5) * outer.count / taken);
    isl_val* fixed = isl_val_int_from_si(points.ctx().get(), std::lround(value));
    sum +=
        countPoints(isl::manage(isl_set_project_out(
                        isl_set_fix_val(points.copy(), isl_dim_set, 0, fixed), isl_dim_set, 0, 1)),
                    slices);
  }
  return sum * outer.count / taken;
}

} // namespace espalier
