#pragma once

// What it takes to replace a region in its file, or to compile it apart.

#include "core/frontend/c/arrays.h"

namespace espalier::c {

/// The items' bytes in the file, with the loop pragmas before them. Throws Refusal if no other
/// code can be put in their place.
Span regionSpan(Scope& scope);

/// Whether the text has a pragma, which may be switched off, and no line that is not a directive.
bool guardsPragmasOnly(Span span, const Unit& unit);

/// Whether the text has an OpenMP directive, which may be switched off, other than those for loops
/// that start their own threads or use none.
bool bindsToTeam(Span span, const Unit& unit);

/// Fills `declarations` and `expanded`, and returns the text of `original`. Throws Refusal.
std::string separateDeclarations(RegionSource& source, const Scope& scope);

/// Fills `movable`, `localDeclarations` and `measuresArrays`.
void describeSurroundings(RegionSource& source, const Scope& scope);

/// The variables from outside that the region needs, in the order of their declarations.
/// Throws Refusal.
std::vector<const VarDecl*> outerVariables(const Scope& scope,
                                           const std::vector<ParameterSymbol>& parameters);

Variable describeVariable(const VarDecl* variable, const std::vector<Array>& arrays,
                          const Scope& scope);

/// The declarations that the region's code and the variables' types need. Throws Refusal.
std::string preludeFor(const std::vector<const VarDecl*>& variables, const Scope& scope);

Configuration configurationOf(const Scope& scope, Span span);

} // namespace espalier::c
