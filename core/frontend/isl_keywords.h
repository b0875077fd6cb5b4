#pragma once

#include <llvm/ADT/StringRef.h>

#include <set>
#include <string>

namespace espalier {

/// Whether isl would read the word as a keyword, which it does in any case.
inline bool isIslKeyword(llvm::StringRef word) {
  static const std::set<std::string> keywords = {
      "exists", "and", "or",   "implies", "not",   "infty",  "infinity", "nan",  "min",
      "max",    "rat", "true", "false",   "ceild", "floord", "mod",      "ceil", "floor"};
  return keywords.contains(word.lower());
}

} // namespace espalier
