#pragma once

#include "core/model/tree.h"

namespace espalier {

/// Contexts, guards, extensions and isolated parts speak of the values of the loops around them.
/// This restates those that `after` took over from `before` in terms of their new loops, or throws
/// NotApplicable, naming the node, if that cannot be done.
Tree reanchor(const Tree& before, const Tree& after, const std::string& aim);

/// Band::isolated for these values of the loops around a band, `depth` in number, and its own.
isl::set isolateOption(const isl::set& values, int depth);

} // namespace espalier
