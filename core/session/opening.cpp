#include "core/session/opening.h"

#include "core/lesson/lessons.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

namespace espalier {
namespace {

Workspace openFile(const LoadRequest& file) {
  if (isLessonPath(file.path))
    return {load(readLesson(file.path).kernel)};
  if (!isWorkspacePath(file.path))
    return {load(file)};
  if (file.viaIr || !file.flags.empty())
    throw Error(fmt::format("{}: a workspace keeps the flags that its source was read with; leave "
                            "out --ir and the arguments after --",
                            file.path));
  return openWorkspace(file.path);
}

} // namespace

Workspace openAnyFile(const LoadRequest& file, const std::optional<std::string>& function,
                      std::optional<int> region) {
  Workspace workspace = openFile(file);
  if (!isWorkspacePath(file.path) || function || region || workspace.input->file.regions.empty()) {
    const int chosen = chooseRegion(*workspace.input, function, region);
    // A region without sizes of its own takes those of the saved one that it has names for.
    const bool inherits = workspace.setAside
                              .try_emplace(chosen, RegionSettings{workspace.settings.sizes,
                                                                  workspace.settings.contents})
                              .second;
    workspace.choose(chosen);
    if (inherits)
      workspace.setAside.erase(chosen);
  }
  return workspace;
}

void requireParameters(const RegionDescription& region, const Sizes& sizes,
                       const std::string& path) {
  const std::vector<std::string> names = sizeNames(region);
  for (const auto& [name, value] : sizes)
    if (std::ranges::count(names, name) == 0)
      throw Error(fmt::format("{}: --param {}: there is no such parameter. {}", path, name,
                              names.empty()
                                  ? "The region has none"
                                  : fmt::format("There are: {}", fmt::join(names, ", "))));
}

ExportRequest withWorkspace(ExportRequest request, const Workspace& workspace) {
  request.sizes = workspace.settings.sizes;
  request.workspace = workspace;
  for (const auto& [region, history] : workspace.histories)
    request.otherRegions[region] = history.steps();
  return request;
}

} // namespace espalier
