#pragma once

#include "core/model/state.h"
#include "core/steps/call.h"

namespace espalier {

/// The step that gives a state of the same domain the order of `root`, a tree of bands, sequences,
/// sets, filters and marks.
StepCall setTreeStep(const Tree& root);

/// The band's options for isl's AST generator, separated by semicolons.
std::string optionsText(const Band& band);

} // namespace espalier
