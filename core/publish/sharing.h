#pragma once

// The workspaces that users save, and may hand on. A copy for recovery is neither cut nor
// described.

#include "core/workspace/workspace.h"

namespace espalier {

/// The workspace without what its regions do not need. The source stays whole if `wholeSource` is
/// set, or if no file holds that text, as after typing in the window. Flags that opening would
/// ignore move to `droppedFlags`.
Workspace forSharing(Workspace workspace, bool wholeSource, const Cancel& cancel = {});

/// Says what the workspace holds of the user's files: "The workspace holds all of k.c; ...".
std::string describeContents(const Workspace& workspace);

/// Copies captured calls to the side of the workspace at `path`, and says so. Throws Error.
std::string keepCallsBeside(const std::string& path, const Capture& capture);

/// Saves forSharing(workspace), with any captured calls beside it, and says what they hold.
/// `alsoRead` is as for requireSafeOutput. Throws Error.
std::string saveForSharing(const Workspace& workspace, const std::string& path,
                           const std::vector<std::string>& alsoRead = {});

} // namespace espalier
