#pragma once

#include "core/load/input.h"

namespace espalier {

/// The path of flang 22, which ESPALIER_FLANG may give; empty if it is not installed.
std::string findFlang();

/// The LLVM IR of an input whose text is Fortran, before any of LLVM's optimisations. Throws
/// InputError with the compiler's messages, or if there is no compiler.
std::string compileFortran(const Input& input, const Cancel& cancel);

} // namespace espalier
