#pragma once

#include "core/frontend/c/source_file.h"

namespace espalier::c {

/// Runs clang's preprocessor over a file, and reports the pragmas that stand before its loops,
/// and all OpenMP constructs, those of its headers too.
/// `_OPENMP` is defined for this, and a header that is missing is skipped.
std::vector<SourcePragma> readPragmas(const SourceFile& source);

/// Those that say something of a loop of the main file.
std::vector<SourcePragma> loopPragmas(std::vector<SourcePragma> pragmas);

} // namespace espalier::c
