#pragma once

// A region as a C function of its variables, and its original code as a fallback.

#include "core/lower/lower.h"

namespace espalier {

/// Whether such a function takes the variable's address: it writes it, or it is a large struct.
bool isPassedByAddress(const Variable& variable);

/// One for each variable; `sum` by address is `sum_result`. A pointer is `restrict` if the region
/// knows that nothing else leads to its memory.
std::vector<Expr> parametersOf(const RegionDescription& region);

/// A call of such a function from code that sees the region's variables.
Expr regionCall(const RegionDescription& region, const std::string& name);

/// `body` is statements that can stand where the region stood. They work on copies of the scalars
/// that are passed by address. With `inPlace`, they work on those that a pointer can reach where
/// they are, as the guard and the original must.
code::Function regionFunction(const RegionDescription& region, const std::string& name,
                              code::Block body, bool inPlace);

/// The options for code that replaces the region in the user's file.
LowerOptions sourceOptions(const RegionDescription& region);

/// The user's C, with its macros expanded.
code::Block expandedOriginal(const RegionDescription& region);

/// Where there is no C of the user's: the loops of the original order, for all values of the
/// parameters.
code::Block regeneratedOriginal(const State& original, const Target& target);

} // namespace espalier
