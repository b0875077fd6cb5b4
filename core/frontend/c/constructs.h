#pragma once

// OpenMP's constructs, with the code that each applies to. clang parses the file without OpenMP,
// so they are matched with its statements by their offsets.

#include "core/frontend/c/facts.h"
#include "core/frontend/c/refusal.h"

namespace espalier::c {

struct PlacedConstruct {
  const SourcePragma* pragma = nullptr;
  const Stmt* statement = nullptr; ///< Null for a directive that stands alone, such as a barrier.
  Span span;                       ///< From the directive to the end of its statement.

  const Construct* operator->() const { return &pragma->construct; }
  bool holds(int offset) const { return span.begin < offset && offset < span.end; }
  bool sharesLoop() const;
  /// The clause of the directive that names the variable, or null.
  const DataClause* clauseOn(const VarDecl* variable) const;
  /// The refusal "the #pragma omp ... at line N `what`".
  Refusal refusal(const std::string& what, const std::string& advice) const;
};

/// Those of a function of the main file, in order.
std::vector<PlacedConstruct> constructsIn(const FunctionDecl* function, const Facts& facts,
                                          const Unit& unit);

/// The kinds of the constructs in the functions that the code calls, directly or not, but for those
/// under a `parallel` there. These bind to the team of the code's own thread.
std::set<Construct::Kind> constructsCalledBy(const Stmt* code, const Facts& facts,
                                             const Unit& unit);

} // namespace espalier::c
