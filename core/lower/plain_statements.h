#pragma once

// Vectors can hold assignments and conditions. Other statements are rewritten in those first.

#include "core/lower/code.h"

namespace espalier {

/// Gives a name for a new variable.
using NameMaker = std::function<std::string(const std::string& wanted)>;

struct PlainStatement {
  Expr code;
  std::vector<Expr> variables; ///< To be declared before it.
};

/// The statement with conditions for each `continue`, and assignments for its declarations of
/// numbers. None if it has any other jump, declaration or loop.
std::optional<PlainStatement> plainFormOf(const Expr& statement, const NameMaker& name);

/// Puts each statement of the block in that form if it has one. A struct that is copied from an
/// array, and only read, becomes a variable for each field that is used.
void makePlain(code::Block& block, const NameMaker& name);

} // namespace espalier
