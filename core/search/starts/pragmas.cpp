#include "core/legality/checker.h"
#include "core/legality/properties.h"
#include "core/legality/reduction.h"
#include "core/legality/source_promises.h"
#include "core/model/names.h"
#include "core/search/starts/openmp.h"
#include "core/search/starts/starts.h"
#include "core/steps/catalog.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <numeric>
#include <ranges>

namespace espalier {
namespace {

using Kind = LoopDirective::Kind;
using Pragmas = std::vector<const SourcePragma*>;

/// The source's loops that have pragmas, each after those inside it.
std::vector<std::pair<LoopRef, Pragmas>> pragmasOf(const Tree& root, const Input& input) {
  std::map<int, Pragmas> byLine;
  for (const SourcePragma& pragma : input.file.pragmas)
    byLine[pragma.nextLine].push_back(&pragma);
  std::vector<std::pair<LoopRef, Pragmas>> found;
  for (const LoopRef& loop : allLoops(root))
    if (const Loop& own = loopAt(root, loop); own.tileSize == 0)
      if (const auto entry = byLine.extract(own.lines.first))
        found.emplace_back(loop, entry.mapped());
  std::ranges::sort(found, {}, [&](const auto& entry) {
    return std::pair(-std::ssize(loopsAround(root, entry.first)), entry.first);
  });
  return found;
}

/// Turns the pragmas of one loop after another into steps. As in OpenMP, a pragma applies to the
/// outermost loop that the pragmas after it leave.
class Translator {
public:
  explicit Translator(const State& state)
      : original_(state.with(state.program->reference)), state_(state) {}

  const Tree& source() const { return original_.tree; }

  void translate(const LoopRef& loop, const Pragmas& pragmas) {
    source_ = loop;
    depth_.reset();
    for (const SourcePragma* pragma : std::views::reverse(pragmas)) {
      const std::string subject = fmt::format("#pragma {}", pragma->text);
      fault_.clear();
      plan_.notes.push_back(
          fmt::format("Line {}: {} {}.", pragma->line, subject, outcomeOf(*pragma)));
      if (!fault_.empty() && plan_.whyIllegal.empty())
        plan_.whyIllegal =
            fmt::format("as {} is written at line {}, {}", subject, pragma->line, fault_);
    }
  }

  const CallPlan& plan() const { return plan_; }

private:
  /// Takes all the steps of a pragma or none, and says which.
  std::string outcomeOf(const SourcePragma& pragma) {
    if (!pragma.fault.empty())
      return "is left out: " + pragma.fault;
    const State before = state_;
    const auto count = std::ssize(plan_.steps);
    try {
      for (const LoopDirective& directive : pragma.directives)
        translate(directive);
    } catch (const NotApplicable& refusal) {
      state_ = before;
      plan_.steps.resize(count);
      return fmt::format("is left out: {}", refusal.what());
    }
    if (!fault_.empty())
      return "is illegal as written: " + fault_;
    const StepCalls taken(plan_.steps.begin() + count, plan_.steps.end());
    return taken.empty() ? "asks for nothing that a step does"
                         : fmt::format("becomes {}", fmt::join(toStrings(taken), "; "));
  }

  /// The loop at hand and those perfectly nested in it, `count` in all.
  std::vector<LoopRef> nest(std::size_t count) {
    const Loop& source = loopAt(original_.tree, source_);
    std::vector<const Statement*> statements =
        state_.program->statementsIn(instancesAt(original_.tree, source_.band));
    statements.resize(std::min<std::size_t>(statements.size(), 1));
    const std::vector<LoopRef> around = loopsAroundAll(state_.tree, statements);
    if (!depth_)
      for (const LoopRef& loop : around)
        if (loopAt(state_.tree, loop).has(source.id()))
          depth_ = loopsAround(state_.tree, loop).size();
    if (!depth_ || *depth_ >= around.size())
      throw NotApplicable(fmt::format("other steps have taken the loop {} apart", source.name()));
    std::vector<LoopRef> loops = perfectNest(state_.tree, around[around.size() - 1 - *depth_]);
    if (loops.size() < count)
      throw NotApplicable(fmt::format("it needs {} perfectly nested loops", count));
    loops.resize(count);
    return loops;
  }

