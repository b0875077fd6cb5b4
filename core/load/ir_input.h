#pragma once

#include "core/load/input.h"

namespace espalier {

/// Fills in an input whose text is LLVM IR or bitcode, or C or C++ to be compiled to IR.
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

} // namespace espalier
