#include "core/frontend/c/size_limits.h"
#include "core/frontend/c/unit.h"
#include "core/model/error.h"

#include <clang/AST/ASTConsumer.h>
#include <clang/Driver/CreateInvocationFromArgs.h>
#include <clang/Frontend/CompilerInstance.h>
#include <clang/Frontend/FrontendAction.h>
#include <clang/Lex/Preprocessor.h>
#include <clang/Lex/PreprocessorOptions.h>
#include <fmt/format.h>
#include <llvm/Support/VirtualFileSystem.h>

#include <filesystem>

namespace espalier::c {
namespace {

class Messages : public DiagnosticConsumer {
public:
  explicit Messages(std::string path) : path_(std::move(path)) {}

  void HandleDiagnostic(DiagnosticsEngine::Level level, const clang::Diagnostic& info) override {
    DiagnosticConsumer::HandleDiagnostic(level, info);
    constexpr size_t most = 200;
    const bool error = level >= DiagnosticsEngine::Error;
    if (level < DiagnosticsEngine::Warning || (!error && list_.size() >= most))
      return;
    llvm::SmallString<128> text;
    info.FormatDiagnostic(text);
    espalier::Diagnostic message{.file = path_, .error = error, .message = text.str().str()};
    if (info.getLocation().isValid() && info.hasSourceManager()) {
      const SourceManager& sources = info.getSourceManager();
      const SourceLocation place = sources.getFileLoc(info.getLocation());
      if (const StringRef file = sources.getFilename(place); !file.empty()) {
        message.file = sources.isWrittenInMainFile(place) ? path_ : file.str();
        message.line = static_cast<int>(sources.getSpellingLineNumber(place));
        message.column = static_cast<int>(sources.getSpellingColumnNumber(place));
      }
    }
    list_.push_back(message);
  }

  const std::vector<espalier::Diagnostic>& list() const { return list_; }

  InputError failure() const {
    std::string text;
    for (const espalier::Diagnostic& message : list_) {
      if (!message.error)
        continue;
      text += (text.empty() ? "" : "\n") + message.file;
      if (message.line)
        text += fmt::format(":{}:{}", message.line, message.column);
      text += ": error: " + message.message;
      if (message.message.ends_with("file not found"))
        text += ". Name its folder in the compiler flags: -- -I FOLDER";
    }
    return InputError(text.empty() ? path_ + ": the compiler flags are not valid" : text, list_);
  }

private:
  std::string path_;
  std::vector<espalier::Diagnostic> list_;
};

/// Notes the directives of the main file, and the user's headers.
class Recorder : public PPCallbacks {
public:
  Recorder(Unit& unit, std::vector<StoredFile>& headers) : unit_(unit), headers_(headers) {}

  void PragmaDirective(SourceLocation place, PragmaIntroducerKind introducer) override {
    if (!unit_.inMainFile(place))
      return;
    const char* start = unit_.sources().getCharacterData(place);
    StringRef text(start, std::strcspn(start, "\r\n"));
    text = (introducer == PIK_HashPragma ? text.split("pragma") : text.split('"')).second.trim();
    const StringRef word = text.take_while(llvm::isAlnum);
    const Kind kind = word == "scop"      ? Kind::Scop
                      : word == "endscop" ? Kind::EndScop
                                          : Kind::Pragma;
    unit_.directives.push_back({kind, unit_.offset(place), text.str()});
  }
  void If(SourceLocation place, SourceRange, ConditionValueKind) override { add(Kind::If, place); }
  void Ifdef(SourceLocation place, const Token&, const MacroDefinition&) override {
    add(Kind::If, place);
  }
  void Ifndef(SourceLocation place, const Token&, const MacroDefinition&) override {
    add(Kind::If, place);
  }
  void Endif(SourceLocation place, SourceLocation) override { add(Kind::EndIf, place); }
  void MacroDefined(const Token& name, const MacroDirective*) override {
    add(Kind::Definition, name.getLocation());
  }
  void MacroUndefined(const Token& name, const MacroDefinition& macro,
                      const MacroDirective*) override {
    add(Kind::Definition, name.getLocation());
    if (macro)
      unit_.undefinedMacros.insert(name.getIdentifierInfo()->getName().str());
  }
  void LexedFileChanged(FileID file, LexedFileChangeReason reason, SrcMgr::CharacteristicKind kind,
                        FileID, SourceLocation from) override {
    const OptionalFileEntryRef entry = unit_.sources().getFileEntryRefForID(file);
    if (reason != LexedFileChangeReason::EnterFile || !entry ||
        file == unit_.sources().getMainFileID())
      return;
    add(Kind::Definition, from);
    const std::string path = std::filesystem::absolute(entry->getName().str()).lexically_normal();
    if (kind == SrcMgr::C_User && std::ranges::count(headers_, path, &StoredFile::path) == 0)
      headers_.push_back({path, unit_.sources().getBufferData(file).str()});
  }

private:
  using Kind = Directive::Kind;

