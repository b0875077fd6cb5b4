#pragma once

#include "core/frontend/c/effects.h"

namespace espalier::c {

struct EnclosingLoop {
  const VarDecl* iterator;
  isl::id symbol;
};

/// A statement of the model.
struct Statement {
  std::string name;
  /// One node, or else the rest of a loop's body from a `continue` that depends on data.
  std::vector<const Stmt*> code;
  /// If it is an initialised declaration: what it declares, and writes with its last reference.
  const VarDecl* declares = nullptr;
  int item = 0; ///< The position of the region's item that holds it.
  std::vector<EnclosingLoop> loops;
  isl::set domain;
  Effects effects;
  std::vector<std::pair<const VarDecl*, isl::pw_aff>> bindings;

  isl::multi_id instance() const;
};

struct Nest {
  std::vector<Statement> statements;
  NodeDescription tree; ///< What is below the domain node.
  std::vector<const Stmt*> loops;
  int depth = 0;
};

/// Reads the scope's items in order. With `mayCut` it refuses a region that is better read as two.
/// Throws Refusal or ReadAgain.
Nest readNest(Scope& scope, bool mayCut);

} // namespace espalier::c
