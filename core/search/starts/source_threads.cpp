#include "core/search/starts/source_threads.h"

#include "core/legality/order.h"
#include "core/legality/reduction.h"
#include "core/model/names.h"
#include "core/search/trial.h"

namespace espalier {
namespace {

/// The lines of the region's loop that starts at this line, if it has one.
std::optional<Lines> loopAtLine(const NodeDescription& node, int line) {
  for (const LoopDescription& loop : node.loops)
    if (loop.lines.first == line)
      return loop.lines;
  for (const NodeDescription& child : node.children)
    if (const std::optional<Lines> lines = loopAtLine(child, line))
      return lines;
  return std::nullopt;
}

/// The names of the statements that the source gives to threads, and that are in a parallel loop.
std::set<std::string> sharedStatementsOnThreads(const State& state) {
  std::set<std::string> names;
  for (const LoopRef& loop : allLoops(state.tree))
    if (loopAt(state.tree, loop).parallel)
      for (const Statement* statement :
           state.program->statementsIn(instancesAt(state.tree, loop.band)))
        if (statement->share >= 0)
          names.insert(statement->name);
  return names;
}

class Keeper {
public:
  explicit Keeper(State state) : state_(std::move(state)) {}

  const StepCalls& steps() const { return steps_; }

  void keep(const LoopDirective& directive, Lines lines) {
    for (std::size_t index = 0; index < state_.program->statements.size(); ++index) {
      const Statement& statement = state_.program->statements[index];
      if (statement.lines.first < lines.first || statement.lines.last > lines.last)
        continue;
      for (const Path& leaf : leavesOf(state_.tree, statement))
        keep(directive, loopsAbove(state_.tree, leaf));
    }
  }

private:
  void keep(const LoopDirective& directive, const std::vector<LoopRef>& around) {
    if (std::ranges::none_of(
            around, [&](const LoopRef& loop) { return loopAt(state_.tree, loop).parallel; }))
      for (const LoopRef& loop : around)
        if (tryOnThreads(loopAt(state_.tree, loop).id(), loop, directive))
          return;
  }

  bool tryOnThreads(LoopId id, const LoopRef& loop, const LoopDirective& directive) {
    State state = state_;
    StepCalls steps;
    const auto take = [&](const StepCall& step) {
      const std::optional<StepOutcome> outcome = tryLegalStep(state, step, plannerLog());
      if (outcome) {
        state = outcome->state;
        steps.push_back(step);
      }
      return outcome.has_value();
    };
    // Privatizing may put the loop in a band of its own.
    const auto target = [&] {
      const std::vector<LoopRef> loops = allLoops(state.tree);
      const auto same = std::ranges::find_if(loops, [&](const LoopRef& other) {
        return other >= loop && loopAt(state.tree, other).has(id);
      });
      return loopTarget(state, same == loops.end() ? loop : *same);
    };
    // The source's own clauses may do, which leaves the program as it is.
    const bool plain = take(makeCall("parallel", {target()}));
    for (const DataClause& clause : plain ? std::vector<DataClause>() : directive.variables) {
      const Array* array = state.program->findArray(clause.variable);
      if (array && clause.kind != DataClause::Kind::Reduction)
        take(makeCall("privatize", {array->name, target()}));
      else if (array && state.program->region->threading.shares.empty())
        for (const std::string& name : floatingReductionsOn(*state.program, array->name))
          take(makeCall("reassociate", {name}));
    }
    if (!plain && !take(makeCall("parallel", {target()})))
      return false;
    state_ = state;
    steps_.insert(steps_.end(), steps.begin(), steps.end());
    return true;
  }

  static std::vector<std::string> floatingReductionsOn(const Program& program,
                                                       std::string_view array) {
    std::vector<std::string> names;
    for (const Statement& statement : program.statements)
      if (const auto reduction = findReduction(statement);
          reduction && reduction->array == array && !reduction->exact && !statement.reassociated)
        names.push_back(statement.name);
    return names;
  }

  State state_;
  StepCalls steps_;
};

} // namespace

StepCalls stepsToKeepThreads(const State& state, const Input& input) {
  Keeper keeper(state);
  for (const SourcePragma& pragma : input.file.pragmas)
    for (const LoopDirective& directive : pragma.directives)
      if (const auto lines = loopAtLine(state.program->region->tree, pragma.nextLine);
          lines && directive.kind == LoopDirective::Kind::OpenMp && directive.threads)
        keeper.keep(directive, *lines);
  return keeper.steps();
}

CallPlan withSourceThreads(const State& state, const Input& input,
                           const std::function<CallPlan(const State&)>& planFrom) {
  const std::set<std::string> threaded = sharedStatementsOnThreads(state);
  if (threaded.empty())
    return planFrom(state);
  StepCalls steps;
  for (const LoopRef& loop : allLoops(state.tree))
    if (loopAt(state.tree, loop).parallel)
      steps.push_back(makeCall("sequential", {loopTarget(state, loop)}));
  const State unmarked = applySteps(state, steps);
  CallPlan plan = planFrom(unmarked);
  if (plan.steps.empty())
    return plan;
  const State planned = applySteps(unmarked, plan.steps);
  const StepCalls again = stepsToKeepThreads(planned, input);
  if (!std::ranges::includes(sharedStatementsOnThreads(applySteps(planned, again)), threaded)) {
    plan = planFrom(state);
    if (!std::ranges::includes(sharedStatementsOnThreads(applySteps(state, plan.steps)), threaded))
      plan.notes.emplace_back("The new order has no loop that the source's threads could share.");
    return plan;
  }
  plan.steps.insert(plan.steps.begin(), steps.begin(), steps.end());
  plan.steps.insert(plan.steps.end(), again.begin(), again.end());
  return plan;
}

} // namespace espalier