  void add(Kind kind, SourceLocation place) {
    if (place.isValid() && unit_.inMainFile(place))
      unit_.directives.push_back(
          {kind, static_cast<int>(unit_.text.rfind('#', unit_.offset(place)))});
  }

  Unit& unit_;
  std::vector<StoredFile>& headers_;
};

/// Stops the parser before its recursion or a runaway macro exhausts the machine. The exception
/// passes through clang, which is not used again.
class TokenCounter {
public:
  TokenCounter(std::string path, const SourceManager& sources)
      : path_(std::move(path)), sources_(sources), stackTop_(stackPosition()) {}

  void operator()(const Token& token) {
    run_ = token.isOneOf(tok::semi, tok::l_brace, tok::r_brace) ? 0 : run_ + !token.is(tok::comma);
    // A table of numbers is long, but flat.
    if (token.is(tok::comma) && std::exchange(afterComma_, 0) <= 2)
      run_ = 0;
    afterComma_ += !token.is(tok::comma);
    if (++total_ > limits::tokens)
      refuse(token, fmt::format("the file expands to more than {} tokens", limits::tokens));
    if (run_ > limits::expressionTokens)
      refuse(token, fmt::format("an expression has more than {} tokens", limits::expressionTokens));
    if (stackTop_ - stackPosition() > limits::parserStack)
      refuse(token, fmt::format("the code is nested more than {} deep", limits::syntaxDepth));
  }

private:
  static long stackPosition() { return reinterpret_cast<long>(__builtin_frame_address(0)); }

  [[noreturn]] void refuse(const Token& token, const std::string& cause) const {
    throw InputError(fmt::format("{}:{}: {}, which is the limit", path_,
                                 sources_.getExpansionLineNumber(token.getLocation()), cause));
  }

  std::string path_;
  const SourceManager& sources_;
  long stackTop_;
  long total_ = 0;
  long run_ = 0;
  long afterComma_ = 0;
};

class ParseOnly : public ASTFrontendAction {
  std::unique_ptr<ASTConsumer> CreateASTConsumer(CompilerInstance&, StringRef) override {
    return std::make_unique<ASTConsumer>();
  }
};

std::shared_ptr<CompilerInvocation>
invocationFor(const std::string& path, const std::vector<std::string>& flags, Messages& messages) {
  const char* const driver = ESPALIER_LLVM_PREFIX "/bin/clang";
  std::vector<const char*> arguments = {driver,
                                        "-fsyntax-only",
                                        "-Wno-error=implicit-function-declaration",
                                        "-Wno-error=implicit-int",
                                        "-Wno-error=int-conversion",
                                        "-Wno-error=incompatible-pointer-types"};
  // With OpenMP on, clang would wrap the loops in nodes of its own.
  for (const std::string& flag : flags)
    if (flag != "-fopenmp-simd")
      arguments.push_back(flag == "-fopenmp" || flag.starts_with("-fopenmp=") ? "-D_OPENMP=201511"
                                                                              : flag.c_str());
  arguments.insert(arguments.end(), {"-x", "c", path.c_str()});
  DiagnosticOptions options;
  return createInvocation(
      arguments, {.Diags = CompilerInstance::createDiagnostics(*llvm::vfs::getRealFileSystem(),
                                                               options, &messages, false)});
}

} // namespace

FileDescription parse(const std::string& path, const std::string& text,
                      const std::vector<std::string>& flags,
                      const std::function<void(const Unit&)>& use) {
  Messages messages(path);
  const std::string absolute = std::filesystem::absolute(path);
  const std::shared_ptr<CompilerInvocation> invocation = invocationFor(absolute, flags, messages);
  if (!invocation || messages.getNumErrors() > 0)
    throw messages.failure();
  invocation->getPreprocessorOpts().addRemappedFile(
      absolute, llvm::MemoryBuffer::getMemBufferCopy(text, absolute).release());

  // Never destroyed: that takes time, and is not safe once a limit has stopped the parser.
  CompilerInstance& compiler = *new CompilerInstance(invocation);
  FrontendAction& action = *new ParseOnly;
  compiler.createVirtualFileSystem();
  compiler.createDiagnostics(&messages, false);
  if (!compiler.createTarget() ||
      !action.BeginSourceFile(compiler, compiler.getFrontendOpts().Inputs[0]))
    throw messages.failure();

  FileDescription file;
  Unit unit{compiler.getASTContext(), text};
  compiler.getPreprocessor().addPPCallbacks(std::make_unique<Recorder>(unit, file.headers));
  compiler.getPreprocessor().setTokenWatcher(TokenCounter(path, unit.sources()));
  if (llvm::errorToBool(action.Execute()) || messages.getNumErrors() > 0)
    throw messages.failure();
  use(unit);
  file.diagnostics = messages.list();
  return file;
}

} // namespace espalier::c
