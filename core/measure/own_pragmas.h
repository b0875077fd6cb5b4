#pragma once

// What the user's own loop pragmas mean for a run.

#include "core/load/input.h"
#include "core/lower/code.h"

namespace espalier {

/// Whether the file's own flags or those of the run turn OpenMP on.
bool asksForOpenMp(const Input& input, const std::vector<std::string>& runFlags);

/// Those of the file's pragmas that stand before a loop of the region.
std::vector<SourcePragma> pragmasIn(const RegionDescription& region,
                                    const std::vector<SourcePragma>& pragmas);

/// Whether the array is in a variable that only threads' own copies of are written, and that
/// nothing reads afterwards.
bool isThreadScratch(const RegionDescription& region, const ArrayInfo& array);

/// Whether each thread of the region's team leaves its part of a result in a variable of its own,
/// so that only a team of one thread has results to compare.
bool leavesPartialResults(const RegionDescription& region);

/// `body` with what the region's directives need around them: the variables that only their clauses
/// name, and for a region that a team runs, that team. Each thread then has a copy of its own
/// variables, and the master's is stored afterwards.
code::Block withSurroundings(code::Block body, const RegionDescription& region);

} // namespace espalier
