// Periodic boundaries, as in `a[(x + 1) % n]`. The model does not know such a subscript, and so no
// other rule can tell that it walks along a row.

#include "core/search/planner/passes.h"

#include <ranges>

namespace espalier::planner {
namespace {

/// A statement of the nest with a subscript that is obscure, though it depends on no data.
const Placement* obscureIn(const Draft& draft, const Tracked& top) {
  const Survey& survey = draft.survey();
  const std::vector<const Placement*> all = survey.inside(draft.find(top));
  const auto found = std::ranges::find_if(all, [&](const Placement* one) {
    return !survey.statementOf(*one).generated &&
           2 * survey.work(*one) > survey.work(survey.mainOf(draft.find(top))) &&
           std::ranges::any_of(survey.statementOf(*one).accesses, [](const Access& access) {
             return !access.exact && !access.obscure.empty();
           });
  });
  return found == all.end() ? nullptr : *found;
}

} // namespace

bool unwrap(Draft& draft, const Tracked& top) {
  constexpr long shortest = 16;
  const Placement* obscure = obscureIn(draft, top);
  if (!obscure || isMinor(draft, top) || draft.survey().carries(draft.find(top)))
    return false;
  const std::string name = draft.survey().statementOf(*obscure).name;
  std::vector<Tracked> loops;
  for (const LoopRef& loop : Survey::loopsFrom(draft.find(top), *obscure))
    if (draft.survey().length(loop) >= shortest)
      loops.push_back(draft.track(loop, name));
  Draft trial = draft;
  std::vector<Tracked> split;
  for (const Tracked& loop : loops)
    if (trial.take("split-edges", loop))
      split.push_back(loop);
  if (split.empty() || obscureIn(trial, split.front()))
    return false;
  trial.note(
      fmt::format("Subscripts of {} wrap around only at the edges, so those run apart.", name));
  improve(trial, split.front());
  draft = trial;
  return true;
}

} // namespace espalier::planner
