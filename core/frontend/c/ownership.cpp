#include "core/frontend/c/ownership.h"

#include <clang/AST/Attr.h>
#include <clang/Basic/Builtins.h>

namespace espalier::c {
namespace {

/// How many calls, and copies of a pointer, are followed.
constexpr int deepest = 4;

const FunctionDecl* definitionOf(const CallExpr* call) {
  const FunctionDecl* callee = call->getDirectCallee();
  const FunctionDecl* function = callee ? callee->getDefinition() : nullptr;
  return function && function->hasBody() && !function->isWeak() ? function : nullptr;
}

bool calls(const Stmt* node, std::initializer_list<StringRef> names) {
  const auto* call = dyn_cast_or_null<CallExpr>(node);
  const FunctionDecl* callee = call ? call->getDirectCallee() : nullptr;
  return callee && callee->getIdentifier() && !callee->hasBody() &&
         llvm::is_contained(names, callee->getName());
}

class Analysis {
public:
  explicit Analysis(const Scope& scope) : scope_(scope), facts_(scope.facts) {}

  /// Whether the variable only ever holds null, or what an allocation has returned.
  bool holdsFreshMemory(const VarDecl* variable, int depth) const {
    if (isa<ParmVarDecl>(variable) || !variable->hasLocalStorage() || facts_.addressTaken(variable))
      return false;
    const std::vector<const Stmt*>& writes = facts_.writes(variable);
    return (variable->hasInit() ? isFresh(initialiserOf(variable), depth) : !writes.empty()) &&
           llvm::all_of(writes, [&](const Stmt* write) {
             const auto* assignment = dyn_cast<BinaryOperator>(write);
             return assignment && assignment->getOpcode() == BO_Assign &&
                    isFresh(assignment->getRHS(), depth);
           });
  }

  /// `returned` lets the function return the pointer.
  bool isConfined(const VarDecl* variable, const FunctionDecl* function, int depth,
                  bool returned = false) const {
    return depth < deepest && llvm::all_of(
                                  descendants(function->getBody()),
                                  [&](const Stmt* node) {
                                    return variableOf(dyn_cast<DeclRefExpr>(node)) != variable ||
                                           !letsOut(node, {function, depth, returned});
                                  });
  }

  bool isReadLater(const VarDecl* variable) const {
    const Stmt* body = scope_.function->getBody();
    if (llvm::any_of(descendants(body), llvm::IsaPred<GotoStmt, IndirectGotoStmt>))
      return true;
    const auto declares = [&](const Stmt* node) {
      return llvm::is_contained(declaredBy(node), variable);
    };
    for (const Stmt* node = scope_.items.back(); node != body; node = facts_.parent(node)) {
      const Stmt* around = facts_.parent(node);
      if (!around || isLoop(around))
        return true;
      const std::vector<const Stmt*> siblings(around->child_begin(), around->child_end());
      for (const Stmt* later : llvm::make_range(llvm::find(siblings, node) + 1, siblings.end()))
        for (const Stmt* part : descendants(later))
          if (variableOf(dyn_cast<DeclRefExpr>(part)) == variable && !isFreed(part))
            return true;
      if (llvm::any_of(siblings, declares))
        break;
    }
    return false;
  }

private:
  struct Context {
    const FunctionDecl* function;
    int depth;
    bool returned;
  };

  const Stmt* userOf(const Stmt* node) const {
    const Stmt* user = facts_.parent(node);
    return isa_and_nonnull<ParenExpr>(user) ? userOf(user) : user;
  }

  bool isFreed(const Stmt* node) const {
    const Stmt* user = userOf(node);
    return isa_and_nonnull<CastExpr>(user) ? isFreed(user) : calls(user, {"free"});
  }

