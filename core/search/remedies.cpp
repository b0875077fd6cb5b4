#include "core/search/remedies.h"

#include "core/legality/reduction.h"
#include "core/legality/witness.h"
#include "core/search/trial.h"
#include "core/steps/edit.h"

#include <fmt/ranges.h>

namespace espalier {
namespace {

StepCall callOn(std::string_view verb, const State& state, const LoopRef& loop) {
  return makeCall(verb, {loopTarget(state, loop)});
}

/// The position of the step's slope, whether or not a call gives it.
std::optional<std::size_t> slopeOf(const StepCall& call) {
  const std::vector<ArgumentSpec>& declared = call.signature->arguments;
  const auto slope = std::ranges::find(declared, NumberRole::Slope, &ArgumentSpec::role);
  return slope == declared.end() ? std::nullopt
                                 : std::optional<std::size_t>(slope - declared.begin());
}

/// Gives each child of the sequence below a loop a value of that loop of its own, so that what one
/// sweep passes to the next is carried by the loop.
StepCalls staggering(const State& state, const LoopRef& loop) {
  const Path sequence = belowNest(state.tree, loop.band);
  const long count = std::ssize(state.tree.at(sequence).children());
  const std::string target = loopTarget(state, loop);
  StepCalls steps = {makeCall("scale", {target, count})};
  for (int child = 1; child < count; ++child)
    for (const Statement* statement :
         state.program->statementsIn(instancesAt(state.tree, sequence + child + 0)))
      steps.push_back(makeCall("shift", {target, std::to_string(child), statement->name}));
  return steps;
}

/// Fuses all the loops in the sequence below a nest. With `shifting`, each is first shifted as far
/// as it needs.
std::optional<StepCalls> fusionBelow(State state, const LoopRef& top, bool shifting = true) {
  const Path parent = belowNest(state.tree, top.band);
  StepCalls steps;
  while (state.tree.at(parent).branches()) {
    const LoopRef first{parent + 0 + 0};
    const LoopRef second{parent + 1 + 0};
    if (state.tree.at(parent).children().size() < 2 || !state.tree.at(first.band).as<Band>() ||
        !state.tree.at(second.band).as<Band>())
      return std::nullopt;
    std::optional<StepCalls> next = shifting ? shiftToFuse(state, first, second) : StepCalls{};
    if (!next)
      return std::nullopt;
    next->push_back(makeCall("fuse", {loopTarget(state, first), loopTarget(state, second)}));
    for (const StepCall& step : *next)
      state = applyStep(state, steps.emplace_back(step));
  }
  return steps;
}

/// Whether two loops share at least half as many values as the shorter can have.
bool runTogether(const State& state, const LoopRef& a, const LoopRef& b) {
  const auto valuesOf = [&](const LoopRef& loop) {
    return valuesAt(state.tree, loop.band + 0, {loop})
        .intersect_params(state.program->context)
        .range()
        .as_set();
  };
  const auto span = [](const isl::set& values) {
    return greatestOf(allPairs(values, values).deltas(), 0);
  };
  const isl::set first = valuesOf(a);
  const isl::set second = valuesOf(b);
  return span(first.intersect(second)).mul(2).ge(span(first).min(span(second)));
}

class Remedies {
public:
  Remedies(const State& state, const StepCall& aim, const State& refused,
           const std::vector<Violation>& violations)
      : state_(state), aim_(aim), effect_(aim.traits().effect), refused_(refused),
        violations_(violations) {}

  std::vector<Remedy> find() {
    forRepeatedWork();
    forStorage();
    forReductions();
    if (const std::vector<LoopRef> nest = reorderedLoops(state_, aim_); nest.size() > 1)
      forPermuting(nest);
    if (effect_ == Effect::Fuses)
      forFusing(findLoop(state_, aim_.text(0)), findLoop(state_, aim_.text(1)));
    if (effect_ == Effect::RunsOnThreads || effect_ == Effect::RunsInLanes ||
        effect_ == Effect::ClaimsIndependence || effect_ == Effect::Reverses)
      forIndependence(findLoop(state_, aim_.text(0)));
    else
      forMarks();
    forParameters();
    return found_;
  }

private:
  void add(const std::optional<StepCalls>& steps, const std::optional<StepCall>& instead = {}) {
    if (steps && (!steps->empty() || instead))
      found_.push_back({*steps, instead});
  }

  /// Calls `visit` for each dependence that is broken.
  void forEachBroken(const std::function<void(const Violation&, const Dependence&)>& visit) const {
    for (const Violation& violation : violations_)
      for (const Dependence& part : violation.dependences)
        if (!part.reorderable && !part.array.empty() && !part.pairs.is_disjoint(violation.pairs))
          visit(violation, part);
  }

  void forRepeatedWork() {
    std::set<int> repeating;
    forEachBroken([&](const Violation& violation, const Dependence& part) {
      if (part.kind == DependenceKind::Output && violation.source == violation.sink)
        repeating.insert(violation.source);
    });
    for (const int statement : repeating)
      add(StepCalls{makeCall("hoist", {state_.program->statements[statement].name})});
  }

