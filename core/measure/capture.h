#pragma once

// Calls of a region that were recorded in a whole program. They live in a folder of their own:
// calls.json, and a file with the elements of each array of each call.

#include "core/measure/footprints.h"
#include "core/target/run_settings.h"

namespace espalier {

struct RegionDescription;

/// An array or scalar of one call.
struct CapturedArray {
  std::string label;
  std::string type;   ///< Of an element.
  Box box;            ///< The elements that the call can reach.
  bool stored = true; ///< If not, it was beyond the cap, and only its extent is known.
  /// If it shares memory with others: the label of the one that starts first, and how many bytes
  /// after that one's first element its own lies.
  std::string host;
  long offset = 0;
};

/// One shape of call, which is one set of values of the parameters.
struct CapturedCall {
  Sizes sizes;
  long count = 0; ///< How often the program made a call of just this shape.
  /// How many calls it stands for: its own, and for their work those of the shapes most like it.
  double weight = 0;
  std::vector<CapturedArray> arrays;
};

struct Capture {
  std::string folder; ///< Where it is kept.
  std::string function;
  long total = 0;                    ///< The number of calls, of any shape.
  std::vector<CapturedCall> calls;   ///< The heaviest first.
  Compiler compiler = Compiler::Gcc; ///< The project's,
  std::string program;               ///< and its command.

  /// The file of an array's elements, by the positions of the call and of the array in it.
  std::string dataFile(std::size_t call, std::size_t array) const;
  /// Whether its calls are of a region with this function and these parameters.
  bool fits(const RegionDescription& region) const;
};

/// "k.calls" for "k.espalier".
std::string captureFolderOf(const std::string& workspace);

/// Writes calls.json. Throws Error.
void saveCapture(const Capture& capture);

/// Removes any other capture from the side of a workspace, and copies this one there, unless it is
/// null. Throws Error.
void setCaptureBeside(const std::string& workspace, const Capture* capture);

/// `settings` with the capture that lies beside the workspace, if one does, and with its compiler's
/// command if that is a plain gcc or clang. Throws InputError if it is damaged.
RunSettings withCaptureBeside(RunSettings settings, const std::string& workspace);

/// If the settings have the sizes of the region's heaviest captured call, the settings for each of
/// its calls alone, in order; else none. So sizes that the user sets take the place of the calls.
std::vector<RunSettings> settingsOfCalls(const RunSettings& settings,
                                         const RegionDescription& region);

} // namespace espalier
