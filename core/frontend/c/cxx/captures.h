#pragma once

#include <clang/AST/DeclCXX.h>

namespace espalier::c {

/// Whether all that a lambda captures has the same name and value in `caller`, so that the lambda's
/// text could stand in the place of a call there.
bool capturesHoldIn(const clang::CXXRecordDecl* lambda, const clang::FunctionDecl* caller);

} // namespace espalier::c