  /// Storage that is only reused can be had anew for each iteration.
  void forStorage() {
    std::set<std::string> overlapping;
    std::map<std::string, std::set<int>> reused; // With the statements that clash on it.
    forEachBroken([&](const Violation& violation, const Dependence& part) {
      if (violation.cause == Witness::Cause::Overlap)
        overlapping.insert(part.array);
      else if (part.kind != DependenceKind::Flow)
        reused[part.array].insert({violation.source, violation.sink});
    });
    StepCalls steps;
    for (const std::string& array : overlapping)
      steps.push_back(makeCall("expand", {array}));
    State now = state_;
    for (const auto& [array, statements] : reused)
      privatize(now, steps, array, statements);
    add(steps);
  }

  /// Privatizes for the innermost loop around the statements that allows it.
  static void privatize(State& state, StepCalls& steps, const std::string& array,
                        const std::set<int>& statements) {
    std::vector<const Statement*> users;
    for (const int index : statements)
      users.push_back(&state.program->statements.at(index));
    for (const LoopRef& loop : loopsAroundAll(state.tree, users)) {
      const StepCall step = makeCall("privatize", {array, loopTarget(state, loop)});
      if (const std::optional<StepOutcome> outcome = tryStep(state, step, adviceLog())) {
        state = outcome->state;
        steps.push_back(step);
        return;
      }
    }
  }

  /// The same step on each of some loops or statements.
  void addForEach(std::string_view verb, const std::set<std::string>& targets) {
    StepCalls steps;
    for (const std::string& target : targets)
      steps.push_back(makeCall(verb, {target}));
    add(steps);
  }

  void forReductions() {
    std::set<std::string> statements;
    forEachBroken([&](const Violation& violation, const Dependence& part) {
      const auto reduces = [&](int index) {
        const std::optional<Reduction> reduction =
            findReduction(refused_.program->statements[index]);
        return reduction && reduction->array == part.array;
      };
      for (const int index : {violation.source, violation.sink})
        if (const Statement& statement = refused_.program->statements[index];
            reduces(violation.source) && reduces(violation.sink) && !statement.reassociated)
          statements.insert(statement.name);
    });
    addForEach("reassociate", statements);
  }

  void forPermuting(const std::vector<LoopRef>& nest) {
    if (const std::optional<std::size_t> slope = slopeOf(aim_))
      forDiamonds(nest, *slope);
    else
      add(skewsToPermute(state_, nest));
    for (std::size_t k = 1; k < nest.size(); ++k)
      add(StepCalls{callOn("reverse", state_, nest[k])});
    add(StepCalls{callOn("distribute", state_, nest.front())});
  }

  void forDiamonds(const std::vector<LoopRef>& pair, std::size_t slope) {
    const std::optional<DiamondFit> fit = fitDiamonds(state_, pair);
    if (!fit)
      return;
    StepCall sloped = aim_;
    sloped.arguments.resize(slope + 1, 1);
    if (std::get<long>(sloped.arguments[slope]) >= fit->slope)
      return add(fit->skew);
    sloped.arguments[slope] = fit->slope;
    add(fit->skew, sloped);
  }

  void forFusing(const LoopRef& first, const LoopRef& second) {
    const std::optional<StepCalls> shift = shiftToFuse(state_, first, second);
    const bool together = shift && runTogether(after(*shift), first, second);
    if (together)
      add(shift);
    for (const LoopRef& loop : {second, first}) {
      StepCalls steps = {callOn("reverse", state_, loop)};
      if (const std::optional<StepCalls> then = shiftToFuse(after(steps), first, second)) {
        steps.insert(steps.end(), then->begin(), then->end());
        if (runTogether(after(steps), first, second))
          add(steps);
      }
    }
    // A shift past the first loop's end is legal, and gains little.
    if (!together)
      add(shift);
    if (second < first)
      add(StepCalls{}, makeCall(*aim_.signature, {aim_.text(1), aim_.text(0)}));
    // What stands between the two may have to go first.
    const Path parent(first.band.begin(), std::ranges::mismatch(first.band, second.band).in1);
    const int position = first.band[parent.size()];
    if (position + 1 < second.band[parent.size()])
      add(StepCalls{
          makeCall("swap", {toString(parent + position), toString(parent + (position + 1))})});
  }

  State after(const StepCalls& steps) const { return applySteps(state_, steps); }

  void forIndependence(const LoopRef& loop) {

    add(shiftsToAlign(state_, loop));
    add(StepCalls{callOn("distribute", state_, loop)});
    if (effect_ == Effect::Reverses)
      return;
    // A wavefront frees the inner of two loops; to free the outer, the two first change places.
    const std::vector<LoopRef> around = loopsAround(state_.tree, loop);
    const std::vector<LoopRef> nest = perfectNest(state_.tree, loop);
    if (!around.empty() && perfectNest(state_.tree, around.back()).size() > 1)
      addWavefront({around.back(), loop}, false);
    if (nest.size() > 1)
      addWavefront({loop, nest[1]}, true);
  }

