#pragma once

// Pointers in structs that the loops exchange or move, as in `t = g->u; g->u = g->v; g->v = t;`.
// A made-up variable stands for each, so that it has positions as any other pointer has (walks.h).
// New loops leave the field as it is until the end, so nothing else must be able to read it.

#include "core/frontend/c/place.h"

namespace espalier::c {

class FieldPointers {
public:
  FieldPointers() = default;
  /// Those that the loops assign. It finds none if the code could reach one under another name.
  explicit FieldPointers(const Scope& scope);

  /// The variable that the expression consists of or that stands for it, or null.
  const VarDecl* variableOf(const Expr* expr) const;
  /// The field for which the variable stands, or null.
  const Place* fieldOf(const VarDecl* variable) const;
  /// The variables of those that the code assigns.
  std::vector<const VarDecl*> assignedIn(const Stmt* code) const;
  /// Whether the way to one of them starts at this variable.
  bool startsAt(const VarDecl* root) const;

private:
  bool isSeenOtherwise(const Stmt* code, bool inCallee, const Scope& scope,
                       std::set<const Stmt*>& seen) const;

  std::vector<std::pair<const VarDecl*, Place>> fields_;
};

} // namespace espalier::c
