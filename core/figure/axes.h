#pragma once

#include "core/trace/trace.h"

namespace espalier {

/// One axis of a trace, for looking up many points.
class Coordinate {
public:
  Coordinate(const Trace& trace, bool transformed, const std::string& axis);

  /// Nothing if the point is in no loop of that name.
  std::optional<long> of(const TracePoint& point) const;

private:
  bool transformed_;
  std::vector<int> positions_; ///< For each nest or statement; -1 where it lacks the axis.
};

} // namespace espalier
