#pragma once

#include "core/load/input.h"
#include "core/measure/measurement.h"
#include "core/workspace/history.h"

#include <map>
#include <memory>
#include <string>

namespace espalier {

/// The run settings that name the parameters and arrays of one region.
struct RegionSettings {
  Sizes sizes;
  std::map<std::string, std::string> contents;
  Sizes extents;

  bool empty() const { return sizes.empty() && contents.empty() && extents.empty(); }
};

/// The work on a region that the source does not have at present. All of it is stale.
struct VanishedRegion {
  std::string function;
  RegionVersion last; ///< The last version that had it.
  History history;
  RegionSettings settings;
  bool chosen = false; ///< It was open, and opens again when it comes back.
};

/// How far a lesson has got.
struct LessonProgress {
  std::string title;
  int task = 0;
  std::string text;                 ///< The student's copy of it; empty if it is built in.
  bool repairs = true;              ///< As in Lesson::repairs.
  std::vector<std::string> answers; ///< By task.
  std::vector<int> met;             ///< The tasks that were met. Grading does not read this.
};

/// All that the user has done with one file. Plain data: a copy may go to another thread.
struct Workspace {
  std::shared_ptr<const Input> input;
  int region = 0;                   ///< The chosen one, as a position in input->file.regions.
  RunSettings settings;             ///< With the sizes and contents of the chosen region.
  std::map<int, History> histories; ///< By region; one that was never touched may be missing.
  /// By region, the sizes and contents that are not in force: all those of the other regions, and
  /// the stale ones of the chosen region, which name what it does not have at present.
  std::map<int, RegionSettings> setAside;
  std::vector<VanishedRegion> vanished;

  /// The text as last edited, while that has not loaded. `input` is the last version that did.
  std::optional<std::string> draft;
  /// Steps in the chosen region that were asked for, and not yet judged when it was saved.
  Replay pending;
  std::optional<LessonProgress> lesson;

  /// It came from a .espalier file, so an edited text is read with the headers stored there.
  bool standsAlone = false;
  /// Flags that opening or sharing left out, since they could make a compiler run code or write
  /// files.
  std::vector<std::string> droppedFlags;

  /// That of the chosen region.
  History& history() { return histories[region]; }
  const History& history() const {
    static const History untouched;
    const auto found = histories.find(region);
    return found == histories.end() ? untouched : found->second;
  }

  /// A lesson can turn off repairs, and with them all else that works out steps for the user.
  bool offersRepairs() const { return !lesson || lesson->repairs; }

  /// Chooses a region, and puts in force those of its sizes and contents that apply.
  void choose(int position);
  /// The user has gone on in another region, which stays chosen when a vanished one comes back.
  void stopAwaiting();
  /// Takes the sizes and contents out of `settings`, until the next call of choose().
  void setSettingsAside();
  /// The chosen region's sizes and contents that name what it does not have at present.
  RegionSettings staleSettings() const;
  /// Removes all stale states, timings and sizes, and so every earlier version of the source.
  void forgetStale();
};

/// The names that can be given sizes: the region's parameters, and the other values that it reads.
std::vector<std::string> sizeNames(const RegionDescription& region);

/// The earlier versions of the source that stale states and timings belong to, each once.
std::vector<std::shared_ptr<const Input>> earlierInputs(const Workspace& workspace);

using InputChange = std::function<std::shared_ptr<const Input>(
    const std::shared_ptr<const Input>& input, bool earlier)>;

/// The workspace with its input, and each earlier one, replaced by one that has the same regions.
Workspace withInputs(Workspace workspace, const InputChange& change);

constexpr long mostWorkspaceMegabytes = 1024;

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
