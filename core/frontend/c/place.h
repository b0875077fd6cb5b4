#pragma once

#include "core/frontend/c/sums.h"

namespace espalier::c {

/// One step from a variable towards an object: a field, or else a subscript.
struct Step {
  const FieldDecl* field = nullptr;
  std::optional<Polynomial> subscript; ///< Empty for a field, and where it is not known.
  bool stated = false;                 ///< False for the zero of `*p` and `p->x`.
};

struct Choice;
/// The values of a pointer or an integer: which it has depends on the point, or on data.
using Position = std::vector<Choice>;

/// An object in memory.
struct Place {
  const VarDecl* root = nullptr;
  std::vector<Step> steps;
  /// If the way leads through a pointer that may point into several arrays: its values. The first
  /// step is then a subscript of that pointer, and only `choices` tells which objects are meant.
  Position fork;
  bool chosenByData = false; ///< Data decides between the values of a pointer on the way.

  ArrayKey key() const;
  /// The path to the object, if all its subscripts are constants: `grid->n`.
  std::optional<Code> fixedCode(const Unit& unit) const;
  /// Moves the last subscript; by an unknown amount if `offset` is empty.
  void advance(const std::optional<Polynomial>& offset);
  /// The objects that it may be at these points, none of them with a fork.
  Position choices(const isl::set& points) const;
};

struct Choice {
  isl::set where;
  Place place;
};

/// The object that a pointer with these values points to.
Place pointeeAt(const Position& position);
/// `left - right` for two pointers into one array. With `anyTwo`, two pointer variables are taken
/// to point into one array, and their distance becomes a parameter.
std::optional<Polynomial> distanceBetween(const Expr* left, const Expr* right,
                                          const Evaluator& evaluator, bool anyTwo);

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
