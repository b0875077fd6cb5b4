#pragma once

#include "core/engine/views.h"
#include "core/legality/properties.h"

namespace espalier {

ModelView viewModel(const Program& program);
TreeStatistics viewStatistics(const State& state,
                              const std::map<LoopRef, LoopProperties>& properties);
std::vector<DependenceRow> viewDependences(const State& state);

/// "+ on C", or empty if the statement is no reduction.
std::string reductionText(const Program& program, const Statement& statement);

} // namespace espalier
