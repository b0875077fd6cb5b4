#pragma once

#include "core/model/program.h"

namespace espalier {

/// A statement that folds a value into an element, and makes no other use of that element, such as
/// `s += e`, `m = fmax(m, e)` or `if (c) { hit[i] = 1; n++; }`.
struct Reduction {
  enum class Op { Sum, Product, And, Or, Xor, Min, Max };
  Op op = Op::Sum;
  std::string array;
  std::vector<int> accesses;    ///< The write, then the reads of the same element.
  bool exact = false;           ///< Any order gives the same bits, as with integers.
  bool compound = false;        ///< Written with += or the like, and all that the statement does.
  const Expr* update = nullptr; ///< The node of the statement's body that stores the element.
};

/// As OpenMP spells it: "+", "*", "&", "|", "^", "min", "max".
std::string toString(Reduction::Op op);

std::optional<Reduction> findReduction(const Statement& statement);

/// The same, if its updates may run in any order: it is exact, or the user said so.
std::optional<Reduction> reorderableReduction(const Statement& statement);

} // namespace espalier
