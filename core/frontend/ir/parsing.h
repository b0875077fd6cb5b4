#pragma once

#include "core/frontend/ir/llvm.h"

namespace llvm {
class AsmParserContext;
}

namespace espalier::ir {

/// The module as text: `bytes` themselves, or their disassembly if they are bitcode.
/// Throws InputError.
std::string moduleText(const std::string& path, const std::string& bytes);

/// Parses and verifies a module, and drops debug information that this LLVM cannot use.
/// `places`, if given, learns where each instruction stands. Throws InputError.
std::unique_ptr<Module> parseModule(LLVMContext& context, const std::string& path,
                                    const std::string& text, AsmParserContext* places = nullptr);

std::string printModule(const Module& module);

} // namespace espalier::ir
