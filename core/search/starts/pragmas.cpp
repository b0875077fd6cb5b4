#include "core/legality/properties.h"
#include "core/legality/reduction.h"
#include "core/model/names.h"
#include "core/search/starts/source_pragmas.h"
#include "core/search/starts/starts.h"
#include "core/search/step_table.h"
#include "core/steps/catalog.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <numeric>
#include <ranges>

namespace espalier {
namespace {

using Words = std::vector<std::string>;

const Clause* findClause(const TextPragma& pragma, const std::string& name) {
  const auto found = std::ranges::find(pragma.clauses, name, &Clause::name);
  return found == pragma.clauses.end() ? nullptr : &*found;
}

/// The first argument of a clause; empty if it has none, or is not there.
std::string argumentOf(const TextPragma& pragma, const std::string& name) {
  const Clause* clause = findClause(pragma, name);
  return clause && !clause->arguments.empty() ? clause->arguments.front() : "";
}

/// `#pragma unroll 4` or `#pragma unroll(4)`
std::string factorOf(const TextPragma& pragma, const std::string& name) {
  return pragma.clauses.back().name == name ? argumentOf(pragma, name) : pragma.clauses.back().name;
}

/// The source's loops that have pragmas, each after those inside it.
std::vector<std::pair<LoopRef, std::vector<TextPragma>>> pragmasOf(const Program& program,
                                                                   const Input& input) {
  auto byLine = pragmasByLine(input.origin ? input.origin->text : input.text, input.flags);
  std::vector<std::pair<LoopRef, std::vector<TextPragma>>> found;
  for (const LoopRef& loop : allLoops(program.reference)) {
    auto entry = byLine.extract(loopAt(program.reference, loop).lines.first);
    if (!entry)
      continue;
    std::erase_if(entry.mapped(), [](const TextPragma& pragma) {
      return pragma.clauses.empty() || pragma.text == "scop" || pragma.text == "endscop";
    });
    if (!entry.mapped().empty())
      found.emplace_back(loop, entry.mapped());
  }
  std::ranges::sort(found, {}, [&](const auto& entry) {
    return std::pair(-std::ssize(loopsAround(program.reference, entry.first)), entry.first);
  });
  return found;
}

/// Turns the pragmas of one loop after another into steps. As in OpenMP, a pragma applies to the
/// outermost loop that the pragmas after it leave.
class Translator {
public:
  explicit Translator(const State& state) : source_(state.program), state_(state) {}

  void translate(const LoopRef& loop, const std::vector<TextPragma>& pragmas) {
    statement_ = source_->statementsIn(instancesAt(source_->reference, loop.band)).at(0)->name;
    std::optional<std::size_t> depth;
    for (const TextPragma& pragma : std::views::reverse(pragmas)) {
      const auto before = std::ssize(plan_.steps);
      std::string outcome;
      try {
        if (!depth) {
          const std::string& name = loopAt(source_->reference, loop).name();
          depth = loopsAround(state_.tree, findLoop(state_, statement_ + ":" + name)).size();
        }
        depth_ = *depth;
        translate(pragma);
        outcome = std::ssize(plan_.steps) == before
                      ? "asks for nothing that a step does"
                      : fmt::format("becomes {}", fmt::join(toStrings({plan_.steps.begin() + before,
                                                                       plan_.steps.end()}),
                                                            "; "));
      } catch (const NotApplicable& refusal) {
        outcome = fmt::format("is left out: {}", refusal.what());
      }
      plan_.notes.push_back(fmt::format("Line {}: #pragma {}{} {}.", pragma.line, pragma.text,
                                        pragma.conditional ? ", taken to be switched on," : "",
                                        outcome));
    }
  }

  const CallPlan& plan() const { return plan_; }

private:
  LoopRef loop() const { return findLoop(state_, fmt::format("{}:{}", statement_, depth_)); }

  /// How a step names the loop, or one that is perfectly nested in it.
  std::string target(std::size_t inner = 0) const {
    const std::vector<LoopRef> nest = perfectNest(state_.tree, loop());
    if (inner >= nest.size())
      throw NotApplicable(fmt::format("it needs {} perfectly nested loops", inner + 1));
    return loopTarget(state_, nest[inner]);
  }

  void take(const std::string& verb, const std::string& arguments) {
    const StepCall step = parseStep(verb + " " + arguments);
    state_ = applyStep(state_, step);
    plan_.steps.push_back(step);
  }

  std::size_t count(const std::string& text) const {
    const long number = std::strtol(text.c_str(), nullptr, 10);
    requireInRange(arg::integer("count", "N", "a count of loops", 1, 100), number);
    return number;
  }

  void translate(const TextPragma& pragma) {
    const std::string& first = pragma.clauses.front().name;
    if (first == "omp")
      openMp(pragma);
    else if (first == "clang" && findClause(pragma, "loop"))
      clangLoop(pragma);
    else if (findClause(pragma, "ivdep"))
      take("vectorize", target());
    else if (first == "unroll" || (first == "GCC" && findClause(pragma, "unroll")))
      unroll("unroll", factorOf(pragma, "unroll"));
    else if (first == "unroll_and_jam")
      unroll("unroll-jam", factorOf(pragma, first).empty() ? "4" : factorOf(pragma, first));
  }

