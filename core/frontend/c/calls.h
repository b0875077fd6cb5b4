#pragma once

// What is known of the functions that a region calls, other than by reading them in its place.

#include "core/frontend/c/scope.h"

namespace espalier::c {

/// What a call may do if its function's body is not there, or cannot be followed.
enum class CallEffects {
  None,     ///< It computes a value from numbers, or reports an assertion that has failed.
  OwnState, ///< It touches only the state of the library, as printf and rand do.
  Reads,    ///< It may read any memory, or end the program.
  Anything,
};

CallEffects effectsOfCall(const CallExpr* call, const ASTContext& context);

/// The condition of a use of the macro `assert`, or null.
const Expr* assertedBy(const Stmt* node, const Unit& unit);

/// Whether it is a pointer of the C library's own, such as `stderr`.
bool isLibraryHandle(const VarDecl* variable);

/// Whether the variable's name means that global variable in the region.
bool canName(const VarDecl* variable, const Scope& scope);

/// The global variables that are named in the functions which the code calls, directly or not.
std::set<const VarDecl*> globalsOfCallees(Items code);

} // namespace espalier::c
