#pragma once

// The Control nodes of a statement's body whose flow of control is plain.

#include "core/model/expr.h"

#include <algorithm>

namespace espalier {

inline bool isContinue(const Expr& node) {
  return node.kind == Expr::Kind::Control && node.operands.empty() &&
         node.pieces.front() == "continue;";
}

/// The `do ... while (0)` around the part of a loop's body that a `continue` can skip.
inline bool endsAtContinue(const Expr& node) {
  return node.kind == Expr::Kind::Control && node.operands.size() == 1 &&
         node.pieces.front() == "do " && node.pieces.back() == " while (0);";
}

/// A statement under `omp atomic` or `omp critical`.
inline bool isExclusive(const Expr& node) {
  return node.kind == Expr::Kind::Control && node.operands.size() == 1 &&
         (node.pieces.front().starts_with("_Pragma(\"omp atomic") ||
          node.pieces.front().starts_with("_Pragma(\"omp critical"));
}

/// A declaration whose operands are the values of its variables.
inline bool initialises(const Expr& node) {
  return node.kind == Expr::Kind::Control && !node.operands.empty() &&
         std::all_of(node.pieces.begin(), node.pieces.end() - 1,
                     [](const std::string& piece) { return piece.ends_with(" = "); });
}

} // namespace espalier
