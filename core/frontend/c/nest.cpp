#include "core/frontend/c/nest.h"

#include "core/frontend/c/calls.h"
#include "core/frontend/c/loop_forms.h"
#include "core/frontend/c/nest_statements.h"
#include "core/frontend/c/size_limits.h"
#include "core/frontend/c/subtree.h"
#include "core/frontend/c/temporaries.h"
#include "core/frontend/c/unknown_effects.h"

#include <clang/Basic/Builtins.h>
#include <fmt/format.h>

namespace espalier::c {
namespace {

using BoundKind = DataBound::Kind;

bool isAffine(const EnclosingLoop& loop) {
  return loop.bounds.empty();
}

/// Whether each point of its domain runs.
bool isDense(const EnclosingLoop& loop) {
  return isAffine(loop) && !loop.stride;
}

class NestReader {
public:
  NestReader(Scope& scope, bool marked)
      : scope_(scope), marked_(marked), mayCut_(!marked && scope.items.size() > 1),
        temporaries_(scope, mayCut_), starts_(scope), gotos_(scope.function) {}

  Nest read() {
    readEarlierAssumptions();
    Subtrees parts;
    for (const Stmt* item : scope_.items) {
      try {
        checkJumps(item, gotos_, scope_.unit);
        read(item, parts);
      } catch (Refusal& refusal) {
        refusal.item = item_;
        throw;
      }
      ++item_;
    }
    allowForUnknownEffects(nest_, scope_);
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
    if (!loops_.empty() && scope_.unit.exclusions.contains(scope_.unit.offset(node->getBeginLoc())))
      return addCompound(node, parts);
    if (const auto* block = dyn_cast<CompoundStmt>(node)) {
      readBlock(Items(block->body_begin(), block->body_end()), nullptr, parts);
    } else if (isLoop(node)) {
      readLoop(partsOf(node), parts);
    } else if (const auto* branch = dyn_cast<IfStmt>(node)) {
      readBranch(branch, parts);
    } else if (isa<DeclStmt>(node)) {
      readDeclaration(node, parts);
    } else if (assertedBy(node, scope_.unit)) {
      // It may check what the guard relies on, and so stays before that.
      if (loops_.empty())
        throw Refusal{fmt::format("line {} has an assertion", scope_.unit.line(node)),
                      "Move it out of the region.", "early-exit"};
      add(node, parts);
    } else if (const auto* expr = dyn_cast<Expr>(node)) {
      for (const Expr* operand : commaOperands(expr))
        readExpression(operand, parts);
    } else if (isa<ContinueStmt, BreakStmt>(node) && !loops_.empty()) {
      if (isa<BreakStmt>(node))
        add(node, parts);
      reach_ = never();
    } else {
      addCompound(node, parts);
    }
  }

  /// `loop` is the one whose body they are, if any.
  void readBlock(Items items, const Stmt* loop, Subtrees& parts) {
    const auto skips = [&](const Stmt* node) {
      return loop && scope_.setbacks.skips.contains(node) && innermostLoop(node) == loop;
    };
    while (!items.empty() && !reach_.is_empty()) {
      if (ownsPointer(items.front(), items))
        return add(items, parts);
      Items tied = items.take_front(gotos_.reach(items));
      if (llvm::any_of(tied,
                       [&](const Stmt* item) { return llvm::any_of(descendants(item), skips); }))
        return add(items, parts);
      if (tied.size() > 1)
        addCompound(tied, parts);
      else
        read(tied.front(), parts);
      items = items.drop_front(tied.size());
    }
  }

  /// Whether the node declares a pointer that cannot be followed, so that `code`, in which that
  /// lives, is to be one statement. A nest in it is better off in a region of its own.
  bool ownsPointer(const Stmt* node, Items code) const {
    const auto holdsNest = [](const Stmt* item) {
      return llvm::any_of(loopsIn(item), [](const Stmt* loop) { return loopsIn(loop).size() > 1; });
    };
    return !loops_.empty() && llvm::any_of(declaredBy(node), [&](const VarDecl* variable) {
      return variable->getType()->isPointerType() && scope_.setbacks.stored.contains(variable);
    }) && llvm::none_of(code, holdsNest);
  }

  const Stmt* innermostLoop(const Stmt* node) const {
    while (!isLoop(node))
      node = scope_.facts.parent(node);
    return node;
  }

