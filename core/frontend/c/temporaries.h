#pragma once

#include "core/frontend/c/loop_header.h"
#include "core/frontend/c/nest.h"

namespace espalier::c {

/// Follows the declarations of a region, and the assignments that need no statement.
/// `loops` are those around the code, and `reach` is where it runs. `inHeader` says that it is the
/// first clause of a for loop.
class Temporaries {
public:
  using Loops = std::vector<EnclosingLoop>;

  Temporaries(Scope& scope, bool mayCut) : scope_(scope), mayCut_(mayCut) {}

  /// Whether the variable's initialiser is a statement. Throws Refusal.
  bool declare(const VarDecl* variable, const Loops& loops, const isl::set& reach, bool inHeader);
  /// Whether the expression is an assignment to a tracked variable, and so is done with.
  bool assign(const Expr* expr, const Loops& loops, const isl::set& reach, bool inHeader);
  /// Gives the tracked variables the values that the loop leaves, from those `before` it.
  void leave(const Stmt* loop, const Iterations& iterations,
             const std::map<const VarDecl*, isl::pw_aff>& before, const isl::set& around);

private:
  void set(const VarDecl* variable, const isl::pw_aff& value, const isl::set& where);
  isl::pw_aff assignedValue(const Expr* assignment, Evaluator& evaluator, bool inHeader);
  bool canInline(const VarDecl* variable, const Loops& loops, const isl::set& reach);
  void checkStorage(const VarDecl* variable, const isl::set& reach);
  [[noreturn]] void giveUp(const VarDecl* variable, const NotAffine& cause, bool outsideLoops);

  Scope& scope_;
  bool mayCut_;
};

} // namespace espalier::c
