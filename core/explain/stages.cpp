#include "core/explain/stages.h"

#include "core/explain/stage_reasons.h"
#include "core/legality/order.h"
#include "core/model/isl_context.h"
#include "core/model/isl_tools.h"
#include "core/search/planner/planner.h"
#include "core/search/step_table.h"

#include <fmt/format.h>

namespace espalier {
namespace {

/// By statement, a text that changes with its loops, their marks, or its arrays.
std::map<std::string, std::string> signaturesOf(const State& state) {
  std::map<std::string, std::string> all;
  const Order order(*state.program, state.tree);
  const auto isOwn = [&](const Placement* one) {
    return !state.program->statements[one->statement].generated;
  };
  for (const Placement* placement : order.below({})) {
    const Statement& statement = state.program->statements[placement->statement];
    std::string& text = all[statement.name];
    for (const Access& access : statement.accesses)
      text += access.array + ' ';
    for (const Level& level : placement->levels)
      if (const Loop* loop = level.loop())
        text += fmt::format("{} {} {} {} {} {} {};", toText(isl::union_pw_aff(*level.value)),
                            loop->parallel, loop->vector, loop->held, static_cast<int>(loop->type),
                            level.node->as<Band>()->isolated.has_value(),
                            std::ranges::count_if(order.below(level.place.band), isOwn));
  }
  return all;
}

bool isOneOf(const StepCall& call, std::initializer_list<std::string_view> verbs) {
  return std::ranges::count(verbs, call.verb()) > 0;
}

bool overlap(const std::set<std::string>& some, const std::set<std::string>& others) {
  return some.empty() || others.empty() ||
         std::ranges::any_of(some, [&](const std::string& name) { return others.contains(name); });
}

/// Steps that gain nothing alone, or whose gain is that of the order which they end in.
bool rearranges(const StepCall& call) {
  return isOneOf(call, {"distribute", "permute", "interchange", "sink", "hoist", "swap", "skew",
                        "shift", "reverse", "scale", "split", "merge", "cut", "peel", "embed",
                        "detach", "privatize", "expand", "hoist-extensions"});
}

/// Whether the tiles are made for the next step, and not for the cache.
bool servesAsStrips(const StepCall& call, const StepCall& next) {
  return call.verb() == "tile" && (next.verb() == "compute-at" ||
                                   (call.arguments.size() == 2 &&
                                    isOneOf(next, {"parallel", "permute", "interchange", "sink"})));
}

/// Whether `next`, which follows, is a part of the work that `stage` began.
bool completes(const StageSteps& stage, const StageSteps& next) {
  const StepCall& own = stage.main();
  const StepCall& call = next.main();
  if (!overlap(stage.statements, next.statements))
    return own.verb() == call.verb() && isOneOf(call, {"inline", "fold"});
  if (rearranges(own))
    return rearranges(call) || isOneOf(call, {"tile", "diamond", "unroll-jam", "fuse", "wavefront",
                                              "compute-at", "collapse"});
  if (servesAsStrips(own, call))
    return true;
  if (own.verb() == "pack")
    return isOneOf(call, {"transpose", "pad", "hoist-into"}) ||
           (call.verb() == "vectorize" && next.onlyCopies);
  return (own.verb() == call.verb() && call.verb() != "tile") ||
         (isOneOf(own, {"tile", "unroll-jam"}) && call.verb() == "isolate");
}

void absorb(StageSteps& stage, const StageSteps& next) {
  // What only prepares may touch more statements than the stage is for.
  if (rearranges(stage.main()) || servesAsStrips(stage.main(), next.main())) {
    stage.mainAt = stage.calls.size() + next.mainAt;
    stage.statements = next.statements;
  } else if (stage.main().verb() == next.main().verb()) {
    stage.statements.insert(next.statements.begin(), next.statements.end());
  }
  stage.calls.insert(stage.calls.end(), next.calls.begin(), next.calls.end());
  stage.after = next.after;
}

/// `states` has the one before each step, and the last.
std::vector<StageSteps> divide(const Steps& plan, const std::vector<State>& states) {
  std::vector<StageSteps> stages;
  std::map<std::string, std::string> signatures = signaturesOf(states.front());
  for (std::size_t at = 0; at < plan.size(); ++at) {
    StageSteps next{{parseStep(plan[at])}, &states[at], &states[at + 1]};
    std::map<std::string, std::string> earlier =
        std::exchange(signatures, signaturesOf(*next.after));
    for (const Statement& statement : next.after->program->statements)
      if (earlier[statement.name] != signatures[statement.name]) {
        next.statements.insert(statement.name);
        next.onlyCopies = next.onlyCopies && statement.generated;
      }
    // An order within tiles that `isolate` follows belongs to those tiles.
    if (next.main().verb() == "isolate" && stages.size() > 1 && rearranges(stages.back().main()) &&
        completes(stages[stages.size() - 2], next)) {
      absorb(stages[stages.size() - 2], stages.back());
      stages.pop_back();
    }
    if (!stages.empty() && completes(stages.back(), next))
      absorb(stages.back(), next);
    else
      stages.push_back(std::move(next));
    // Steps that prepared for more of the same do not make it another stage.
    if (const std::size_t count = stages.size();
        count > 1 && stages[count - 2].main().verb() == stages.back().main().verb() &&
        completes(stages[count - 2], stages.back())) {
      absorb(stages[count - 2], stages.back());
      stages.pop_back();
    }
  }
  return stages;
}

} // namespace

std::vector<PlanStage> stagesOf(Engine& engine, const Steps& before, const Steps& plan,
                                const RunSettings& settings, const Cancel& cancel) {
  if (plan.empty())
    return {};
  Steps steps = before;
  std::vector<State> states = {engine.state(steps, cancel)};
  for (const std::string& step : plan) {
    steps.push_back(step);
    states.push_back(engine.state(steps, cancel));
  }
  const Target target = targetFor(settings);
  const Sizes sizes = planner::likelySizes(*states.front().program, target.sizes);
  const StageContext context{sizes, memoryLevelsOf(*executorFor(settings), target), target.threads,
                             std::ranges::any_of(sizes, [&](const auto& size) {
                               return !target.sizes.contains(size.first);
                             })};
  std::vector<PlanStage> stages;
  for (const StageSteps& stage : divide(plan, states)) {
    stages.push_back(plainStage(stage, context));
    try {
      runLimited(cancel, engine.timeLimit(), [&] { addNumbers(stages.back(), stage, context); });
    } catch (const TimedOut&) {
      continue; // Its plain reason holds.
    }
  }
  return stages;
}

} // namespace espalier
