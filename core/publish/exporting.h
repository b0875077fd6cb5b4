#pragma once

#include "core/engine/engine.h"
#include "core/figure/scene.h"
#include "core/measure/measurement.h"
#include "core/workspace/workspace.h"

#include <functional>
#include <map>

namespace espalier {

struct FormatInfo {
  std::string name;      ///< As --format takes it.
  std::string title;     ///< For menus.
  std::string extension; ///< Without its dot.
  bool figure = false;   ///< It holds no code, so any order may be exported, legal or not.
  bool painted = false;  ///< It is no text, and needs ExportRequest::paint.
};

std::vector<FormatInfo> exportFormats();
/// Throws Error if there is none of that name.
FormatInfo formatInfo(const std::string& name);
/// The format that a file's extension stands for, if it stands for one.
std::optional<FormatInfo> formatOfPath(const std::string& path);

struct ExportRequest {
  std::string format;
  bool force = false;   ///< Write a refused state too, and say so at its top.
  Sizes sizes;          ///< For figures.
  RunSettings settings; ///< Code gets the vectors that runs with these have.
  /// For figures: "space" if empty, "original", "tree", "raw-tree", "memory", "cache".
  std::string figure;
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
  /// Gives the bytes of a scene in a format that is painted, which takes QtGui.
  std::function<std::string(const Scene&, const std::string& format)> paint;
};

/// Throws Error if the format does not apply, or the state is refused and not forced and
/// the format is no figure.
std::string exportText(Engine& engine, const Steps& steps, const ExportRequest& request,
                       const Cancel& cancel = {});

/// The same into a file, as writeAtomically does; for jscop, `path` may be a folder. Throws Error
/// if that would replace a file that was read, unless the format is the source itself.
void exportFile(Engine& engine, const Steps& steps, const ExportRequest& request,
                const std::string& path, const Cancel& cancel = {});

} // namespace espalier
