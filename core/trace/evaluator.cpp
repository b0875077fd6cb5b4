#include "core/trace/evaluator.h"

#include "core/model/isl_context.h"
#include "core/model/isl_tools.h"

#include <algorithm>

namespace espalier {

Evaluator::Evaluator(const isl::pw_aff& function, const isl::set& instances, const Sizes& sizes) {
  function.foreach_piece([&](const isl::set& where, const isl::multi_aff& value) {
    const isl::set condition = isl::manage(isl_set_compute_divs(where.gist(instances).release()));
    condition.foreach_basic_set([&](const isl::basic_set& part) {
      Case& added = cases_.emplace_back(Case{.value = compile(value.at(0), sizes)});
      for (const Constraint& constraint : constraintsOf(part))
        (constraint.isEquality() ? added.zero : added.positive)
            .push_back(compile(constraint.function(), sizes));
    });
  });
}

Evaluator::Quotient Evaluator::compile(const isl::aff& function, const Sizes& sizes) {
  const isl::val denominator = isl::manage(isl_aff_get_denominator_val(function.get()));
  const auto count = [&](isl_dim_type type) { return isl_aff_dim(function.get(), type); };
  const auto coefficient = [&](isl_dim_type type, int position) {
    return toLong(
        isl::manage(isl_aff_get_coefficient_val(function.get(), type, position)).mul(denominator));
  };
  Quotient result{toLong(function.constant_val().mul(denominator)), toLong(denominator)};
  for (int position = 0; position < count(isl_dim_param); ++position)
    if (const long factor = coefficient(isl_dim_param, position); factor != 0)
      result.constant +=
          factor * sizes.at(isl_aff_get_dim_name(function.get(), isl_dim_param, position));
  for (int position = 0; position < count(isl_dim_in); ++position)
    result.coefficients.push_back(coefficient(isl_dim_in, position));
  for (int position = 0; position < count(isl_dim_div); ++position)
    if (const long factor = coefficient(isl_dim_div, position); factor != 0) {
      result.factors.push_back(factor);
      result.floors.push_back(
          compile(isl::manage(isl_aff_get_div(function.get(), position)), sizes));
    }
  return result;
}

long Evaluator::Quotient::at(const std::vector<long>& iteration) const {
  long sum = constant;
  for (std::size_t position = 0; position < coefficients.size(); ++position)
    sum += coefficients[position] * iteration[position];
  for (std::size_t position = 0; position < floors.size(); ++position)
    sum += factors[position] * floors[position].at(iteration);
  return sum / denominator - (sum % denominator < 0 ? 1 : 0);
}

long Evaluator::operator()(const std::vector<long>& iteration) const {
  for (const Case& option : cases_)
    if (&option == &cases_.back() ||
        (std::ranges::all_of(option.zero,
                             [&](const auto& test) { return test.at(iteration) == 0; }) &&
         std::ranges::all_of(option.positive,
                             [&](const auto& test) { return test.at(iteration) >= 0; })))
      return option.value.at(iteration);
  return 0;
}

isl::set parameterPoint(const Sizes& sizes) {
  isl_set* point = anyParameters().release();
  for (int position = 0; const auto& [name, value] : sizes) {
    point = isl_set_add_dims(point, isl_dim_param, 1);
    point = isl_set_set_dim_name(point, isl_dim_param, position, name.c_str());
    point = isl_set_fix_val(point, isl_dim_param, position++, toVal(value).release());
  }
  return isl::manage(point);
}

std::vector<std::vector<long>> elementsOf(const isl::set& set) {
  std::vector<std::vector<long>> elements;
  const int dimensions = static_cast<int>(set.tuple_dim());
  set.project_out_all_params().foreach_point([&](const isl::point& point) {
    std::vector<long>& element = elements.emplace_back(dimensions);
    for (int position = 0; position < dimensions; ++position) {
      const isl::val value =
          isl::manage(isl_point_get_coordinate_val(point.get(), isl_dim_set, position));
      element[position] = isl_val_get_num_si(value.get());
    }
  });
  return elements;
}

} // namespace espalier
