#pragma once

// What ties a statement to the thread that calls the region.

#include "core/frontend/c/nest.h"

namespace espalier::c {

/// Whether it is thread-local by its declaration, or by `omp threadprivate`.
bool isThreadLocal(const VarDecl* variable, const Unit& unit);

/// StatementInfo::threadBound. `parameters` are the region's, which each thread would read too.
std::string whyThreadBound(const Statement& statement,
                           const std::vector<ParameterSymbol>& parameters, const Scope& scope);

} // namespace espalier::c
