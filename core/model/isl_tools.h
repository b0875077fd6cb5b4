#pragma once

// The calls that isl's C++ interface lacks.

#include <isl/constraint.h>
#include <isl/cpp.h>

#include <memory>
#include <optional>
#include <string>
#include <vector>

namespace espalier {

/// Throws Error if the value is no integer that fits.
long toLong(const isl::val& value);
/// Infinite unless it is a rational number.
double toDouble(const isl::val& value);
isl::val toVal(long value);

/// One side of a convex set: `function() >= 0`, or `= 0` for an equality.
class Constraint {
public:
  explicit Constraint(isl_constraint* owned) : own_(owned, isl_constraint_free) {}

  bool isEquality() const;
  isl::aff function() const;
  isl::val constant() const;
  isl::val coefficient(int position, isl_dim_type type = isl_dim_set) const;
  /// The points that meet it.
  isl::set side() const;

private:
  std::unique_ptr<isl_constraint, decltype(&isl_constraint_free)> own_;
};

std::vector<Constraint> constraintsOf(const isl::basic_set& set);
std::vector<isl::set> setsOf(const isl::union_set& sets);
std::vector<isl::map> mapsOf(const isl::union_map& maps);
std::vector<isl::aff> piecesOf(const isl::pw_aff& function);
std::vector<std::string> parametersOf(const isl::space& space);
std::string tupleName(const isl::set& set);

/// Dimension `position` of a set space, as a function on it.
isl::pw_aff dimension(const isl::space& space, int position);
/// The part of `function` on one space.
isl::pw_aff partOn(const isl::union_pw_aff& function, const isl::space& space);
/// Whether the function is `factor` times that dimension, wherever it is defined.
bool isDimension(const isl::pw_aff& function, int position, long factor = 1);
/// A function of the parameters, as one on these instances.
isl::union_pw_aff onInstances(const isl::pw_aff& function, const isl::union_set& instances);
/// The function on just the statements of `instances`, in one piece where it can be.
isl::union_pw_aff restricted(const isl::union_pw_aff& function, const isl::union_set& instances);

isl::union_pw_aff times(const isl::union_pw_aff& function, long factor);
isl::union_pw_aff floorDivided(const isl::union_pw_aff& function, long divisor);
isl::union_pw_aff modulo(const isl::union_pw_aff& function, long divisor);
isl::union_map toMap(const isl::union_pw_aff& function);

/// { x -> y : left(x) < right(y) }, and so on.
isl::map lessMap(const isl::pw_aff& left, const isl::pw_aff& right);
isl::map equalMap(const isl::pw_aff& left, const isl::pw_aff& right);
isl::map greaterMap(const isl::pw_aff& left, const isl::pw_aff& right);
/// { x -> y : x comes before y lexicographically }
isl::map lexLess(const isl::space& space);

/// { x -> y : x in from and y in to }
isl::map allPairs(const isl::set& from, const isl::set& to);
/// { x -> [left(x), right(x)] }
isl::map joinRanges(const isl::map& left, const isl::map& right);
/// { x -> [] }
isl::map toNothing(const isl::set& from);
/// { [first `count` dimensions] -> [the others] }
isl::map splitAt(const isl::set& set, int count);
/// The set without all but its first `count` dimensions.
isl::set leading(const isl::set& set, int count);
/// The set with unconstrained dimensions added at its end, up to `count`.
isl::set padded(const isl::set& set, int count);
/// { x -> [subscript `position` of the image of x] }
isl::map outputDimension(const isl::map& map, int position);
/// The extremes of a dimension over all parameter values: infinite if it has no bound, NaN if the
/// set is empty. isl's own dim_min_val and dim_max_val count a 0 when the set's first part is
/// empty.
isl::val leastOf(const isl::set& set, int position);
isl::val greatestOf(const isl::set& set, int position);
/// The parameter values for which the set has elements.
isl::set parameterValues(const isl::union_set& set);
/// All values of the parameters.
isl::set anyParameters();
bool isUniverse(const isl::set& set);

/// Any isl object as isl prints it.
std::string toText(const isl::set& set);
std::string toText(const isl::map& map);
std::string toText(const isl::union_set& set);
std::string toText(const isl::union_map& map);
std::string toText(const isl::union_pw_aff& function);
std::string toText(const isl::union_pw_multi_aff& function);
/// A set of parameter values as a bare condition: "n <= 2 or m > k", "true", "false".
std::string conditionText(const isl::set& values);

} // namespace espalier
