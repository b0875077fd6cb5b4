#pragma once

// The shapes of loops and jumps, as far as the syntax tells them.

#include "core/frontend/c/facts.h"

namespace espalier::c {

/// A for, while or do loop. Any part but the body may be null.
struct LoopParts {
  const Stmt* loop = nullptr;
  const Stmt* init = nullptr;
  const Expr* test = nullptr;
  const Expr* increment = nullptr;
  const Stmt* body = nullptr;
  bool testsLast = false; ///< The first iteration runs without a test.

  /// The statements of the body.
  std::vector<const Stmt*> items() const;
  /// The assignments, ++ and -- of the variable that each iteration may run.
  std::vector<const Stmt*> writes(const VarDecl* variable) const;
  /// The variables that have such, each once.
  std::vector<const VarDecl*> changing() const;
};

LoopParts partsOf(const Stmt* loop);

/// The expressions that each whole iteration runs as statements of the body.
std::vector<const Expr*> surelyRun(const LoopParts& loop);

/// The changes to variables that run just once whenever the statement does, from the outside in.
std::vector<const Expr*> movesIn(const Expr* statement);

/// The expression that changes the variable which the loop tests: in the test itself, as in
/// `i-- > 0`, in the third clause, or as a statement of the body. Null if there is none.
const Expr* iteratorUpdate(const LoopParts& loop);

/// The assignment or declaration that gives a variable its value just before a loop.
struct Start {
  const Stmt* node = nullptr;
  const Expr* value = nullptr; ///< No variable in it is changed before the loop begins.
};

std::optional<Start> startOf(const LoopParts& loop, const VarDecl* variable, const Facts& facts);

/// The operands of a chain of &&, and of & between truth values.
std::vector<const Expr*> conjunctsOf(const Expr* test);

/// The labels in the node to which a goto leads.
std::vector<const LabelStmt*> labelsIn(const Stmt* node);

/// The gotos of one function.
class Gotos {
public:
  explicit Gotos(const FunctionDecl* function);

  /// A goto of which just one end is in the code, or null.
  const GotoStmt* crossing(Items code) const;
  /// How many of a block's statements, from the first on, have to be one statement, as gotos lead
  /// from one to another, or as they use variables that those declare.
  size_t reach(Items items) const;

private:
  std::vector<const GotoStmt*> all_;
};

} // namespace espalier::c
