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
};

/// What one statement does.
struct Effects {
  std::vector<Reference> references;
  std::vector<const VarDecl*> tracked; ///< The tracked variables that its text needs.
  int flops = 0;
};

/// Of some code that runs as one statement. Throws Refusal for what cannot be modelled.
Effects effectsOf(Items code, Scope& scope, const isl::set& domain);

/// Throws Refusal if it declares a type, or a variable that outlives its block or runs code.
void checkDeclaration(const Stmt* declaration, const Unit& unit);

/// Throws Refusal unless elements of the type can be modelled. `what` names the object.
void checkElementType(QualType type, const std::string& what);

} // namespace espalier::c
