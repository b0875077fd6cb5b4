#pragma once

// Every step that a user can write, plain or automatic. Nothing here needs isl.

#include "core/steps/parser.h"

namespace espalier {

/// In the order of the reference page.
const StepTable& stepTable();

/// The entry for the first word of the text, whatever follows it; null if there is none.
const StepSignature* signatureOf(const std::string& text);

/// Throws MalformedStep, which says how to write the step.
StepCall parseStep(const std::string& text);

} // namespace espalier
