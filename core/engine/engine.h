#pragma once

#include "core/engine/views.h"
#include "core/load/input.h"
#include "core/measure/measurement.h"
#include "core/model/cancel.h"
#include "core/print/listing.h"
#include "core/search/plan.h"
#include "core/search/suggestion.h"
#include "core/target/target.h"

#include <functional>
#include <memory>

namespace espalier {

struct State;

/// Whether the step is one that Engine::plan turns into others: auto, optimize, ...
bool isAutomatic(const std::string& step);

struct RecipeLine {
  std::string step;
  int line = 0; ///< From 1.
};
/// The steps of a recipe: one a line, with # comments.
std::vector<RecipeLine> parseRecipeLines(const std::string& text);

/// Answers questions about one region after any list of steps, and remembers recent states.
///
/// Calls block. An Engine must be made, used and destroyed on one thread, with a large stack;
/// threads that work on the same region each have their own, and agree, since steps are
/// deterministic. Any call may throw Cancelled, TimedOut or another Error, and the engine stays
/// usable. Earlier steps are replayed whatever their verdicts.
class Engine {
public:
  /// Does no work yet. `timeLimit` is in seconds, for one analysis.
  Engine(std::shared_ptr<const Input> input, int region, double timeLimit = 10);
  ~Engine();
  Engine(const Engine&) = delete;
  Engine& operator=(const Engine&) = delete;

  const Input& input() const;
  const RegionDescription& region() const;
  double timeLimit() const;

  /// Does the first dependence analysis, which belongs to loading. Optional; never times out
  /// itself.
  void prepare(const Cancel& cancel = {});

  /// Judges the state after `before` and `step`. Throws NotApplicable; past the time limit the
  /// verdict is Unknown.
  StepResult apply(const Steps& before, const std::string& step, const Cancel& cancel = {});
  Verdict verdict(const Steps& steps, const Cancel& cancel = {});

  /// The plain steps that an automatic step stands for after `before`; any other stands for itself.
  /// A history keeps these, so that it replays the same in any release. They still need apply(),
  /// and those of `pragmas` and `polly` may be illegal. Throws NotApplicable.
  /// Given to any other call, an automatic step is planned for one thread.
  /// At the time limit, `optimize` and `auto` give the best that they have.
  Plan plan(const Steps& before, const std::string& step,
            const Target& target = targetFor({.threads = 1}), const Cancel& cancel = {},
            const Progress& progress = {});

  /// What is worth doing to a loop, such as a TreeRow::target, the best first. Every step of each
  /// is legal. Throws NotApplicable if there is no such loop.
  std::vector<Suggestion> suggestions(const Steps& steps, const std::string& loop,
                                      const Target& target, const Cancel& cancel = {});

  /// Up to three checked lists of steps, each of which replaces the refused or inapplicable `step`.
  std::vector<Steps> repairs(const Steps& before, const std::string& step,
                             const Cancel& cancel = {});

  /// One offer for each step of the catalog. `selection` holds up to two TreeRow::target.
  std::vector<StepOffer> offers(const Steps& steps, const std::vector<std::string>& selection,
                                const Cancel& cancel = {});

  TreeView tree(const Steps& steps, const Cancel& cancel = {});
  /// Its vectors are those of runs with these settings.
  Listing code(const Steps& steps, const Cancel& cancel = {}, const RunSettings& settings = {});
  ModelView model(const Steps& steps, const Cancel& cancel = {});
  TreeStatistics statistics(const Steps& steps, const Cancel& cancel = {});
  std::vector<DependenceRow> dependences(const Steps& steps, const Cancel& cancel = {});

  /// For the rest of the core: the state itself. Work on it belongs inside runLimited.
  const State& state(const Steps& steps, const Cancel& cancel = {});

private:
  struct Cache;
  std::unique_ptr<Cache> cache_;
};

} // namespace espalier
