#pragma once

#include "core/frontend/c/affine.h"

namespace espalier::c {

/// `factor` times each of `strides`, which are functions of the parameters alone.
struct Term {
  isl::pw_aff factor;
  std::vector<isl::pw_aff> strides;
};

/// A sum, such as the `i * ld + j` of a flattened array.
using Polynomial = std::vector<Term>;

/// Throws NotAffine.
Polynomial polynomialOf(const Expr* expr, Evaluator& evaluator);

/// The value of a sum that has no strides.
std::optional<isl::pw_aff> affineValue(const Polynomial& sum);

/// One step from a variable towards an object: a field, or else a subscript.
struct Step {
  const FieldDecl* field = nullptr;
  std::optional<Polynomial> subscript; ///< Empty for a field, and where it is not known.
  bool stated = false;                 ///< False for the zero of `*p` and `p->x`.
};

/// An object in memory.
struct Place {
  const VarDecl* root = nullptr;
  std::vector<Step> steps;

  ArrayKey key() const;
  /// The path to the object, if all its subscripts are constants: `grid->n`.
  std::optional<Code> fixedCode(const Unit& unit) const;
  /// Moves the last subscript; by an unknown amount if `offset` is empty.
  void advance(const std::optional<Polynomial>& offset);
};

/// The path to an object of the array. Each subscript that is missing is the zero of `*` or `->`.
Code objectCode(const ArrayKey& key, const std::vector<std::optional<Code>>& subscripts,
                const Unit& unit);

/// A name for an object: "grid_n" for "grid->n".
std::string plainName(const std::string& code);

/// The object that an lvalue denotes. Throws Refusal.
Place placeOf(const Expr* object, const Evaluator& evaluator);
/// The object that a pointer points to. Throws Refusal.
Place pointeeOf(const Expr* pointer, const Evaluator& evaluator);
/// As placeOf, but empty in place of a refusal.
std::optional<Place> findPlace(const Expr* object, const Evaluator& evaluator);

} // namespace espalier::c
