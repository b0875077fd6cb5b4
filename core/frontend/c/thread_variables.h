#pragma once

// Which variables the threads of a team share, and which each has for itself.

#include "core/frontend/c/constructs.h"
#include "core/frontend/c/nest.h"

namespace espalier::c {

class ThreadVariables {
public:
  /// `constructs` are those of the scope's function. All three must outlive this.
  ThreadVariables(const std::vector<PlacedConstruct>& constructs, const Nest& nest,
                  const Scope& scope)
      : constructs_(constructs), nest_(nest), scope_(scope) {}

  /// The innermost `parallel` around the offset. Null if the function's caller starts the team.
  const PlacedConstruct* teamAt(int offset) const;
  /// Whether each thread of that team has its own. The copies of a reduction count too.
  bool isPerThread(const VarDecl* variable, const PlacedConstruct* team) const;
  /// Whether code under the construct changes the variable's own storage.
  bool isWrittenIn(const VarDecl* variable, const PlacedConstruct& construct) const;
  /// Whether the value that the variable has at the end of the construct may be read.
  bool isReadAfter(const VarDecl* variable, const PlacedConstruct& construct) const;
  /// Whether the construct works on a copy of some variable, whose own value is read later. With
  /// OpenMP that code then reads another value than without.
  bool hidesWrites(const PlacedConstruct& construct) const;

private:
  /// Whether the construct makes a copy that is thrown away at its end.
  bool copies(const PlacedConstruct& construct, const VarDecl* variable) const;

  const std::vector<PlacedConstruct>& constructs_;
  const Nest& nest_;
  const Scope& scope_;
};

/// Whether the reference names a part of its variable, and not what a pointer in that leads to.
bool isInVariable(const Reference& reference);

} // namespace espalier::c
