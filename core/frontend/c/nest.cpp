#include "core/frontend/c/nest.h"

#include "core/frontend/c/loop_header.h"
#include "core/frontend/c/refusal.h"
#include "core/frontend/c/size_limits.h"
#include "core/frontend/c/subtree.h"
#include "core/frontend/c/temporaries.h"

#include <clang/Basic/Builtins.h>
#include <fmt/format.h>

namespace espalier::c {
namespace {

/// A pointer that the loop's third clause moves and its test compares, or null.
const VarDecl* walkedPointer(const ForStmt* loop) {
  for (const Stmt* node : descendants(loop->getInc()))
    if (const VarDecl* moved = variableOf(targetOf(node));
        moved && moved->getType()->isPointerType() &&
        llvm::is_contained(variablesIn(loop->getCond()), moved))
      return moved;
  return nullptr;
}

/// A region is entered at its start only.
void checkEntries(const Stmt* node, const Unit& unit, bool inSwitch = false) {
  const auto* label = dyn_cast<LabelStmt>(node);
  if ((label && label->getDecl()->isUsed(false)) || (isa<SwitchCase>(node) && !inSwitch))
    throw Refusal{fmt::format("a {} jumps to line {}", label ? "goto" : "switch", unit.line(node)),
                  "Use if and for in its place."};
  for (const Stmt* child : node->children())
    if (child)
      checkEntries(child, unit, inSwitch || isa<SwitchStmt>(node));
}

class NestReader {
public:
  NestReader(Scope& scope, bool mayCut) : scope_(scope), temporaries_(scope, mayCut) {}

  Nest read() {
    readEarlierAssumptions();
    Subtrees parts;
    for (const Stmt* item : scope_.items) {
      try {
        checkEntries(item, scope_.unit);
        read(item, parts);
      } catch (Refusal& refusal) {
        refusal.item = item_;
        throw;
      }
      ++item_;
    }
    nest_.tree = sequenceOf(parts, nest_.statements);
    return std::move(nest_);
  }

private:
  /// Those that every way to the region passes, about variables that never change.
  void readEarlierAssumptions() {
    const Facts& facts = scope_.facts;
    for (const Stmt* node = scope_.items.front(); facts.parent(node); node = facts.parent(node)) {
      const auto* block = dyn_cast<CompoundStmt>(facts.parent(node));
      if (!block || isa_and_nonnull<SwitchStmt>(facts.parent(block)))
        continue;
      for (const Stmt* earlier :
           llvm::make_range(block->body_begin(), llvm::find(block->body(), node)))
        if (const Expr* condition = assumedBy(earlier);
            condition && llvm::all_of(variablesIn(condition), [&](const VarDecl* variable) {
              return facts.neverChanges(variable) && variable->getType()->isIntegerType();
            }))
          assume(condition);
    }
  }

  void assume(const Expr* condition) {
    scope_.avoid(reach_.subtract(Evaluator(scope_, reach_).outcomes(condition).holds), reach_,
                 scope_.cite(condition) + " holds, as the code promises");
  }

  void read(const Stmt* node, Subtrees& parts) {
    if (!node || isa<NullStmt>(node) || reach_.is_empty())
      return;
    node = unwrapped(node);
    if (const auto* block = dyn_cast<CompoundStmt>(node)) {
      for (const Stmt* child : block->body())
        read(child, parts);
    } else if (isLoop(node)) {
      readLoop(node, parts);
    } else if (const auto* branch = dyn_cast<IfStmt>(node)) {
      readBranch(branch, parts);
    } else if (isa<DeclStmt>(node)) {
      checkDeclaration(node, scope_.unit);
      for (const VarDecl* variable : declaredBy(node))
        if (temporaries_.declare(variable, loops_, reach_, inHeader_))
          add(node, parts, variable);
    } else if (const auto* expr = dyn_cast<Expr>(node)) {
      for (const Expr* operand : commaOperands(expr))
        readExpression(operand, parts);
    } else if (isa<ContinueStmt>(node) && !loops_.empty()) {
      reach_ = never();
    } else {
      addCompound(node, parts);
    }
  }

  void readExpression(const Expr* expr, Subtrees& parts) {
    const auto* call = dyn_cast<CallExpr>(expr->IgnoreParens());
    if (const Expr* condition = assumedBy(expr->IgnoreParens()))
      assume(condition);
    else if (call && call->getBuiltinCallee() == Builtin::BI__builtin_unreachable)
      scope_.avoid(reach_, always(), fmt::format("line {} is not reached", scope_.unit.line(call)));
    else if (expr->HasSideEffects(scope_.unit.context) &&
             !temporaries_.assign(expr, loops_, reach_, inHeader_))
      add(expr, parts);
  }

  void readBranch(const IfStmt* branch, Subtrees& parts) {
    isl::set holds;
    try {
      Evaluator evaluator(scope_, reach_);
      holds = evaluator.truth(branch->getCond());
      evaluator.commit();
    } catch (const NotAffine&) {
      addCompound(branch, parts);
      return;
    }
    const isl::set before = reach_;
    reach_ = before.intersect(holds).coalesce();
    read(branch->getThen(), parts);
    const isl::set afterThen = std::exchange(reach_, before.subtract(holds).coalesce());
    read(branch->getElse(), parts);
    reach_ = jumpOutOf(branch) ? reach_.unite(afterThen).coalesce() : before;
  }

  void readLoop(const Stmt* node, Subtrees& parts) {
    try {
      if (const Stmt* jump = breakOutOf(node))
        throw earlyExit(scope_.unit.line(jump));
      if (!isa<ForStmt>(node))
        throw Refusal{
            fmt::format("it is a {} loop", isa<WhileStmt>(node) ? "while" : "do"),
            "Write it as a for loop with an integer iterator, or load the file with --ir."};

      readFor(cast<ForStmt>(node), parts);
    } catch (Refusal& refusal) {
      refusal.loop = refusal.loop ? refusal.loop : node;
      throw;
    }
  }

