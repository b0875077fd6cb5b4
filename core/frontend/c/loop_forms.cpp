#include "core/frontend/c/loop_forms.h"

#include "core/frontend/c/bodies.h"

#include <fmt/format.h>

namespace espalier::c {
namespace {

const VarDecl* iteratorOf(const LoopParts& loop) {
  const Expr* update = iteratorUpdate(loop);
  return update ? variableOf(targetOf(update)) : nullptr;
}

} // namespace

void giveUpCounting(const Stmt* loop, const Refusal& cause, bool outermost, Scope& scope) {
  const bool innermost = loopsIn(partsOf(loop).body).empty();
  (innermost && !outermost ? scope.setbacks.summarised : scope.setbacks.open).emplace(loop, cause);
  throw ReadAgain();
}

const VarDecl* newCounter(const std::vector<EnclosingLoop>& around, const Scope& scope) {
  ASTContext& context = scope.unit.context;
  std::set<std::string> taken;
  for (const EnclosingLoop& loop : around)
    taken.insert(loop.iterator->getNameAsString());
  for (const Stmt* node : descendants(scope.function->getBody())) {
    if (const auto* name = dyn_cast<DeclRefExpr>(node))
      taken.insert(name->getDecl()->getNameAsString());
    for (const VarDecl* variable : declaredBy(node))
      taken.insert(variable->getNameAsString());
  }
  const std::string name = islName("pass", [&](const std::string& candidate) {
    return taken.contains(candidate) || context.Idents.get(candidate).hadMacroDefinition();
  });
  const SourceLocation place = scope.function->getLocation();
  return VarDecl::Create(context, context.getTranslationUnitDecl(), place, place,
                         &context.Idents.get(name), context.LongTy, nullptr, SC_None);
}

void startFromOutside(const LoopParts& loop, Scope& scope) {
  const VarDecl* iterator = iteratorOf(loop);
  if (!iterator || !scope.tracked(iterator) || scope.declared.contains(iterator) ||
      scope.walks().fromEntry.contains(iterator) || scope.facts.liveAfter(loop.loop, iterator))
    return;
  size_t writes = 0;
  for (const Stmt* item : scope.items)
    writes += llvm::count_if(descendants(item), [&](const Stmt* node) {
      return variableOf(targetOf(node)) == iterator;
    });
  if (writes == loop.writes(iterator).size())
    scope.values[iterator] =
        scope.parameter({iterator}, iterator->getNameAsString() + "_first",
                        variableCode(iterator, scope.unit), iterator->getType());
}

std::optional<Refusal> changesBound(const LoopBound& bound, const LoopParts& loop,
                                    llvm::ArrayRef<Statement> statements, const Scope& scope) {
  const Effects& effects = bound.effects;
  const auto refusal = [&](const std::string& cause) {
    return Refusal{fmt::format("its bound {} {}", scope.cite(bound.value), cause),
                   "Copy it to a variable before the loop.", "bound"};
  };
  if (effects.touchesAnything || !effects.unknownCalls.empty() ||
      llvm::any_of(effects.references,
                   [](const Reference& one) { return one.kind != AccessKind::Read; }))
    return refusal("has side effects");
  const auto changes = [&](const Statement& statement) {
    return llvm::any_of(effects.references, [&](const Reference& read) {
      const VarDecl* root = read.place.root;
      const bool seen =
          !read.place.steps.empty() || root->hasGlobalStorage() || scope.facts.addressTaken(root);
      return (statement.effects.writesAnything && seen) ||
             llvm::any_of(statement.effects.references, [&](const Reference& write) {
               return write.kind != AccessKind::Read && write.place.key() == read.place.key();
             });
    });
  };
  if (llvm::any_of(statements, changes) ||
      llvm::any_of(effects.tracked, [&](const VarDecl* one) { return !loop.writes(one).empty(); }))
    return refusal("may be changed by the loop");
  return std::nullopt;
}

Starts::Starts(Scope& scope) : scope_(scope) {
  for (const Stmt* item : scope.items) {
    for (const Stmt* node : loopsIn(item)) {
      const LoopParts loop = partsOf(node);
      const VarDecl* iterator = iteratorOf(loop);
      if (!iterator || scope.setbacks.open.contains(node) ||
          scope.setbacks.summarised.contains(node))
        continue;
      if (const std::optional<Start> start = startOf(loop, iterator, scope.facts))
        loops_[{start->node, iterator}] = {node, start->value};
    }
  }
}

bool Starts::take(const Stmt* node, const VarDecl* variable, const isl::set& reach,
                  size_t statements) {
  const auto found = loops_.find({node, variable});
  if (found == loops_.end() || !scope_.tracked(variable))
    return false;
  const auto [loop, value] = found->second;
  try {
    Evaluator evaluator(scope_, reach);
    evaluator.allowProducts();
    evaluator.unwrappedValue(value);
    return false;
  } catch (const NotAffine&) {
    taken_[loop] = {value, statements};
    scope_.values.erase(variable);
    return true;
  }
}

Starts::Taken Starts::of(const LoopParts& loop) const {
  const auto found = taken_.find(loop.loop);
  return found == taken_.end() ? Taken() : found->second;
}

} // namespace espalier::c
