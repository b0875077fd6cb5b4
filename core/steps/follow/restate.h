#pragma once

#include "core/steps/call.h"
#include "core/steps/follow/counterparts.h"

namespace espalier {

/// The call that names in the new state what `call`, which applies to the old one, names there. A
/// name stays as it is written if it still means the same. Throws NotApplicable.
StepCall restate(const Counterparts& states, const StepCall& call);

} // namespace espalier
