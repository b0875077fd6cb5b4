#include "core/frontend/c/cxx/captures.h"

#include "core/frontend/c/syntax.h"

#include <clang/AST/ASTLambda.h>
#include <clang/AST/ExprCXX.h>

namespace espalier::c {
namespace {

/// Whether it is constant, or a number or pointer that its function only reads and captures.
bool keepsItsValue(const ValueDecl* variable) {
  if (variable->getType().isConstQualified())
    return true;
  const auto* function = dyn_cast<FunctionDecl>(variable->getDeclContext());
  if (!function || !variable->getType()->isScalarType())
    return false;
  // Before its body, a constructor may have kept a reference to a parameter.
  if (isa<CXXConstructorDecl>(function) && isa<ParmVarDecl>(variable))
    return false;
  return llvm::all_of(descendants(function->getBody()), [&](const Stmt* node) {
    const auto* load = dyn_cast<ImplicitCastExpr>(node);
    const auto* lambda = dyn_cast<LambdaExpr>(node);
    if ((load && load->getCastKind() == CK_LValueToRValue) ||
        (lambda && llvm::none_of(lambda->captures(), [&](const LambdaCapture& capture) {
           return lambda->isInitCapture(&capture);
         })))
      return true;
    return llvm::none_of(node->children(), [&](const Stmt* child) {
      const auto* name = dyn_cast_or_null<DeclRefExpr>(child);
      return name && name->getDecl() == variable;
    });
  });
}

/// Whether the lambda sees the variable or object itself, or a copy that stays equal to it.
bool followsOriginal(const LambdaCapture& capture) {
  if (!capture.capturesVariable())
    return capture.getCaptureKind() == LCK_This;
  const ValueDecl* captured = capture.getCapturedVar();
  return !captured->isInitCapture() &&
         (capture.getCaptureKind() == LCK_ByRef || keepsItsValue(captured));
}

/// Whether the function has another variable of that name.
bool hasNamesake(const ValueDecl* variable, const FunctionDecl* function) {
  const auto isNamesake = [&](const VarDecl* other) {
    return other != variable && other->getDeclName() == variable->getDeclName();
  };
  return llvm::any_of(function->parameters(), isNamesake) ||
         llvm::any_of(descendants(function->getBody()),
                      [&](const Stmt* node) { return llvm::any_of(declaredBy(node), isNamesake); });
}

/// Whether the text of `closure`, a lambda in `around`, could name what another lambda captures.
bool couldName(const CXXRecordDecl* closure, const LambdaCapture& wanted,
               const FunctionDecl* around) {
  const ValueDecl* variable = wanted.capturesVariable() ? wanted.getCapturedVar() : nullptr;
  if (variable && hasNamesake(variable, around))
    return false;
  for (const LambdaCapture& own : closure->captures())
    if (variable ? own.capturesVariable() &&
                       own.getCapturedVar()->getDeclName() == variable->getDeclName()
                 : own.capturesThis())
      return followsOriginal(own);
  return closure->getLambdaCaptureDefault() == LCD_ByRef;
}

} // namespace

bool capturesHoldIn(const CXXRecordDecl* lambda, const FunctionDecl* caller) {
  const DeclContext* home = lambda->getDeclContext();
  if (!llvm::all_of(lambda->captures(), followsOriginal))
    return false;
  if (lambda->capture_size() == 0 || home == caller)
    return true;
  const auto* around = dyn_cast<FunctionDecl>(home);
  if (!around || !isLambdaCallOperator(caller))
    return false;
  const CXXRecordDecl* closure = cast<CXXMethodDecl>(caller)->getParent();
  return closure->getDeclContext() == home &&
         llvm::all_of(lambda->captures(), [&](const LambdaCapture& capture) {
           return couldName(closure, capture, around);
         });
}

} // namespace espalier::c
