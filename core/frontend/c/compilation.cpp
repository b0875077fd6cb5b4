#include "core/frontend/c/compilation.h"

#include "core/frontend/c/driver_path.h"
#include "core/model/error.h"

#include <clang/AST/ASTConsumer.h>
#include <clang/CodeGen/CodeGenAction.h>
#include <clang/Driver/CreateInvocationFromArgs.h>
#include <clang/Frontend/CompilerInstance.h>
#include <clang/Frontend/FrontendAction.h>
#include <clang/Lex/Preprocessor.h>
#include <clang/Lex/PreprocessorOptions.h>
#include <fmt/format.h>
#include <llvm/IR/Module.h>
#include <llvm/Support/TargetSelect.h>
#include <llvm/Support/VirtualFileSystem.h>

#include <filesystem>

namespace espalier::c {

using namespace clang;

namespace {

namespace fs = std::filesystem;
using Flags = std::vector<std::string>;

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

/// Collects the headers that another machine cannot be expected to have.
class HeaderRecorder : public PPCallbacks {
public:
  /// `arguments` are those that the driver made for the compiler proper.
  HeaderRecorder(const SourceManager& sources, const Flags& arguments) : sources_(sources) {
    for (size_t at = 0; at + 1 < arguments.size(); ++at) {
      const StringRef option = arguments[at];
      const bool standard = option.starts_with("-internal-") && option.ends_with("-isystem");
      if (standard || option == "-isystem" || option == "-idirafter")
        isStandard_[(fs::absolute(arguments[at + 1]) / "").lexically_normal()] |= standard;
    }
  }

  void LexedFileChanged(FileID file, LexedFileChangeReason reason, SrcMgr::CharacteristicKind kind,
                        FileID, SourceLocation) override {
    const OptionalFileEntryRef entry = sources_.getFileEntryRefForID(file);
    if (reason != LexedFileChangeReason::EnterFile || !entry || file == sources_.getMainFileID())
      return;
    const fs::path path = fs::absolute(entry->getName().str());
    if (kind != SrcMgr::C_User && inStandardFolder(path.lexically_normal()))
      return;
    const auto known = std::ranges::find(headers, path.string(), &StoredFile::path);
    positions[file] = static_cast<int>(known - headers.begin());
    if (known == headers.end())
      headers.push_back({path, sources_.getBufferData(file).str()});
  }

  std::vector<StoredFile> headers;
  std::map<FileID, int> positions;

private:
  /// The innermost search folder decides: -isystem may name one below /usr/include.
  bool inStandardFolder(const std::string& path) const {
    for (const auto& [folder, standard] : llvm::reverse(isStandard_))
      if (path.starts_with(folder))
        return standard;
    return false;
  }

