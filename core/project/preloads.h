#pragma once

// The libraries of the folder `runtime`, through which Espalier watches a project's commands.

#include "core/project/copy.h"

namespace espalier {

/// The build, with line tables in all that it compiles. `flags` are added to each compiler's too.
ShellLine withDebugLines(ShellLine build, const ProjectCopy& copy, const std::string& flags = "");

/// The run, with each of its processes writing samples into `folder`.
ShellLine withSampling(ShellLine run, const ProjectCopy& copy, const std::string& folder);

/// The run, with its probes served from `folder`.
ShellLine withCapturing(ShellLine run, const ProjectCopy& copy, const std::string& folder);

} // namespace espalier
