#pragma once

#include <string>

namespace clang {
class Stmt;
}

namespace espalier::c {

/// Thrown where code cannot be modelled.
struct Refusal {
  std::string reason;                ///< In the user's terms, with the line.
  std::string advice;                ///< What to change, as a sentence.
  const char* cause = "unsupported"; ///< One of the codes that docs/c-input.md lists.
  const clang::Stmt* loop = nullptr; ///< The innermost loop around the cause.
  int item = -1; ///< The position in the region of the statement that holds the cause, if known.
};

inline Refusal earlyExit(int line) {
  return {"the loop can exit early, at line " + std::to_string(line),
          "Let it run to its end, with the rest of its body under a condition.", "early-exit"};
}

} // namespace espalier::c
