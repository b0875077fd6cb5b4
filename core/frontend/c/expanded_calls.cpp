#include "core/frontend/c/expanded_calls.h"

#include "core/model/check.h"

namespace espalier::c {
namespace {

/// Each value may be repeated in those after it, so the code could double with each statement.
constexpr size_t mostStatements = 8;

Items statementsOf(const FunctionDecl* function) {
  const auto* body = cast<CompoundStmt>(function->getBody());
  return {body->body_begin(), body->body_end()};
}

/// The `return` of `if (...) return ...;`, or null.
const ReturnStmt* earlyReturn(const Stmt* node) {
  const auto* branch = dyn_cast<IfStmt>(node);
  const Stmt* then = branch && !branch->getElse() ? branch->getThen() : nullptr;
  if (const auto* block = dyn_cast_or_null<CompoundStmt>(then); block && block->size() == 1)
    then = block->body_front();
  return dyn_cast_or_null<ReturnStmt>(then);
}

/// Whether it changes nothing, and means the same in any function.
bool isPlain(const Stmt* code) {
  return llvm::all_of(descendants(code), [](const Stmt* node) {
    const auto* expr = dyn_cast<Expr>(node);
    const auto* call = dyn_cast<CallExpr>(node);
    const auto* unary = dyn_cast<UnaryOperator>(node);
    const VarDecl* variable = variableOf(dyn_cast<DeclRefExpr>(node));
    return expr && !targetOf(node) && !isa<StmtExpr, UnaryExprOrTypeTraitExpr>(node) &&
           !(expr->isPRValue() && expr->getType()->isRecordType()) &&
           !(unary && unary->getOpcode() == UO_AddrOf) &&
           (!call ||
            (call->getBuiltinCallee() &&
             llvm::all_of(call->arguments(),
                          [](const Expr* one) { return one->getType()->isArithmeticType(); }))) &&
           (!variable || (variable->hasLocalStorage() && variable->getType()->isScalarType()));
  });
}

bool isStep(const Stmt* node, bool last) {
  if (const ReturnStmt* result = earlyReturn(node))
    return !last && isPlain(cast<IfStmt>(node)->getCond()) && isPlain(result->getRetValue());
  if (const auto* result = dyn_cast<ReturnStmt>(node))
    return last && result->getRetValue() && isPlain(result->getRetValue());
  if (isa<DeclStmt>(node))
    return !last && llvm::all_of(declaredBy(node), [](const VarDecl* own) {
      return own->hasLocalStorage() && own->getType()->isScalarType() && own->hasInit() &&
             isPlain(initialiserOf(own));
    });
  const auto* assignment = dyn_cast<BinaryOperator>(node);
  return assignment && assignment->isAssignmentOp() && isPlain(assignment->getLHS()) &&
         isPlain(assignment->getRHS()) && (variableOf(assignment->getLHS()) == nullptr) == last;
}

class Expander {
public:
  Expander(const BodyContext& context, const Unit& unit) : context_(context), unit_(unit) {}

  Code expand(const CallExpr* call) {
    const FunctionDecl* function = Frame::definitionFor(call, nullptr);
    for (const auto [parameter, argument] : llvm::zip(function->parameters(), call->arguments()))
      values_[parameter] = as(parameter->getType(), readBody(argument, context_, unit_));
    return from(statementsOf(function), function->getReturnType());
  }

private:
  Code as(QualType declared, const Code& value) const {
    const espalier::Type type = valueTypeOf(declared, unit_);
    if (!type.isNumber() || value.bare().type.name == type.name)
      return value;
    return build::cast(type, value.kind == Code::Kind::Conversion ? value[0] : value);
  }

  Code read(const Expr* expr) {
    for (const Stmt* node : descendants(expr))
      if (const auto value = values_.find(variableOf(dyn_cast<DeclRefExpr>(node)));
          value != values_.end())
        context_.substitutes[node] = value->second;
    return readBody(expr, context_, unit_);
  }

  Code from(Items rest, QualType result) {
    const Stmt* node = rest.front();
    if (const auto* last = dyn_cast<ReturnStmt>(node))
      return as(result, read(last->getRetValue()));
    if (rest.size() == 1)
      return read(cast<Expr>(node));
    if (const ReturnStmt* early = earlyReturn(node)) {
      const Code condition = read(cast<IfStmt>(node)->getCond());
      if (result->isVoidType())
        return {
            .kind = Code::Kind::If,
            .operands = {build::unary(Operator::Not, condition), from(rest.drop_front(), result)}};
      const Code value = as(result, read(early->getRetValue()));
      return build::select(condition, value, from(rest.drop_front(), result));
    }
    for (const VarDecl* own : declaredBy(node))
      values_[own] = as(own->getType(), read(initialiserOf(own)));
    if (const VarDecl* own = variableOf(targetOf(node))) {
      const Code change = read(cast<Expr>(node)).meaning();
      ensure(change.kind == Code::Kind::Assign, "an assignment is read as one");
      values_[own] = as(own->getType(), change.op == Operator::None
                                            ? change[1]
                                            : build::binary(change[0], change.op, change[1]));
    }
    return from(rest.drop_front(), result);
  }

  BodyContext context_;
  const Unit& unit_;
  std::map<const VarDecl*, Code> values_;
};

} // namespace

bool canExpand(const CallExpr* call, const Statement& statement, const Scope& scope) {
  const FunctionDecl* function = Frame::definitionFor(call, nullptr);
  const Items steps = statementsOf(function);
  long calls = 0;
  for (const Stmt* code : statement.code)
    calls += llvm::count_if(descendants(code), [&](const Stmt* node) {
      return isa<CallExpr>(node) && Frame::definitionFor(cast<CallExpr>(node), nullptr) == function;
    });
  const bool stands =
      statement.code.front() == call || isa_and_nonnull<CompoundStmt>(scope.facts.parent(call));
  return calls == 1 && !steps.empty() && steps.size() <= mostStatements &&
         (function->getReturnType()->isVoidType()
              ? stands && !isa<ReturnStmt>(steps.back())
              : function->getReturnType()->isArithmeticType() && isa<ReturnStmt>(steps.back())) &&
         llvm::all_of(steps,
                      [&](const Stmt* step) { return isStep(step, step == steps.back()); }) &&
         llvm::none_of(call->arguments(), [&](const Expr* argument) {
           return argument->HasSideEffects(scope.unit.context);
         });
}

Code expansionOf(const CallExpr* call, const BodyContext& context, const Unit& unit) {
  return Expander(context, unit).expand(call);
}

} // namespace espalier::c
