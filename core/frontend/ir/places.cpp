#include "core/frontend/ir/places.h"

#include <llvm/AsmParser/AsmParserContext.h>
#include <llvm/Support/MD5.h>
#include <llvm/Support/MemoryBuffer.h>

#include <filesystem>

namespace espalier::ir {
namespace {

constexpr const char* lineKind = "espalier.line";

std::optional<std::string> readSource(const std::filesystem::path& path, const DIFile& file) {
  constexpr std::uintmax_t mostBytes = 16 << 20;
  std::error_code failure;
  if (!is_regular_file(path, failure) || file_size(path, failure) > mostBytes)
    return {};
  const auto buffer = MemoryBuffer::getFile(path.string());
  if (!buffer)
    return {};
  const StringRef text = (*buffer)->getBuffer();
  const auto checksum = file.getChecksum();
  if (checksum && checksum->Kind == DIFile::CSK_MD5 &&
      MD5::hash(arrayRefFromStringRef(text)).digest() != checksum->Value)
    return {};
  return text.str();
}

std::string extensionOf(const std::filesystem::path& path) {
  return StringRef(path.extension().string()).lower();
}

SourceText::Language languageOf(const std::filesystem::path& path) {
  using enum SourceText::Language;
  const std::string extension = extensionOf(path);
  return is_contained({".f90", ".f95", ".f03", ".f08"}, extension) ? FreeFortran
         : is_contained({".f", ".for"}, extension)                 ? FixedFortran
                                                                   : C;
}

std::string baseName(StringRef path) {
  return std::filesystem::path(path.str()).filename();
}

} // namespace

std::optional<Origin> findOrigin(const Module& module, const std::string& path) {
  namespace fs = std::filesystem;
  const auto units = module.debug_compile_units();
  if (units.empty())
    return {};
  const DIFile& file = *(*units.begin())->getFile();
  const fs::path name = file.getFilename().str();
  // The module names the file, and must not make us show one that is not source code.
  if (!is_contained({".c", ".cc", ".cpp", ".cxx", ".c++"}, extensionOf(name)) &&
      languageOf(name) == SourceText::Language::C)
    return {};
  for (const fs::path& candidate :
       {fs::path(path).parent_path() / name.filename(), file.getDirectory().str() / name})
    if (const std::optional<std::string> text = readSource(candidate, file))
      return Origin{{candidate.lexically_normal(), *text}, name};
  return {};
}

Places::Places(const Origin& origin)
    : source_(std::in_place, origin.file.text, languageOf(origin.nameInModule)),
      nameInModule_(baseName(origin.nameInModule)) {}

Places::Places(Module& module, const AsmParserContext& parsed) {
  IRBuilder<> builder(module.getContext());
  for (Function& function : module)
    for (Instruction& instruction : instructions(function))
      if (const auto range = parsed.getInstructionLocation(&instruction)) {
        Metadata* line = ConstantAsMetadata::get(builder.getInt32(range->Start.Line + 1));
        instruction.setMetadata(lineKind, MDNode::get(module.getContext(), line));
      }
}

Place Places::of(const DILocation* location) const {
  while (location && location->getInlinedAt())
    location = location->getInlinedAt();
  if (!source_ || !location || baseName(location->getFilename()) != nameInModule_)
    return {};
  return {static_cast<int>(location->getLine()), static_cast<int>(location->getColumn())};
}

Place Places::of(const Instruction& instruction) const {
  if (const MDNode* line = instruction.getMetadata(lineKind))
    return {static_cast<int>(mdconst::extract<ConstantInt>(line->getOperand(0))->getZExtValue())};
  return of(instruction.getDebugLoc().get());
}

Lines Places::of(const Loop& loop) const {
  Lines lines;
  if (const MDNode* properties = loop.getLoopID())
    for (const MDOperand& property : properties->operands())
      include(lines, of(dyn_cast_or_null<DILocation>(property)).line);
  if (lines.first == 0 && source_ && source_->isFortran())
    include(lines, of(*loop.getHeader()->getTerminator()).line);
  if (lines.first == 0)
    for (const BasicBlock* block : loop.blocks())
      for (const Instruction& instruction : *block)
        include(lines, of(instruction).line);
  if (source_)
    include(lines, source_->endOfDo(lines.first));
  return lines;
}

std::string Places::mention(const Instruction& instruction) const {
  const int line = of(instruction).line;
  return line ? fmt::format(", at line {}", line) : "";
}

void forgetLines(Module& module) {
  for (Function& function : module)
    for (Instruction& instruction : instructions(function))
      instruction.setMetadata(lineKind, nullptr);
}

void include(Lines& lines, int line) {
  if (line > 0)
    lines = {lines.first ? std::min(lines.first, line) : line, std::max(lines.last, line)};
}

} // namespace espalier::ir
