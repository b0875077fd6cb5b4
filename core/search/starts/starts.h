#pragma once

// The automatic steps, one to a file.

#include "core/search/automatic.h"

namespace espalier {

AutomaticStep autoStep();
AutomaticStep pollyStep();
AutomaticStep fuseGreedyStep();
AutomaticStep pragmasStep();
AutomaticStep optimizeStep();

StepSignature automaticSignature(const std::string& verb, const std::string& help,
                                 const std::vector<ArgumentSpec>& arguments = {});

/// Why no step can be judged in this state; empty if they can.
std::string whyUnchecked(const State& state, const Input& input);

/// The steps that give the state the order of `root`, and a note if marks are lost on the way.
CallPlan planTree(const State& state, const Tree& root);

/// Whether the source's `omp tile`, `interchange` or `reverse` breaks a dependence of the region.
bool transformsIllegally(const State& original, const Input& input);

} // namespace espalier