  bool isFresh(const Expr* value, int depth) const {
    value = value->IgnoreParenCasts();
    const auto* call = dyn_cast<CallExpr>(value);
    if (!call)
      return constantOf(value, scope_.unit.context) == 0;
    if (calls(call, {"malloc", "calloc", "aligned_alloc", "alloca", "__builtin_alloca"}))
      return true;
    const FunctionDecl* function = definitionOf(call);
    if (!function || depth >= deepest)
      return false;
    // A wrapper, such as one that ends the program when there is no memory.
    return llvm::all_of(descendants(function->getBody()), [&](const Stmt* node) {
      const auto* result = dyn_cast<ReturnStmt>(node);
      if (!result || !result->getRetValue())
        return true;
      const VarDecl* variable = variableOf(result->getRetValue()->IgnoreParenCasts());
      return variable ? holdsFreshMemory(variable, depth + 1) &&
                            isConfined(variable, function, depth + 1, true)
                      : isFresh(result->getRetValue(), depth + 1);
    });
  }

  /// Whether a pointer into the memory, which the node is or names, can outlast the expression.
  bool letsOut(const Stmt* node, const Context& context) const {
    const Stmt* user = userOf(node);
    if (!user)
      return true;
    if (const auto* call = dyn_cast<CallExpr>(user))
      return passesOn(call, node, context);
    if (isa<DeclStmt>(user))
      return llvm::any_of(declaredBy(user), [&](const VarDecl* copy) {
        return copy->hasInit() && copy->getInit()->IgnoreParens() == node &&
               ((context.function == scope_.function && !scope_.isLocal(copy)) ||
                !copy->hasLocalStorage() || facts_.addressTaken(copy) ||
                !isConfined(copy, context.function, context.depth + 1));
      });
    if (isa<ReturnStmt>(user))
      return !context.returned;
    const auto* expr = dyn_cast<Expr>(user);
    if (!expr)
      return !isa<IfStmt, ForStmt, WhileStmt, DoStmt, CompoundStmt>(user) ||
             isa_and_nonnull<StmtExpr>(facts_.parent(user));
    if (const Expr* target = targetOf(expr); target && target->IgnoreParens() == node)
      return expr->getType()->isPointerType() && letsOut(expr, context);
    if (const auto* conversion = dyn_cast<CastExpr>(expr);
        conversion && conversion->getCastKind() == CK_PointerToIntegral)
      return true;
    if (expr->isPRValue() && (expr->getType()->isArithmeticType() || expr->getType()->isVoidType()))
      return false;
    return targetOf(expr) ||
           !isa<CastExpr, UnaryOperator, BinaryOperator, ArraySubscriptExpr, MemberExpr,
                ConditionalOperator>(expr) ||
           letsOut(expr, context);
  }

  bool passesOn(const CallExpr* call, const Stmt* node, const Context& context) const {
    if (calls(call, {"free", "fread", "fwrite", "memcmp"}))
      return false;
    if (calls(call, {"memset", "memcpy", "memmove"}))
      return letsOut(call, context);
    const FunctionDecl* function = definitionOf(call);
    for (unsigned at = 0; function && at < call->getNumArgs() && at < function->getNumParams();
         ++at)
      if (call->getArg(at)->IgnoreParens() == node)
        return facts_.addressTaken(function->getParamDecl(at)) ||
               !isConfined(function->getParamDecl(at), function, context.depth + 1);
    return true;
  }

  const Scope& scope_;
  const Facts& facts_;
};

} // namespace

Ownership ownershipOf(const VarDecl* variable, const Scope& scope) {
  const Analysis analysis(scope);
  Ownership ownership;
  ownership.allocated =
      variable->getType()->isArrayType()
          ? variable->hasLocalStorage()
          : variable->getType()->isPointerType() && analysis.holdsFreshMemory(variable, 0);
  ownership.confined = ownership.allocated && !variable->hasAttr<CleanupAttr>() &&
                       analysis.isConfined(variable, scope.function, 0);
  ownership.dead = ownership.confined && !analysis.isReadLater(variable);
  return ownership;
}

} // namespace espalier::c
