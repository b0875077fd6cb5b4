#pragma once

// From a statement's C text to its tree.

#include "core/load/isl/declarations.h"
#include "core/load/isl/tokens.h"

namespace espalier::isltext {

/// A scalar or an element of an array, where the text names it.
struct Reference {
  std::string name;
  std::vector<Expr> subscripts;
  Span span;
  bool reads = true;
  bool writes = false;
};

struct Body {
  Expr tree;
  std::vector<Reference> references; ///< By Expr::reference, in the order of their starts.
  bool branches = false;             ///< Some part of it may not run.
};

/// `integers` are the iterators and parameters, which are references only where they are assigned.
/// Any other name that the text does not declare is a double, or an array of them whose extents are
/// left open. The last semicolon may be missing. Throws SyntaxError.
Body parseBody(const std::string& code, const std::set<std::string>& integers);

/// For a text whose variables are all declared, and in which "$0" is a Subscript. The node that
/// takes up `references[n]` gets the reference number n. Throws SyntaxError.
Expr parseDeclared(const std::string& code, const Declarations& declared,
                   const std::vector<Span>& references);

/// The additions, subtractions, multiplications and divisions of floating-point numbers.
int flopsOf(const Expr& tree);

} // namespace espalier::isltext
