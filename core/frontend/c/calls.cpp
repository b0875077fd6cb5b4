#include "core/frontend/c/calls.h"

#include <clang/AST/Attr.h>
#include <clang/Basic/Builtins.h>
#include <clang/Basic/SourceManager.h>
#include <clang/Lex/Lexer.h>

namespace espalier::c {
namespace {

bool isFailedAssertion(const Stmt* node) {
  const auto* expr = dyn_cast_or_null<Expr>(node);
  const auto* call = expr ? dyn_cast<CallExpr>(expr->IgnoreParenCasts()) : nullptr;
  return call && call->getDirectCallee() &&
         call->getDirectCallee()->getNameAsString() == "__assert_fail";
}

bool isNumberOrText(const Expr* argument) {
  return argument->getType()->isArithmeticType() ||
         isa<StringLiteral>(argument->IgnoreParenImpCasts());
}

bool isPureBuiltin(const FunctionDecl* function, const ASTContext& context) {
  const unsigned id = function->getBuiltinID();
  const Builtin::Context& builtins = context.BuiltinInfo;
  return function->hasAttr<ConstAttr>() || id == Builtin::BI__builtin_assume ||
         id == Builtin::BI__builtin_nan || id == Builtin::BI__builtin_nanf ||
         (id && (builtins.isConst(id) || builtins.isConstWithoutErrnoAndExceptions(id) ||
                 builtins.isConstWithoutExceptions(id)));
}

/// Whether the call computes a value from numbers alone, by any depth of recursion.
bool isPure(const CallExpr* call, const ASTContext& context, std::set<const Stmt*>& seen) {
  const FunctionDecl* function = call->getDirectCallee();
  if (!function || !llvm::all_of(call->arguments(), isNumberOrText))
    return false;
  if (isPureBuiltin(function, context))
    return true;
  if (!function->hasBody() || function->isWeak() || function->isVariadic())
    return false;
  return !seen.insert(function->getBody()).second ||
         llvm::all_of(descendants(function->getBody()), [&](const Stmt* node) {
           const auto* inner = dyn_cast<CallExpr>(node);
           const auto* conversion = dyn_cast<CastExpr>(node);
           const VarDecl* variable = variableOf(dyn_cast<DeclRefExpr>(node));
           return !isa<AsmStmt>(node) && (!inner || isPure(inner, context, seen)) &&
                  (!conversion || conversion->getCastKind() != CK_IntegralToPointer) &&
                  (!variable || variable->hasLocalStorage() || isTable(variable));
         });
}

bool touchesOwnState(const CallExpr* call, const ASTContext& context) {
  static const std::set<std::string> names = {
      "printf",  "fprintf", "puts",    "fputs",   "putchar", "putc",         "fputc",
      "fflush",  "getchar", "getc",    "fgetc",   "rand",    "srand",        "random",
      "srandom", "drand48", "lrand48", "srand48", "clock",   "omp_get_wtime"};
  const FunctionDecl* function = call->getDirectCallee();
  return function && !function->hasBody() && names.contains(function->getNameAsString()) &&
         llvm::all_of(call->arguments(), [&](const Expr* argument) {
           const QualType type = argument->getType();
           return isNumberOrText(argument) ||
                  (type->isPointerType() && !context.getFILEType().isNull() &&
                   context.hasSameUnqualifiedType(type->getPointeeType(), context.getFILEType()));
         });
}

} // namespace

CallEffects effectsOfCall(const CallExpr* call, const ASTContext& context) {
  if (std::set<const Stmt*> seen; isFailedAssertion(call) || isPure(call, context, seen))
    return CallEffects::None;
  if (touchesOwnState(call, context))
    return CallEffects::OwnState;
  const FunctionDecl* function = call->getDirectCallee();
  const unsigned id = function ? function->getBuiltinID() : 0;
  const bool jumps = function && StringRef(function->getNameAsString()).contains("longjmp");
  return function && !jumps &&
                 (function->isNoReturn() || function->hasAttr<PureAttr>() ||
                  (id && context.BuiltinInfo.isPure(id)))
             ? CallEffects::Reads
             : CallEffects::Anything;
}

const Expr* assertedBy(const Stmt* node, const Unit& unit) {
  const auto* expr = dyn_cast<Expr>(node);
  if (!expr || !expr->getType()->isVoidType() || !node->getBeginLoc().isMacroID() ||
      Lexer::getImmediateMacroName(node->getBeginLoc(), unit.sources(),
                                   unit.context.getLangOpts()) != "assert")
    return nullptr;
  for (const Stmt* part : descendants(node)) {
    if (const auto* branch = dyn_cast<IfStmt>(part); branch && isFailedAssertion(branch->getElse()))
      return branch->getCond();
    if (const auto* choice = dyn_cast<ConditionalOperator>(part);
        choice && isFailedAssertion(choice->getFalseExpr()))
      return choice->getCond();
  }
  return nullptr;
}

bool isLibraryHandle(const VarDecl* variable) {
  return variable->hasExternalStorage() && variable->getType()->isPointerType() &&
         llvm::is_contained({"stdin", "stdout", "stderr"}, variable->getName());
}

bool canName(const VarDecl* variable, const Scope& scope) {
  const auto hides = [&](const VarDecl* local) { return local->getName() == variable->getName(); };
  return variable->isFileVarDecl() &&
         scope.unit.sources().isBeforeInTranslationUnit(variable->getFirstDecl()->getLocation(),
                                                        scope.function->getLocation()) &&
         llvm::none_of(scope.function->parameters(), hides) &&
         llvm::none_of(descendants(scope.function->getBody()),
                       [&](const Stmt* node) { return llvm::any_of(declaredBy(node), hides); });
}

std::set<const VarDecl*> globalsOfCallees(Items code) {
  std::set<const VarDecl*> found;
  std::set<const Stmt*> bodies;
  for (std::vector<const Stmt*> pending(code.begin(), code.end()); !pending.empty();) {
    const Stmt* root = pending.back();
    pending.pop_back();
    for (const Stmt* node : descendants(root)) {
      const auto* name = dyn_cast<DeclRefExpr>(node);
      const auto* function = name ? dyn_cast<FunctionDecl>(name->getDecl()) : nullptr;
      if (function && function->hasBody() && bodies.insert(function->getBody()).second)
        pending.push_back(function->getBody());
      if (const VarDecl* variable = variableOf(name);
          variable && variable->isFileVarDecl() && bodies.contains(root))
        found.insert(variable);
    }
  }
  return found;
}

} // namespace espalier::c
