#include "core/measure/build_plan.h"

#include "core/legality/source_promises.h"
#include "core/load/flags.h"
#include "core/load/ir_input.h"
#include "core/lower/region_function.h"
#include "core/measure/glue_code.h"
#include "core/measure/guard_trace.h"
#include "core/measure/machine_code.h"
#include "core/measure/own_pragmas.h"
#include "core/measure/user_unit.h"
#include "core/print/assembly.h"
#include "core/target/compiler.h"

#include <fmt/format.h>

#include <filesystem>

namespace espalier {
namespace {

const std::vector<StoredFile>& runtimeFiles() {
  static const std::vector<StoredFile> files = {
#include "measure_runtime.inc"
  };
  return files;
}

const char* const irOriginal = "espalier_original";

void append(std::vector<std::string>& to, const std::vector<std::string>& more) {
  to.insert(to.end(), more.begin(), more.end());
}

/// The linker drops the rest of the user's file, and with it whatever that needs.
std::vector<std::string> libraryFlags() {
  return {"-I.",
          "-w",
          "-shared",
          "-fPIC",
          "-fvisibility=hidden",
          "-ffunction-sections",
          "-fdata-sections",
          "-Wl,--gc-sections",
          "-Wl,-Bsymbolic",
          "-lm"};
}

/// C++ is timed as the C that the reader made of it, which builds much faster.
bool buildsInFile(const Input& input, const RegionDescription& region) {
  return input.frontEnd().regionsInText && !region.source.cxx;
}

/// Where a file of the user's goes within a build's folder.
std::string mirrored(const std::string& path) {
  return "root" + std::filesystem::absolute(path).lexically_normal().string();
}

} // namespace

BuildPlan::BuildPlan(const Input& input, const State& original, Target target)
    : input_(input), original_(original), region_(*original.program->region),
      target_(std::move(target)) {
  if (input.frontEnd().hasModule && target_.compiler != Compiler::Clang)
    throw Error("gcc cannot compile the original, which is LLVM IR; choose clang");
  if (input.frontEnd().hasModule && region_.source.module.empty())
    throw Error("cannot run this region: it could not be taken out of its function");
}

RunCode BuildPlan::codeOf(const State& state) const {
  LowerOptions options = buildsInFile(input_, region_)
                             ? sourceOptions(region_)
                             : LowerOptions{.outline = region_.source.movable};
  // As in an export, loops that no step has changed get no function with `restrict`.
  if (state.program == original_.program && state.tree.sameTree(original_.tree))
    options.outline = false;
  const Lowered code = lowerLogged(state, target_, std::move(options));
  RunCode result = callable(code, code.guard.empty() ? code::Block() : fallback());
  result.comparableOnThreads = !leavesPartialResults(region_) && !takesDirectivesWord(state);
  return result;
}

RunCode BuildPlan::originalCode() const {
  RunCode code = callable({.loops = fallback()}, {});
  code.callsOriginal = input_.frontEnd().hasModule;
  return code;
}

code::Block BuildPlan::fallback() const {
  if (input_.frontEnd().hasModule)
    return {{code::Evaluate{regionCall(region_, irOriginal)}}};
  if (!input_.frontEnd().regionsInText)
    return regeneratedOriginal(original_, target_);
  if (!region_.source.measuresArrays && !region_.source.cxx)
    return {{code::Verbatim{region_.source.original}}};
  return expandedOriginal(region_);
}

/// The conditions hold in the build that the file was loaded for, unless they rule OpenMP out.
bool BuildPlan::excludesOpenMp(const std::vector<std::string>& conditions) const {
  return std::ranges::count(conditions, serialBuild) > 0 ||
         (!conditions.empty() && region_.source.configuration.testsOpenMp &&
          !asksForOpenMp(input_, target_.flags));
}

bool BuildPlan::originalExcludesOpenMp() const {
  return original_.program->differsWithOpenMp ||
         excludesOpenMp(region_.source.configuration.conditions);
}

bool BuildPlan::originalHasThreads() const {
  return !region_.threading.shares.empty() && !originalExcludesOpenMp();
}

RunCode BuildPlan::callable(Lowered code, const code::Block& fallback) const {
  const std::string name = "espalier_region";
  const bool inText = buildsInFile(input_, region_);
  // Unwrapped, so that each line stands for one of the code pane.
  const PrintOptions style{.spelling = inText ? Spelling::User : Spelling::Expanded, .width = 0};
  const bool serial = excludesOpenMp(code.guard.configuration);
  const bool openMp = code.usesOpenMp() || region_.threading.team;
  RunCode result{.shown = loopListing(code, region_),
                 .threads = (code.startsThreads() || region_.threading.team) && !serial,
                 .openMp = openMp && !serial,
                 .callsOriginal = input_.frontEnd().hasModule && !fallback.empty(),
                 .pragmasOff = serial && (openMp || asksForOpenMp(input_, target_.flags)),
                 .failures = traceTests(code.guard),
                 .untestable = code.guard.untestable};
  Assembly assembly(style);
  assembly.define(regionFunction(
      region_, name, withSurroundings(assembly.place(code, fallback, markNewLoops()), region_),
      false));
  result.file.add(outcomeDefinition());
  code::Function prototype{.name = name, .parameters = parametersOf(region_), .isStatic = false};
  result.file.add("__attribute__((noinline))\n" + printPrototype(prototype, style).text());
  prototype.name = irOriginal;
  if (input_.frontEnd().hasModule)
    result.file.add(printPrototype(prototype, style));
  result.file.add(
      assembly.definitions(inText ? region_.source.reserved : std::vector<std::string>()));
  result.file.add(entryCode(region_, name));
  return result;
}

BuildJob BuildPlan::driver() const {
  BuildJob job{
      "the driver", target_.program, {"-O2", "-w", "-fno-strict-aliasing"}, runtimeFiles()};
  for (const StoredFile& file : job.files)
    if (file.path.ends_with(".c"))
      job.arguments.push_back(file.path);
  append(job.arguments, {"-ldl", "-lm", "-lrt"});
  return job;
}

BuildJob BuildPlan::glue(const std::vector<Place>& places) const {
  // Some of the user's flags change what the types are.
  std::vector<std::string> flags = target_.flags;
  append(flags, {"-O1", "-fno-strict-aliasing", "-fno-delete-null-pointer-checks"});
  BuildJob job = library("the code that makes the input", glueCode(region_, places), flags);
  job.files.push_back(
      {"espalier/glue.h", std::ranges::find(runtimeFiles(), "glue.h", &StoredFile::path)->text});
  return job;
}

BuildJob BuildPlan::original(const RunCode& code, Purpose purpose) const {
  std::vector<std::string> flags = flagsFor(purpose);
  if (originalExcludesOpenMp())
    flags.emplace_back("-fno-openmp");
  else if (purpose == Purpose::Time && originalHasThreads())
    flags.emplace_back("-fopenmp");
  BuildJob job = libraryOf("the original code", code, flags);
  if (code.callsOriginal)
    addModule(job, purpose);
  return job;
}

BuildJob BuildPlan::generated(const RunCode& code, Purpose purpose) const {
  std::vector<std::string> flags = flagsFor(purpose);
  if (code.openMp)
    flags.emplace_back("-fopenmp");
  if (code.pragmasOff)
    flags.emplace_back("-fno-openmp");
  if (purpose == Purpose::Time && target_.compiler == Compiler::Clang)
    append(flags, {"-Rpass-missed=loop-vectorize", "-Rpass-analysis=loop-vectorize",
                   "-fno-caret-diagnostics"});
  else if (purpose == Purpose::Time)
    flags.emplace_back("-fopt-info-vec-missed");
  BuildJob job = libraryOf("the transformed code", code, flags);
  if (code.callsOriginal)
    addModule(job, purpose);
  return job;
}

BuildJob BuildPlan::cxxFile(const std::string& what, const std::string& prologue,
                            const std::string& text) const {
  BuildJob job{what, target_.program, {"-include", "prologue.h"}, {}};
  addUserFiles(job, {"espalier-export.cpp", text});
  job.files.push_back(
      {"prologue.h",
       std::ranges::find(runtimeFiles(), "staging.h", &StoredFile::path)->text + prologue});
  append(job.arguments, flagsFor(Purpose::Verify));
  // It is not timed, and it holds all of the user's file.
  append(job.arguments, {"-O1", originalExcludesOpenMp() ? "-fno-openmp" : "-fopenmp", "-lstdc++"});
  append(job.arguments, libraryFlags());
  return job;
}

void BuildPlan::addModule(BuildJob& job, Purpose purpose) const {
  const std::string& module = region_.source.module;
  job.files.push_back(
      {"original.ll", purpose != Purpose::Time ? strictModule(module, input_.path) : module});
  job.arguments.insert(job.arguments.begin(), "original.ll");
}

BuildJob BuildPlan::libraryOf(const std::string& what, const RunCode& code,
                              const std::vector<std::string>& flags) const {
  BuildJob job = library(what, fmt::format("#include <{}>\n", generatedFile), flags);
  job.files.push_back({std::string(generatedFile), code.file.text()});
  return job;
}

BuildJob BuildPlan::library(const std::string& what, const std::string& code,
                            const std::vector<std::string>& flags) const {
  BuildJob job{what, target_.program, {}, {}};
  if (buildsInFile(input_, region_)) {
    addUserFiles(job, {"espalier-unit.c", userUnit(input_, region_.source, code)});
    // Optimising main, and all that it inlines, would take longer than the region does.
    if (input_.file.idleMain)
      job.arguments.emplace_back("-Dmain(...)=static inline espalier_main(__VA_ARGS__)");
  } else {
    job.files.push_back({"region.c", region_.source.prelude + '\n' + code});
    job.arguments.emplace_back("region.c");
    for (const char* flag :
         {"-fwrapv", "-funsigned-char", "-fno-strict-aliasing", "-fno-math-errno"})
      if (region_.source.cxx && std::ranges::count(input_.flags, flag) > 0)
        job.arguments.emplace_back(flag);
  }
  append(job.arguments, flags);
  // Old C that the reader takes must build too.
  for (const char* warning : {"implicit-function-declaration", "implicit-int", "int-conversion",
                              "incompatible-pointer-types"})
    job.arguments.push_back(fmt::format("-Wno-error={}", warning));
  append(job.arguments, libraryFlags());
  return job;
}

/// The build sees the file and its headers as they were loaded, whatever became of them since.
/// `unit` stands beside the file, and is compiled.
void BuildPlan::addUserFiles(BuildJob& job, const StoredFile& unit) const {
  job.files = input_.file.headers;
  for (StoredFile& header : job.files)
    header.path = mirrored(header.path);
  const std::string path =
      (std::filesystem::path(mirrored(input_.path)).parent_path() / unit.path).string();
  job.files.push_back({path, unit.text});
  job.arguments.push_back(path);

  // A header that is on the disk now must not hide a stored one.
  std::vector<std::string> onDisk;
  const auto inBuild = [&](const std::string& path, bool isHeader) {
    if (isHeader)
      return std::ranges::count(job.files, mirrored(path), &StoredFile::path) > 0 ? mirrored(path)
                                                                                  : path;
    job.files.push_back({mirrored(path) + '/', ""});
    append(onDisk, {"-idirafter", path});
    return mirrored(path);
  };
  // Generated code declares variables in its loops.
  static const std::set<std::string> tooOld = {
      "-ansi",      "-std=c89",           "-std=c90", "-std=gnu89", "-std=iso9899:1990",
      "-std=gnu90", "-std=iso9899:199409"};
  for (const std::string& flag : withPaths(input_.flags, inBuild))
    job.arguments.push_back(tooOld.contains(flag) ? "-std=gnu99" : flag);
  append(job.arguments, onDisk);
}

std::vector<std::string> BuildPlan::flagsFor(Purpose purpose) const {
  std::vector<std::string> flags = target_.flags;
  // The original's calls of libm are known not to set errno, and lifted ones must be as cheap.
  if (input_.frontEnd().hasModule)
    flags.emplace_back("-fno-math-errno");
  // Line tables change no instruction. Older versions of objdump misread those of DWARF 5.
  if (purpose == Purpose::Time)
    append(flags, {"-gdwarf-4", "-g1"});
  if (purpose == Purpose::Verify)
    append(flags, {"-fno-fast-math", "-ffp-contract=off", "-fwrapv"});
  if (purpose == Purpose::Trap)
    append(flags, {"-O1", "-fsanitize=signed-integer-overflow,shift,float-cast-overflow,null",
                   "-fsanitize-undefined-trap-on-error"});
  return flags;
}

} // namespace espalier
