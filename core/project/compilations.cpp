#include "core/project/compilations.h"

#include "core/load/files.h"
#include "core/load/flags.h"
#include "core/print/text.h"
#include "core/project/preloads.h"
#include "core/target/compiler.h"

#include <QScopeGuard>
#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include <filesystem>
#include <wordexp.h>

namespace espalier {
namespace {

namespace fs = std::filesystem;
using Words = std::vector<std::string>;

Words wordsOf(const nlohmann::json& entry) {
  if (entry.contains("arguments"))
    return entry["arguments"];
  wordexp_t split{};
  if (wordexp(entry.at("command").get<std::string>().c_str(), &split, WRDE_NOCMD) != 0)
    return {};
  const auto release = qScopeGuard([&] { wordfree(&split); });
  return {split.we_wordv, split.we_wordv + split.we_wordc};
}

void addDatabase(const fs::path& database, const ProjectCopy& copy, Compilations& all) {
  static const std::set<std::string> caches = {"ccache", "sccache", "distcc"};
  try {
    for (const nlohmann::json& entry : nlohmann::json::parse(readFile(database))) {
      const fs::path folder = database.parent_path() / entry.value("directory", "");
      Words words = wordsOf(entry);
      if (!words.empty() && caches.contains(fs::path(words.front()).filename()))
        words.erase(words.begin());
      std::error_code missing;
      const fs::path file = fs::canonical(folder / entry.at("file").get<std::string>(), missing);
      if (!missing && !words.empty() && !all.contains(file))
        all[file] = {folder, words.front(),
                     absoluteFlags({words.begin() + 1, words.end()}, folder)};
    }
  } catch (const nlohmann::json::exception& failure) {
    throw InputError(fmt::format("{}: cannot read the compiler flags in it; write it again or "
                                 "remove it ({})",
                                 copy.inFolder(database), failure.what()));
  }
}

std::string pathOfCompiler(const Compilation& compilation, const ProjectCopy& copy) {
  return compilation.compiler.find('/') == std::string::npos
             ? copy.machine().findProgram(compilation.compiler)
             : (fs::path(compilation.folder) / compilation.compiler).string();
}

/// Runs build C, also for a region of C++.
std::string compilerOfC(fs::path path) {
  std::string name = path.filename();
  for (const auto& [cxx, c] : {std::pair("clang++", "clang"), {"g++", "gcc"}, {"c++", "cc"}})
    name = replaceAll(name, cxx, c);
  return path.replace_filename(name);
}

} // namespace

Compilations buildAndListCompilations(ProjectCopy& copy, const std::string& build) {
  const std::string bear = copy.machine().findProgram("bear");
  const std::string recorded = copy.scratch() + "/compile_commands.json";
  ShellLine line{"the build", build, {{"CMAKE_EXPORT_COMPILE_COMMANDS", "ON"}}};
  if (!bear.empty()) {
    line.wrapper = {bear, "--output", recorded, "--"};
    // bear's parts talk over the loopback interface, and would take a proxy even for that.
    const std::string direct = copy.machine().variable("no_proxy");
    line.variables["no_grpc_proxy"] = "localhost,127.0.0.1" + (direct.empty() ? "" : ',' + direct);
  }
  copy.build(withDebugLines(line, copy));

  Compilations all;
  if (fs::exists(recorded))
    addDatabase(recorded, copy, all);
  for (const fs::directory_entry& entry : fs::recursive_directory_iterator(copy.path()))
    if (entry.path().filename() == "compile_commands.json" && entry.is_regular_file())
      addDatabase(entry.path(), copy, all);
  if (all.empty())
    throw Error(bear.empty() ? "cannot learn the compiler's flags: the build writes no "
                               "compile_commands.json. Install the package bear, or configure "
                               "CMake with -DCMAKE_EXPORT_COMPILE_COMMANDS=ON"
                             : "the build compiled nothing: " + build);
  return all;
}

RunSettings settingsOf(const Compilation& compilation, const ProjectCopy& copy) {
  RunSettings settings{.compiler = Compiler::Gcc, .flags = allowedBuildFlags(compilation.flags)};
  // The input has the flags that say what the source means, and those follow it into a run.
  std::erase_if(settings.flags, [](const std::string& flag) {
    return namesPath(flag) ||
           std::ranges::any_of(Words{"-D", "-U", "-std=", "-ansi", "-g"},
                               [&](const std::string& start) { return flag.starts_with(start); });
  });
  settings.threads = std::ranges::count(settings.flags, "-fopenmp") > 0 ? 0 : 1;
  const std::string program = compilerOfC(pathOfCompiler(compilation, copy));
  if (!copy.machine().isExecutable(program))
    return settings;
  if (runToEnd(copy.machine(), {program, {"--version"}}, copy.cancel())->output.find("clang") !=
      std::string::npos)
    settings.compiler = Compiler::Clang;
  settings.programs[settings.compiler] = program;
  return settings;
}

std::string compilerErrors(const std::string& file, const std::string& text,
                           const Compilation& compilation, const ProjectCopy& copy) {
  const std::string name = languageOf(file) == SourceLanguage::Cxx ? "trial.cpp" : "trial.c";
  copy.machine().put(copy.scratch(), {{name, text}});
  Words arguments = {"-iquote", fs::path(file).parent_path()};
  std::ranges::copy(allowedFlags(compilation.flags), std::back_inserter(arguments));
  // With -fsyntax-only, gcc would not check how OpenMP's constructs are nested.
  arguments.insert(arguments.end(),
                   {"-S", "-w", "-o", copy.scratch() + "/trial.s", copy.scratch() + '/' + name});
  const Ending ending =
      *runToEnd(copy.machine(), {pathOfCompiler(compilation, copy), arguments, compilation.folder},
                copy.cancel());
  return ending.succeeded() ? "" : errorsIn(ending.errors + "\nthe compiler failed");
}

} // namespace espalier
