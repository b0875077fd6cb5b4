#pragma once

// The names that vector code uses. print/vector_text.cpp defines them.

#include "core/model/expr.h"

namespace espalier::helper {

inline constexpr const char* all = "ESPALIER_ALL";
inline constexpr const char* each = "ESPALIER_EACH";
inline constexpr const char* any = "ESPALIER_ANY";
inline constexpr const char* loadWhere = "ESPALIER_LOAD_WHERE";
inline constexpr const char* storeWhere = "ESPALIER_STORE_WHERE";
inline constexpr const char* widen = "ESPALIER_WIDEN";
inline constexpr const char* toDouble = "ESPALIER_TO_DOUBLE";
inline constexpr const char* select = "ESPALIER_SELECT";
inline constexpr const char* rootFailed = "ESPALIER_ROOT_FAILED";
inline constexpr const char* reportRoots = "ESPALIER_REPORT_ROOTS";

/// The vector as it lies in an array of its elements, at any address.
inline Type unaligned(Type vector, bool isConst) {
  vector.name += "_u";
  vector.isConst = isConst;
  return vector;
}

inline std::string squareRoot(const Type& vector) {
  return vector.name + "_sqrt";
}

} // namespace espalier::helper
