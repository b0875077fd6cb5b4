#include "core/measure/build_plan.h"

#include "core/emit/c_text.h"
#include "core/emit/function.h"
#include "core/measure/child.h"
#include "core/measure/local_types.h"
#include "core/measure/remarks.h"
#include "core/measure/strict_ir.h"
#include "core/model/c_tokens.h"

#include <QRegularExpression>
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <filesystem>

namespace espalier {
namespace {

const std::vector<StoredFile>& runtimeFiles() {
  static const std::vector<StoredFile> files = {
#include "measure_runtime.inc"
  };
  return files;
}

std::string programOf(Compiler compiler) {
  return compiler == Compiler::Clang ? "clang-22" : "gcc";
}

void append(std::vector<std::string>& to, const std::vector<std::string>& more) {
  to.insert(to.end(), more.begin(), more.end());
}

/// Where a file of the user's goes within a build's folder.
std::string mirrored(const std::string& path) {
  return "root" + std::filesystem::absolute(path).lexically_normal().string();
}

bool definesMainAndNeverCallsIt(const std::string& file) {
  const std::vector<Token> tokens = tokenize(file);
  const auto first = std::ranges::find(tokens, "main", &Token::text);
  return std::ranges::count(tokens, "main", &Token::text) == 1 && first - tokens.begin() >= 2 &&
         first[-1].text == "int" && first[-2].text != "extern" && first[-2].text != "static";
}

/// The file with `code` after the region's function. Macros that the function undefines after the
/// region stay defined until then.
std::string withCodeInserted(const std::string& file, const RegionSource& source,
                             const std::string& code) {
  static const QRegularExpression undefines(R"(^\s*#\s*undef\s+\w+)");
  std::string tail;
  std::string postponed;
  for (const std::string& line :
       linesOf(file.substr(source.span.end, source.function.end - source.span.end))) {
    const auto match = undefines.match(QString::fromLatin1(line.c_str()));
    if (match.hasMatch() && postponed.find(line) == std::string::npos) {
      postponed += line.substr(0, match.capturedEnd()) + '\n';
      tail += line.substr(match.capturedEnd()) + '\n';
    } else {
      tail += line + '\n';
    }
  }
  const auto line = std::count(file.begin(), file.begin() + source.function.end, '\n') + 1;
  return fmt::format("{}{}{}{}#line {} \"input.c\"\n{}", file.substr(0, source.span.end), tail,
                     code, postponed, line, file.substr(source.function.end));
}

} // namespace

BuildPlan::BuildPlan(const Input& input, const RegionDescription& region,
                     const RunSettings& settings)
    : input_(input), region_(region), compiler_(settings.compiler), flags_(settings.flags) {
  if (input.kind == InputKind::Ir && compiler_ != Compiler::Clang)
    throw Error("gcc cannot compile the original, which is LLVM IR; choose clang");
  if (input.kind == InputKind::Ir && region.source.module.empty())
    throw Error("cannot run this region: it could not be taken out of its function");
}

BuildJob BuildPlan::driver() const {
  BuildJob job{
      "the driver", programOf(compiler_), {"-O2", "-w", "-fno-strict-aliasing"}, runtimeFiles()};
  for (const StoredFile& file : job.files)
    if (file.path.ends_with(".c"))
      job.arguments.push_back(file.path);
  append(job.arguments, {"-ldl", "-lm"});
  return job;
}

BuildJob BuildPlan::glue(const std::vector<Place>& places) const {
  // Some of the user's flags change what the types are.
  std::vector<std::string> flags = flags_;
  append(flags, {"-O1", "-fno-strict-aliasing", "-fno-delete-null-pointer-checks"});
  BuildJob job = library("the code that makes the input", glueCode(region_, places), flags);
  job.files.push_back(
      {"espalier/glue.h", std::ranges::find(runtimeFiles(), "glue.h", &StoredFile::path)->text});
  return job;
}

BuildJob BuildPlan::original(Purpose purpose) const {
  const std::string what = "the original code";
  if (input_.kind == InputKind::C)
    return library(what, callable(region_.source.original), flagsFor(purpose));
  const std::string name = "espalier_original";
  BuildJob job = library(what, signature(region_, name, true) + ";\n" + entryCode(region_, name),
                         flagsFor(purpose));
  const std::string& module = region_.source.module;
  job.files.push_back({"original.ll", purpose == Purpose::Verify ? strictIr(module) : module});
  job.arguments.insert(job.arguments.begin(), "original.ll");
  return job;
}

BuildJob BuildPlan::generated(const Listing& code, Purpose purpose) const {
  std::vector<std::string> flags = flagsFor(purpose);
  if (code.parallel)
    flags.emplace_back("-fopenmp");
  if (purpose == Purpose::Time && compiler_ == Compiler::Clang)
    append(flags, {"-Rpass=loop-vectorize", "-Rpass-missed=loop-vectorize",
                   "-Rpass-analysis=loop-vectorize", "-fno-caret-diagnostics"});
  else if (purpose == Purpose::Time)
    flags.emplace_back("-fopt-info-vec-optimized-missed");
  const Outlined parts = outline(withThreadedBodiesOnly(numbered(code)), "espalier_body");
  BuildJob job =
      library("the transformed code", fmt::format("#include <{}>\n", generatedFile), flags);
  job.files.push_back({std::string(generatedFile),
                       joinLines(code.preamble) + parts.functions + callable(parts.code)});
  return job;
}

std::string BuildPlan::toolchain() const {
  Child compiler;
  compiler.launch(QString::fromStdString(programOf(compiler_)), {"-dumpversion"});
  compiler.waitForFinished();
  return fmt::format("{} {} {}", toString(compiler_),
                     compiler.readAllStandardOutput().trimmed().toStdString(),
                     fmt::join(flags_, " "));
}

BuildJob BuildPlan::library(const std::string& what, const std::string& code,
                            const std::vector<std::string>& flags) const {
  BuildJob job{what, programOf(compiler_), {}, {}};
  if (input_.kind == InputKind::C) {
    addUserFiles(job, code);
  } else {
    job.files.push_back({"region.c", region_.source.prelude + '\n' + code});
    job.arguments.emplace_back("region.c");
  }
  append(job.arguments, flags);
  // The linker drops the rest of the user's file, and with it whatever that needs.
  append(job.arguments,
         {"-I.", "-w", "-shared", "-fPIC", "-fvisibility=hidden", "-ffunction-sections",
          "-fdata-sections", "-Wl,--gc-sections", "-Wl,-Bsymbolic", "-lm"});
  return job;
}

/// The build sees the file and its headers as they were loaded, whatever became of them since.
void BuildPlan::addUserFiles(BuildJob& job, const std::string& code) const {
  job.files = input_.file.headers;
  for (StoredFile& header : job.files)
    header.path = mirrored(header.path);
  const std::string unit =
      (std::filesystem::path(mirrored(input_.path)).parent_path() / "espalier-unit.c").string();
  job.files.push_back({unit, withCodeInserted(input_.text, region_.source,
                                              localTypes(input_.text, region_) + code)});
  job.arguments.push_back(unit);
  // Optimising main, and all that it inlines, would take longer than the region does.
  if (definesMainAndNeverCallsIt(input_.text))
    job.arguments.emplace_back("-Dmain(...)=static inline espalier_main(__VA_ARGS__)");

  const auto& flags = input_.flags;
  for (size_t at = 0; at < flags.size(); ++at) {
    const std::vector<std::string> options = {"-I",         "-iquote",  "-isystem",
                                              "-idirafter", "-include", "-imacros"};
    const auto option = std::ranges::find_if(
        options, [&](const std::string& name) { return flags[at].starts_with(name); });
    if (option == options.end() || (flags[at] == *option && at + 1 == flags.size())) {
      // Generated code declares variables in its loops.
      const bool tooOld =
          flags[at] == "-ansi" || (flags[at].starts_with("-std=") &&
                                   (flags[at].ends_with("89") || flags[at].ends_with("90")));
      job.arguments.push_back(tooOld ? "-std=gnu99" : flags[at]);
      continue;
    }
    const std::string path = flags[at] == *option ? flags[++at] : flags[at].substr(option->size());
    if (option - options.begin() < 4) {
      job.files.push_back({mirrored(path) + '/', ""});
      append(job.arguments, {*option, mirrored(path), *option, path});
    } else {
      const bool stored = std::ranges::count(job.files, mirrored(path), &StoredFile::path) > 0;
      append(job.arguments, {*option, stored ? mirrored(path) : path});
    }
  }
}

std::vector<std::string> BuildPlan::flagsFor(Purpose purpose) const {
  std::vector<std::string> flags = flags_;
  flags.emplace_back("-fopenmp-simd");
  if (purpose == Purpose::Verify)
    append(flags, {"-fno-fast-math", "-ffp-contract=off", "-fwrapv"});
  return flags;
}

std::string BuildPlan::callable(const std::string& body) const {
  const std::string name = "espalier_region";
  return "__attribute__((noinline)) " + regionFunction(region_, name, body, true) +
         entryCode(region_, name);
}

} // namespace espalier
