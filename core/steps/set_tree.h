#pragma once

#include "core/model/state.h"

#include <string>

namespace espalier {

/// The step that gives a state of the same domain the order of `root`, a tree of bands, sequences,
/// sets, filters and marks.
std::string setTreeStep(const Tree& root);

} // namespace espalier
