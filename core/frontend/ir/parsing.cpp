#include "core/frontend/ir/parsing.h"

#include "core/frontend/ir/analyses.h"
#include "core/model/error.h"

#include <llvm/AsmParser/Parser.h>
#include <llvm/Bitcode/BitcodeReader.h>
#include <llvm/IR/Verifier.h>
#include <llvm/Support/SourceMgr.h>

namespace espalier::ir {
namespace {

/// LLVM's own check of old debug information ends the process if the module is broken.
void leaveVerifyingToUs() {
  setOption("disable-auto-upgrade-debug-info", "true");
}

void verify(Module& module, const std::string& path) {
  if (getDebugMetadataVersionFromModule(module) != DEBUG_METADATA_VERSION)
    StripDebugInfo(module);
  std::string complaint;
  raw_string_ostream stream(complaint);
  bool brokenDebugInfo = false;
  if (verifyModule(module, &stream, &brokenDebugInfo))
    throw InputError(fmt::format("{}: the module is not valid IR: {}", path,
                                 StringRef(complaint).take_front(500).trim().str()));
  if (brokenDebugInfo)
    StripDebugInfo(module);
}

} // namespace

std::string moduleText(const std::string& path, const std::string& bytes) {
  if (!isBitcode(StringRef(bytes).bytes_begin(), StringRef(bytes).bytes_end()))
    return bytes;
  leaveVerifyingToUs();
  LLVMContext context;
  auto module = parseBitcodeFile(MemoryBufferRef(bytes, "bitcode"), context);
  if (!module)
    throw InputError(
        fmt::format("{}: cannot read the bitcode, which may be damaged or from an LLVM "
                    "after 22: {}",
                    path, toString(module.takeError())));
  verify(**module, path);
  return printModule(**module);
}

std::unique_ptr<Module> parseModule(LLVMContext& context, const std::string& path,
                                    const std::string& text, AsmParserContext* places) {
  leaveVerifyingToUs();
  StringRef contents = text;
  contents.consume_front("\xEF\xBB\xBF");
  SMDiagnostic failure;
  std::unique_ptr<Module> module = parseAssemblyString(contents, failure, context, nullptr, places);
  if (!module) {
    const Diagnostic place{path, failure.getLineNo(), failure.getColumnNo() + 1, true,
                           failure.getMessage().str()};
    throw InputError(fmt::format("{}:{}:{}: {}", path, place.line, place.column, place.message),
                     {place});
  }
  verify(*module, path);
  return module;
}

std::string printModule(const Module& module) {
  std::string text;
  raw_string_ostream stream(text);
  module.print(stream, nullptr);
  return text;
}

} // namespace espalier::ir
