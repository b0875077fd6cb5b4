#pragma once

// What ties a statement to the thread that calls the region, and to its errno.

#include "core/frontend/c/nest.h"

namespace espalier::c {

/// Whether it is thread-local by its declaration, or by `omp threadprivate`.
bool isThreadLocal(const VarDecl* variable, const Unit& unit);

/// StatementInfo::threadBound. `parameters` are the region's, which each thread would read too.
std::string whyThreadBound(const Statement& statement,
                           const std::vector<ParameterSymbol>& parameters, const Scope& scope);

/// The statement's calls that may set errno, if the file reads it and the nest can leave either of
/// two values there. The last error then counts, so the calls must keep their order.
std::vector<std::string> callsOrderedByErrno(const Statement& statement, const Nest& nest,
                                             const Scope& scope);

} // namespace espalier::c