  LoopRef loop(std::size_t inner = 0) { return nest(inner + 1).back(); }
  /// How a step names the loop at hand, or one that is perfectly nested in it.
  std::string target(std::size_t inner = 0) { return loopTarget(state_, loop(inner)); }

  void take(const StepCall& step) {
    state_ = applyStep(state_, step);
    plan_.steps.push_back(step);
  }

  void take(std::string_view verb, const std::string& target,
            const std::vector<long>& numbers = {}) {
    std::vector<Argument> arguments = {target};
    arguments.insert(arguments.end(), numbers.begin(), numbers.end());
    take(makeCall(verb, arguments));
  }

  void translate(const LoopDirective& directive) {
    switch (directive.kind) {
    case Kind::OpenMp:
      return runConcurrently(directive);
    case Kind::Vectorize:
      if (directive.reassociates)
        reassociate([](const std::string&) { return true; });
      return take("vectorize", target());
    case Kind::Tile:
      return tile(directive.numbers);
    case Kind::Permute:
      return permute(directive.numbers);
    case Kind::Reverse:
      associate(1);
      return take("reverse", target());
    case Kind::Unroll:
      return take("unroll", target(), directive.numbers);
    case Kind::UnrollAndJam:
      return take("unroll-jam", target(), directive.numbers);
    case Kind::Distribute:
      return take("distribute", target());
    }
  }

  /// OpenMP makes the iterators private of the loops that a directive is about.
  void associate(std::size_t count) {
    for (const LoopRef& loop : nest(count))
      associated_.insert(loopAt(state_.tree, loop).id());
  }

  void tile(const std::vector<long>& iterations) {
    associate(iterations.size());
    std::vector<long> sizes;
    for (const long count : iterations) {
      const TileAlignment aligned = alignTiles(state_, loop(sizes.size()), count);
      for (const StepCall& step : aligned.steps)
        take(step);
      sizes.push_back(aligned.size);
    }
    take("tile", target(), sizes);
  }

  /// `wanted` lists the loops' old positions, from 1.
  void permute(const std::vector<long>& wanted) {
    std::vector<long> now(wanted.size());
    std::iota(now.begin(), now.end(), 1);
    if (!std::ranges::is_permutation(wanted, now))
      throw NotApplicable("it must name each loop once");
    associate(wanted.size());
    for (std::size_t place = 0; place < now.size(); ++place) {
      const std::size_t from = std::ranges::find(now, wanted[place]) - now.begin();
      if (from != place)
        take(makeCall("interchange", {target(place), target(from)}));
      std::swap(now[place], now[from]);
    }
  }

  /// Frees the loop's floating-point reductions into the chosen variables.
  void reassociate(const std::function<bool(const std::string&)>& chosen) {
    const std::shared_ptr<const Program> program = state_.program;
    for (const Statement* statement : program->statementsIn(instancesAt(state_.tree, loop().band)))
      if (const auto reduction = findReduction(*statement);
          reduction && !reorderableReduction(*statement) &&
          chosen(program->array(reduction->array).label))
        take("reassociate", statement->name);
  }

  /// Iterators are no arrays, and a variable that is only read needs no copies.
  void privatize(const std::string& variable) {
    const Array* array = state_.program->findArray(variable);
    const auto writes = [&](const Statement* statement) { return statement->writes(array->name); };
    if (array && std::ranges::any_of(
                     state_.program->statementsIn(instancesAt(state_.tree, loop().band)), writes))
      take(makeCall("privatize", {array->name, target()}));
  }

  /// Steps give each thread its own iterators, but OpenMP only those that it is told of.
  std::string whyCountersRace(const LoopDirective& directive) const {
    const std::vector<const LoopDescription*> source = sourceNest(original_, source_);
    if (source.empty())
      return {};
    for (const std::string& counter : source.back()->outerCounters) {
      const auto isAssociated = [&](const LoopRef& loop) {
        const Loop& own = loopAt(original_.tree, loop);
        return isPrefix(source_.band, loop.band) && own.name() == counter &&
               associated_.contains(own.id());
      };
      if (std::ranges::count(directive.variables, counter, &DataClause::variable) == 0 &&
          std::ranges::none_of(allLoops(original_.tree), isAssociated))
        return fmt::format("all threads share {0}, and each assigns it. Declare it in the loop, or "
                           "write: private({0})",
                           counter);
    }
    return {};
  }

