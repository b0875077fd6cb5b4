#include "core/frontend/c/command_line.h"

#include "core/frontend/c/driver_path.h"

#include <clang/Basic/TargetInfo.h>
#include <clang/Driver/CreateInvocationFromArgs.h>
#include <clang/Driver/ToolChain.h>
#include <clang/Driver/Types.h>
#include <clang/Frontend/CompilerInstance.h>
#include <clang/Options/Options.h>
#include <llvm/Option/ArgList.h>
#include <llvm/Support/CommandLine.h>
#include <llvm/Support/Path.h>
#include <llvm/Support/VirtualFileSystem.h>
#include <llvm/TargetParser/Host.h>

namespace espalier::c {
namespace {

using namespace clang;
using namespace clang::options;
using llvm::opt::Arg;
using Words = std::vector<std::string>;

bool isAnyOf(const Arg& option, std::initializer_list<ID> kinds) {
  return llvm::any_of(kinds, [&](ID kind) { return option.getOption().matches(kind); });
}

/// Whether the option cannot change what the source means.
bool isIdle(const Arg& option) {
  if (option.getOption().matches(OPT_UNKNOWN))
    return option.getSpelling().starts_with("-W") ||
           option.getSpelling().starts_with("-fdiagnostics-");
  // It defines __FAST_MATH__.
  if (option.getOption().matches(OPT_Ofast))
    return false;
  // Those of clang-cl.
  if (isAnyOf(option, {OPT_cl_ignored_Group, OPT__SLASH_Fo, OPT__SLASH_O, OPT__DASH_DASH}))
    return true;
  return option.getOption().hasFlag(LinkerInput) || isAnyOf(option, {OPT_INPUT,
                                                                     OPT_Action_Group,
                                                                     OPT_o,
                                                                     OPT_M_Group,
                                                                     OPT_Diag_Group,
                                                                     OPT_w,
                                                                     OPT_pedantic_Group,
                                                                     OPT_O_Group,
                                                                     OPT_DebugInfo_Group,
                                                                     OPT_Link_Group,
                                                                     OPT_pipe,
                                                                     OPT_v,
                                                                     OPT_m64,
                                                                     OPT_mtune_EQ,
                                                                     OPT_fno_plt,
                                                                     OPT_fPIC,
                                                                     OPT_fpic,
                                                                     OPT_fPIE,
                                                                     OPT_fpie,
                                                                     OPT_flto_EQ,
                                                                     OPT_fvisibility_EQ,
                                                                     OPT_fvisibility_inlines_hidden,
                                                                     OPT_ffunction_sections,
                                                                     OPT_fdata_sections,
                                                                     OPT_fomit_frame_pointer,
                                                                     OPT_fno_omit_frame_pointer,
                                                                     OPT_funroll_loops,
                                                                     OPT_fvectorize,
                                                                     OPT_fstack_protector,
                                                                     OPT_fstack_protector_strong,
                                                                     OPT_fstack_protector_all,
                                                                     OPT_fstack_clash_protection,
                                                                     OPT_fcf_protection_EQ,
                                                                     OPT_fcolor_diagnostics,
                                                                     OPT_fno_color_diagnostics,
                                                                     OPT_fdiagnostics_color_EQ,
                                                                     OPT_fmessage_length_EQ,
                                                                     OPT_ffile_prefix_map_EQ,
                                                                     OPT_fdebug_prefix_map_EQ});
}

/// Whether clang takes the flag for this language on this machine.
bool isUsable(const std::string& flag, bool cxx) {
  DiagnosticOptions options;
  const auto diagnostics = CompilerInstance::createDiagnostics(*llvm::vfs::getRealFileSystem(),
                                                               options, new DiagnosticConsumer);
  const char* const driver = driverPath();
  const std::unique_ptr<CompilerInvocation> invocation = createInvocation(
      {driver, flag.c_str(), "-x", cxx ? "c++" : "c", "-"}, {.Diags = diagnostics});
  return invocation && !diagnostics->hasErrorOccurred() &&
         IntrusiveRefCntPtr(
             TargetInfo::CreateTargetInfo(*diagnostics, invocation->getTargetOpts()));
}

/// "--driver-mode=g++" or the like, if the word names such a compiler.
StringRef modeOf(const std::string& word) {
  const StringRef extension = llvm::sys::path::extension(word).substr(1);
  if (driver::types::lookupTypeForExtension(extension) != driver::types::TY_INVALID)
    return "";
  return driver::ToolChain::getTargetAndModeFromProgramName(word).DriverMode;
}

Words rendered(const Arg& option, const llvm::opt::ArgList& list) {
  llvm::opt::ArgStringList words;
  option.render(list, words);
  return {words.begin(), words.end()};
}

/// Spells an alias, such as --include=FILE, as the option that it stands for.
Words usualSpelling(const Arg& option, const llvm::opt::ArgList& list) {
  if (option.getOption().matches(OPT_fopenmp_EQ))
    return {"-fopenmp"};
  Words words = rendered(option, list);
  if (words.front().starts_with(option.getSpelling()))
    words.front().replace(0, option.getSpelling().size(), option.getOption().getPrefixedName());
  return words;
}

/// Tells which files the expansion of @file opens, and lets it open only regular ones.
class WatchedDisk : public llvm::vfs::ProxyFileSystem {
public:
  explicit WatchedDisk(Words& opened)
      : ProxyFileSystem(llvm::vfs::getRealFileSystem()), opened_(opened) {}

