#pragma once

#include "core/load/input.h"

namespace espalier {

/// Fills in an input whose text is LLVM IR or bitcode, or C, C++ or Fortran to be compiled to IR.
/// Throws InputError.
void readIr(Input& input, const Input* stored, const Cancel& cancel);

/// Sets the input's module and regions. `source` is what the module was compiled from, under its
/// name in the debug information; without one, it is looked for on disk. Throws InputError.
void readModule(Input& input, const std::string& module, const std::optional<StoredFile>& source,
                const Cancel& cancel);

/// The IR that clang makes of `text`, which stands for the file at `path`: the extension tells the
/// language, and quoted includes start from its folder. Throws InputError with clang's messages.
std::string compileToIr(const std::string& path, const std::string& text,
                        const std::vector<std::string>& flags, const Cancel& cancel);

/// For an input that was compiled to IR, its source as clang would hand it to the optimizer. Empty
/// if it cannot be compiled here any more.
std::string moduleForOptimizing(const Input& input, const Cancel& cancel);

/// The module with each operation rounded as written, and with no promise that integers do not
/// wrap. `path` is for messages.
std::string strictModule(const std::string& module, const std::string& path);

} // namespace espalier
