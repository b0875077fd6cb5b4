#include "core/search/log.h"
#include "core/search/planner/cost.h"
#include "core/search/planner/passes.h"

#include <ranges>

namespace espalier::planner {
namespace {

/// The model is rough, so a plan must promise this much more than the loops as they are, and than
/// the plan of each rule before its own.
constexpr double margin = 1.06;
/// No further rule is asked once a plan is within this factor of the processor's peak.
constexpr double nearPeak = 2;

struct Proposal {
  long rule = 0; ///< From 1; 0 leaves the loops as they are.
  Draft draft;
  std::shared_ptr<Choices> choices;
  double cycles = 0;
};

/// Of the statements in the loops, and of those that steps have made since.
Estimate costOf(const Draft& before, std::span<const Tracked> loops, const Draft& after) {
  std::set<std::string> names;
  for (const Tracked& loop : loops)
    for (const Placement* placement : before.survey().inside(before.find(loop)))
      names.insert(before.survey().statementOf(*placement).name);
  return estimate(after.survey(), after.goal().target, [&](const Statement& statement) {
    return names.contains(statement.name) || !before.state().program->findStatement(statement.name);
  });
}

} // namespace

bool takeBest(Draft& draft, const std::string& what, std::span<const Tracked> loops,
              const std::vector<Rule>& rules) {
  const Tracked& top = loops.front();
  std::vector<Proposal> proposals;
  std::vector<std::string> remarks;
  double handicap = 1;
  for (long number = 1; const Rule& rule : rules) {
    // The ranking rests on the usual answers, so that the tuner's own cannot overturn it.
    const auto usual = std::make_shared<Choices>();
    Proposal proposal{number++, draft.with(*usual), usual};
    if (!rule.propose(proposal.draft))
      continue;
    if (proposal.draft.plan().steps.size() == draft.plan().steps.size() &&
        usual->decisions().empty()) {
      remarks = proposal.draft.plan().notes;
      continue;
    }
    const Estimate cost = costOf(draft, loops, proposal.draft);
    logTo(plannerLog(), "{} for {}: {:.3g} cycles", rule.name, question(what, top), cost.cycles);
    // Vectors for loops that stay in their order risk little.
    const bool mild = std::ranges::all_of(
        proposal.draft.plan().steps | std::views::drop(draft.plan().steps.size()),
        [](const StepCall& step) { return step.traits().effect == Effect::RunsInLanes; });
    handicap *= mild ? 1 : margin;
    proposal.cycles = cost.cycles * handicap;
    proposals.push_back(proposal);
    if (cost.cycles < nearPeak * cost.least)
      break;
  }
  if (proposals.empty()) {
    for (const std::string& remark : remarks)
      draft.note(remark);
    return false;
  }
  proposals.push_back({0, draft, nullptr, costOf(draft, loops, draft).cycles});
  logTo(plannerLog(), "no change for {}: {:.3g} cycles", question(what, top),
        proposals.back().cycles);
  std::ranges::sort(proposals, {}, [](const Proposal& one) {
    return std::tuple(one.cycles, one.rule == 0, one.rule);
  });

  std::vector<long> ranked;
  std::ranges::transform(proposals, std::back_inserter(ranked), &Proposal::rule);
  // The closer the race, the more a timing can tell.
  const double doubt = proposals[0].cycles / std::max(proposals[1].cycles, 1.0);
  const long picked =
      draft.choices().pick(question(what, top), ranked, shareOf(draft, top) * doubt * doubt);
  if (picked == 0)
    return false;
  if (draft.choices().hasAnswers()) {
    Draft trial = draft;
    if (!rules[picked - 1].propose(trial))
      return false;
    draft = trial;
  } else {
    draft.choices().adopt(*proposals.front().choices);
    draft = proposals.front().draft.with(draft.choices());
  }
  return true;
}

} // namespace espalier::planner