  void readDeclaration(const Stmt* node, Subtrees& parts) {
    checkDeclaration(node, scope_.unit);
    for (const VarDecl* variable : declaredBy(node)) {
      if (starts_.take(node, variable, reach_, nest_.statements.size()))
        scope_.declared[variable] = static_cast<int>(loops_.size());
      else if (temporaries_.declare(variable, loops_, reach_, inHeader_))
        add(statementOf(node, variable), parts);
    }
  }

  void readExpression(const Expr* expr, Subtrees& parts) {
    const auto* call = dyn_cast<CallExpr>(expr->IgnoreParens());
    if (const Expr* condition = assumedBy(expr->IgnoreParens()))
      assume(condition);
    else if (call && call->getBuiltinCallee() == Builtin::BI__builtin_unreachable)
      scope_.avoid(reach_, always(), fmt::format("line {} is not reached", scope_.unit.line(call)));
    else if (expr->HasSideEffects(scope_.unit.context) &&
             !starts_.take(expr, variableOf(targetOf(expr)), reach_, nest_.statements.size()) &&
             !temporaries_.assign(expr, loops_, reach_, inHeader_))
      add(expr, parts);
  }

  void readBranch(const IfStmt* branch, Subtrees& parts) {
    if (gotos_.crossing(branch->getThen()))
      return addCompound(branch, parts);
    isl::set holds;
    try {
      Evaluator evaluator(scope_, reach_);
      holds = evaluator.truth(branch->getCond());
      evaluator.commit();
    } catch (const NotAffine&) {
      return addCompound(branch, parts);
    }
    const isl::set before = reach_;
    reach_ = before.intersect(holds).coalesce();
    read(branch->getThen(), parts);
    const isl::set afterThen = std::exchange(reach_, before.subtract(holds).coalesce());
    read(branch->getElse(), parts);
    reach_ = jumpOutOf(branch) ? reach_.unite(afterThen).coalesce() : before;
  }

  void readLoop(const LoopParts& loop, Subtrees& parts) {
    try {
      if (scope_.setbacks.summarised.contains(loop.loop) || ownsPointer(loop.init, loop.loop)) {
        nest_.irregular.push_back(item_);
        return add(loop.loop, parts);
      }
      inHeader_ = true;
      read(loop.init, parts);
      inHeader_ = false;
      if (scope_.setbacks.open.contains(loop.loop))
        readOpen(loop, parts);
      else
        readCounting(loop, parts);
    } catch (Refusal& refusal) {
      refusal.loop = refusal.loop ? refusal.loop : loop.loop;
      throw;
    }
  }

  [[noreturn]] void giveUp(const LoopParts& loop, const Refusal& cause) {
    giveUpCounting(loop.loop, cause, loops_.empty(), scope_);
  }

  void readCounting(const LoopParts& loop, Subtrees& parts) {
    const Stmt* jump = breakOutOf(loop.loop);
    if (jump && !loops_.empty() && loopsIn(loop.body).empty())
      giveUp(loop, earlyExit(scope_.unit.line(jump)));
    const isl::set around = reach_;
    Induction induction(loop, scope_, around, loops_.empty());
    if (loops_.empty())
      startFromOutside(loop, scope_);
    const auto before = scope_.values;
    const Starts::Taken start = starts_.of(loop);
    const size_t first = nest_.statements.size();
    Iterations iterations;
    try {
      iterations = enterLoop(loop, scope_, around, start.value, induction);
    } catch (const Refusal& cause) {
      giveUp(loop, cause);
    }
    const Counter& iterator = iterations.iterator;
    EnclosingLoop entered{
        iterator.variable, iterations.symbol, iterator.step, {}, iterations.stride};
    for (const HeaderBound& bound : iterations.bounds)
      entered.bounds.push_back(boundOf(bound, iterator.variable));
    if (jump)
      entered.bounds.push_back(boundOf({BoundKind::Exit}, iterator.variable));
    if (!isDense(entered) && isLiveAfter(loop, iterator.variable))
      giveUp(loop, {fmt::format("{} is read after the loop, whose end depends on {}",
                                iterator.variable->getNameAsString(),
                                entered.stride ? "its step" : "data"),
                    "Give the loop an iterator of its own.", "bound"});

    Subtrees body;
    enter(loop, entered, iterations.domain);
    if (!start.value && !entered.stride)
      induction.enter(iterations.symbol, iterator.step, iterations.domain, [&] {
        Subtrees unused;
        NestReader(*this).readIteration(loop, iterations, unused);
      });
    readIteration(loop, iterations, body);
    leave(around);
    for (const LoopBound& bound : entered.bounds)
      if (const auto cause =
              bound.value
                  ? changesBound(
                        bound, loop,
                        llvm::ArrayRef(nest_.statements)
                            .drop_front(bound.kind == BoundKind::Start ? start.statements : first),
                        scope_)
                  : std::nullopt)
        giveUp(loop, *cause);
    if (isDense(entered))
      temporaries_.leave(loop.loop, iterations, before, around, induction);
    else
      forget(loop, before, induction);
    if (jump)
      checkWorthKeeping(first, 1, earlyExit(scope_.unit.line(jump)));
    addLoop(loop, entered, before, body, parts, iterations.domain);
  }

