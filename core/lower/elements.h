#pragma once

// Substituting into statements and into the paths of elements.

#include "core/lower/code.h"

namespace espalier {

/// A temporary as generated code declares it, with its extents in its type. Throws Error if one is
/// not known.
Expr variableOf(const Array& temporary, const ParameterValues& parameters);

/// ArrayInfo::element, but for a temporary from that variable.
Expr pathOf(const Array& array, const ParameterValues& parameters);

/// The path with these subscripts. Those of a flattened array are combined in `arithmetic`.
Expr elementAt(const Expr& path, const std::vector<Expr>& subscripts,
               const Type& arithmetic = longType());

/// Whether the source chooses among several rules for the access's element, as a clamp does, and
/// generated code can write any of them in its place.
bool isPiecewise(const Statement& statement, const Access& access);

/// The code with other nodes in the place of some references.
Expr withReferences(const Expr& code, const std::map<int, Expr>& replacements);

/// A part of the instance's code, with its iterators and bindings replaced by their values.
///
/// An affine subscript has the same value in any type that is wide enough, so there a value keeps
/// its own type and constants are folded. Everywhere else it is cast to the type of the variable
/// that it replaces.
Expr withIterators(const Expr& part, const code::Instance& instance);

} // namespace espalier