  const SourceManager& sources_;
  std::map<std::string, bool> isStandard_; ///< By folder, with a slash at its end.
};

class ParseOnly : public ASTFrontendAction {
  std::unique_ptr<ASTConsumer> CreateASTConsumer(CompilerInstance&, StringRef) override {
    return std::make_unique<ASTConsumer>();
  }
};

IntrusiveRefCntPtr<llvm::vfs::FileSystem> diskWith(const std::vector<StoredFile>& files) {
  const auto stored = llvm::makeIntrusiveRefCnt<llvm::vfs::InMemoryFileSystem>();
  const auto both =
      llvm::makeIntrusiveRefCnt<llvm::vfs::OverlayFileSystem>(llvm::vfs::getRealFileSystem());
  both->pushOverlay(stored);
  for (const StoredFile& file : files)
    stored->addFile(file.path, 0, llvm::MemoryBuffer::getMemBufferCopy(file.text, file.path));
  return both;
}

/// Makes __FILE__ and debug information name files from the source's folder, so that neither tells
/// where the user keeps it.
void makePathsRelative(const fs::path& source, CompilerInvocation& invocation) {
  CodeGenOptions& code = invocation.getCodeGenOpts();
  code.DebugCompilationDir = ".";
  std::string up;
  for (fs::path folder = source.parent_path(); folder.has_relative_path();
       folder = folder.parent_path(), up += "../") {
    const std::string prefix = folder / "";
    // The last that fits is taken.
    code.DebugPrefixMap.insert(code.DebugPrefixMap.begin(), {prefix, up});
    invocation.getLangOpts().MacroPrefixMap.insert({prefix, up});
  }
}

} // namespace

/// Never destroyed: that takes time, and is not safe once a limit has stopped the parser.
struct Compilation::State {
  Messages messages;
  CompilerInstance* compiler = nullptr;
  FrontendAction* action = nullptr;
  HeaderRecorder* recorder = nullptr;
};

Compilation::Compilation(const SourceFile& source, const Flags& flags, FrontendAction& action)
    : state_(*new State{.messages = Messages(source.path), .action = &action}) {
  const std::string absolute = fs::absolute(source.path);
  std::vector<const char*> arguments = {driverPath(), "-fsyntax-only"};
  for (const std::string& flag : flags)
    arguments.push_back(flag.c_str());
  arguments.insert(arguments.end(), {"-x", source.cxx ? "c++" : "c", absolute.c_str()});

  Messages& messages = state_.messages;
  DiagnosticOptions options;
  Flags compilerArguments;
  const std::shared_ptr<CompilerInvocation> invocation =
      createInvocation(arguments, {.Diags = CompilerInstance::createDiagnostics(
                                       *llvm::vfs::getRealFileSystem(), options, &messages, false),
                                   .CC1Args = &compilerArguments});
  if (!invocation || messages.getNumErrors() > 0)
    throw messages.failure();
  invocation->getPreprocessorOpts().addRemappedFile(
      absolute, llvm::MemoryBuffer::getMemBufferCopy(source.text, absolute).release());
  makePathsRelative(absolute, *invocation);

  CompilerInstance& compiler = *(state_.compiler = new CompilerInstance(invocation));
  compiler.createVirtualFileSystem(diskWith(source.headers));
  compiler.createDiagnostics(&messages, false);
  if (!compiler.createTarget() ||
      !action.BeginSourceFile(compiler, compiler.getFrontendOpts().Inputs[0]))
    throw messages.failure();
  auto recorder = std::make_unique<HeaderRecorder>(compiler.getSourceManager(), compilerArguments);
  state_.recorder = recorder.get();
  preprocessor().addPPCallbacks(std::move(recorder));
}

Compilation Compilation::forSyntax(const SourceFile& source) {
  Flags flags = {"-Wno-error=implicit-function-declaration", "-Wno-error=implicit-int",
                 "-Wno-error=int-conversion", "-Wno-error=incompatible-pointer-types"};
  // With OpenMP on, clang would wrap the loops in nodes of its own.
  for (const std::string& flag : source.flags)
    if (flag != "-fopenmp-simd")
      flags.push_back(flag == "-fopenmp" || flag.starts_with("-fopenmp=") ? "-D_OPENMP=201511"
                                                                          : flag);
  return {source, flags, *new ParseOnly};
}

ASTContext& Compilation::context() const {
  return state_.compiler->getASTContext();
}

Preprocessor& Compilation::preprocessor() const {
  return state_.compiler->getPreprocessor();
}

void Compilation::run() {
  if (llvm::errorToBool(state_.action->Execute()) || state_.messages.getNumErrors() > 0)
    throw state_.messages.failure();
}

const std::vector<espalier::Diagnostic>& Compilation::diagnostics() const {
  return state_.messages.list();
}

const std::vector<StoredFile>& Compilation::headers() const {
  return state_.recorder->headers;
}

std::optional<int> Compilation::headerOf(FileID file) const {
  const auto found = state_.recorder->positions.find(file);
  return found == state_.recorder->positions.end() ? std::nullopt : std::optional(found->second);
}

CompiledIr compileToIr(const SourceFile& source) {
  llvm::InitializeNativeTarget();
  Flags flags = source.flags;
  flags.insert(flags.end(), {"-w", "-fno-discard-value-names"});
  auto& action = *new EmitLLVMOnlyAction;
  Compilation compilation(source, flags, action);
  compilation.run();

  CompiledIr result{.headers = compilation.headers()};
  action.EndSourceFile();
  const std::unique_ptr<llvm::Module> module = action.takeModule();
  const std::string name = fs::path(source.path).filename();
  module->setModuleIdentifier("");
  module->setSourceFileName(name);
  llvm::raw_string_ostream stream(result.module);
  module->print(stream, nullptr);
  return result;
}

} // namespace espalier::c
