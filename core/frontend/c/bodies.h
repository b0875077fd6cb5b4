#pragma once

// From clang's types and syntax trees to the model's.

#include "core/frontend/c/unit.h"

#include <map>

namespace espalier::c {

espalier::Type typeOf(QualType type, const Unit& unit);

/// The type of a value of it: without qualifiers.
inline espalier::Type valueTypeOf(QualType type, const Unit& unit) {
  return typeOf(type, unit).unqualified();
}

Code variableCode(const VarDecl* variable, const Unit& unit);

/// Whether it is `sizeof` of an array variable, which would mean something else where the array is
/// passed as a pointer. Typed trees take the size of the type instead.
bool measuresArray(const Stmt* node);

struct BodyContext {
  /// Variables that give way to their values.
  std::map<const VarDecl*, const Expr*> inlined;
  /// Those that the code declares for itself.
  std::set<const VarDecl*> own;
  /// The number of each node that names an element of the model.
  std::map<const Stmt*, int> references;
  /// OpenMP directives to keep, as `_Pragma` operators, by the offset of what follows them.
  std::map<int, std::string> directives;
  /// The label to which each `break` that leaves the code goes instead.
  std::map<const Stmt*, std::string> exits;
  /// Nodes that give way to other code, as a pointer that moves does to its position.
  std::map<const Stmt*, Code> substitutes;
  /// How many levels of calls may show their formulas; see opened_calls.h.
  int callsToOpen = 0;
};

/// The typed tree of an expression or a statement. It keeps the uses of macros that stand for whole
/// nodes; the others are expanded.
Code readBody(const Stmt* node, const BodyContext& context, const Unit& unit);

/// The code on one line, with macros and typedefs expanded. An expression has no semicolon.
std::string expandedText(const Stmt* node, const Unit& unit);

} // namespace espalier::c
