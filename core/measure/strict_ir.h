#pragma once

#include <string>

namespace espalier {

/// The module with each operation rounded as written: llvm.fmuladd becomes a multiplication and an
/// addition, and no instruction has fast-math flags or may assume that integers do not wrap.
std::string strictIr(const std::string& module);

} // namespace espalier
