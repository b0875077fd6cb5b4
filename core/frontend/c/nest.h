#pragma once

#include "core/frontend/c/effects.h"
#include "core/frontend/c/loop_header.h"

namespace espalier::c {

/// An end of a loop that only the data tells. An exit has no value.
struct LoopBound : HeaderBound {
  std::string name;
  Effects effects; ///< Of computing the value.
};

struct EnclosingLoop {
  const VarDecl* iterator;
  isl::id symbol;
  long step = 1;
  std::vector<LoopBound> bounds;
  std::optional<HeaderStride> stride;
};

/// A statement of the model.
struct Statement {
  std::string name;
  /// One node, or else several that a `goto` or a `continue` on data ties together.
  std::vector<const Stmt*> code;
  /// If it is an initialised declaration: what it declares.
  const VarDecl* declares = nullptr;
  int item = 0; ///< The position of the region's item that holds it.
  std::vector<EnclosingLoop> loops;
  isl::set domain;
  Effects effects;
  std::vector<std::pair<const VarDecl*, isl::pw_aff>> bindings;
  std::string exit;    ///< The name of the innermost loop's exit, if it can leave that loop.
  bool isTest = false; ///< Its code is that loop's test, and it leaves if that fails.

  isl::multi_id instance() const;
};

struct Nest {
  std::vector<Statement> statements;
  NodeDescription tree; ///< What is below the domain node.
  std::vector<const Stmt*> loops;
  int depth = 0;
  /// For each loop that does not simply count between affine bounds: the position of its item.
  std::vector<int> irregular;
};

/// Reads the scope's items in order. Unless `marked`, it refuses a region that is better read in
/// parts. Throws Refusal or ReadAgain.
Nest readNest(Scope& scope, bool marked);

} // namespace espalier::c
