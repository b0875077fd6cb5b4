#pragma once

// The functions of <math.h> and <stdlib.h> that compute a number from numbers, and do nothing else.

#include "core/model/expr.h"

#include <map>
#include <string_view>

namespace espalier {

struct MathFunction {
  Type result;
  std::vector<Type> arguments;
};

inline std::optional<MathFunction> mathFunctionNamed(std::string_view name) {
  static const std::set<std::string_view> unary = {
      "acos",  "acosh", "asin",  "asinh", "atan", "atanh", "cbrt",      "ceil",
      "cos",   "cosh",  "erf",   "erfc",  "exp",  "exp2",  "expm1",     "fabs",
      "floor", "log",   "log10", "log1p", "log2", "logb",  "nearbyint", "rint",
      "round", "sin",   "sinh",  "sqrt",  "tan",  "tanh",  "tgamma",    "trunc"};
  static const std::set<std::string_view> binary = {"atan2", "copysign", "fdim",  "fmax",
                                                    "fmin",  "fmod",     "hypot", "nextafter",
                                                    "pow",   "remainder"};
  using Results = std::map<std::string_view, std::string>;
  static const Results rounding = {{"ilogb", "int"},
                                   {"lrint", "long"},
                                   {"lround", "long"},
                                   {"llrint", "long long"},
                                   {"llround", "long long"}};
  static const Results whole = {{"abs", "int"}, {"labs", "long"}, {"llabs", "long long"}};
  if (const auto found = whole.find(name); found != whole.end())
    return MathFunction{*Type::named(found->second), {*Type::named(found->second)}};
  for (const auto& [suffix, type] : {std::pair<std::string_view, const char*>("", "double"),
                                     {"f", "float"},
                                     {"l", "long double"}}) {
    if (!name.ends_with(suffix))
      continue;
    const std::string_view stem = name.substr(0, name.size() - suffix.size());
    const Type real = *Type::named(type);
    if (unary.contains(stem))
      return MathFunction{real, {real}};
    if (binary.contains(stem))
      return MathFunction{real, {real, real}};
    if (stem == "fma")
      return MathFunction{real, {real, real, real}};
    if (stem == "ldexp" || stem == "scalbn")
      return MathFunction{real, {real, intType()}};
    if (const auto found = rounding.find(stem); found != rounding.end())
      return MathFunction{*Type::named(found->second), {real}};
  }
  return {};
}

} // namespace espalier
