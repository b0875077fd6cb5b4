#pragma once

#include "core/model/state.h"

#include <string>

namespace espalier {

/// The schedule tree as stock isl reads it. Comments at its end carry the accesses, stated
/// dependences and bodies, so that Espalier can go on checking steps on it.
std::string exportIslTree(const State& state);

} // namespace espalier
