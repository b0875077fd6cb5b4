#include "core/search/remedies.h"

#include "core/legality/reduction.h"
#include "core/legality/witness.h"
#include "core/steps/catalog.h"
#include "core/steps/edit.h"

#include <fmt/ranges.h>

#include <numeric>
#include <sstream>

namespace espalier {
namespace {

/// The loops that the step would reorder, or none if it is not that kind of step.
std::vector<LoopRef> nestToPermute(const State& state, const Aim& aim) {
  const std::string& verb = aim.verb();
  if (verb != "tile" && verb != "interchange" && verb != "hoist" && verb != "sink" &&
      verb != "unroll-jam" && verb != "wavefront" && verb != "set-permutable")
    return {};
  if (verb == "hoist" && matchingLoops(state, aim.words[1]).empty())
    return {};
  const LoopRef loop = verb == "set-permutable" ? LoopRef{findNode(state, aim.words[1])}
                                                : findLoop(state, aim.words[1]);
  const LoopRef other = verb == "interchange" ? findLoop(state, aim.words[2])
                        : verb == "hoist"     ? loopsAround(state.tree, loop).back()
                                              : loop;
  std::vector<LoopRef> nest = perfectNest(state.tree, std::min(loop, other));
  std::size_t size = nest.size();
  if (loop != other)
    size = std::ranges::find(nest, std::max(loop, other)) - nest.begin() + 1;
  else if (verb == "tile")
    size = aim.words.size() - 2;
  else if (verb == "wavefront")
    size = 2;
  nest.resize(size <= nest.size() ? size : 0);
  return nest;
}

/// Fuses all the loops in the sequence below a nest, each shifted as far as it needs.
std::optional<StepTexts> fusionBelow(State state, const LoopRef& top) {
  const Path parent = belowNest(state.tree, top.band);
  StepTexts steps;
  while (state.tree.at(parent).branches()) {
    const LoopRef first{parent + 0 + 0};
    const LoopRef second{parent + 1 + 0};
    if (state.tree.at(parent).children().size() < 2 || !state.tree.at(first.band).as<Band>() ||
        !state.tree.at(second.band).as<Band>())
      return std::nullopt;
    std::optional<StepTexts> next = shiftToFuse(state, first, second);
    if (!next)
      return std::nullopt;
    next->push_back(fmt::format("fuse {} {}", loopTarget(state, first), loopTarget(state, second)));
    for (const std::string& step : *next)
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
  Remedies(const State& state, const Aim& aim, const State& refused,
           const std::vector<Violation>& violations)
      : state_(state), aim_(aim), refused_(refused), violations_(violations) {}

  std::vector<Remedy> find() {
    forRepeatedWork();
    forStorage();
    forReductions();
    if (const std::vector<LoopRef> nest = nestToPermute(state_, aim_); nest.size() > 1)
      forPermuting(nest);
    if (aim_.verb() == "fuse")
      forFusing(findLoop(state_, aim_.words[1]), findLoop(state_, aim_.words[2]));
    if (aim_.verb() == "parallel" || aim_.verb() == "vectorize" ||
        aim_.verb() == "set-coincident" || aim_.verb() == "reverse")
      forIndependence(findLoop(state_, aim_.words[1]));
    else
      forMarks();
    forParameters();
    return found_;
  }

private:
  void add(const std::optional<StepTexts>& steps, const std::optional<Aim>& instead = {}) {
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
      add(StepTexts{"hoist " + state_.program->statements[statement].name});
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
    StepTexts steps;
    for (const std::string& array : overlapping)
      steps.push_back("expand " + array);
    State now = state_;
    for (const auto& [array, statements] : reused)
      if (const std::optional<std::string> step = privatizing(now, array, statements))
        now = applyStep(now, steps.emplace_back(*step));
    add(steps);
  }

  /// Privatizes for the innermost loop around the statements that allows it.
  static std::optional<std::string> privatizing(const State& state, const std::string& array,
                                                const std::set<int>& statements) {
    std::vector<const Statement*> users;
    for (const int index : statements)
      users.push_back(&state.program->statements.at(index));
    for (const LoopRef& loop : loopsAroundAll(state.tree, users))
      if (std::string step = fmt::format("privatize {} {}", array, loopTarget(state, loop));
          applies(state, step))
        return step;
    return std::nullopt;
  }

  static bool applies(const State& state, const std::string& step) {
    try {
      applyStep(state, step);
      return true;
    } catch (const NotApplicable&) {
      return false;
    }
  }

  void forReductions() {
    std::set<std::string> steps;
    forEachBroken([&](const Violation& violation, const Dependence& part) {
      const auto reduces = [&](int index) {
        const std::optional<Reduction> reduction =
            findReduction(*refused_.program, refused_.program->statements[index]);
        return reduction && reduction->array == part.array;
      };
      for (const int index : {violation.source, violation.sink})
        if (const Statement& statement = refused_.program->statements[index];
            reduces(violation.source) && reduces(violation.sink) && !statement.reassociated)
          steps.insert("reassociate " + statement.name);
    });
    add(StepTexts(steps.begin(), steps.end()));
  }

  void forPermuting(const std::vector<LoopRef>& nest) {
    add(skewsToPermute(state_, nest));
    for (std::size_t k = 1; k < nest.size(); ++k)
      add(StepTexts{"reverse " + loopTarget(state_, nest[k])});
    add(StepTexts{"distribute " + loopTarget(state_, nest.front())});
  }

  void forFusing(const LoopRef& first, const LoopRef& second) {
    const std::optional<StepTexts> shift = shiftToFuse(state_, first, second);
    const bool together = shift && runTogether(after(*shift), first, second);
    if (together)
      add(shift);
    for (const LoopRef& loop : {second, first}) {
      StepTexts steps = {"reverse " + loopTarget(state_, loop)};
      if (const std::optional<StepTexts> then = shiftToFuse(after(steps), first, second)) {
        steps.insert(steps.end(), then->begin(), then->end());
        if (runTogether(after(steps), first, second))
          add(steps);
      }
    }
    // A shift past the first loop's end is legal, and gains little.
    if (!together)
      add(shift);
    if (second < first)
      add(StepTexts{}, Aim(fmt::format("fuse {} {}", aim_.words[2], aim_.words[1])));
    // What stands between the two may have to go first.
    const Path parent(first.band.begin(), std::ranges::mismatch(first.band, second.band).in1);
    const int position = first.band[parent.size()];
    if (position + 1 < second.band[parent.size()])
      add(StepTexts{fmt::format("swap {} {}", toString(parent + position),
                                toString(parent + (position + 1)))});
  }

  State after(const StepTexts& steps) const {
    return std::accumulate(steps.begin(), steps.end(), state_, applyStep);
  }

  void forIndependence(const LoopRef& loop) {
    const std::string target = loopTarget(state_, loop);
    add(shiftsToAlign(state_, loop));
    add(StepTexts{"distribute " + target});
    if (aim_.verb() == "reverse")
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
    std::optional<StepTexts> steps = skewsToPermute(state_, pair);
    if (!steps)
      return;
    const std::string outer = loopTarget(state_, pair[0]);
    const std::string inner = loopTarget(state_, pair[1]);
    if (swapped) {
      steps->push_back(fmt::format("interchange {} {}", outer, inner));
      add(steps);
    }
    const Aim wavefront("wavefront " + (swapped ? inner : outer));
    if (aim_.verb() == "parallel")
      return add(steps, wavefront);
    steps->push_back(wavefront.text());
    steps->push_back("sequential " + (swapped ? outer : inner));
    add(steps);
  }

  /// A mark from an earlier step may be all that is in the way.
  void forMarks() {
    std::set<std::string> steps;
    for (const Violation& violation : violations_)
      if (violation.cause == Witness::Cause::Unordered && violation.loop && violation.claim.empty())
        for (const LoopRef& loop : allLoops(state_.tree))
          if (const Loop& own = loopAt(state_.tree, loop);
              (own.parallel || own.vector) &&
              std::ranges::any_of(
                  loopAt(refused_.tree, *violation.loop).names,
                  [&](const std::string& name) { return name.starts_with(own.name()); }))
            steps.insert("sequential " + loopTarget(state_, loop));
    add(StepTexts(steps.begin(), steps.end()));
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
      add(StepTexts{"assume " + condition});
  }

  const State& state_;
  const Aim& aim_;
  const State& refused_;
  const std::vector<Violation>& violations_;
  std::vector<Remedy> found_;
};

} // namespace

Aim::Aim(const std::string& step) {
  std::istringstream in(step);
  words.assign(std::istream_iterator<std::string>(in), {});
  if (words.empty())
    words.emplace_back();
}

std::string Aim::text() const {
  return fmt::format("{}", fmt::join(words, " "));
}

std::vector<Remedy> remediesForViolations(const State& state, const Aim& aim, const State& refused,
                                          const std::vector<Violation>& violations) {
  // What a step that changes the program breaks is not in terms of the program before it.
  return refused.program == state.program ? Remedies(state, aim, refused, violations).find()
                                          : std::vector<Remedy>{};
}

std::vector<Remedy> remediesForMisfit(const State& state, const Aim& aim,
                                      const StepTexts& suggested) {
  std::vector<Remedy> found;
  if (suggested.empty())
    return found;
  found.push_back({suggested});
  const Aim first(suggested.front());
  if (first.verb() == "distribute")
    if (const std::optional<StepTexts> steps = fusionBelow(state, findLoop(state, first.words[1])))
      found.push_back({*steps});
  if (first.verb() == "fuse" && aim.verb() == "fuse")
    if (std::optional<StepTexts> steps =
            shiftToFuse(state, findLoop(state, first.words[1]), findLoop(state, first.words[2]));
        steps && !steps->empty()) {
      steps->push_back(first.text());
      found.push_back({*steps});
    }
  return found;
}

} // namespace espalier
