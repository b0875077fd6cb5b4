#pragma once

#include "core/model/state.h"

#include <map>
#include <string>

namespace espalier::test {

/// Lists every instance of a random kernel at these parameter values, and compares the state's
/// order with the reference pair by pair. Returns the first fault, or nothing. Uses none of
/// core/legality.
std::string findFaultByBruteForce(const State& state, const std::map<std::string, long>& values);

/// Whether the assumptions allow the values.
bool allows(const Program& program, const std::map<std::string, long>& values);

} // namespace espalier::test
