#include "core/engine/engine.h"

#include "core/engine/model_view.h"
#include "core/engine/offers.h"
#include "core/engine/tree_view.h"
#include "core/legality/checker.h"
#include "core/model/isl_context.h"
#include "core/model/names.h"
#include "core/print/assembly.h"
#include "core/search/automatic.h"
#include "core/search/log.h"
#include "core/search/repairs.h"
#include "core/search/starts/source_marks.h"
#include "core/search/step_table.h"
#include "core/search/suggest.h"
#include "core/steps/catalog.h"

#include <fmt/format.h>

#include <chrono>
#include <list>

namespace espalier {
namespace {

/// For work that is no analysis, and that a short time limit should not stop: building a state that
/// is already known to exist, and listing its parts.
constexpr double patientSeconds = 60;

constexpr std::size_t mostStates = 128;

struct Entry {
  Steps steps;
  State state;
  std::optional<Verdict> verdict;
};

} // namespace

struct Engine::Cache {
  std::shared_ptr<const Input> input;
  int region;
  double timeLimit;
  std::optional<Entry> original;
  std::list<Entry> recent; ///< The most recently used first.

  Entry* find(const Steps& steps) {
    if (steps.empty())
      return original ? &*original : nullptr;
    const auto found = std::ranges::find(recent, steps, &Entry::steps);
    if (found == recent.end())
      return nullptr;
    recent.splice(recent.begin(), recent, found);
    return &recent.front();
  }

  Entry& add(const Steps& steps, const State& state) {
    if (recent.size() >= mostStates)
      recent.pop_back();
    return recent.emplace_front(Entry{steps, state});
  }

  /// The result of `work`, which is kept only if it ends in time.
  template <typename Work>
  auto limited(const Cancel& cancel, double seconds, const Work& work) {
    std::optional<decltype(work())> result;
    runLimited(cancel, seconds, [&] { result = work(); });
    return std::move(*result);
  }

  template <typename Work>
  auto patiently(const Cancel& cancel, const Work& work) {
    return limited(cancel, std::max(timeLimit, patientSeconds), work);
  }

  State after(const State& state, const std::string& step, const Cancel& cancel) const {
    const StepCall call = parseStep(step);
    if (!call.traits().automatic)
      return applyStep(state, call);
    return applySteps(state,
                      planStep(state, call, {*input, targetFor({.threads = 1}), cancel}).steps);
  }

  Entry& reach(const Steps& steps, const Cancel& cancel) {
    if (!original)
      original = Entry{{}, patiently(cancel, [&] {
                         return withSourceMarks(
                             buildState({input, &input->file.regions.at(region)}), *input);
                       })};
    Steps done = steps;
    Entry* entry = nullptr;
    while (!(entry = find(done)))
      done.pop_back();
    while (done.size() < steps.size()) {
      done.push_back(steps[done.size()]);
      entry =
          &add(done, patiently(cancel, [&] { return after(entry->state, done.back(), cancel); }));
    }
    return *entry;
  }

  /// The tree before the last step, if checking can start from there.
  std::optional<Tree> legalBefore(const Steps& steps, const State& state) {
    const Entry* before = steps.empty() ? nullptr : find({steps.begin(), steps.end() - 1});
    const bool helps = before && before->verdict && before->verdict->kind == Verdict::Kind::Legal &&
                       before->state.program == state.program;
    return helps ? std::optional(before->state.tree) : std::nullopt;
  }

  Verdict judgeEntry(Entry& entry, double seconds, const Cancel& cancel) {
    try {
      if (const std::optional<Tree> before = legalBefore(entry.steps, entry.state); !entry.verdict)
        entry.verdict = limited(cancel, seconds,
                                [&] { return judge(entry.state, before ? &*before : nullptr); });
      return *entry.verdict;
    } catch (const TimedOut&) {
      return unknown();
    }
  }

  Verdict unknown() const {
    return {.kind = Verdict::Kind::Unknown,
            .reason =
                fmt::format("the check did not end within the time limit of {:g} s", timeLimit)};
  }

