#include "core/session/reloading.h"

#include "core/export/isl_tree.h"
#include "core/model/isl_context.h"
#include "core/search/step_table.h"
#include "core/session/attempt.h"
#include "core/session/region_matching.h"
#include "core/steps/follow/follower.h"

#include <algorithm>
#include <list>

namespace espalier {
namespace {

/// Following a step is no analysis, so a short time limit should not stop it.
constexpr double patientSeconds = 60;

constexpr const char* regionIsGone = "its region is no longer in the source";

/// Revives the states of a retired history that apply to the present version of its region.
class Reviver {
public:
  Reviver(History& history, const RegionVersion& present, double timeLimit, const Cancel& cancel)
      : history_(history), present_(present), engine_(present.input, present.region, timeLimit),
        cancel_(cancel) {}

  void run() {
    for (int state = 1; state < history_.size(); ++state) {
      cancel_.throwIfRequested();
      try {
        revive(state);
      } catch (const NotApplicable& refusal) {
        history_.keepStale(state, refusal.what());
      } catch (const TimedOut& timeout) {
        history_.keepStale(state, timeout.what());
      }
    }
    history_.reviveTimings([&](const RegionVersion& version) { return past(version).sameCode; });
    history_.resume();
  }

private:
  /// A state of a past version, and its counterpart in the present one.
  struct Way {
    Follower follower;
    Steps steps; ///< To the counterpart.
  };

  struct Past {
    RegionVersion version;
    bool sameCode = false;
    std::optional<Engine> engine; ///< Empty if the version is not known.
    std::map<int, Way> ways;      ///< By state.
  };

  Past& past(const RegionVersion& version) {
    const auto known = std::ranges::find(pasts_, version, &Past::version);
    if (known != pasts_.end())
      return *known;
    Past& added = pasts_.emplace_back();
    added.version = version;
    added.sameCode = sameCode(version, present_);
    if (version.input)
      added.engine.emplace(version.input, version.region, engine_.timeLimit());
    return added;
  }

  void revive(int number) {
    const HistoryState& state = history_.at(number);
    if (history_.at(state.parent).stale())
      return history_.keepStale(number, "it comes after a stale step");
    // Where the code is back to what it was, so is the step, whatever it was in between.
    const auto same = std::find_if(state.past.rbegin(), state.past.rend(),
                                   [&](const PastState& at) { return past(at.version).sameCode; });
    // Any other verdict is reached again, since its witness has lines.
    if (same == state.past.rbegin() && !state.refused())
      return history_.revive(number, same->step, *state.verdict);
    const Steps before = history_.stepsTo(state.parent);
    const StepResult result = engine_.apply(
        before, same != state.past.rend() ? same->step : followed(number, before), cancel_);
    history_.revive(number, result.step, result.verdict);
  }

  /// The step as it last applied, in the present names.
  std::string followed(int number, const Steps& before) {
    const PastState& last = history_.at(number).past.back();
    Past& then = past(last.version);
    if (!then.engine)
      return last.step;
    std::string step;
    runLimited(cancel_, std::max(engine_.timeLimit(), patientSeconds), [&] {
      const Way& above = wayTo(history_.at(number).parent, then);
      // The steps above may have come here by way of other versions, and mean something else now.
      if (above.steps != before &&
          exportIslTree(above.follower.after()) != exportIslTree(engine_.state(before, cancel_)))
        throw NotApplicable("the steps before it now lead to another schedule");
      step = wayTo(number, then).steps.back();
    });
    return step;
  }