  void readFor(const ForStmt* loop, Subtrees& parts) {
    if (const VarDecl* pointer = walkedPointer(loop))
      throw Refusal{fmt::format("its iterator {} is a pointer", pointer->getNameAsString()),
                    "Count with an integer and use subscripts, or load the file with --ir."};
    inHeader_ = true;
    read(loop->getInit(), parts);
    inHeader_ = false;
    const isl::set around = reach_;
    const auto before = scope_.values;
    const Iterations iterations = enterLoop(loop, scope_, around);
    loops_.push_back({iterations.iterator.variable, iterations.symbol});
    nest_.loops.push_back(loop);
    nest_.depth = std::max(nest_.depth, static_cast<int>(loops_.size()));

    Subtrees body;
    reach_ = iterations.domain;
    readBody(loop->getBody(), body);
    reach_ = iterations.domain;
    for (const Expr* update : iterations.updates)
      read(update, body);

    loops_.pop_back();
    reach_ = around;
    temporaries_.leave(loop, iterations, before, around);
    if (!body.empty())
      parts.push_back(loopAround(body, nest_.statements,
                                 describe(loop, iterations.iterator, before),
                                 static_cast<int>(loops_.size()), iterations.iterator.step < 0));
  }

  /// `start` has the values after the loop's first clause.
  LoopDescription describe(const ForStmt* loop, const Counter& iterator,
                           const std::map<const VarDecl*, isl::pw_aff>& start) const {
    std::vector<isl::id> outer;
    for (const EnclosingLoop& enclosing : loops_)
      outer.push_back(enclosing.symbol);
    LoopDescription description{.name = iterator.variable->getNameAsString(),
                                .lines = scope_.unit.lines(loop),
                                .step = iterator.step};
    if (const auto first = start.find(iterator.variable); first != start.end())
      description.first = toText(over(tuple("", outer), first->second));
    std::set<const VarDecl*> seen;
    for (const Stmt* node : descendants(loop)) {
      for (const VarDecl* variable : declaredBy(node))
        seen.insert(variable);
      if (const VarDecl* variable = variableOf(targetOf(node));
          variable && scope_.tracked(variable) && seen.insert(variable).second)
        description.outerCounters.push_back(variable->getNameAsString());
    }
    return description;
  }

  void readBody(const Stmt* body, Subtrees& parts) {
    const auto* block = dyn_cast<CompoundStmt>(body);
    const auto skips = [&](const Stmt* node) {
      return scope_.setbacks.skips.contains(node) && jumpsTo(node, body);
    };
    for (Items rest = block ? Items(block->body_begin(), block->body_end()) : Items(body);
         !rest.empty(); rest = rest.drop_front()) {
      if (llvm::any_of(descendants(rest.front()), skips) && !reach_.is_empty()) {
        add(rest, parts);
        return;
      }
      read(rest.front(), parts);
    }
  }

  /// Whether the loop with this body is the innermost around the jump.
  bool jumpsTo(const Stmt* jump, const Stmt* body) const {
    while (jump != body && !isLoop(jump))
      jump = scope_.facts.parent(jump);
    return jump == body && !isLoop(body);
  }

  /// A statement with control flow inside. Outside all loops, its own loops make better regions.
  void addCompound(const Stmt* node, Subtrees& parts) {
    if (loops_.empty() && !loopsIn(node).empty())
      throw Refusal{fmt::format("the loops under line {} run on a condition that depends on data",
                                scope_.unit.line(node)),
                    "Mark those loops alone."};
    add(node, parts);
  }

  void add(Items code, Subtrees& parts, const VarDecl* declares = nullptr) {
    const Stmt* jump = jumpOutOf(code.front());
    if (jump && (loops_.empty() || isa<BreakStmt>(jump)))
      throw earlyExit(scope_.unit.line(jump));
    if (jump && scope_.setbacks.skips.insert(jump).second)
      throw ReadAgain();
    const int number = static_cast<int>(nest_.statements.size());
    if (number == limits::statements)
      throw Refusal{
          fmt::format("it has more than {} statements, which is the limit", limits::statements),
          "Split the loop."};
    const Stmt* initial = declares ? initialiserOf(declares) : nullptr;
    Statement statement{fmt::format("S{}", number),
                        code,
                        declares,
                        item_,
                        loops_,
                        reach_,
                        effectsOf(initial ? Items(initial) : code, scope_, reach_)};
    if (declares)
      statement.effects.references.push_back(
          {{declares}, AccessKind::Write, reach_, false, code[0], scope_.unit.line(declares)});
    for (const VarDecl* variable : statement.effects.tracked)
      if (std::ranges::count(loops_, variable, &EnclosingLoop::iterator) == 0)
        statement.bindings.emplace_back(variable, scope_.valueOf(variable, reach_));
    nest_.statements.push_back(std::move(statement));
    parts.push_back({.first = number, .end = number + 1});
  }

  Scope& scope_;
  Temporaries temporaries_;
  Nest nest_;
  std::vector<EnclosingLoop> loops_;
  isl::set reach_ = always(); ///< The points at which the code that is being read runs.
  bool inHeader_ = false;
  int item_ = 0;
};

} // namespace

isl::multi_id Statement::instance() const {
  std::vector<isl::id> symbols;
  for (const EnclosingLoop& loop : loops)
    symbols.push_back(loop.symbol);
  return tuple(name, symbols);
}

Nest readNest(Scope& scope, bool mayCut) {
  return NestReader(scope, mayCut).read();
}

} // namespace espalier::c
