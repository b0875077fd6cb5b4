#include "core/frontend/c/expanded_calls.h"

#include "core/model/check.h"

namespace espalier::c {
namespace {

/// Each value may be repeated in those after it, so the code could double with each statement.
constexpr size_t mostStatements = 8;

/// The `return` of `if (...) return ...;`, or null.
const ReturnStmt* earlyReturn(const Stmt* node) {
  const auto* branch = dyn_cast<IfStmt>(node);
  const Stmt* then = branch ? branch->getThen() : nullptr;
  if (const auto* block = dyn_cast_or_null<CompoundStmt>(then); block && block->size() == 1)
    then = block->body_front();
  return dyn_cast_or_null<ReturnStmt>(then);
}

/// The `else` of an early return counts as the statements that follow it.
void addSteps(const Stmt* node, std::vector<const Stmt*>& steps) {
  if (const auto* block = dyn_cast<CompoundStmt>(node)) {
    for (const Stmt* part : block->body())
      addSteps(part, steps);
    return;
  }
  steps.push_back(node);
  if (earlyReturn(node) && cast<IfStmt>(node)->getElse())
    addSteps(cast<IfStmt>(node)->getElse(), steps);
}

std::vector<const Stmt*> stepsOf(const FunctionDecl* function) {
  std::vector<const Stmt*> steps;
  addSteps(function->getBody(), steps);
  return steps;
}

/// Which calls the function's own code may hold.
enum class Callees { Library, Any };

/// Whether it changes nothing, and means the same in any function.
bool isPlain(const Stmt* code, Callees callees) {
  return llvm::all_of(descendants(code), [&](const Stmt* node) {
    const auto* expr = dyn_cast<Expr>(node);
    const auto* call = dyn_cast<CallExpr>(node);
    const auto* unary = dyn_cast<UnaryOperator>(node);
    const VarDecl* variable = variableOf(dyn_cast<DeclRefExpr>(node));
    return expr && !targetOf(node) && !isa<StmtExpr, UnaryExprOrTypeTraitExpr>(node) &&
           !(expr->isPRValue() && expr->getType()->isRecordType()) &&
           !(unary && unary->getOpcode() == UO_AddrOf) &&
           (!call || (callees == Callees::Any && call->getDirectCallee()) ||
            (call->getBuiltinCallee() &&
             llvm::all_of(call->arguments(),
                          [](const Expr* one) { return one->getType()->isArithmeticType(); }))) &&
           (!variable || (variable->hasLocalStorage() && variable->getType()->isScalarType()));
  });
}

/// Whether it only assigns the function's own variables, perhaps under conditions.
bool isUpdate(const Stmt* node, Callees callees) {
  if (const auto* block = dyn_cast<CompoundStmt>(node))
    return block->size() == 1 && isUpdate(block->body_front(), callees);
  if (const auto* branch = dyn_cast<IfStmt>(node))
    return isPlain(branch->getCond(), callees) && isUpdate(branch->getThen(), callees) &&
           (!branch->getElse() || isUpdate(branch->getElse(), callees));
  const auto* assignment = dyn_cast<BinaryOperator>(node);
  return assignment && assignment->isAssignmentOp() && variableOf(assignment->getLHS()) &&
         isPlain(assignment->getLHS(), callees) && isPlain(assignment->getRHS(), callees);
}

bool isStep(const Stmt* node, bool last, Callees callees) {
  const auto plain = [&](const Stmt* code) { return isPlain(code, callees); };
  if (const ReturnStmt* result = earlyReturn(node))
    return !last && plain(cast<IfStmt>(node)->getCond()) && plain(result->getRetValue());
  if (const auto* result = dyn_cast<ReturnStmt>(node))
    return last && result->getRetValue() && plain(result->getRetValue());
  if (isa<DeclStmt>(node))
    return !last && llvm::all_of(declaredBy(node), [&](const VarDecl* own) {
      return own->hasLocalStorage() && own->getType()->isScalarType() && own->hasInit() &&
             plain(initialiserOf(own));
    });
  if (!last)
    return isUpdate(node, callees);
  const auto* assignment = dyn_cast<BinaryOperator>(node);
  return assignment && assignment->isAssignmentOp() && plain(assignment->getLHS()) &&
         plain(assignment->getRHS()) && !variableOf(assignment->getLHS());
}

bool hasOnlySteps(const FunctionDecl* function, Callees callees) {
  const std::vector<const Stmt*> steps = stepsOf(function);
  return !steps.empty() && steps.size() <= mostStatements &&
         (function->getReturnType()->isVoidType()
              ? !isa<ReturnStmt>(steps.back())
              : function->getReturnType()->isArithmeticType() && isa<ReturnStmt>(steps.back())) &&
         llvm::all_of(
             steps, [&](const Stmt* step) { return isStep(step, step == steps.back(), callees); });
}

Code as(QualType declared, const Code& value, const Unit& unit) {
  return build::spelledConversion(valueTypeOf(declared, unit), value);
}

class Expander {
public:
  Expander(const BodyContext& context, const Unit& unit) : context_(context), unit_(unit) {}

