#pragma once

// Which part of an iteration space is traced.

#include "core/model/state.h"
#include "core/trace/trace.h"

namespace espalier {

struct Window {
  Sizes sizes;
  /// For each statement of the program: a bounded set, with the parameters fixed.
  std::vector<isl::set> instances;
  bool reduced = false;
  std::string note;
};

/// Sizes that the assumptions allow, at which the tiles and any witness show, and that give no more
/// points than the request allows. Where no sizes do, a corner of the space.
Window chooseWindow(const State& state, const std::optional<Witness>& witness,
                    const TraceRequest& request);

/// The size of the tiles that the loop steps through, or 0 if it is no tile loop.
long tileSize(const Loop& loop);

} // namespace espalier
