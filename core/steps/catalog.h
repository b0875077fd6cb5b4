#pragma once

#include "core/steps/step.h"

namespace espalier {

/// Every step. Menus, the palette, recipes and the reference page all read this.
const std::vector<Step>& catalog();

/// The step with single spaces between its words.
std::string tidyStep(const std::string& text);

/// The state after a step as the user writes it, legal or not. Throws NotApplicable.
State applyStep(const State& state, const std::string& text);

} // namespace espalier
