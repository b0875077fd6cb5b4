#pragma once

#include "core/trace/trace.h"

namespace espalier {

/// One axis of a trace, for looking up many points.
class Coordinate {
public:
  Coordinate(const Trace& trace, bool transformed, const std::string& axis);

  /// As the code's variable has it. Nothing if the point is in no loop on this axis.
  std::optional<long> of(const TracePoint& point) const;
  /// The names of the loops on it: "i, k".
  const std::string& title() const { return title_; }
  /// Whether all the loops on it count down.
  bool descends() const { return descends_; }

private:
  bool transformed_;
  std::vector<int> positions_; ///< For each nest or statement; -1 where it lacks the axis.
  std::vector<int> signs_;     ///< Likewise; -1 where the loop counts down.
  std::string title_;
  bool descends_ = false;
};

} // namespace espalier
