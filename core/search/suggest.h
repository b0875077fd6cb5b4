#pragma once

#include "core/model/state.h"
#include "core/search/suggestion.h"
#include "core/target/target.h"

#include <functional>

namespace espalier {

/// Finds what is worth doing to a loop on that target. Every step of each is legal, so there is
/// none for a state that cannot be checked.
void findSuggestions(const State& state, const LoopRef& loop, const Target& target,
                     const std::function<void(const Suggestion&)>& found);

} // namespace espalier