  void unroll(const std::string& verb, const std::string& factor) {
    if (factor != "0" && factor != "1")
      take(verb, target() + " " + factor);
  }

  void clangLoop(const TextPragma& pragma) {
    const std::string vectorize = argumentOf(pragma, "vectorize");
    const std::string width = argumentOf(pragma, "vectorize_width");
    if (vectorize != "disable" && width != "1" && !(vectorize + width).empty()) {
      // With this pragma, clang allows itself to reorder reductions.
      reassociate([](const std::string&) { return true; });
      take("vectorize", target());
    }
    const std::string unrolling = argumentOf(pragma, "unroll");
    if (findClause(pragma, "unroll_count"))
      unroll("unroll", argumentOf(pragma, "unroll_count"));
    else if (unrolling == "full" || unrolling == "enable")
      unroll("unroll", unrolling == "full" ? "" : "4");
    if (argumentOf(pragma, "distribute") == "enable")
      take("distribute", target());
  }

  void openMp(const TextPragma& pragma) {
    const std::string partial = argumentOf(pragma, "partial");
    if (const Clause* sizes = findClause(pragma, "sizes"); sizes && findClause(pragma, "tile"))
      take("tile", fmt::format("{} {}", target(), fmt::join(sizes->arguments, " ")));
    else if (findClause(pragma, "unroll"))
      unroll("unroll", findClause(pragma, "full") ? "" : partial.empty() ? "4" : partial);
    else if (const Clause* order = findClause(pragma, "permutation"))
      permute(order->arguments);
    else if (findClause(pragma, "interchange"))
      permute({"2", "1"});
    else if (findClause(pragma, "reverse"))
      take("reverse", target());
    else if (findClause(pragma, "for") || findClause(pragma, "simd"))
      concurrent(pragma);
  }

  /// `order` lists the loops' old positions, from 1.
  void permute(const Words& order) {
    std::vector<std::size_t> wanted;
    for (const std::string& position : order)
      wanted.push_back(count(position));
    std::vector<std::size_t> now(wanted.size());
    std::iota(now.begin(), now.end(), 1);
    if (!std::ranges::is_permutation(wanted, now))
      throw NotApplicable("it must name each loop once");
    for (std::size_t place = 0; place < now.size(); ++place) {
      const std::size_t from = std::ranges::find(now, wanted[place]) - now.begin();
      if (from != place)
        take("interchange", target(place) + " " + target(from));
      std::swap(now[place], now[from]);
    }
  }

  /// Frees the loop's floating-point reductions into the chosen variables.
  void reassociate(const std::function<bool(const std::string&)>& chosen) {
    const std::shared_ptr<const Program> program = state_.program;
    for (const Statement* statement : program->statementsIn(instancesAt(state_.tree, loop().band)))
      if (const auto reduction = findReduction(*program, *statement);
          reduction && !reorderableReduction(*program, *statement) &&
          chosen(program->array(reduction->array).label))
        take("reassociate", statement->name);
  }

  void concurrent(const TextPragma& pragma) {
    for (const Clause& clause : pragma.clauses) {
      if (clause.name == "reduction")
        reassociate([&](const std::string& variable) {
          return std::ranges::any_of(clause.arguments, [&](const std::string& listed) {
            return listed.substr(0, listed.find('[')) == variable;
          });
        });
      // Iterators are no arrays, and private already.
      if (clause.name == "private" || clause.name == "lastprivate")
        for (const std::string& variable : clause.arguments)
          if (state_.program->findArray(variable))
            take("privatize", variable + " " + target());
    }
    const std::string collapse = argumentOf(pragma, "collapse");
    const std::size_t loops = collapse.empty() ? 1 : count(collapse);
    if (findClause(pragma, "for"))
      take("parallel", target());
    if (findClause(pragma, "simd"))
      take("vectorize", target(loops - 1));
    // Only the outermost goes to the threads, but the pragma claims that all could.
    for (std::size_t inner = 0; loops > 1 && inner < loops; ++inner)
      if (const Loop& own = loopAt(state_.tree, findLoop(state_, target(inner)));
          !own.parallel && !own.vector)
        take("set-coincident", target(inner));
  }

  std::shared_ptr<const Program> source_;
  State state_;
  CallPlan plan_;
  std::string statement_; ///< The loop at hand is around this statement, at this depth.
  std::size_t depth_ = 0;
};

std::string whyNoPragmas(const State& state, const Input& input) {
  if (input.kind != InputKind::C && !input.origin)
    return "the input has no C source";
  return pragmasOf(*state.program, input).empty() ? "no loop of the region has a pragma" : "";
}

CallPlan planPragmas(const State& state, Arguments&, const PlanContext& context) {
  Translator translator(state);
  for (const auto& [loop, pragmas] : pragmasOf(*state.program, context.input))
    translator.translate(loop, pragmas);
  return translator.plan();
}

} // namespace

AutomaticStep pragmasStep() {
  return {
      automaticSignature(
          "pragmas",
          "Takes the steps that the source's clang and OpenMP loop pragmas ask for, so that each "
          "gets a verdict."),
      whyNoPragmas, planPragmas};
}

} // namespace espalier
