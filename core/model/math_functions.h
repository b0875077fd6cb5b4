#pragma once

// The functions of <math.h> and <stdlib.h> that compute a number from numbers, and do nothing else.

#include "core/model/expr.h"

#include <map>
#include <string_view>

namespace espalier {

struct MathFunction {
  Type result;
  Type argument; ///< Of the first; any other has that type too, or is an exponent.
};

inline std::optional<MathFunction> mathFunctionNamed(std::string_view name) {
  static const std::set<std::string_view> real = {
      "acos",      "acosh",     "asin", "asinh",  "atan",      "atan2", "atanh", "cbrt",  "ceil",
      "copysign",  "cos",       "cosh", "erf",    "erfc",      "exp",   "exp2",  "expm1", "fabs",
      "fdim",      "floor",     "fma",  "fmax",   "fmin",      "fmod",  "hypot", "ldexp", "log",
      "log10",     "log1p",     "log2", "logb",   "nearbyint", "pow",   "rint",  "round", "sin",
      "nextafter", "remainder", "sinh", "scalbn", "sqrt",      "tan",   "tanh",  "trunc", "tgamma"};
  using Results = std::map<std::string_view, std::string>;
  static const Results rounding = {{"ilogb", "int"},
                                   {"lrint", "long"},
                                   {"lround", "long"},
                                   {"llrint", "long long"},
                                   {"llround", "long long"}};
  static const Results whole = {{"abs", "int"}, {"labs", "long"}, {"llabs", "long long"}};
  if (const auto found = whole.find(name); found != whole.end())
    return MathFunction{*Type::named(found->second), *Type::named(found->second)};
  for (const auto& [suffix, type] : {std::pair<std::string_view, const char*>("", "double"),
                                     {"f", "float"},
                                     {"l", "long double"}}) {
    if (!name.ends_with(suffix))
      continue;
    const std::string_view stem = name.substr(0, name.size() - suffix.size());
    if (real.contains(stem))
      return MathFunction{*Type::named(type), *Type::named(type)};
    if (const auto found = rounding.find(stem); found != rounding.end())
      return MathFunction{*Type::named(found->second), *Type::named(type)};
  }
  return {};
}

} // namespace espalier