  void addWavefront(const std::vector<LoopRef>& pair, bool swapped) {
    std::optional<StepCalls> steps = skewsToPermute(state_, pair);
    if (!steps)
      return;
    const std::string outer = loopTarget(state_, pair[0]);
    const std::string inner = loopTarget(state_, pair[1]);
    if (swapped) {
      steps->push_back(makeCall("interchange", {outer, inner}));
      add(steps);
    }
    const StepCall wavefront = makeCall("wavefront", {swapped ? inner : outer});
    if (effect_ == Effect::RunsOnThreads)
      return add(steps, wavefront);
    steps->push_back(wavefront);
    steps->push_back(makeCall("sequential", {swapped ? outer : inner}));
    add(steps);
  }

  /// Whether the step leaves the mark of a loop on `later`: that is the same loop, or the step has
  /// made it from one that it names or reorders.
  bool passesMarkTo(const Loop& marked, const Loop& later) const {
    const auto has = [&](const std::vector<LoopRef>& loops, LoopId id) {
      return std::ranges::any_of(
          loops, [&](const LoopRef& loop) { return loopAt(state_.tree, loop).has(id); });
    };
    if (has(allLoops(state_.tree), later.id()))
      return later.has(marked.id());
    std::vector<LoopRef> sources = reorderedLoops(state_, aim_);
    if (aim_.spec(0).kind == ArgumentKind::Loop)
      sources.push_back(findLoop(state_, aim_.text(0)));
    return has(sources, marked.id());
  }

  /// A mark from an earlier step may be all that is in the way.
  void forMarks() {
    std::set<std::string> loops;
    for (const Violation& violation : violations_)
      if (violation.cause == Witness::Cause::Unordered && violation.loop && violation.claim.empty())
        for (const LoopRef& loop : allLoops(state_.tree))
          if (const Loop& own = loopAt(state_.tree, loop);
              (own.parallel || own.vector) &&
              passesMarkTo(own, loopAt(refused_.tree, *violation.loop)))
            loops.insert(loopTarget(state_, loop));
    addForEach("sequential", loops);
  }

  /// An assumption helps only if it leaves every loop as long as it can be now.
  void forParameters() {
    const Program& program = *state_.program;
    const isl::set legal = program.context.subtract(whereViolated(violations_)).coalesce();
    std::vector<std::string> conditions;
    legal.foreach_basic_set([&](isl::basic_set part) {
      const auto staysLong = [&](const Statement& statement) {
        const isl::set all = statement.domain.intersect_params(program.context);
        const isl::set left = all.intersect_params(part);
        const isl::set spans = allPairs(left, left).deltas();
        const isl::set fullSpans = allPairs(all, all).deltas();
        for (int position = 0; position < static_cast<int>(all.tuple_dim()); ++position)
          if (!greatestOf(spans, position).eq(greatestOf(fullSpans, position)))
            return false;
        return left.is_empty() == all.is_empty();
      };
      if (std::ranges::all_of(program.statements, staysLong))
        conditions.push_back(
            conditionText(isl::set(part)
                              .gist(program.context)
                              .gist(parameterValues(state_.tree.as<Domain>()->instances))));
    });
    // Ranges come before single values, and positive ones before negative.
    std::ranges::sort(conditions, {}, [](const std::string& text) {
      return std::tuple(text.find(" = ") != std::string::npos, text.find("<=") != std::string::npos,
                        text);
    });
    for (const std::string& condition : conditions)
      add(StepCalls{makeCall("assume", {condition})});
  }

  const State& state_;
  const StepCall& aim_;
  Effect effect_;
  const State& refused_;
  const std::vector<Violation>& violations_;
  std::vector<Remedy> found_;
};

} // namespace

std::vector<Remedy> remediesForViolations(const State& state, const StepCall& aim,
                                          const State& refused,
                                          const std::vector<Violation>& violations) {
  // What a step that changes the program breaks is not in terms of the program before it.
  return refused.program == state.program ? Remedies(state, aim, refused, violations).find()
                                          : std::vector<Remedy>{};
}

std::vector<Remedy> remediesForMisfit(const State& state, const StepCall& aim,
                                      const StepCalls& suggested) {
  std::vector<Remedy> found;
  if (suggested.empty())
    return found;
  found.push_back({suggested});
  const StepCall& first = suggested.front();
  if (first.traits().effect == Effect::Distributes) {
    const LoopRef loop = findLoop(state, first.text(0));
    if (const std::optional<StepCalls> steps = fusionBelow(state, loop))
      found.push_back({*steps});
    // Diamonds need every dependence to be carried by their time loop.
    if (slopeOf(aim)) {
      StepCalls steps = staggering(state, loop);
      if (const std::optional<StepCalls> fusion =
              fusionBelow(applySteps(state, steps), loop, false)) {
        steps.insert(steps.end(), fusion->begin(), fusion->end());
        found.push_back({steps});
      }
    }
  }
  if (first.traits().effect == Effect::Fuses && aim.traits().effect == Effect::Fuses)
    if (std::optional<StepCalls> steps =
            shiftToFuse(state, findLoop(state, first.text(0)), findLoop(state, first.text(1)));
        steps && !steps->empty()) {
      steps->push_back(first);
      found.push_back({*steps});
    }
  return found;
}

} // namespace espalier
