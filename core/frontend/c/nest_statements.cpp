#include "core/frontend/c/nest_statements.h"

#include "core/frontend/c/blocks.h"

#include <fmt/format.h>

namespace espalier::c {
namespace {

/// A region is entered at its start only.
void checkCases(const Stmt* node, const Unit& unit) {
  if (isa<SwitchCase>(node))
    throw Refusal{fmt::format("a switch jumps to line {}", unit.line(node)),
                  "Use if and for in its place.", "jump"};
  for (const Stmt* child : node->children())
    if (child && !isa<SwitchStmt>(node))
      checkCases(child, unit);
}

/// The statement reads its loops' bounds, and runs only if they let it.
void addBounds(Statement& statement) {
  Effects& effects = statement.effects;
  for (Reference& reference : effects.references)
    reference.certainIfRun = !std::exchange(reference.conditional, true);
  bool conditional = false;
  for (const EnclosingLoop& loop : statement.loops) {
    for (const LoopBound& bound : loop.bounds) {
      for (Reference read : bound.effects.references) {
        read.where = read.where.intersect(statement.domain);
        read.conditional |= conditional;
        read.inBound = true;
        effects.references.push_back(read);
      }
      for (const VarDecl* variable : bound.effects.tracked)
        if (!llvm::is_contained(effects.tracked, variable))
          effects.tracked.push_back(variable);
      conditional |= bound.kind != DataBound::Kind::Start;
    }
  }
}

} // namespace

isl::multi_id Statement::instance() const {
  std::vector<isl::id> symbols;
  for (const EnclosingLoop& loop : loops)
    symbols.push_back(loop.symbol);
  return tuple(name, symbols);
}

void checkJumps(const Stmt* item, const Gotos& gotos, const Unit& unit) {
  checkCases(item, unit);
  const GotoStmt* jump = gotos.crossing(item);
  if (jump && llvm::is_contained(descendants(item), jump))
    throw Refusal{fmt::format("a goto leaves it at line {}", unit.line(jump)),
                  "Use break in its place.", "jump"};
  if (jump)
    throw Refusal{fmt::format("a goto jumps to line {}", unit.line(jump->getLabel()->getStmt())),
                  "Use if and for in its place.", "jump"};
}

void findEffects(Statement& statement, Scope& scope) {
  for (const Stmt* node : statement.code) {
    for (const Stmt* jump : jumpsOutOf(node)) {
      if (statement.loops.empty() || isa<Expr, DeclStmt>(node))
        throw earlyExit(scope.unit.line(jump));
      if (isa<BreakStmt>(jump))
        statement.exit = statement.loops.back().bounds.back().name;
      else if (scope.setbacks.skips.insert(jump).second)
        throw ReadAgain();
    }
  }
  const VarDecl* declares = statement.declares;
  const Stmt* initial = declares ? initialiserOf(declares) : nullptr;
  statement.effects =
      effectsOf(initial ? Items(initial) : Items(statement.code), scope, statement.domain);
  if (declares) {
    Reference written = wholeOf(declares, AccessKind::Write, Evaluator(scope, statement.domain));
    written.node = declares->getType()->isScalarType() ? statement.code[0] : nullptr;
    statement.effects.references.push_back(written);
  }
}

void bindToLoops(Statement& statement, Scope& scope) {
  const std::vector<EnclosingLoop>& loops = statement.loops;
  if (llvm::any_of(loops, [](const EnclosingLoop& loop) { return loop.stride.has_value(); }))
    for (Reference& reference : statement.effects.references)
      reference.conditional = true;
  if (llvm::any_of(loops, [](const EnclosingLoop& loop) { return !loop.bounds.empty(); }))
    addBounds(statement);
  for (const VarDecl* variable : statement.effects.tracked) {
    const auto loop = std::ranges::find(loops, variable, &EnclosingLoop::iterator);
    // The body of a while loop may have stepped the iterator by now.
    if (loop == loops.end() || !equal(scope.values.at(variable), symbol(loop->symbol)))
      statement.bindings.emplace_back(variable, scope.valueOf(variable, statement.domain));
  }
}

} // namespace espalier::c
