#include "core/search/trial.h"

#include "core/legality/checker.h"
#include "core/model/check.h"

namespace espalier {

std::optional<StepOutcome> tryStep(const State& state, const StepCall& call,
                                   const QLoggingCategory& log) {
  try {
    return takeStep(state, call);
  } catch (const MalformedStep& fault) {
    ensure(false, fmt::format("the step \"{}\" is well formed ({})", toString(call), fault.what()));
  } catch (const NotApplicable& refusal) {
    logTo(log, "{} does not apply: {}", toString(call), refusal.what());
  }
  return std::nullopt;
}

std::optional<StepOutcome> tryLegalStep(const State& state, const StepCall& call,
                                        const QLoggingCategory& log, bool fromLegal) {
  std::optional<StepOutcome> outcome = tryStep(state, call, log);
  if (!outcome)
    return std::nullopt;
  const State& next = outcome->state;
  const Tree* legalBefore = fromLegal && next.program == state.program ? &state.tree : nullptr;
  if (isAccepted(next, legalBefore)) {
    logTo(log, "{} is legal", toString(call));
    return outcome;
  }
  // Finding a witness takes time of its own.
  if (log.isDebugEnabled())
    logTo(log, "{} is illegal: {}", toString(call), judge(next, legalBefore).reason);
  return std::nullopt;
}

std::optional<State> tryLegalSteps(State state, const StepCalls& calls,
                                   const QLoggingCategory& log) {
  for (const StepCall& call : calls) {
    const std::optional<StepOutcome> outcome = tryLegalStep(state, call, log);
    if (!outcome)
      return std::nullopt;
    state = outcome->state;
  }
  return state;
}

} // namespace espalier
