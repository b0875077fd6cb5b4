#include "core/emit/emit.h"

#include "core/emit/expr.h"

namespace espalier {

std::string ParameterPrinter::value(const isl::pw_aff& function) {
  const isl::set known = known_.intersect(function.domain().params().space().universe_set());
  const isl::ast_expr expr =
      isl::ast_build::from_context(known).expr_from(function.gist_params(known).coalesce());
  return ExprPrinter(preamble_).print(fromIsl(expr, parameterMeanings(program_)));
}

std::string ParameterPrinter::condition(const isl::set& values) {
  const isl::set known = known_.intersect(values.params().space().universe_set());
  if (known.is_subset(values.params()))
    return "1";
  const isl::ast_expr expr = isl::ast_build::from_context(known).expr_from(
      known.space().universe_set().intersect(values.params()));
  return ExprPrinter(preamble_).print(fromIsl(expr, parameterMeanings(program_)), true);
}

} // namespace espalier
