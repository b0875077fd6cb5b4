#pragma once

#include "core/frontend/c/bodies.h"
#include "core/frontend/c/nest.h"

namespace espalier::c {

/// A statement's code as one C statement that can stand anywhere, and more than once: a declaration
/// as an assignment, with labels of its own, and with no jump out of it but to a loop's exit.
Code bodyOf(const Statement& statement, BodyContext context, const Unit& unit);

/// The same as the source has it, on one line.
std::string displayText(const Statement& statement, const Unit& unit);

/// Those of the loops around the statement.
std::vector<DataBound> boundsOf(const Statement& statement, const BodyContext& context,
                                const Unit& unit);

} // namespace espalier::c
