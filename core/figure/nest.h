#pragma once

// Parts of a trace.

#include "core/trace/trace.h"

#include <set>

namespace espalier {

/// The points of the statements with these names, and the arrows between them. They keep their
/// ticks. With `wholeTiles`, the other points of their tiles stay too.
Trace onlyStatements(const Trace& trace, const std::set<std::string>& names,
                     bool wholeTiles = false);

/// These statements, and all that share an outermost loop with one of them.
std::set<std::string> inSameNests(const Trace& trace, const std::set<std::string>& names);

} // namespace espalier
