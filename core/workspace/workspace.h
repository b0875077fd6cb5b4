#pragma once

#include "core/load/input.h"
#include "core/measure/measurement.h"
#include "core/workspace/history.h"

#include <map>
#include <memory>
#include <string>

namespace espalier {

/// All that the user has done with one file. Plain data: a copy may go to another thread.
struct Workspace {
  std::shared_ptr<const Input> input;
  int region = 0; ///< The chosen one, as a position in input->file.regions.
  RunSettings settings;
  std::map<int, History> histories; ///< By region; one that was never touched may be missing.

  /// Flags that openWorkspace left out, since they could make a compiler run code or write files.
  std::vector<std::string> droppedFlags;

  /// That of the chosen region.
  History& history() { return histories[region]; }
  const History& history() const {
    static const History untouched;
    const auto found = histories.find(region);
    return found == histories.end() ? untouched : found->second;
  }
};

/// Whether the path ends in ".espalier", in any case.
bool isWorkspacePath(const std::string& path);

/// The workspace as the text of a .espalier file at `path`, or else in the current folder.
std::string workspaceText(const Workspace& workspace, const std::string& path = "");

/// Replaces the file atomically. Throws Error.
void saveWorkspace(const Workspace& workspace, const std::string& path);

/// Needs neither the original file nor its headers, and runs none of the user's code. Throws
/// InputError.
Workspace openWorkspace(const std::string& path, const Cancel& cancel = {});

} // namespace espalier
