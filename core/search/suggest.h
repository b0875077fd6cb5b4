#pragma once

#include "core/model/state.h"
#include "core/search/suggestion.h"

#include <functional>

namespace espalier {

/// Finds what is worth doing to a loop, the best first. Every step of each is legal, so there is
/// none for a state that cannot be checked.
void findSuggestions(const State& state, const LoopRef& loop,
                     const std::function<void(const Suggestion&)>& found);

} // namespace espalier
