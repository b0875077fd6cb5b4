#pragma once

// What it takes to replace a region in its file, or to compile it apart.

#include "core/frontend/c/arrays.h"

namespace espalier::c {

/// The items' bytes in the file, with the loop pragmas before them. Throws Refusal if no other
/// code can be put in their place.
Span regionSpan(Scope& scope);

/// Fills `declarations` and `original`, from `span`.
void separateDeclarations(RegionSource& source, const Scope& scope);

/// The variables from outside that the region needs, in the order of their declarations.
/// Throws Refusal.
std::vector<const VarDecl*> outerVariables(const Scope& scope,
                                           const std::vector<ParameterSymbol>& parameters);

Variable describeVariable(const VarDecl* variable, const std::vector<Array>& arrays,
                          const Scope& scope);

/// The declarations that the statements and the variables' types need. Throws Refusal.
std::string preludeFor(const Nest& nest, const std::vector<const VarDecl*>& variables,
                       const Scope& scope);

/// The integer macros and enumerators in what was modelled, and in the types of the arrays.
std::vector<PinnedMacro> pinnedMacros(const std::vector<Array>& arrays, const Scope& scope);

} // namespace espalier::c
