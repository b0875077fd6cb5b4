#pragma once

#include "core/project/compilations.h"

namespace espalier {

/// The cap on captured data: so many calls of a nest, and so many bytes of arrays for each.
inline constexpr std::size_t mostCapturedCalls = 4;
inline constexpr long mostCapturedBytes = 32'000'000;

/// Builds the copy with a probe before each of these nests, which must be loaded, and runs it
/// twice: to count the shapes of the calls, and to record one call of each important shape. The
/// nests' workspaces get those calls, whose files last as long as the copy's machine. A nest for
/// which that fails gets the cause instead. Belongs on a thread with a large stack.
void captureCalls(const std::vector<Nest*>& nests, const Project& project,
                  const Compilations& compilations, ProjectCopy& copy, const Progress& progress);

} // namespace espalier
