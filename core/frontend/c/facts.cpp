#include "core/frontend/c/facts.h"

#include "core/frontend/c/size_limits.h"
#include "core/model/error.h"

#include <fmt/format.h>

#include <cmath>

namespace espalier::c {
namespace {

/// How many variables and operators a known value is followed through.
constexpr int deepestValue = 20;

/// The variable of which the object is a part, without following any pointer.
const VarDecl* enclosingVariable(const Expr* object) {
  object = object->IgnoreParenImpCasts();
  if (const auto* member = dyn_cast<MemberExpr>(object))
    return member->isArrow() ? nullptr : enclosingVariable(member->getBase());
  if (const auto* element = dyn_cast<ArraySubscriptExpr>(object)) {
    const Expr* base = element->getBase()->IgnoreParenImpCasts();
    return base->getType()->isArrayType() ? enclosingVariable(base) : nullptr;
  }
  return variableOf(object);
}

/// Whether the node mentions the variable, if only in the size of a type.
bool reads(const Stmt* root, const VarDecl* variable) {
  return llvm::any_of(descendants(root), [&](const Stmt* node) {
    std::vector<const Expr*> sizes;
    if (const auto* conversion = dyn_cast<CStyleCastExpr>(node))
      sizes = sizesIn(conversion->getType());
    if (const auto* declaration = dyn_cast<DeclStmt>(node))
      for (const Decl* declared : declaration->decls()) {
        if (const auto* value = dyn_cast<ValueDecl>(declared))
          llvm::append_range(sizes, sizesIn(value->getType()));
        else if (const auto* alias = dyn_cast<TypedefNameDecl>(declared))
          llvm::append_range(sizes, sizesIn(alias->getUnderlyingType()));
      }
    return variableOf(dyn_cast<DeclRefExpr>(node)) == variable ||
           llvm::any_of(sizes, [&](const Expr* size) { return reads(size, variable); });
  });
}

/// What happens first to a variable's value in some code.
enum class Fate { Kept, Read, Replaced, Jumps };

Fate fateIn(const Stmt* node, const VarDecl* variable);

/// `Jumps` if the value may reach a break or continue, after which nothing here is sure to run.
template <typename Range>
Fate fateInOrder(const Range& nodes, const VarDecl* variable) {
  bool jumps = false;
  for (const Stmt* node : nodes) {
    const Fate fate = fateIn(node, variable);
    if (fate == Fate::Read || fate == Fate::Replaced)
      return fate == Fate::Replaced && jumps ? Fate::Jumps : fate;
    jumps |= fate == Fate::Jumps;
  }
  return jumps ? Fate::Jumps : Fate::Kept;
}

bool anyReadsFirst(std::initializer_list<const Stmt*> nodes, const VarDecl* variable) {
  return std::ranges::any_of(
      nodes, [&](const Stmt* node) { return fateIn(node, variable) == Fate::Read; });
}

Fate fateIn(const Stmt* node, const VarDecl* variable) {
  if (!node)
    return Fate::Kept;
  node = unwrapped(node);
  const Fate unread = jumpOutOf(node) ? Fate::Jumps : Fate::Kept;
  const auto* binary = dyn_cast<BinaryOperator>(node);
  if (isa<CompoundStmt>(node) || (binary && binary->isCommaOp()))
    return fateInOrder(node->children(), variable);
  if (binary && binary->getOpcode() == BO_Assign && variableOf(binary->getLHS()) == variable)
    return fateIn(binary->getRHS(), variable) == Fate::Read ? Fate::Read : Fate::Replaced;
  if (const auto* loop = dyn_cast<ForStmt>(node))
    if (const Fate fate = fateIn(loop->getInit(), variable); fate != Fate::Kept)
      return fate;
  if (isa<ForStmt, WhileStmt, DoStmt, IfStmt>(node)) {
    for (const Stmt* child : node->children())
      if (anyReadsFirst({child}, variable))
        return Fate::Read;
    return unread;
  }
  if (reads(node, variable))
    return Fate::Read;
  return llvm::is_contained(declaredBy(node), variable) ? Fate::Replaced : unread;
}

std::optional<double> combine(BinaryOperatorKind operation, double left, double right) {
  switch (operation) {
  case BO_Add:
    return left + right;
  case BO_Sub:
    return left - right;
  case BO_Mul:
    return left * right;
  case BO_Div:
    return right == 0 ? std::nullopt : std::optional(left / right);
  default:
    return std::nullopt;
  }
}

} // namespace

bool readsFirst(Items code, const VarDecl* variable) {
  return fateInOrder(code, variable) == Fate::Read;
}

Facts::Facts(const Unit& unit, const std::string& path, std::vector<SourcePragma> pragmas)
    : pragmas(std::move(pragmas)), unit_(unit) {
  for (const Decl* declaration : unit.declarations) {
    const auto* function = dyn_cast<FunctionDecl>(declaration);
    const auto* global = dyn_cast<VarDecl>(declaration);
    const Stmt* root = function && function->doesThisDeclarationHaveABody() ? function->getBody()
                       : global                                             ? global->getInit()
                                                                            : nullptr;
    scan(root, path);
    for (const Stmt* node : descendants(function ? root : nullptr))
      if (const auto* name = dyn_cast<DeclRefExpr>(node);
          name && isa<FunctionDecl>(name->getDecl()))
        callers_[name->getDecl()->getNameAsString()].insert(function);
  }
}

void Facts::scan(const Stmt* root, const std::string& path) {
  struct Depth {
    int nodes = 0;
    int loops = 0;
  };
  llvm::DenseMap<const Stmt*, Depth> depths;
  for (const Stmt* node : descendants(root)) {
    const Depth around = depths.lookup(node);
    const Depth depth{around.nodes + 1, around.loops + isa<ForStmt, WhileStmt, DoStmt>(node)};
    const bool loops = depth.loops > limits::loopDepth;
    if (loops || depth.nodes > limits::syntaxDepth)
      throw InputError(fmt::format("{}:{}: {} nested more than {} deep, which is the limit", path,
                                   unit_.line(node), loops ? "loops are" : "the code is",
                                   loops ? limits::loopDepth : limits::syntaxDepth));
    for (const Stmt* child : node->children()) {
      if (child) {
        parents_[child] = node;
        depths[child] = depth;
      }
    }
    if (isa<GotoStmt, IndirectGotoStmt>(node))
      bodiesWithGoto_.insert(root);
    note(node);
  }
}

void Facts::note(const Stmt* node) {
  if (const VarDecl* variable = variableOf(targetOf(node)))
    writes_[variable].push_back(node);
  if (const auto* member =
          dyn_cast_or_null<MemberExpr>(targetOf(node) ? targetOf(node)->IgnoreParens() : nullptr))
    fieldWrites_[dyn_cast<FieldDecl>(member->getMemberDecl())].push_back(node);
  if (const auto* unary = dyn_cast<UnaryOperator>(node); unary && unary->getOpcode() == UO_AddrOf)
    addressTaken_.insert(enclosingVariable(unary->getSubExpr()));
  if (const auto* decay = dyn_cast<CastExpr>(node);
      decay && decay->getCastKind() == CK_ArrayToPointerDecay &&
      !isa_and_nonnull<ArraySubscriptExpr>(parent(node)))
    addressTaken_.insert(enclosingVariable(decay->getSubExpr()));
  if (const auto* assembly = dyn_cast<AsmStmt>(node))
    for (const Expr* output : assembly->outputs())
      addressTaken_.insert(enclosingVariable(output));
  if (const auto* call = dyn_cast<CallExpr>(node); call && call->getDirectCallee())
    firstCalls_.emplace(call->getDirectCallee()->getCanonicalDecl(), call);
}

const std::vector<const Stmt*>& Facts::writes(const VarDecl* variable) const {
  static const std::vector<const Stmt*> none;
  const auto found = writes_.find(variable);
  return found == writes_.end() ? none : found->second;
}

const FunctionDecl* Facts::callerUsing(const FunctionDecl* function,
                                       const std::string& callee) const {
  const auto users = callers_.find(callee);
  std::vector<const FunctionDecl*> chain = {function};
  for (size_t at = 0; users != callers_.end() && at < chain.size(); ++at) {
    if (users->second.contains(chain[at]))
      return chain[at];
    if (const auto callers = callers_.find(chain[at]->getNameAsString()); callers != callers_.end())
      for (const FunctionDecl* caller : callers->second)
        if (!llvm::is_contained(chain, caller))
          chain.push_back(caller);
  }
  return nullptr;
}

bool Facts::neverChanges(const VarDecl* variable) const {
  return writes(variable).empty() &&
         (!addressTaken(variable) || variable->getType().isConstQualified());
}

bool Facts::liveAfter(const Stmt* statement, const VarDecl* variable) const {
  const Stmt* body = statement;
  while (parent(body))
    body = parent(body);
  if (!variable->hasLocalStorage() || addressTaken(variable))
    return true;
  // What a loop declares ends with it, so the code after it need not be searched.
  if (isa<ForStmt>(statement) && llvm::any_of(descendants(statement), [&](const Stmt* node) {
        return llvm::is_contained(declaredBy(node), variable);
      }))
    return false;
  if (bodiesWithGoto_.contains(body))
    return true;
  bool jumps = false;
  for (const Stmt* node = statement; node != body; node = parent(node)) {
    const Stmt* around = parent(node);
    Fate fate = Fate::Kept;
    if (const auto* block = dyn_cast<CompoundStmt>(around))
      fate = fateInOrder(llvm::make_range(llvm::find(block->body(), node) + 1, block->body_end()),
                         variable);
    else if (const auto* loop = dyn_cast<ForStmt>(around))
      fate = anyReadsFirst({loop->getInc(), loop->getCond(), loop->getBody()}, variable)
                 ? Fate::Read
                 : fate;
    else if (isa<WhileStmt, DoStmt, Expr>(around))
      fate = fateIn(around, variable) == Fate::Read ? Fate::Read : fate;
    if (fate == Fate::Read || (fate == Fate::Replaced && !jumps))
      return fate == Fate::Read;
    jumps |= fate == Fate::Jumps;
  }
  return false;
}

std::optional<double> Facts::knownValue(const VarDecl* variable) const {
  return evaluate(variable, 0);
}

std::optional<double> Facts::evaluate(const VarDecl* variable, int depth) const {
  const std::vector<const Stmt*>& changes = writes(variable);
  const auto* parameter = dyn_cast<ParmVarDecl>(variable);
  if (!parameter && !variable->hasInit() && changes.size() == 1 && !addressTaken(variable))
    if (const auto* only = dyn_cast<BinaryOperator>(changes[0]);
        only && only->getOpcode() == BO_Assign)
      return evaluate(only->getRHS(), depth);
  return neverChanges(variable) ? evaluate(firstValue(variable), depth) : std::nullopt;
}

std::optional<double> Facts::knownValue(const VarDecl* object, const FieldDecl* field) const {
  return evaluate(object, field, 0);
}

const Expr* Facts::firstValue(const VarDecl* variable) const {
  const auto* parameter = dyn_cast<ParmVarDecl>(variable);
  if (!parameter)
    return initialiserOf(variable);
  const auto* function = dyn_cast<FunctionDecl>(parameter->getDeclContext());
  const auto call = firstCalls_.find(function ? function->getCanonicalDecl() : nullptr);
  if (call == firstCalls_.end() || parameter->getFunctionScopeIndex() >= call->second->getNumArgs())
    return nullptr;
  return call->second->getArg(parameter->getFunctionScopeIndex());
}

std::optional<double> Facts::evaluate(const VarDecl* object, const FieldDecl* field,
                                      int depth) const {
  if (const auto changes = fieldWrites_.find(field); changes != fieldWrites_.end()) {
    const auto* only = dyn_cast<BinaryOperator>(changes->second.front());
    return changes->second.size() == 1 && only && only->getOpcode() == BO_Assign
               ? evaluate(only->getRHS(), depth + 1)
               : std::nullopt;
  }
  const Expr* value = object && depth <= deepestValue ? firstValue(object) : nullptr;
  value = value ? value->IgnoreParenImpCasts() : nullptr;
  if (const auto* address = dyn_cast_or_null<UnaryOperator>(value);
      address && address->getOpcode() == UO_AddrOf)
    value = address->getSubExpr()->IgnoreParens();
  if (const auto* literal = dyn_cast_or_null<CompoundLiteralExpr>(value))
    value = literal->getInitializer();
  const auto* list = dyn_cast_or_null<InitListExpr>(value);
  if (!list)
    return value ? evaluate(variableOf(value), field, depth + 1) : std::nullopt;
  // A field that is left out is likely to be set in some other way.
  const bool given = list->getType()->getAsRecordDecl() == field->getParent() &&
                     field->getFieldIndex() < list->getNumInits() &&
                     !isa<ImplicitValueInitExpr>(list->getInit(field->getFieldIndex()));
  return given ? evaluate(list->getInit(field->getFieldIndex()), depth + 1) : std::nullopt;
}

std::optional<double> Facts::evaluate(const Expr* expr, int depth) const {
  if (!expr || depth > deepestValue || !expr->getType()->isRealType())
    return std::nullopt;
  expr = expr->IgnoreParens();
  std::optional<double> value;
  if (llvm::APFloat real(0.0); expr->EvaluateAsFloat(real, unit_.context)) {
    bool inexact = false;
    real.convert(llvm::APFloat::IEEEdouble(), llvm::APFloat::rmNearestTiesToEven, &inexact);
    value = real.convertToDouble();
  } else if (Expr::EvalResult whole; expr->EvaluateAsInt(whole, unit_.context)) {
    value = whole.Val.getInt().tryExtValue();
  } else if (const auto* conversion = dyn_cast<CastExpr>(expr)) {
    value = evaluate(conversion->getSubExpr(), depth + 1);
  } else if (const VarDecl* variable = variableOf(expr)) {
    value = evaluate(variable, depth + 1);
  } else if (const auto* member = dyn_cast<MemberExpr>(expr)) {
    if (const auto* field = dyn_cast<FieldDecl>(member->getMemberDecl()))
      value = evaluate(variableOf(member->getBase()->IgnoreParenImpCasts()), field, depth + 1);
  } else if (const auto* binary = dyn_cast<BinaryOperator>(expr)) {
    const std::optional<double> left = evaluate(binary->getLHS(), depth + 1);
    const std::optional<double> right = left ? evaluate(binary->getRHS(), depth + 1) : left;
    value = right ? combine(binary->getOpcode(), *left, *right) : right;
  }
  if (!value || !std::isfinite(*value))
    return std::nullopt;
  return expr->getType()->isIntegerType() ? std::trunc(*value) : *value;
}

} // namespace espalier::c
