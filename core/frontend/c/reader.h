#pragma once

#include "core/frontend/c/source_file.h"

namespace espalier::c {

/// Finds the regions of a C file, and says why each other loop is in none. Throws InputError if
/// the file does not compile or is past a limit.
FileDescription readC(const SourceFile& source);

} // namespace espalier::c
