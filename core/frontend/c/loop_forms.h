#pragma once

// A loop is read in the first of these forms that fits:
//
// - It counts between affine bounds.
// - It counts, and the data gives its start or its end, or can make it leave early.
// - It is *open*: a counter of the model's own numbers its iterations, and its test is a statement
//   that can leave it. Its iterations keep their order, and the loops inside it are free.
// - It is *summarised*: one statement of the loops around it. That suits an innermost loop better
//   than any form that can leave early.

#include "core/frontend/c/nest.h"

namespace espalier::c {

/// Has the region read again with the loop in the next form that may fit, as it is no loop that
/// counts. `outermost` tells that no loop of the region is around it.
[[noreturn]] void giveUpCounting(const Stmt* loop, const Refusal& cause, bool outermost,
                                 Scope& scope);

/// A variable that counts the iterations of an open loop, with a name that is free there.
const VarDecl* newCounter(const std::vector<EnclosingLoop>& around, const Scope& scope);

/// If an outermost loop's iterator starts with the value that it has before the region, as in
/// `while (n--)`, and nothing else needs the variable, makes that value a parameter.
void startFromOutside(const LoopParts& loop, Scope& scope);

/// Why the loop may change the value that the bound has, if it may. `statements` are all that run
/// from where the source computes the bound to the loop's end.
std::optional<Refusal> changesBound(const LoopBound& bound, const LoopParts& loop,
                                    llvm::ArrayRef<Statement> statements, const Scope& scope);

/// Finds the first values of iterators that are not affine, so that they become bounds of their
/// loops, and no statements.
class Starts {
public:
  explicit Starts(Scope& scope);

  /// Whether the declaration or assignment `node` of the variable gives such a start. If so, it is
  /// done with. `statements` is the number of those read so far.
  bool take(const Stmt* node, const VarDecl* variable, const isl::set& reach, size_t statements);

  struct Taken {
    const Expr* value = nullptr; ///< Null if the start is affine.
    size_t statements = 0;
  };
  Taken of(const LoopParts& loop) const;

private:
  Scope& scope_;
  std::map<std::pair<const Stmt*, const VarDecl*>, std::pair<const Stmt*, const Expr*>> loops_;
  std::map<const Stmt*, Taken> taken_;
};

} // namespace espalier::c
