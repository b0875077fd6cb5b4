#include "core/frontend/c/control_flow.h"

namespace espalier::c {
namespace {

/// The ++ or -- that a test runs whatever its outcome, of a variable that it names just there.
const Expr* stepIn(const Expr* test) {
  test = conjunctsOf(test).front();
  std::vector<const Expr*> operands = {test};
  if (const auto* comparison = dyn_cast<BinaryOperator>(test->IgnoreParenImpCasts());
      comparison && comparison->isComparisonOp())
    operands = {comparison->getLHS(), comparison->getRHS()};
  for (const Expr* operand : operands)
    if (const auto* step = dyn_cast<UnaryOperator>(operand->IgnoreParenImpCasts());
        step && variableOf(targetOf(step)) && step->getType()->isIntegerType())
      return step;
  return nullptr;
}

/// The statements that run just before the loop's first test, the last one first.
std::vector<const Stmt*> statementsBefore(const LoopParts& loop, const Facts& facts) {
  const Stmt* item = loop.loop;
  while (unwrapped(facts.parent(item)) == loop.loop)
    item = facts.parent(item);
  std::vector<const Stmt*> before;
  const auto add = [&](const Stmt* node) {
    if (const auto* expr = dyn_cast<Expr>(node))
      llvm::append_range(before, commaOperands(expr));
    else
      before.push_back(node);
  };
  if (const auto* block = dyn_cast<CompoundStmt>(facts.parent(item)))
    std::for_each(block->body_begin(), llvm::find(block->body(), item), add);
  if (loop.init)
    add(loop.init);
  std::ranges::reverse(before);
  return before;
}

/// What the statement gives the variable, if it names it nowhere else.
const Expr* valueGiven(const Stmt* node, const VarDecl* variable) {
  const auto mentions = std::ranges::count(variablesIn(node), variable);
  if (llvm::is_contained(declaredBy(node), variable))
    return mentions == 0 ? initialiserOf(variable) : nullptr;
  const auto* assignment = dyn_cast<BinaryOperator>(node);
  return assignment && assignment->getOpcode() == BO_Assign && mentions == 1 &&
                 variableOf(assignment->getLHS()) == variable
             ? assignment->getRHS()
             : nullptr;
}

} // namespace

LoopParts partsOf(const Stmt* loop) {
  if (const auto* counted = dyn_cast<ForStmt>(loop))
    return {loop, counted->getInit(), counted->getCond(), counted->getInc(), counted->getBody()};
  if (const auto* tested = dyn_cast<WhileStmt>(loop))
    return {.loop = loop, .test = tested->getCond(), .body = tested->getBody()};
  const auto* repeated = cast<DoStmt>(loop);
  return {
      .loop = loop, .test = repeated->getCond(), .body = repeated->getBody(), .testsLast = true};
}

std::vector<const Stmt*> LoopParts::items() const {
  const auto* block = dyn_cast<CompoundStmt>(body);
  return block ? std::vector<const Stmt*>(block->body_begin(), block->body_end())
               : std::vector{body};
}

std::vector<const Stmt*> LoopParts::writes(const VarDecl* variable) const {
  std::vector<const Stmt*> found;
  for (const Stmt* part : std::initializer_list<const Stmt*>{test, increment, body})
    llvm::copy_if(descendants(part), std::back_inserter(found),
                  [&](const Stmt* node) { return variableOf(targetOf(node)) == variable; });
  return found;
}

std::vector<const VarDecl*> LoopParts::changing() const {
  std::vector<const VarDecl*> found;
  for (const Stmt* part : std::initializer_list<const Stmt*>{test, increment, body})
    for (const Stmt* node : descendants(part))
      if (const VarDecl* variable = variableOf(targetOf(node));
          variable && !llvm::is_contained(found, variable))
        found.push_back(variable);
  return found;
}

std::vector<const Expr*> surelyRun(const LoopParts& loop) {
  std::vector<const Expr*> found;
  std::set<const Stmt*>
      ahead; // The labels to which the gotos so far lead, and that are yet to come.
  bool continues = false;
  for (const Stmt* item : loop.items()) {
    const std::vector<const Stmt*> nodes = descendants(item);
    for (const Stmt* node : nodes)
      if (const auto* jump = dyn_cast<GotoStmt>(node))
        ahead.insert(jump->getLabel()->getStmt());
    continues |= llvm::any_of(jumpsOutOf(item), llvm::IsaPred<ContinueStmt>);
    if (const auto* expr = dyn_cast<Expr>(item); expr && ahead.empty() && !continues)
      llvm::append_range(found, commaOperands(expr));
    for (const Stmt* node : nodes)
      ahead.erase(node);
  }
  // A goto that leads back or out may repeat or skip any of them.
  return ahead.empty() ? found : std::vector<const Expr*>();
}

std::vector<const Expr*> movesIn(const Expr* statement) {
  const auto* binary = dyn_cast<BinaryOperator>(statement);
  std::vector<const Expr*> moves;
  if (!isa<BinaryOperator, UnaryOperator, CastExpr, ParenExpr, ArraySubscriptExpr, MemberExpr,
           CallExpr>(statement) ||
      (binary && (binary->isLogicalOp() || binary->isCommaOp())))
    return moves;
  if (variableOf(targetOf(statement)))
    moves.push_back(statement);
  for (const Stmt* operand : statement->children())
    llvm::append_range(moves, movesIn(cast<Expr>(operand)));
  return moves;
}

const Expr* iteratorUpdate(const LoopParts& loop) {
  if (!loop.test)
    return nullptr;
  const std::vector<const VarDecl*> tested = variablesIn(loop.test);
  if (const Expr* step = stepIn(loop.test);
      step && std::ranges::count(tested, variableOf(targetOf(step))) == 1)
    return step;
  std::vector<const Expr*> updates;
  if (loop.increment)
    updates = commaOperands(loop.increment);
  const auto inHeader = std::ssize(updates);
  for (const Expr* statement : surelyRun(loop))
    llvm::append_range(updates, movesIn(statement));
  for (auto update = updates.begin(); update != updates.end(); ++update)
    if (const VarDecl* target = variableOf(targetOf((*update)->IgnoreParenCasts()));
        llvm::is_contained(tested, target) &&
        (update - updates.begin() < inHeader || target->getType()->isIntegerType() ||
         target->getType()->isPointerType()))
      return (*update)->IgnoreParenCasts();
  return nullptr;
}

std::optional<Start> startOf(const LoopParts& loop, const VarDecl* variable, const Facts& facts) {
  std::set<const VarDecl*> changed;
  for (const Stmt* node : statementsBefore(loop, facts)) {
    if (!isa<Expr, DeclStmt, NullStmt>(node))
      break;
    for (const Stmt* part : descendants(node))
      changed.insert(variableOf(targetOf(part)));
    if (const Expr* value = valueGiven(node, variable))
      return llvm::none_of(variablesIn(value),
                           [&](const VarDecl* used) { return changed.contains(used); })
                 ? std::optional(Start{node, value})
                 : std::nullopt;
    if (llvm::is_contained(variablesIn(node), variable))
      break;
  }
  return std::nullopt;
}

std::vector<const Expr*> conjunctsOf(const Expr* test) {
  const auto* both = dyn_cast<BinaryOperator>(test->IgnoreParenImpCasts());
  if (!both || (both->getOpcode() != BO_LAnd &&
                (both->getOpcode() != BO_And || !both->isKnownToHaveBooleanValue())))
    return {test};
  std::vector<const Expr*> operands = conjunctsOf(both->getLHS());
  llvm::append_range(operands, conjunctsOf(both->getRHS()));
  return operands;
}

std::vector<const LabelStmt*> labelsIn(const Stmt* node) {
  std::vector<const LabelStmt*> found;
  for (const Stmt* part : descendants(node))
    if (const auto* label = dyn_cast<LabelStmt>(part); label && label->getDecl()->isUsed(false))
      found.push_back(label);
  return found;
}

Gotos::Gotos(const FunctionDecl* function) {
  for (const Stmt* node : descendants(function->getBody()))
    if (const auto* jump = dyn_cast<GotoStmt>(node))
      all_.push_back(jump);
}

const GotoStmt* Gotos::crossing(Items code) const {
  if (all_.empty())
    return nullptr;
  std::set<const Stmt*> inside;
  for (const Stmt* item : code)
    llvm::copy_if(descendants(item), std::inserter(inside, inside.end()),
                  llvm::IsaPred<GotoStmt, LabelStmt>);
  const auto found = llvm::find_if(all_, [&](const GotoStmt* jump) {
    return inside.contains(jump) != inside.contains(jump->getLabel()->getStmt());
  });
  return found == all_.end() ? nullptr : *found;
}

size_t Gotos::reach(Items items) const {
  size_t count = 1;
  const auto usedLater = [&](const Stmt* item) {
    return llvm::any_of(declaredBy(item), [&](const VarDecl* variable) {
      return llvm::any_of(items.drop_front(count), [&](const Stmt* later) {
        return llvm::is_contained(variablesIn(later), variable);
      });
    });
  };
  while (count < items.size() && (crossing(items.take_front(count)) ||
                                  (count > 1 && llvm::any_of(items.take_front(count), usedLater))))
    ++count;
  return count;
}

} // namespace espalier::c
