#pragma once

// Puts a captured call into the driver, in place of random data.

#include "core/measure/capture.h"
#include "core/measure/places.h"

namespace espalier {

/// What a trial takes from a captured call.
struct Replayed {
  std::shared_ptr<const Capture> capture;
  const CapturedCall* call = nullptr; ///< One of the capture's; null if all data is random.
  bool integersOnly = false;          ///< Its floating-point numbers are random.
};

/// The settings' captured call of the region that has these sizes, if there is one.
Replayed replayedAt(const RunSettings& settings, const RegionDescription& region,
                    const Sizes& sizes);

/// Makes the boxes hold all that the call reached.
void coverCall(const Replayed& replayed, const std::vector<Place>& places, Footprints& footprints);

/// The arguments of the driver's command `replay`, and the elements. Arrays whose contents the user
/// set keep those. Throws InputError if a file of the capture is missing or cut short.
std::string replayRequest(const Replayed& replayed, const std::vector<Place>& places);

/// Sentences that say which data is the program's own, and which is random.
std::vector<std::string> notesOnReplay(const Replayed& replayed, const std::vector<Place>& places);

} // namespace espalier