  llvm::ErrorOr<std::unique_ptr<llvm::vfs::File>> openFileForRead(const Twine& path) override {
    if (!llvm::sys::fs::is_regular_file(path))
      return std::make_error_code(std::errc::invalid_argument);
    opened_.push_back(path.str());
    return ProxyFileSystem::openFileForRead(path);
  }

private:
  Words& opened_;
};

class FlagReader {
public:
  FlagReader(std::string folder, bool cxx) : folder_(std::move(folder)), cxx_(cxx) {}

  CommandLine read(const Words& words) {
    keepsAll_ = !words.empty() && words.front().empty();
    if (keepsAll_)
      parse({words.begin() + 1, words.end()}, ClangOption);
    else
      parseCommand(words);
    parse(std::exchange(passedOn_, {}), CC1Option);
    return result_;
  }

private:
  void parseCommand(const Words& words) {
    // A launcher such as ccache may stand before the compiler.
    const auto options = llvm::find_if(
        words, [](StringRef word) { return word.starts_with("-") || word.starts_with("@"); });
    for (const std::string& word : llvm::make_range(words.begin(), options))
      noteCrossCompiler(word);
    const auto compiler = std::find_if(
        words.begin(), options, [](const std::string& word) { return !modeOf(word).empty(); });
    const StringRef mode = compiler == options ? "" : modeOf(*compiler);
    if (mode == "--driver-mode=cl")
      parse({compiler + 1, words.end()}, CLOption);
    else
      parse({options, words.end()}, ClangOption);
    if (mode == "--driver-mode=g++" && !cxx_ && !namesLanguage_)
      result_.foreign.push_back("-x c++ (implied by " + *compiler + ")");
  }

  void noteCrossCompiler(const std::string& program) {
    const llvm::Triple target(
        driver::ToolChain::getTargetAndModeFromProgramName(program).TargetPrefix);
    if (target.getArch() != llvm::Triple::UnknownArch &&
        target.getArch() != llvm::Triple(llvm::sys::getDefaultTargetTriple()).getArch())
      result_.foreign.push_back("--target=" + target.str());
  }

  /// A response file that cannot be read stays as it is.
  llvm::SmallVector<const char*> expanded(const Words& words) {
    WatchedDisk disk(result_.responseFiles);
    llvm::cl::ExpansionContext expansion(strings_, llvm::cl::TokenizeGNUCommandLine, &disk);
    expansion.setCurrentDir(folder_);
    llvm::SmallVector<const char*> all;
    for (const std::string& word : words) {
      llvm::SmallVector<const char*> part = {word.c_str()};
      if (llvm::errorToBool(expansion.expandResponseFiles(part)))
        part = {word.c_str()};
      all.append(part);
    }
    return all;
  }

