#pragma once

// The values that one iteration of a loop hands to the next, as functions of its iterator. The body
// is read once on trial, with a symbol for the value of each at the start, to see what it leaves.
//
//     to++;                        a walk:         to + i
//     t = u; u = v; v = t;         a rotation:     i % 2 == 0 ? u : v
//     last = i;                    a wrap-around:  i == 0 ? last : i - 1

#include "core/frontend/c/control_flow.h"
#include "core/frontend/c/walks.h"

namespace espalier::c {

class Induction {
public:
  /// Before the loop's test is read, at the points `around`. It forgets the positions that the loop
  /// changes.
  Induction(const LoopParts& loop, Scope& scope, const isl::set& around, bool outermost);

  /// The value of a variable before the loop. Throws if that is not known.
  Position startOf(const VarDecl* variable) const;
  /// Gives the variables the values that they have when an iteration begins, where it can. The
  /// iterator must take each value that its step reaches in `domain`, from the first on.
  void enter(const isl::id& iterator, long step, const isl::set& domain,
             const std::function<void()>& readIteration);
  /// Takes the positions at the end of the body out of the scope, and puts back the earlier ones.
  /// It returns those that are read after the loop.
  Positions leave();
  /// The same for a loop whose last iteration is not known. Throws if a position is needed.
  void forget();

private:
  bool startsFromEntry(const VarDecl* variable) const;

  const LoopParts& loop_;
  std::vector<const Stmt*> parts_; ///< What an iteration runs, in order.
  Scope& scope_;
  isl::set around_;
  Positions before_; ///< All that the scope had.
  Positions starts_; ///< Of the variables that the loop changes, affine ones too.
};

} // namespace espalier::c