  /// Marks take a directive at its word, but here it is the word that is judged.
  std::string whyItMayRace() {
    const std::optional<Violation> race = takesDirectivesWord(state_, loop());
    if (!race)
      return {};
    const Array* array = state_.program->findArray(race->dependences.front().array);
    return fmt::format(
        "two iterations of {} could use the same {} at once in {}, and only the data can tell",
        loopAt(state_.tree, loop()).name(), array ? "element of " + array->label : "memory",
        state_.program->statements[race->sink].name);
  }

  void runConcurrently(const LoopDirective& directive) {
    const std::size_t count = directive.collapse;
    associate(count);
    for (const DataClause& clause : directive.variables) {
      if (clause.kind == DataClause::Kind::Reduction)
        reassociate([&](const std::string& variable) { return variable == clause.variable; });
      else if (clause.kind != DataClause::Kind::Linear)
        privatize(clause.variable);
    }
    fault_ = whyReductionsFail(state_, nest(count), directive);
    if (directive.threads && fault_.empty())
      fault_ = whyCountersRace(directive);
    if (directive.threads)
      take("parallel", target());
    if (directive.threads && fault_.empty())
      fault_ = whyItMayRace();
    if (directive.lanes && count == 1)
      vectorizeWithin(directive.safeLength);
    else if (directive.lanes)
      take("vectorize", target(count - 1));
    // Only the outermost goes to the threads, but the pragma claims that all could.
    for (std::size_t inner = 0; count > 1 && inner < count; ++inner)
      if (const Loop& own = loopAt(state_.tree, loop(inner)); !own.parallel && !own.vector)
        take("set-coincident", target(inner));
  }

  /// Iterations that are at least `safeLength` apart may depend on each other, if that is not 0.
  void vectorizeWithin(long safeLength) {
    const long size = safeLength == 0 ? 0 : safeLength * strideOf(state_, loop());
    const std::optional<long> shortest =
        size == 0 ? std::nullopt : shortestDependence(state_, loop());
    if (!shortest || *shortest < size)
      return take("vectorize", target());
    take("tile", target(), {size});
    take("vectorize", target(1));
  }

  State original_;
  State state_;
  CallPlan plan_;
  std::set<LoopId> associated_;
  LoopRef source_;                   ///< The loop at hand, in the reference order.
  std::optional<std::size_t> depth_; ///< Where it was when its first pragma applied.
  std::string fault_;                ///< Of the pragma at hand.
};

std::string whyNoPragmas(const State& state, const Input& input) {
  if (!isCompiled(input.path) && !input.origin)
    return "the input has no C source";
  return pragmasOf(state.program->reference, input).empty() ? "no loop of the region has a pragma"
                                                            : "";
}

CallPlan planPragmas(const State& state, Arguments&, const PlanContext& context) {
  Translator translator(state);
  for (const auto& [loop, pragmas] : pragmasOf(translator.source(), context.input))
    translator.translate(loop, pragmas);
  return translator.plan();
}

} // namespace

bool transformsIllegally(const State& original, const Input& input) {
  const auto keepsOrder = [](const SourcePragma* pragma) {
    return std::ranges::none_of(pragma->directives, [](const LoopDirective& directive) {
      return directive.kind == Kind::Tile || directive.kind == Kind::Permute ||
             directive.kind == Kind::Reverse;
    });
  };
  Translator translator(original);
  for (auto [loop, pragmas] : pragmasOf(translator.source(), input)) {
    std::erase_if(pragmas, keepsOrder);
    translator.translate(loop, pragmas);
  }
  return !translator.plan().steps.empty() &&
         !isAccepted(applySteps(original, translator.plan().steps));
}

AutomaticStep pragmasStep() {
  return {
      automaticSignature(
          "pragmas",
          "Takes the steps that the source's clang and OpenMP loop pragmas ask for, so that each "
          "gets a verdict."),
      whyNoPragmas, planPragmas, 1};
}

} // namespace espalier
