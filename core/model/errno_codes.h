#pragma once

#include "core/model/library_calls.h"

#include <algorithm>
#include <array>
#include <string_view>

namespace espalier {

/// The values that a call may leave in errno.
struct ErrnoCodes {
  bool domain = false;
  bool range = false;
};

/// Of a common function of libm, in any precision. It has none if the name is another one.
inline ErrnoCodes errnoCodesOf(std::string_view name) {
  constexpr std::array domain = {"sqrt", "sin", "cos", "tan", "asin", "acos", "acosh", "fmod"};
  constexpr std::array range = {"exp", "exp2", "expm1", "sinh", "cosh", "tanh", "atan", "hypot"};
  constexpr std::array both = {"log", "log2", "log10", "log1p", "pow", "atanh", "atan2"};
  name = withoutBuiltin(name);
  name.remove_suffix(name.ends_with('f') || name.ends_with('l') ? 1 : 0);
  const auto among = [&](const auto& names) { return std::ranges::count(names, name) > 0; };
  return {among(domain) || among(both), among(range) || among(both)};
}

} // namespace espalier
