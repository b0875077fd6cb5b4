#pragma once

#include "core/emit/ast.h"

namespace espalier {

struct StatementText {
  /// Declarations of iterators that a macro hides; with any, the statement needs a block.
  std::vector<std::string> constants;
  std::string code; ///< May have several lines.
};

/// The user's statement, with its iterators and changed accesses put in terms of the loops around
/// it.
StatementText statementText(const Program& program, const AstCall& call, bool keepMacros,
                            ExprPrinter& printer);

/// The same for one of its accesses alone.
std::string accessText(const Program& program, const AstCall& call, int access,
                       ExprPrinter& printer);

} // namespace espalier
