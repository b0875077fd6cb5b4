#pragma once

// The steps that each file adds to the catalog, and the parts of them that other steps build on.

#include "core/steps/step.h"

namespace espalier {

using StepList = std::vector<Step>;

StepList tileSteps();
StepList bandSteps();
StepList distributeSteps();
StepList cutSteps();
StepList edgeSteps();
StepList specializeSteps();
StepList collapseSteps();
StepList fuseSteps();
StepList detachSteps();
StepList reorderSteps();
StepList affineSteps();
StepList hoistSteps();
StepList hoistConditionSteps();
StepList parallelSteps();
StepList permissionSteps();
StepList unrollSteps();
StepList isolateSteps();
StepList privatizeSteps();
StepList inlineSteps();
StepList computeAtSteps();
StepList foldSteps();
StepList packSteps();
StepList bufferSteps();
StepList invariantSteps();
StepList insertSteps();
StepList nodeSteps();
StepList setTreeSteps();
StepList extensionSteps();

/// For a step that takes the newest buffer and then these defaults.
decltype(Step::propose) onBuffer(const std::string& defaults = {});

/// Its first tile loop is where `loop` was, if that started a band, and else in the band below.
State tile(const State& state, const LoopRef& loop, const std::vector<long>& sizes);
State distribute(const State& state, const LoopRef& loop);
State interchange(const State& state, const LoopRef& a, const LoopRef& b);
State sink(const State& state, const LoopRef& loop);
State hoistStatement(const State& state, const Statement& statement);
State inlineArray(const State& state, const Array& array);
/// Separates the full tiles of the band of a tile loop, if there are partial ones too.
std::optional<State> isolateFullTiles(const State& state, const LoopRef& tileLoop);
/// The unrolled loops that have too many iterations, or no constant bound on them.
std::vector<LoopRef> endlessUnrolling(const Tree& root);

} // namespace espalier