  /// Follows the steps to a state from a past version. Throws NotApplicable.
  const Way& wayTo(int number, Past& then) {
    if (const auto known = then.ways.find(number); known != then.ways.end())
      return known->second;
    if (number == History::original)
      return then.ways
          .emplace(number, Way{{then.engine->state({}, cancel_), engine_.state({}, cancel_)}, {}})
          .first->second;
    const Way& above = wayTo(history_.at(number).parent, then);
    const StepCall call = parseStep(history_.at(number).pastIn(then.version)->step);
    if (call.traits().automatic)
      throw NotApplicable("an automatic step does not follow an edit; take it again");
    const FollowedStep step = above.follower.follow(call);
    if (!step.call)
      throw NotApplicable(step.whyNot);
    return then.ways
        .emplace(number, Way{step.next, concatenated(above.steps, {toString(*step.call)})})
        .first->second;
  }

  History& history_;
  RegionVersion present_;
  Engine engine_;
  const Cancel& cancel_;
  std::list<Past> pasts_;
};

/// The versions to which the steps belong, if all of them are stale.
std::vector<RegionVersion> versionsAwaited(const History& history) {
  std::vector<RegionVersion> versions;
  for (const int first : history.at(History::original).children) {
    if (!history.at(first).stale())
      return {};
    versions.push_back(history.at(first).past.back().version);
  }
  return versions;
}

/// Every region of the workspace as if it had vanished, in order, and then those that had.
std::pair<std::vector<VanishedRegion>, std::vector<Predecessor>> retireAll(Workspace& old) {
  std::vector<VanishedRegion> regions;
  std::vector<Predecessor> predecessors;
  const bool awaitsOne = std::ranges::any_of(old.vanished, &VanishedRegion::chosen);
  old.setSettingsAside();
  for (int region = 0; region < std::ssize(old.input->file.regions); ++region) {
    const RegionVersion version{old.input, region};
    const std::string& function = version.description().function;
    History& history = old.histories[region];
    predecessors.push_back({function, version, versionsAwaited(history)});
    history.retire(version, regionIsGone);
    regions.push_back({function, version, std::move(history), old.setAside[region],
                       region == old.region && !awaitsOne});
  }
  for (VanishedRegion& region : old.vanished) {
    predecessors.push_back({region.function, {}, versionsAwaited(region.history)});
    predecessors.back().earlier.push_back(region.last);
    regions.push_back(std::move(region));
  }
  return {std::move(regions), std::move(predecessors)};
}

} // namespace

Reloaded followEdit(Workspace old, const std::shared_ptr<const Input>& input, double timeLimit,
                    const Progress& progress, const Cancel& cancel) {
  const int fallback = chooseRegion(*input);
  auto [regions, predecessors] = retireAll(old);
  const std::vector<std::optional<int>> successors = matchRegions(predecessors, input);

  Workspace workspace{.input = input, .settings = old.settings, .lesson = old.lesson};
  std::optional<int> chosen;
  for (std::size_t index = 0; index < regions.size(); ++index) {
    VanishedRegion& work = regions[index];
    if (const std::optional<int> region = successors[index]) {
      if (progress && work.history.size() > 1)
        progress("following the steps", 1.0 * index / regions.size());
      Reviver(work.history, {input, *region}, timeLimit, cancel).run();
      if (!work.history.empty())
        workspace.histories[*region] = std::move(work.history);
      workspace.setAside[*region] = work.settings;
      if (work.chosen)
        chosen = region;
    } else {
      work.history.resume();
      if (work.chosen || !work.history.empty() || !work.settings.empty())
        workspace.vanished.push_back(std::move(work));
    }
  }

  // The sizes that were given for a file that did not load are for the first region that does.
  if (old.input->file.regions.empty())
    workspace.setAside[fallback] = old.setAside[old.region];

  using Change = Reloaded::Change;
  const std::optional<int> successor =
      old.input->file.regions.empty() ? std::nullopt : successors[old.region];
  workspace.choose(chosen.value_or(successor.value_or(fallback)));
  if (successor != workspace.region)
    return {std::move(workspace), chosen ? Change::Returned : Change::Vanished};
  const bool same = sameCode({old.input, old.region}, {input, *successor});
  return {std::move(workspace), same ? Change::None : Change::Edited};
}

} // namespace espalier
