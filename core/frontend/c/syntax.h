#pragma once

// Questions about clang's syntax tree that need no context.

#include "core/model/expr.h"

#include <clang/AST/ASTContext.h>
#include <clang/AST/Expr.h>
#include <clang/AST/Stmt.h>

#include <optional>
#include <string>
#include <vector>

namespace espalier::c {

using namespace clang;
// Here these two are clang's. The model's typed tree is `Code`.
using clang::Expr;
using clang::Type;
using Code = espalier::Expr;

/// Consecutive statements of one block.
using Items = llvm::ArrayRef<const Stmt*>;

/// The node and all below it, each before its children. Empty for null.
std::vector<const Stmt*> descendants(const Stmt* root);

/// The variable that the expression consists of, or null.
const VarDecl* variableOf(const Expr* expr);

/// The variables named in the node, in order and with repeats.
std::vector<const VarDecl*> variablesIn(const Stmt* root);

/// The variables that a declaration declares; none for any other node.
std::vector<const VarDecl*> declaredBy(const Stmt* node);

/// What an assignment, ++ or -- changes; null for any other node.
const Expr* targetOf(const Stmt* node);

/// Without the braces that a scalar's initialiser may have.
const Expr* initialiserOf(const VarDecl* variable);

/// The operands of a chain of commas.
std::vector<const Expr*> commaOperands(const Expr* expr);

/// The statement under any attributes and unused labels; the body of `do ... while (0)`.
const Stmt* unwrapped(const Stmt* node);

bool isLoop(const Stmt* node);
std::vector<const Stmt*> loopsIn(const Stmt* root);

/// The break and continue statements in the node that leave it.
std::vector<const Stmt*> jumpsOutOf(const Stmt* node);
/// The first of those, or null.
const Stmt* jumpOutOf(const Stmt* node);

/// The first break that ends the loop, or null.
const Stmt* breakOutOf(const Stmt* loop);

/// Whether a variable of the type wraps around where it passes the end of its range.
bool mayWrap(QualType type, const ASTContext& context);

/// The value of an integer constant expression.
std::optional<long> constantOf(const Expr* expr, const ASTContext& context);

/// The argument of a statement `__builtin_assume(...)`, or null.
const Expr* assumedBy(const Stmt* node);

/// Whether it is a constant number, or an array of them, with its values in the file's scope.
bool isTable(const VarDecl* variable);

/// As written: a parameter `double A[n]` is an array here.
QualType writtenType(const VarDecl* variable);

/// The expressions that give the variable sizes of a type, outermost first.
std::vector<const Expr*> sizesIn(QualType type);

inline bool isPointer(const VarDecl* variable) {
  return variable->getType()->isPointerType();
}

} // namespace espalier::c
