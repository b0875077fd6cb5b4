#include "core/export/instantiations.h"

#include "core/legality/checker.h"
#include "core/model/error.h"
#include "core/search/automatic.h"
#include "core/search/starts/source_marks.h"
#include "core/search/step_table.h"
#include "core/steps/catalog.h"

namespace espalier {
namespace {

std::optional<State> legalAfter(State state, const TransformedRegion& region, const Input& input) {
  try {
    for (const std::string& step : region.steps) {
      state = applySteps(state, planStep(state, parseStep(step), {input, region.target, {}}).steps);
      if (judge(state).kind != Verdict::Kind::Legal)
        return std::nullopt;
    }
  } catch (const NotApplicable&) {
    return std::nullopt;
  }
  return state;
}

} // namespace

std::vector<TransformedRegion> otherInstantiations(const TransformedRegion& region,
                                                   const Input& input) {
  std::vector<TransformedRegion> others;
  if (region.steps.empty())
    return others;
  for (const RegionDescription& other : region.description().instantiations) {
    const State original =
        withSourceMarks(buildState({region.state.program->region, &other}), input);
    if (const std::optional<State> state = legalAfter(original, region, input))
      others.push_back({original, *state, region.steps, region.target});
  }
  return others;
}

} // namespace espalier
