#pragma once

// The user's code as text, for messages and for declarations that are copied as they are.

#include "core/frontend/c/unit.h"

namespace espalier::c {

PrintingPolicy printingPolicy(const Unit& unit);

/// A declaration of `name`, without typedefs.
std::string declaration(QualType type, const std::string& name, const Unit& unit);

/// The code on one line, in the user's own tokens; expanded where no text holds just this node.
std::string writtenText(const Stmt* node, const Unit& unit);

/// The same, shortened for a message.
std::string excerpt(const Expr* expr, const Unit& unit);

} // namespace espalier::c