  void parse(const Words& words, unsigned visibility) {
    const llvm::SmallVector<const char*> arguments = expanded(words);
    unsigned unfinished = 0;
    unsigned missingValues = 0;
    const llvm::opt::InputArgList list = getDriverOptTable().ParseArgs(
        arguments, unfinished, missingValues, llvm::opt::Visibility(visibility));
    const bool passedOn = visibility == CC1Option;
    for (const Arg* option : list)
      if (isAnyOf(*option, {OPT_Wp_COMMA, OPT_Xpreprocessor, OPT_Xclang}))
        passOn(*option);
      else if (keepsAll_)
        keep(*option, list, passedOn);
      else
        add(*option, list);
    if (missingValues > 0)
      result_.foreign.emplace_back(arguments[unfinished]);
  }

  void passOn(const Arg& option) {
    for (unsigned at = 0; at < option.getNumValues(); ++at) {
      const StringRef value = option.getValue(at);
      // gcc's -Wp,-MD,FILE only lists the headers.
      if (option.getOption().matches(OPT_Wp_COMMA) && (value == "-MD" || value == "-MMD"))
        ++at;
      else
        passedOn_.push_back(value.str());
    }
  }

  void keep(const Arg& option, const llvm::opt::ArgList& list, bool passedOn) {
    if (isAnyOf(option, {OPT_D, OPT_U, OPT_I, OPT_isystem, OPT_iquote, OPT_idirafter, OPT_include,
                         OPT_imacros, OPT_std_EQ, OPT_ansi, OPT_fopenmp, OPT_fopenmp_EQ,
                         OPT_fsigned_char, OPT_funsigned_char}))
      result_.options.push_back(usualSpelling(option, list));
    else
      keepAsWritten(rendered(option.getAlias() ? *option.getAlias() : option, list), passedOn);
  }

  void keepAsWritten(const Words& words, bool passedOn) {
    Words& kept = result_.options.emplace_back();
    for (const std::string& word : words) {
      // Both gcc and clang know this way to the compiler proper.
      if (passedOn)
        kept.emplace_back("-Xpreprocessor");
      kept.push_back(word);
    }
  }

  void add(const Arg& option, const llvm::opt::ArgList& list) {
    const std::string value = option.getNumValues() > 0 ? option.getValue() : "";
    const std::string written = option.getAsString(list);
    namesLanguage_ = namesLanguage_ || option.getOption().matches(OPT_x);
    if (option.getOption().matches(OPT_INPUT) && value.starts_with('@')) {
      result_.foreign.push_back(value);
    } else if (isIdle(option) ||
               (option.getOption().matches(OPT_x) && value == (cxx_ ? "c++" : "c"))) {
      return;
    } else if (option.getOption().matches(OPT_UNKNOWN)) {
      result_.foreign.push_back(written);
    } else {
      const Words words = usualSpelling(option, list);
      if (isAnyOf(option, {OPT_march_EQ, OPT_std_EQ, OPT_m_x86_Features_Group}) &&
          !isUsable(words.front(), cxx_))
        result_.foreign.push_back(written);
      else
        result_.options.push_back(words);
    }
  }

  std::string folder_;
  bool cxx_;
  /// The compiler's name is empty: these are the user's own flags, which are only spelt anew.
  bool keepsAll_ = false;
  bool namesLanguage_ = false;
  llvm::BumpPtrAllocator strings_;
  Words passedOn_; ///< To the preprocessor, or to the compiler proper.
  CommandLine result_;
};

} // namespace

Words splitCommand(const std::string& command) {
  llvm::BumpPtrAllocator strings;
  llvm::StringSaver saver(strings);
  llvm::SmallVector<const char*> words;
  llvm::cl::TokenizeGNUCommandLine(command, saver, words);
  return {words.begin(), words.end()};
}

CommandLine readCommandLine(const Words& words, const std::string& folder, bool cxx) {
  return FlagReader(folder, cxx).read(words);
}

} // namespace espalier::c
