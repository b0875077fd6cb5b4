#include "core/session/opening.h"

#include "core/lesson/lessons.h"
#include "core/load/cxx_fallback.h"
#include "core/session/lesson_work.h"
#include "core/session/reloading.h"
#include "core/steps/parameter_names.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

namespace espalier {

Workspace openFile(const LoadRequest& file, const std::optional<std::string>& function,
                   const Cancel& cancel) {
  if (isLessonPath(file.path)) {
    Lesson lesson = readLesson(file.path);
    lesson.kernel.line = file.line;
    Workspace workspace{load(lesson.kernel)};
    beginLesson(workspace, lesson);
    return workspace;
  }
  if (!isWorkspacePath(file.path))
    return {throughIrIfNeeded(load(file, cancel), file, function, cancel)};
  if (file.viaIr || !file.flags.empty())
    throw Error(fmt::format("{}: a workspace keeps the flags that its source was read with; leave "
                            "out --ir and the arguments after --",
                            file.path));
  return openWorkspace(file.path, cancel);
}

Workspace atLine(Workspace workspace, int line, const Cancel& cancel) {
  Input source = *workspace.input;
  if (source.line == line)
    return workspace;
  source.line = line;
  const std::shared_ptr<const Input> input = loadAgain(source, source.text, cancel);
  const int chosen = chooseRegion(*input);
  const bool standsAlone = workspace.standsAlone;
  const std::vector<RegionDescription>& regions = workspace.input->file.regions;
  const auto same = std::ranges::find_if(regions, [&](const RegionDescription& region) {
    const Lines& lines = input->file.regions[chosen].lines;
    return region.lines.first == lines.first && region.lines.last == lines.last;
  });
  if (same != regions.end())
    workspace.choose(static_cast<int>(same - regions.begin()));
  // As after an edit, the work on the other regions stays, and comes back with them.
  constexpr double secondsPerStep = 10;
  workspace = followEdit(std::move(workspace), input, secondsPerStep, {}, cancel).workspace;
  workspace.standsAlone = standsAlone;
  workspace.stopAwaiting();
  return workspace;
}

Workspace openAnyFile(const LoadRequest& file, const std::optional<std::string>& function,
                      std::optional<int> region, const Cancel& cancel) {
  Workspace workspace = openFile(file, function, cancel);
  if (isWorkspacePath(file.path) && (file.line != 0 || function || region))
    workspace = atLine(std::move(workspace), file.line, cancel);
  if (!isWorkspacePath(file.path) || function || region || workspace.input->file.regions.empty()) {
    const int chosen = chooseRegion(*workspace.input, function, region);
    // A region without sizes of its own takes those of the saved one that it has names for.
    const bool inherits = workspace.setAside
                              .try_emplace(chosen, RegionSettings{workspace.settings.sizes,
                                                                  workspace.settings.contents,
                                                                  workspace.settings.extents})
                              .second;
    workspace.choose(chosen);
    if (inherits)
      workspace.setAside.erase(chosen);
  }
  return workspace;
}

void requireParameters(const RegionDescription& region, const Sizes& sizes, const std::string& path,
                       const std::string& option) {
  const std::vector<std::string> names = sizeNames(region);
  for (const auto& [name, value] : inModelNames(sizes, region))
    if (std::ranges::count(names, name) == 0)
      throw Error(fmt::format("{}: {} {}: there is no such parameter. {}", path, option, name,
                              names.empty()
                                  ? "The region has none"
                                  : fmt::format("There are: {}", fmt::join(names, ", "))));
}

ExportRequest withWorkspace(ExportRequest request, const Workspace& workspace) {
  request.sizes = workspace.settings.sizes;
  request.settings = workspace.settings;
  request.workspace = workspace;
  for (const auto& [region, history] : workspace.histories)
    request.otherRegions[region] = history.steps();
  return request;
}

} // namespace espalier
