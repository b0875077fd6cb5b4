#pragma once

// What the user's own loop pragmas mean for a run.

#include "core/load/input.h"
#include "core/lower/code.h"

namespace espalier {

/// Whether the file's own flags or those of the run turn OpenMP on, so that the original has it.
bool asksForOpenMp(const Input& input, const std::vector<std::string>& runFlags);

/// Those of the file's pragmas that stand before a loop of the region.
std::vector<SourcePragma> pragmasIn(const RegionDescription& region,
                                    const std::vector<SourcePragma>& pragmas);

/// Whether a clause makes copies of the variable that are thrown away after their loop.
bool isPrivate(const std::string& variable, const std::vector<SourcePragma>& pragmas);

/// A run passes an array as a pointer, and a clause that names it would copy just that pointer. So
/// under OpenMP the user's `text` gets a real array, which is filled before it and stored after it.
code::Block withRealArrays(code::Block text, const RegionDescription& region,
                           const std::vector<SourcePragma>& pragmas);

} // namespace espalier
