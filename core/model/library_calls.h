#pragma once

// A file may have a function of its own with the name of one in C's library.

#include "core/model/expr.h"

#include <string_view>

namespace espalier {

/// The Expr::value of a call of a function that the user's code defines.
inline constexpr long ownFunction = 1;

/// The Expr::text of a Macro that is a call of such a function of C, with its formula.
inline constexpr const char* openedCall = "function";

inline bool isOpenedCall(const Expr& node) {
  return node.kind == Expr::Kind::Macro && node.text == openedCall;
}

inline std::string_view withoutBuiltin(std::string_view name) {
  constexpr std::string_view builtin = "__builtin_";
  return name.substr(name.starts_with(builtin) ? builtin.size() : 0);
}

/// The name of the library's function that the node calls, without "__builtin_". Else empty.
inline std::string_view libraryFunctionOf(const Expr& node) {
  return node.kind == Expr::Kind::Call && node.value != ownFunction ? withoutBuiltin(node.text)
                                                                    : "";
}

} // namespace espalier
