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
             const std::map<const VarDecl*, isl::pw_aff>& before, const isl::set& around,
             Induction& induction);

private:
  void set(const VarDecl* variable, const isl::pw_aff& value, const isl::set& where);
  /// Gives the variable `value`, or if that is null, makes the compound assignment, ++ or --.
  void follow(const VarDecl* variable, const Expr* value, const Expr* assignment,
              const isl::set& reach, bool inHeader, bool affine = false);
  /// For an integer whose value is not affine, by this cause.
  void followOrGiveUp(const VarDecl* variable, const Expr* value, const Expr* assignment,
                      const isl::set& reach, const NotAffine& cause, bool outsideLoops);
  void noteEstimate(const VarDecl* variable, const isl::set& reach);
  void inlinePointer(const VarDecl* pointer, const Expr* value, const Stmt* statement,
                     const isl::set& reach);
  bool isOnlyValue(const BinaryOperator* assignment) const;
  bool canInline(const VarDecl* variable, const Loops& loops, const isl::set& reach);
  void checkStorage(const VarDecl* variable, const isl::set& reach);

  Scope& scope_;
  bool mayCut_;
};

} // namespace espalier::c
