#pragma once

// What ties a statement to the thread that calls the region, and to its errno.

#include "core/frontend/c/nest.h"

namespace espalier::c {

/// Whether it is thread-local by its declaration, or by `omp threadprivate`.
bool isThreadLocal(const VarDecl* variable, const Unit& unit);

/// StatementInfo::threadBound. `parameters` are the region's, which each thread would read too.
std::string whyThreadBound(const Statement& statement,
                           const std::vector<ParameterSymbol>& parameters, const Scope& scope);

/// The statement's calls that may set errno.
std::vector<std::string> settersOfErrno(const Statement& statement, const Scope& scope);
/// Whether the file reads errno, and the nest can leave either of two values there. The last error
/// then counts, so the calls that set it must keep their order.
bool lastErrorCounts(const Nest& nest, const Scope& scope);

} // namespace espalier::c
