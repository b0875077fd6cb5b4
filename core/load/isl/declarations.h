#pragma once

// The declarations that a body is parsed under.

#include "core/model/expr.h"

#include <map>

namespace espalier::isltext {

struct Declarations {
  using Types = std::map<std::string, Type, std::less<>>;
  Types variables;
  Types names; ///< Enumerators and constant tables, and functions by their results.
  Types typedefs;
  std::map<std::string, Types> fields; ///< By Type::name.

  /// Adds what C declares at file scope. It passes over directives, initialisers, the bodies of
  /// functions, and any declaration that it cannot read.
  void read(const std::string& code);
  /// The variable of a declaration such as "double (*A)[n]", which may lack the name. Throws
  /// SyntaxError.
  Expr variableOf(const std::string& declaration) const;
};

} // namespace espalier::isltext
