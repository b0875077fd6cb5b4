#pragma once

#include "core/engine/views.h"

namespace espalier {

/// The steps of a line such as "skew j i 1; tile i 32 32", which is how repairs are shown.
Steps splitSteps(const std::string& line);

} // namespace espalier