  /// None where there are no dependences to go by, or they take too long.
  std::map<LoopRef, LoopProperties> properties(const State& state, const Cancel& cancel) {
    try {
      return limited(cancel, timeLimit, [&] {
        return canBeChecked(state) ? loopProperties(state) : std::map<LoopRef, LoopProperties>{};
      });
    } catch (const TimedOut&) {
      return {};
    }
  }
};

bool isAutomatic(const std::string& step) {
  const StepSignature* signature = signatureOf(step);
  return signature && signature->traits.automatic;
}

Engine::Engine(std::shared_ptr<const Input> input, int region, double timeLimit)
    : cache_(std::make_unique<Cache>(Cache{std::move(input), region, timeLimit})) {}

Engine::~Engine() = default;

const Input& Engine::input() const {
  return *cache_->input;
}

const RegionDescription& Engine::region() const {
  return input().file.regions.at(cache_->region);
}

double Engine::timeLimit() const {
  return cache_->timeLimit;
}

void Engine::prepare(const Cancel& cancel) {
  verdict({}, cancel);
}

StepResult Engine::apply(const Steps& before, const std::string& step, const Cancel& cancel) {
  using Clock = std::chrono::steady_clock;
  const State from = cache_->reach(before, cancel).state;
  const Clock::time_point start = Clock::now();
  const auto elapsed = [&] { return std::chrono::duration<double>(Clock::now() - start).count(); };
  StepResult result{tidyStep(step)};
  Steps steps = before;
  steps.push_back(result.step);
  try {
    Entry* entry = cache_->find(steps);
    if (!entry)
      entry = &cache_->add(steps, cache_->limited(cancel, timeLimit(), [&] {
        return cache_->after(from, step, cancel);
      }));
    result.verdict = cache_->judgeEntry(*entry, timeLimit() - elapsed(), cancel);
  } catch (const TimedOut&) {
    result.verdict = cache_->unknown();
  }
  result.ms = 1000 * elapsed();
  return result;
}

Verdict Engine::verdict(const Steps& steps, const Cancel& cancel) {
  return cache_->judgeEntry(cache_->reach(steps, cancel), timeLimit(), cancel);
}

Plan Engine::plan(const Steps& before, const std::string& step, const Target& target,
                  const Cancel& cancel, const Progress& progress) {
  if (!isAutomatic(step))
    return {{tidyStep(step)}};
  const State& from = state(before, cancel);
  const PlanContext context{input(), target, cancel, timeLimit(), progress};
  // The steps that search keep to the limit themselves, and this only stops what cannot.
  return cache_->limited(cancel, timeLimit() + std::max(timeLimit(), patientSeconds),
                         [&] { return planStep(from, parseStep(step), context).printed(); });
}

std::vector<Suggestion> Engine::suggestions(const Steps& steps, const std::string& loop,
                                            const Target& target, const Cancel& cancel) {
  const State& now = state(steps, cancel);
  std::vector<Suggestion> found;
  try {
    runLimited(cancel, timeLimit(), [&] {
      findSuggestions(now, findLoop(now, loop), target,
                      [&](const Suggestion& one) { found.push_back(one); });
    });
  } catch (const TimedOut&) {
    logTo(adviceLog(), "time ran out after {} suggestions", found.size());
  }
  std::ranges::sort(found, std::greater(), &Suggestion::gain);
  return found;
}

std::vector<Steps> Engine::repairs(const Steps& before, const std::string& step,
                                   const Cancel& cancel) {
  const State& from = state(before, cancel);
  std::vector<Steps> found;
  if (isAutomatic(step))
    return found;
  try {
    runLimited(cancel, timeLimit(), [&] {
      findRepairs(from, parseStep(step),
                  [&](const StepCalls& repair) { found.push_back(toStrings(repair)); });
    });
  } catch (const MalformedStep&) {
    return found; // Only its spelling can be mended.
  } catch (const TimedOut&) {
    return found; // Each was checked in full before time ran out.
  }
  return found;
}

std::vector<StepOffer> Engine::offers(const Steps& steps, const std::vector<std::string>& selection,
                                      const Cancel& cancel) {
  const State& now = state(steps, cancel);
  return cache_->patiently(cancel, [&] {
    std::vector<StepOffer> all = offerSteps(now, selection);
    std::ranges::move(offerAutomaticSteps(input(), now), std::back_inserter(all));
    return all;
  });
}

TreeView Engine::tree(const Steps& steps, const Cancel& cancel) {
  const State& now = state(steps, cancel);
  const auto properties = cache_->properties(now, cancel);
  return cache_->patiently(cancel, [&] { return viewTree(now, properties); });
}

Listing Engine::code(const Steps& steps, const Cancel& cancel, const RunSettings& settings) {
  const State& now = state(steps, cancel);
  return cache_->limited(cancel, timeLimit(),
                         [&] { return loopListing(now, targetFor(settings)); });
}

ModelView Engine::model(const Steps& steps, const Cancel& cancel) {
  const State& now = state(steps, cancel);
  return cache_->patiently(cancel, [&] { return viewModel(*now.program); });
}

TreeStatistics Engine::statistics(const Steps& steps, const Cancel& cancel) {
  const State& now = state(steps, cancel);
  return viewStatistics(now, cache_->properties(now, cancel));
}

std::vector<DependenceRow> Engine::dependences(const Steps& steps, const Cancel& cancel) {
  const State& now = state(steps, cancel);
  return cache_->limited(cancel, timeLimit(), [&] { return viewDependences(now); });
}

const State& Engine::state(const Steps& steps, const Cancel& cancel) {
  return cache_->reach(steps, cancel).state;
}

} // namespace espalier