  Code expand(const FunctionDecl* function, const std::vector<Code>& arguments) {
    for (const auto [parameter, argument] : llvm::zip(function->parameters(), arguments))
      set(parameter, argument);
    return from(stepsOf(function), function->getReturnType());
  }

private:
  void set(const VarDecl* own, const Code& value) {
    values_[own] = as(own->getType(), value, unit_);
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
      return as(result, read(last->getRetValue()), unit_);
    if (rest.size() == 1)
      return read(cast<Expr>(node));
    if (const ReturnStmt* early = earlyReturn(node)) {
      const Code condition = read(cast<IfStmt>(node)->getCond());
      if (result->isVoidType())
        return {
            .kind = Code::Kind::If,
            .operands = {build::unary(Operator::Not, condition), from(rest.drop_front(), result)}};
      const Code value = as(result, read(early->getRetValue()), unit_);
      return build::select(condition, value, from(rest.drop_front(), result));
    }
    for (const VarDecl* own : declaredBy(node))
      set(own, read(initialiserOf(own)));
    if (!isa<DeclStmt>(node))
      update(node);
    return from(rest.drop_front(), result);
  }

  void update(const Stmt* node) {
    if (const auto* block = dyn_cast<CompoundStmt>(node))
      return update(block->body_front());
    if (const auto* branch = dyn_cast<IfStmt>(node)) {
      const Code condition = read(branch->getCond());
      const std::map<const VarDecl*, Code> before = values_;
      update(branch->getThen());
      const std::map<const VarDecl*, Code> taken = std::exchange(values_, before);
      if (branch->getElse())
        update(branch->getElse());
      for (const auto& [own, value] : taken)
        if (value != values_.at(own))
          set(own, build::select(condition, value, values_.at(own)));
      return;
    }
    const Code change = read(cast<Expr>(node)).meaning();
    ensure(change.kind == Code::Kind::Assign, "an assignment is read as one");
    set(variableOf(targetOf(node)),
        change.op == Operator::None ? change[1] : build::binary(change[0], change.op, change[1]));
  }

  BodyContext context_;
  const Unit& unit_;
  std::map<const VarDecl*, Code> values_;
};

} // namespace

bool canExpand(const CallExpr* call, const Statement& statement, const Scope& scope) {
  const FunctionDecl* function = Frame::definitionFor(call, nullptr);
  long calls = 0;
  for (const Stmt* code : statement.code)
    calls += llvm::count_if(descendants(code), [&](const Stmt* node) {
      return isa<CallExpr>(node) && Frame::definitionFor(cast<CallExpr>(node), nullptr) == function;
    });
  const bool stands =
      statement.code.front() == call || isa_and_nonnull<CompoundStmt>(scope.facts.parent(call));
  return calls == 1 && (stands || !function->getReturnType()->isVoidType()) &&
         hasOnlySteps(function, Callees::Library) &&
         llvm::none_of(call->arguments(), [&](const Expr* argument) {
           return argument->HasSideEffects(scope.unit.context);
         });
}

Code expansionOf(const CallExpr* call, const BodyContext& context, const Unit& unit) {
  std::vector<Code> arguments;
  for (const Expr* argument : call->arguments())
    arguments.push_back(readBody(argument, context, unit));
  return Expander(context, unit).expand(Frame::definitionFor(call, nullptr), arguments);
}

std::optional<Code> formulaOf(const FunctionDecl* function, const BodyContext& context,
                              const Unit& unit) {
  if (function->getReturnType()->isVoidType() || !hasOnlySteps(function, Callees::Any))
    return std::nullopt;
  std::vector<Code> places;
  for (const ParmVarDecl* parameter : function->parameters()) {
    places.push_back(build::subscript(static_cast<int>(places.size())));
    places.back().type = valueTypeOf(parameter->getType(), unit);
  }
  return Expander(context, unit).expand(function, places);
}

} // namespace espalier::c
