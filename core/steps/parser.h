#pragma once

// The one reader of step text. core/search/step_table.h has the table of all steps to give it.

#include "core/steps/call.h"

namespace espalier {

using StepTable = std::vector<const StepSignature*>;

/// The step with single spaces between its words.
std::string tidyStep(const std::string& text);

/// The entry for the first word of the text, whatever follows it; null if there is none.
const StepSignature* signatureOf(const std::string& text, const StepTable& table);

/// Throws MalformedStep, which says how to write the step. Names are not looked up here.
StepCall parseStep(const std::string& text, const StepTable& table);

} // namespace espalier
