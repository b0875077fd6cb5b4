#pragma once

// An inspector finds out, before the loops run, which elements an access will touch. It repeats the
// access's subscripts and the conditions on the way to it, and none of the statement's other work:
// for `if (keep[i]) y[i] += x[at[i]]` it is `for (i ...) if (keep[i]) note(&x[at[i]])`.

#include "core/lower/code.h"

namespace espalier {

struct Inspector {
  const Statement* statement = nullptr;
  std::vector<Expr> conditions;
  Expr element;
  const Program* program = nullptr;
  /// The values of the statement's bounds from data, as far as the source reads them before.
  std::vector<Expr> bounds;
  isl::set instances; ///< Those at which the element can be of the access's array.

  bool operator==(const Inspector& other) const {
    return statement == other.statement && conditions == other.conditions &&
           element == other.element && bounds == other.bounds &&
           instances.is_equal(other.instances);
  }
};

/// None if the subscripts or conditions depend on what the region writes, or are out of sight.
std::optional<Inspector> inspectorFor(const Program& program, const Statement& statement,
                                      const Access& access);

/// Loops over the iterators that the inspector depends on. `note` makes the statements for an
/// element; with `byRow` it also gets the pointer to its row, and each row's elements come
/// together.
code::Block inspectionLoops(
    const Inspector& inspector, bool byRow, const ParameterValues& parameters,
    const std::function<code::Block(const Expr& element, const std::optional<Expr>& row)>& note);

} // namespace espalier
