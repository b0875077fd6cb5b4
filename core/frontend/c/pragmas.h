#pragma once

#include "core/frontend/c/source_file.h"

namespace espalier::c {

/// Runs clang's preprocessor over a file, and reports the pragmas that stand before its loops.
/// `_OPENMP` is defined for this, and a header that is missing is skipped.
std::vector<SourcePragma> readPragmas(const SourceFile& source);

} // namespace espalier::c
