#pragma once

#include <map>
#include <string>
#include <vector>

namespace espalier {

/// A word of a pragma with what it has in parentheses: `sizes(32, 8)`, `reduction(+: s)`, `for`.
struct Clause {
  std::string name;
  std::vector<std::string> arguments; ///< Names and numbers; a macro for a number is replaced.
};

struct TextPragma {
  int line = 0;
  std::string text; ///< What follows `#pragma`.
  std::vector<Clause> clauses;
  bool conditional = false; ///< It is between #if and #endif, and the code after it is not.
};

/// The pragmas of C text, by the line of the code that they stand before. `flags` may define
/// macros.
std::map<int, std::vector<TextPragma>> pragmasByLine(const std::string& text,
                                                     const std::vector<std::string>& flags);

} // namespace espalier
