#pragma once

#include "core/frontend/c/induction.h"

namespace espalier::c {

/// A variable to which each iteration adds a constant.
struct Counter {
  const VarDecl* variable = nullptr;
  long step = 0;
  const Expr* update = nullptr;
};

/// If the expression is such as `i++`, `i -= 2` or `i = i + B`, with a constant that is not 0.
std::optional<Counter> counterOf(const Expr* update, Evaluator evaluator);

/// An end of a loop that is no affine function of the iterators.
struct HeaderBound {
  DataBound::Kind kind = DataBound::Kind::Start;
  const Expr* value = nullptr;
  long offset = 0; ///< To be added to the value.
};

/// A step that is no constant, as Stride describes it. The iterator's own step is then 1 or -1.
struct HeaderStride {
  isl::pw_aff distance;
  isl::pw_aff step;
};

/// The iterations of a loop that counts. An iterator that is a pointer counts elements from 0.
struct Iterations {
  Counter iterator;
  isl::id symbol;
  isl::set domain; ///< The points at which the body runs, if the bounds from data let it.
  std::vector<HeaderBound> bounds; ///< In the order in which the source reads them.
  /// The values that the tracked counters have after the loop, unless it has such bounds.
  std::map<const VarDecl*, isl::pw_aff> exits;
  std::vector<const Stmt*> body; ///< Without an update of the iterator at its end.
  /// The rest of the third clause, which runs as statements after the body.
  std::vector<const Expr*> updates;
  std::optional<HeaderStride> stride;
};

/// Reads the test and the step of a loop that starts at the points `around`, after its first
/// clause has run. `start` is the iterator's first value if that is not affine. Leaves the scope's
/// values as they are when the body begins. Throws Refusal if the loop does not count.
Iterations enterLoop(const LoopParts& loop, Scope& scope, const isl::set& around, const Expr* start,
                     const Induction& induction);

} // namespace espalier::c
