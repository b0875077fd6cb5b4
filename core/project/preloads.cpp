#include "core/project/preloads.h"

#include "core/measure/build_cache.h"
#include "core/model/tools.h"
#include "core/project/profile.h"

namespace espalier {
namespace {

ShellLine withPreload(ShellLine line, const ProjectCopy& copy, const std::string& source,
                      const std::map<std::string, std::string>& variables) {
  static const std::vector<StoredFile> files = {
#include "project_runtime.inc"
  };
  const Executor& machine = copy.machine();
  const BuildJob job{.what = "Espalier's " + source,
                     .compiler = machine.findProgram("cc").empty() ? llvmTool("clang") : "cc",
                     .arguments = {"-O1", "-w", "-shared", "-fPIC", source, "-ldl", "-pthread",
                                   "-DMOST_NESTS=" + std::to_string(mostHotNests)},
                     .files = files,
                     .selfContained = true};
  line.variables.insert(variables.begin(), variables.end());
  line.variables["LD_PRELOAD"] =
      machine.variable("LD_PRELOAD") + ' ' + buildAll(machine, {job}, copy.cancel()).front().path;
  return line;
}

} // namespace

ShellLine withDebugLines(ShellLine build, const ProjectCopy& copy, const std::string& flags) {
  return withPreload(std::move(build), copy, "debug_lines.c",
                     {{"ESPALIER_ADDED_FLAGS", "-g1 " + flags}});
}

ShellLine withSampling(ShellLine run, const ProjectCopy& copy, const std::string& folder) {
  return withPreload(std::move(run), copy, "sampling.c",
                     {{"ESPALIER_SAMPLES", folder},
                      {"ESPALIER_PROJECT", copy.path()},
                      {"CPUPROFILE_FREQUENCY", "1000"},
                      {"CPUPROFILE_PER_THREAD_TIMERS", "1"}});
}

ShellLine withCapturing(ShellLine run, const ProjectCopy& copy, const std::string& folder) {
  return withPreload(std::move(run), copy, "capturing.c", {{"ESPALIER_CAPTURE", folder}});
}

} // namespace espalier
