#pragma once

#include "core/engine/engine.h"
#include "core/measure/measurement.h"
#include "core/workspace/workspace.h"

#include <functional>
#include <map>

namespace espalier {

struct FormatInfo {
  std::string name;      ///< As --format takes it.
  std::string title;     ///< For menus.
  std::string extension; ///< Without its dot.
};

std::vector<FormatInfo> exportFormats();

struct ExportRequest {
  std::string format;
  bool force = false;   ///< Write a refused state too, and say so at its top.
  Sizes sizes;          ///< For figures.
  RunSettings settings; ///< Code gets the vectors that runs with these have.
  std::string
      figure; ///< For svg: "space" if empty, "original", "tree", "raw-tree", "memory", "cache".
  /// For source: the steps of the file's other regions, by their position.
  std::map<int, Steps> otherRegions;
  /// For source: a region without steps stays as it is written, and is not generated again.
  bool onlyChanges = false;
  /// For workspace and html: the history, timings and settings, if there are any.
  std::optional<Workspace> workspace;
  /// For workspace: keep all of the source file, and not only what the regions need.
  bool wholeSource = false;
  /// Files besides the input's that were read, such as a recipe, and must not be replaced.
  std::vector<std::string> alsoRead;
  /// Is given what the user should know of the result, such as what a workspace holds.
  std::function<void(const std::string&)> tell = [](const std::string&) {};
};

/// Throws Error if the format does not apply, or the state is refused and not forced.
std::string exportText(Engine& engine, const Steps& steps, const ExportRequest& request,
                       const Cancel& cancel = {});

/// The same into a file, as writeAtomically does; for jscop, `path` may be a folder. Throws Error
/// if that would replace a file that was read, unless the format is the source itself.
void exportFile(Engine& engine, const Steps& steps, const ExportRequest& request,
                const std::string& path, const Cancel& cancel = {});

} // namespace espalier
