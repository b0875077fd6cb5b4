#pragma once

#include "core/emit/ast.h"
#include "core/emit/listing.h"

namespace espalier {

/// A variable that generated code has declared.
struct Declared {
  Variable variable;
  const Array* array = nullptr; ///< Null for a loop's variable.
};

/// The body of the loop at `node`, if it can be a function of its own and would gain by that. Its
/// code is the last lines of `listing`, from `firstLine`; `around` is in scope there.
std::optional<LoopBody> separableBody(const Program& program, AstNode& node,
                                      const std::vector<Declared>& around, const Listing& listing,
                                      int firstLine);

} // namespace espalier
