#pragma once

// The Control nodes of a statement's body whose flow of control is plain. A reader says which form
// such a node has in its Expr::text, so that no later stage needs to look at its pieces.

#include "core/model/expr.h"

#include <iterator>
#include <sstream>

namespace espalier::form {

inline constexpr const char* skip = "continue";
/// The `do ... while (0)` around the part of a loop's body that a `continue` can skip.
inline constexpr const char* skippable = "skippable";
/// A `goto` of the user's, within the statement.
inline constexpr const char* jump = "goto";
/// The declaration of the statement's own labels.
inline constexpr const char* labels = "labels";
/// A statement under `omp atomic` or `omp critical`.
inline constexpr const char* exclusive = "exclusive";
/// A statement under other OpenMP directives.
inline constexpr const char* directed = "omp";
/// A declaration whose operands are the values of its variables.
inline constexpr const char* initialiser = "initialiser";

/// The jump out of the loop that has this name as an exit.
inline std::string exitTo(const std::string& name) {
  return "exit " + name;
}

/// The same as `initialiser`, for numbers that each have a value of their own type.
inline std::string declaring(const std::vector<std::string>& names) {
  std::string text = initialiser;
  for (const std::string& name : names)
    text += ' ' + name;
  return text;
}

inline bool is(const Expr& node, const std::string& form) {
  return node.kind == Expr::Kind::Control &&
         (node.text == form || node.text.starts_with(form + ' '));
}

/// The names that `declaring` was given. Empty for any other node.
inline std::vector<std::string> numbersDeclaredBy(const Expr& node) {
  if (!is(node, initialiser))
    return {};
  std::istringstream words(node.text);
  return {std::next(std::istream_iterator<std::string>(words)), {}};
}

} // namespace espalier::form
