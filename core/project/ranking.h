#pragma once

#include "core/project/compilations.h"
#include "core/project/samples.h"

namespace espalier {

/// Gives each sample to the innermost of the project's loops that it lies in or was called from,
/// and loads the nest around each loop that matters, as --line does. The hottest nest comes first.
/// The workspaces name the user's own files, and hold the headers that the build made.
std::vector<Nest> rankNests(const Samples& samples, const Compilations& compilations,
                            const ProjectCopy& copy, const Progress& progress);

} // namespace espalier
