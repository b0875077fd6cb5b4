#pragma once

// Where a timed build was found while it ran. Plain data.

#include "core/measure/machine_code.h"
#include "core/print/listing.h"

#include <map>

namespace espalier {

/// One thread at one moment.
struct StackSample {
  bool firstThread = true; ///< It made the call, and so is there for all of its time.
  bool waiting = false;    ///< It is in OpenMP's library: starting threads, or waiting for them.
  int missed =
      0; ///< The samples just before it that were not taken, as the thread had no processor.
  /// Addresses in the build: where it is or what it has called from, and then the callers.
  std::vector<std::uint64_t> frames;
};

/// How a timed build relates to the code that the user sees.
struct BuildLines {
  Listing shown;
  std::vector<int> shownLines;         ///< As from shownLinesOf.
  std::map<int, std::string> refusals; ///< As from readRefusals.
};

struct BuildProfile {
  BuildLines lines;
  MachineCode code;
  std::vector<StackSample> samples;
  int threads = 1;
  /// If `lines` shows the user's own text: the number of its first line in the file. Else 0.
  int firstSourceLine = 0;

  /// The part of a time on threads that went to other programs. A time on one thread has none.
  double lostToOthers() const {
    double missed = 0;
    double taken = 0;
    for (const StackSample& sample : samples) {
      missed += sample.firstThread ? sample.missed : 0;
      taken += sample.firstThread ? 1 : 0;
    }
    return threads > 1 && missed > 0 ? missed / (missed + taken) : 0;
  }
};

} // namespace espalier
