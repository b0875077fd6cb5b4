#pragma once

#include "core/frontend/c/place.h"

namespace espalier::c {

/// One read or write of memory.
struct Reference {
  Place place;
  AccessKind kind = AccessKind::Read;
  /// The points at which it may happen. A block of elements has symbols of its own here.
  isl::set where;
  bool conditional = false;
  const Stmt* node = nullptr; ///< Null if the statement's text does not name the element.
  int line = 0;
  bool inBound = false;      ///< As in AccessInfo.
  bool certainIfRun = false; ///< Likewise.
  /// If the statement itself calls the function that names the element: that call, and the node.
  std::pair<const CallExpr*, const Stmt*> inCallee;
  const Stmt* whole = nullptr; ///< The node of a whole struct, if this is one of its fields.
};

/// What one statement does.
struct Effects {
  std::vector<Reference> references;
  std::vector<const VarDecl*> tracked; ///< The tracked variables that its text needs.
  int flops = 0;
  /// The variables from outside that its own loops use for scratch. It gets copies of them.
  std::vector<const VarDecl*> privates;
  std::vector<std::string> unknownCalls; ///< As in StatementInfo.
  bool touchesAnything = false;          ///< Likewise.
  bool writesAnything = false;           ///< It may do more than read that memory.
};

/// Of some code that runs as one statement. Throws Refusal for what cannot be modelled.
Effects effectsOf(Items code, Scope& scope, const isl::set& domain);

/// Throws Refusal if it declares a type, or a variable that outlives its block or runs code.
void checkDeclaration(const Stmt* declaration, const Unit& unit);

/// Throws Refusal unless elements of the type can be modelled. `what` names the object.
void checkElementType(QualType type, const std::string& what);

} // namespace espalier::c
