#pragma once

// From a file and options to a workspace, for the callers that have no window.

#include "core/publish/exporting.h"

namespace espalier {

/// A saved workspace as it is, or a new one for a source or a lesson's kernel, which may have no
/// regions. C++ is read through IR if `function` needs that. Throws Error.
Workspace openFile(const LoadRequest& file, const std::optional<std::string>& function,
                   const Cancel& cancel = {});

/// The same with a region chosen. `function` and `region` choose as in chooseRegion; without them a
/// saved workspace keeps its own choice. Throws Error.
Workspace openAnyFile(const LoadRequest& file, const std::optional<std::string>& function = {},
                      std::optional<int> region = {}, const Cancel& cancel = {});

/// The workspace with its source read again for the nest that holds `line`, or with 0 for all its
/// regions. Throws Error.
Workspace atLine(Workspace workspace, int line, const Cancel& cancel = {});

/// Throws Error if `sizes` names something that the region, read from `path`, does not have.
void requireParameters(const RegionDescription& region, const Sizes& sizes, const std::string& path,
                       const std::string& option = "--param");

/// `request` with the sizes, the history and the other regions' steps of `workspace`.
ExportRequest withWorkspace(ExportRequest request, const Workspace& workspace);

} // namespace espalier
