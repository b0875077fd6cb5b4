#include "core/frontend/c/syntax.h"

#include <clang/Basic/Builtins.h>

#include <algorithm>

namespace espalier::c {
namespace {

bool runsOnce(const Stmt* node) {
  const auto* loop = dyn_cast<DoStmt>(node);
  const auto* test = loop ? dyn_cast<IntegerLiteral>(loop->getCond()->IgnoreParenCasts()) : nullptr;
  return test && test->getValue().isZero() && !jumpOutOf(loop->getBody());
}

void findJumps(const Stmt* node, bool breaks, std::vector<const Stmt*>& found) {
  if (!node || isa<ForStmt, WhileStmt, DoStmt>(node))
    return;
  if (isa<ContinueStmt>(node) || (breaks && isa<BreakStmt>(node)))
    found.push_back(node);
  for (const Stmt* child : node->children())
    findJumps(child, breaks && !isa<SwitchStmt>(node), found);
}

} // namespace

std::vector<const Stmt*> descendants(const Stmt* root) {
  std::vector<const Stmt*> found;
  for (std::vector<const Stmt*> pending = {root}; !pending.empty();) {
    const Stmt* node = pending.back();
    pending.pop_back();
    if (!node)
      continue;
    found.push_back(node);
    const auto first = std::ssize(pending);
    for (const Stmt* child : node->children())
      pending.push_back(child);
    std::reverse(pending.begin() + first, pending.end());
  }
  return found;
}

const VarDecl* variableOf(const Expr* expr) {
  const auto* name = expr ? dyn_cast<DeclRefExpr>(expr->IgnoreParenImpCasts()) : nullptr;
  const auto* variable = name ? dyn_cast<VarDecl>(name->getDecl()) : nullptr;
  // Of a global's declarations, the last knows its type best.
  return variable ? variable->getMostRecentDecl() : nullptr;
}

std::vector<const VarDecl*> variablesIn(const Stmt* root) {
  std::vector<const VarDecl*> found;
  for (const Stmt* node : descendants(root))
    if (const VarDecl* variable = variableOf(dyn_cast<DeclRefExpr>(node)))
      found.push_back(variable);
  return found;
}

std::vector<const VarDecl*> declaredBy(const Stmt* node) {
  std::vector<const VarDecl*> found;
  if (const auto* declaration = dyn_cast_or_null<DeclStmt>(node))
    for (const Decl* declared : declaration->decls())
      if (const auto* variable = dyn_cast<VarDecl>(declared))
        found.push_back(variable);
  return found;
}

const Expr* targetOf(const Stmt* node) {
  if (const auto* binary = dyn_cast<BinaryOperator>(node); binary && binary->isAssignmentOp())
    return binary->getLHS();
  if (const auto* unary = dyn_cast<UnaryOperator>(node); unary && unary->isIncrementDecrementOp())
    return unary->getSubExpr();
  return nullptr;
}

const Expr* initialiserOf(const VarDecl* variable) {
  const Expr* value = variable->getAnyInitializer();
  const auto* list = dyn_cast_or_null<InitListExpr>(value);
  return list && list->getNumInits() == 1 && variable->getType()->isScalarType() ? list->getInit(0)
                                                                                 : value;
}

std::vector<const Expr*> commaOperands(const Expr* expr) {
  const auto* comma = dyn_cast<BinaryOperator>(expr->IgnoreParens());
  if (!comma || !comma->isCommaOp())
    return {expr};
  std::vector<const Expr*> operands = commaOperands(comma->getLHS());
  llvm::append_range(operands, commaOperands(comma->getRHS()));
  return operands;
}

const Stmt* unwrapped(const Stmt* node) {
  if (const auto* attributed = dyn_cast<AttributedStmt>(node))
    return unwrapped(attributed->getSubStmt());
  if (const auto* label = dyn_cast<LabelStmt>(node); label && !label->getDecl()->isUsed(false))
    return unwrapped(label->getSubStmt());
  return runsOnce(node) ? unwrapped(cast<DoStmt>(node)->getBody()) : node;
}

bool isLoop(const Stmt* node) {
  return isa<ForStmt, WhileStmt, DoStmt>(node) && !runsOnce(node);
}

std::vector<const Stmt*> loopsIn(const Stmt* root) {
  std::vector<const Stmt*> found = descendants(root);
  std::erase_if(found, [](const Stmt* node) { return !isLoop(node); });
  return found;
}

std::vector<const Stmt*> jumpsOutOf(const Stmt* node) {
  std::vector<const Stmt*> found;
  findJumps(node, true, found);
  return found;
}

const Stmt* jumpOutOf(const Stmt* node) {
  const std::vector<const Stmt*> jumps = jumpsOutOf(node);
  return jumps.empty() ? nullptr : jumps.front();
}

const Stmt* breakOutOf(const Stmt* loop) {
  for (const Stmt* part : loop->children())
    for (const Stmt* jump : jumpsOutOf(part))
      if (isa<BreakStmt>(jump))
        return jump;
  return nullptr;
}

bool mayWrap(QualType type, const ASTContext& context) {
  return !type->isSignedIntegerOrEnumerationType() ||
         context.getLangOpts().isSignedOverflowDefined() ||
         context.getIntWidth(type) < context.getIntWidth(context.IntTy);
}

std::optional<long> constantOf(const Expr* expr, const ASTContext& context) {
  const std::optional<llvm::APSInt> value = expr->getIntegerConstantExpr(context);
  return value ? value->tryExtValue() : std::nullopt;
}

const Expr* assumedBy(const Stmt* node) {
  const auto* call = dyn_cast<CallExpr>(node);
  return call && call->getBuiltinCallee() == Builtin::BI__builtin_assume ? call->getArg(0)
                                                                         : nullptr;
}

bool isTable(const VarDecl* variable) {
  const QualType element = variable->getASTContext().getBaseElementType(variable->getType());
  return variable->isFileVarDecl() && variable->getAnyInitializer() &&
         element->isArithmeticType() && element.isConstQualified() &&
         !element.isVolatileQualified();
}

QualType writtenType(const VarDecl* variable) {
  const auto* parameter = dyn_cast<ParmVarDecl>(variable);
  return parameter ? parameter->getOriginalType() : variable->getType();
}

std::vector<const Expr*> sizesIn(QualType type) {
  std::vector<const Expr*> sizes;
  for (const Type* level = type.getTypePtr(); level->isPointerType() || level->isArrayType();) {
    const ArrayType* array = level->getAsArrayTypeUnsafe();
    if (const auto* sized = dyn_cast_or_null<VariableArrayType>(array);
        sized && sized->getSizeExpr())
      sizes.push_back(sized->getSizeExpr());
    level = (array ? array->getElementType() : level->getPointeeType()).getTypePtr();
  }
  return sizes;
}

} // namespace espalier::c