  void readIteration(const LoopParts& loop, const Iterations& iterations, Subtrees& body) {
    readBlock(iterations.body, loop.loop, body);
    reach_ = iterations.domain;
    for (const Expr* update : iterations.updates)
      read(update, body);
  }

  void readOpen(const LoopParts& loop, Subtrees& parts) {
    const Refusal cause = scope_.setbacks.open.at(loop.loop);
    const isl::set around = reach_;
    auto before = scope_.values;
    Induction induction(loop, scope_, around, false);
    for (const VarDecl* variable : loop.changing())
      scope_.values.erase(variable);
    const VarDecl* counter = newCounter(loops_, scope_);
    const EnclosingLoop entered{counter,
                                freshIterator(counter->getNameAsString()),
                                1,
                                {boundOf({BoundKind::Exit}, counter)}};
    const isl::set domain = around.intersect(symbol(entered.symbol).ge_set(constant(0)));
    const size_t first = nest_.statements.size();
    Subtrees body;
    const auto test = [&] {
      if (!loop.test || constantOf(loop.test, scope_.unit.context).value_or(0) != 0)
        return;
      Statement statement = statementOf(loop.test);
      statement.isTest = true;
      statement.exit = entered.bounds.front().name;
      add(std::move(statement), body);
    };
    enter(loop, entered, domain);
    if (!loop.testsLast)
      test();
    readBlock(loop.items(), loop.loop, body);
    reach_ = domain;
    read(loop.increment, body);
    if (loop.testsLast)
      test();
    leave(around);
    if (std::ranges::count(nest_.statements, entered.bounds.front().name, &Statement::exit) == 0)
      throw Refusal(cause);
    forget(loop, before, induction);
    // A while loop may never end on the data of a run, where a loop inside it would.
    checkWorthKeeping(first, loop.increment ? 1 : 0, cause);
    before[counter] = constant(0);
    addLoop(loop, entered, before, body, parts, domain);
  }

  LoopBound boundOf(const HeaderBound& bound, const VarDecl* iterator) {
    static constexpr std::array endings = {"_first", "_end", "_last", "_done"};
    const std::string name =
        islName(iterator->getNameAsString() + endings.at(static_cast<size_t>(bound.kind)),
                [&](const std::string& candidate) { return boundNames_.contains(candidate); });
    boundNames_.insert(name);
    return {bound, name, bound.value ? effectsOf(bound.value, scope_, reach_) : Effects()};
  }

  void enter(const LoopParts& loop, const EnclosingLoop& entered, const isl::set& domain) {
    scope_.walks().iterators[entered.symbol.get()] = {
        entered.symbol, iteratorCode(entered.iterator, scope_), static_cast<int>(loops_.size())};
    loops_.push_back(entered);
    nest_.loops.push_back(loop.loop);
    nest_.depth = std::max(nest_.depth, static_cast<int>(loops_.size()));
    if (!isAffine(entered))
      nest_.irregular.push_back(item_);
    scope_.underBounds = !llvm::all_of(loops_, isDense);
    reach_ = domain;
  }

  void leave(const isl::set& around) {
    loops_.pop_back();
    scope_.underBounds = !llvm::all_of(loops_, isDense);
    reach_ = around;
  }

  bool isLiveAfter(const LoopParts& loop, const VarDecl* variable) const {
    return scope_.facts.liveAfter(loop.loop, variable) &&
           llvm::none_of(descendants(loop.loop), [&](const Stmt* node) {
             return llvm::is_contained(declaredBy(node), variable);
           });
  }

