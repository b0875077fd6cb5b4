#pragma once

// Keeps what the user writes from replacing what it was made from.

#include "core/load/input.h"

namespace espalier {

/// What is written, as far as it may take the place of a file that was read.
enum class Output {
  Other,
  WholeSource, ///< May replace the input's own file, while that is as it was read.
  Workspace,   ///< May replace a workspace, all of whose history it holds.
};

/// Throws Error if `path` leads, by any name, to a file that the input was read from, or to one of
/// `alsoRead`, such as a recipe.
void requireSafeOutput(const std::string& path, Output output, const Input& input,
                       const std::vector<std::string>& alsoRead = {});

/// Writes `text`, the input's source as the user has edited it. Throws Error.
void saveSource(const std::string& text, const Input& input, const std::string& path,
                const std::vector<std::string>& alsoRead = {});

} // namespace espalier
