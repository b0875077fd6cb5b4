#pragma once

// From the steps that were taken in a project's nests to one patch.

#include "core/project/project.h"

namespace espalier {

/// Why a change to this nest cannot be in a patch of the folder; empty if it can.
std::string whyNotPatchable(const Nest& nest, const std::string& folder);

/// The files of these nests, with each nest in the current state of its workspace, and with any
/// edit of the source that was made there. Belongs on a thread with a large stack. Throws Error if
/// a state is refused or cannot be exported.
Sources changedSources(const std::vector<Nest>& nests, const Cancel& cancel);

/// The patch from `originals` to `changed`, for `patch -p1` in the project's folder. Throws Error.
std::string patchOf(const Sources& originals, const Sources& changed);

} // namespace espalier