  /// What a loop leaves in a variable is not known if the data ends it.
  void forget(const LoopParts& loop, const std::map<const VarDecl*, isl::pw_aff>& before,
              Induction& induction) {
    induction.forget();
    for (const VarDecl* variable : loop.changing())
      if (scope_.tracked(variable) && isLiveAfter(loop, variable))
        scope_.store(variable);
    scope_.values = before;
  }

  /// No step moves anything across an outermost loop that can leave early. So it is a region by
  /// itself, and none at all around a nest deeper than `most`, which takes more steps on its own.
  void checkWorthKeeping(size_t first, int most, const Refusal& cause) const {
    const bool holdsNest =
        llvm::any_of(llvm::drop_begin(nest_.statements, first), [&](const Statement& statement) {
          return llvm::count_if(statement.loops, isAffine) > most;
        });
    if (loops_.empty() && !marked_ && (mayCut_ || holdsNest))
      throw Refusal(cause);
  }

  /// `start` has the values after the loop's first clause.
  void addLoop(const LoopParts& loop, const EnclosingLoop& entered,
               const std::map<const VarDecl*, isl::pw_aff>& start, const Subtrees& body,
               Subtrees& parts, const isl::set& domain) const {
    if (body.empty())
      return;
    std::vector<isl::id> outer;
    for (const EnclosingLoop& enclosing : loops_)
      outer.push_back(enclosing.symbol);
    LoopDescription description{.name = entered.iterator->getNameAsString(),
                                .lines = scope_.unit.lines(loop.loop),
                                .step = entered.stride ? 0 : entered.step};
    if (const auto first = start.find(entered.iterator); first != start.end())
      description.first = toText(over(tuple("", outer), first->second));
    outer.push_back(entered.symbol);
    description.iterations = toText(domain.unbind_params(tuple("", outer)));
    std::set<const VarDecl*> seen;
    for (const Stmt* node : descendants(loop.loop)) {
      for (const VarDecl* variable : declaredBy(node))
        seen.insert(variable);
      if (const VarDecl* variable = variableOf(targetOf(node));
          variable && scope_.tracked(variable) && seen.insert(variable).second)
        description.outerCounters.push_back(variable->getNameAsString());
    }
    parts.push_back(loopAround(body, nest_.statements, description, static_cast<int>(loops_.size()),
                               entered.step < 0));
  }

  /// A statement with control flow inside. Outside all loops, its own loops make better regions.
  void addCompound(Items code, Subtrees& parts) {
    if (loops_.empty() && llvm::any_of(code, [](const Stmt* one) { return !loopsIn(one).empty(); }))
      throw Refusal{fmt::format("the loops under line {} run on a condition that depends on data",
                                scope_.unit.line(code.front())),
                    "Mark those loops alone.", "inside-statement"};
    add(code, parts);
  }

  void add(Items code, Subtrees& parts) { add(statementOf(code), parts); }

  Statement statementOf(Items code, const VarDecl* declares = nullptr) {
    Statement statement{
        fmt::format("S{}", nest_.statements.size()), code, declares, item_, loops_, reach_};
    findEffects(statement, scope_);
    return statement;
  }

  void add(Statement statement, Subtrees& parts) {
    const int number = static_cast<int>(nest_.statements.size());
    if (number == limits::statements)
      throw Refusal{
          fmt::format("it has more than {} statements, which is the limit", limits::statements),
          "Split the loop.", "limit"};
    // Such a statement would only hold back the nests beside its own.
    if ((statement.effects.touchesAnything || !statement.effects.unknownCalls.empty()) &&
        (loops_.empty() || mayCut_))
      throw Refusal{fmt::format("the effects of line {} are not known",
                                scope_.unit.line(statement.code.front())),
                    "Move it out of the region.", "unknown-call"};
    bindToLoops(statement, scope_);
    nest_.statements.push_back(std::move(statement));
    parts.push_back({.first = number, .end = number + 1});
  }

  Scope& scope_;
  bool marked_;
  bool mayCut_;
  Temporaries temporaries_;
  Starts starts_;
  Gotos gotos_;
  Nest nest_;
  std::vector<EnclosingLoop> loops_;
  std::set<std::string> boundNames_;
  isl::set reach_ = always(); ///< The points at which the code that is being read runs.
  bool inHeader_ = false;
  int item_ = 0;
};

} // namespace

Nest readNest(Scope& scope, bool marked) {
  return NestReader(scope, marked).read();
}

} // namespace espalier::c
