#pragma once

// For the steps that edit isl's nodes directly.

#include "core/steps/edit.h"

namespace espalier {

/// Where a node goes that is inserted above `path`. For the root, or a child of a sequence or set,
/// that is the place just below it.
Path insertionPoint(const State& state, const Path& path);

/// Reads a band's schedule, which must give every instance at `path` a value. Its loops have no
/// names.
std::vector<Loop> readLoops(const State& state, Arguments& arguments, const Path& path);

/// "[c0, c1]" for the loops around a node.
std::string outerTuple(const State& state, const Path& path);

/// A set or function as the user would type it after a step: without the parameters.
std::string bareText(const std::string& islText);

} // namespace espalier
