#include "core/legality/gaps.h"

#include "core/model/isl_tools.h"

#include <isl/lp.h>

#include <cmath>

namespace espalier {
namespace {

/// Sums of products of three numbers up to this size are exact in a double.
constexpr long largest = 1L << 14;

bool isSmall(const isl::val& value) {
  return value.is_int() && value.abs().le(largest);
}

/// The function without its divisions, if its numbers are small and whole.
std::optional<ValueShape::Linear> linearPart(const isl::aff& function) {
  bool small = true;
  const auto number = [&](const isl::val& value) {
    small = small && isSmall(value);
    return small ? static_cast<double>(value.num_si()) : 0;
  };
  const auto factor = [&](isl_dim_type type, int position) {
    return number(isl::manage(isl_aff_get_coefficient_val(function.get(), type, position)));
  };
  ValueShape::Linear linear{.constant = number(function.constant_val())};
  for (int position = 0; position < isl_aff_dim(function.get(), isl_dim_in); ++position)
    linear.factors.push_back(factor(isl_dim_in, position));
  while (!linear.factors.empty() && linear.factors.back() == 0)
    linear.factors.pop_back();
  for (int position = 0; position < isl_aff_dim(function.get(), isl_dim_param); ++position)
    if (const double own = factor(isl_dim_param, position); own != 0)
      linear.parameters.emplace_back(isl_aff_get_dim_name(function.get(), isl_dim_param, position),
                                     own);
  return small ? std::optional(linear) : std::nullopt;
}

void addTimes(Gap& sum, double factor, const Gap& gap) {
  if (factor == 0)
    return;
  sum.least += factor * (factor > 0 ? gap.least : gap.most);
  sum.most += factor * (factor > 0 ? gap.most : gap.least);
}

Gap linearGap(const ValueShape::Linear& source, const ValueShape::Linear& sink,
              const Gaps& iterators) {
  if (source.factors != sink.factors || source.parameters != sink.parameters ||
      source.factors.size() > iterators.size())
    return {};
  Gap gap{sink.constant - source.constant, sink.constant - source.constant};
  for (std::size_t position = 0; position < source.factors.size(); ++position)
    addTimes(gap, source.factors[position], iterators[position]);
  return gap;
}

} // namespace

Gaps iteratorGaps(const isl::basic_map& pairs) {
  const auto sources = static_cast<int>(pairs.domain_tuple_dim());
  // Bounds over the rational points hold too, and take a small part of the time.
  const isl::basic_set both = isl::manage(isl_basic_set_flatten(isl_basic_map_wrap(pairs.copy())));
  const isl::multi_aff dimensions = both.space().identity_multi_aff_on_domain();
  Gaps gaps(std::min(pairs.domain_tuple_dim(), pairs.range_tuple_dim()));
  for (int position = 0; Gap& gap : gaps) {
    const isl::aff difference = dimensions.at(sources + position).sub(dimensions.at(position));
    if (const isl::val least =
            isl::manage(isl_basic_set_min_lp_val(both.get(), difference.get())).ceil();
        isSmall(least))
      gap.least = static_cast<double>(least.num_si());
    if (const isl::val most =
            isl::manage(isl_basic_set_max_lp_val(both.get(), difference.get())).floor();
        isSmall(most))
      gap.most = static_cast<double>(most.num_si());
    ++position;
  }
  return gaps;
}

std::optional<ValueShape> shapeOf(const isl::pw_aff& value) {
  if (!value.isa_aff())
    return std::nullopt;
  const isl::aff function = value.as_aff();
  const std::optional<ValueShape::Linear> linear = linearPart(function);
  if (!linear)
    return std::nullopt;
  ValueShape shape{*linear};
  for (int position = 0; position < isl_aff_dim(function.get(), isl_dim_div); ++position) {
    const isl::val factor =
        isl::manage(isl_aff_get_coefficient_val(function.get(), isl_dim_div, position));
    const isl::aff quotient = isl::manage(isl_aff_get_div(function.get(), position));
    const isl::val divisor = isl::manage(isl_aff_get_denominator_val(quotient.get()));
    const std::optional<ValueShape::Linear> dividend = linearPart(quotient.scale(divisor));
    for (int inner = 0; inner < position; ++inner)
      if (!isl::manage(isl_aff_get_coefficient_val(quotient.get(), isl_dim_div, inner)).is_zero())
        return std::nullopt;
    if (!dividend || !isSmall(factor) || !isSmall(divisor))
      return std::nullopt;
    shape.quotients.push_back(
        {static_cast<double>(factor.num_si()), static_cast<double>(divisor.num_si()), *dividend});
  }
  return shape;
}

Gap valueGap(const std::optional<ValueShape>& source, const std::optional<ValueShape>& sink,
             const Gaps& iterators) {
  if (!source || !sink || source->quotients.size() != sink->quotients.size())
    return {};
  Gap gap = linearGap(source->linear, sink->linear, iterators);
  for (std::size_t k = 0; k < source->quotients.size(); ++k) {
    const ValueShape::Quotient& from = source->quotients[k];
    const ValueShape::Quotient& to = sink->quotients[k];
    if (from.factor != to.factor || from.divisor != to.divisor)
      return {};
    const Gap dividend = linearGap(from.dividend, to.dividend, iterators);
    addTimes(gap, from.factor,
             {std::floor(dividend.least / from.divisor), std::ceil(dividend.most / from.divisor)});
  }
  return gap;
}

} // namespace espalier
