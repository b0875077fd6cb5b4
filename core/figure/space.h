#pragma once

// The iteration space.

#include "core/figure/legend.h"
#include "core/trace/trace.h"

#include <map>

namespace espalier {

/// An iterator of the source, or a loop of the schedule. Those of one name are one axis, and so
/// are the corresponding loops of sibling nests.
struct Axis {
  std::string name;
  std::vector<long> values; ///< Those that occur, ascending.
  bool tile = false;
};

/// Outermost first.
std::vector<Axis> axesOf(const Trace& trace, bool transformed);

struct SpaceView {
  bool transformed = true; ///< Loop values, in place of the source's iterators.
  std::string across;      ///< Names of axes.
  std::string down;        ///< If empty, each statement has a row.
  /// Values of other axes. Along one that has none, all points are drawn on top of each other.
  std::map<std::string, long> slice;
  bool dependences = true; ///< If false, only broken ones are drawn.
  bool order = false;      ///< A line through the points in execution order.
  bool captions = true;    ///< The legend and the sizes, below the picture.
  /// Each tile as one shape, with the dependences between tiles, in place of the points.
  bool wholeTiles = false;
  Position room; ///< The width and height that the picture should fill; 0 if it is free.
};

/// Two axes and a slice that show the witness, if there is one.
SpaceView defaultView(const Trace& trace, bool transformed = true);

/// To animate a step, match the dots of two scenes by Trace::name. For playback, compare the tick
/// of each dot's point.
Scene spaceScene(const Trace& trace, const SpaceView& view);

/// The same with its captions apart, for a view that sets them itself.
struct SpaceFigure {
  Scene picture;
  std::vector<Caption> captions;
};
SpaceFigure spaceFigure(const Trace& trace, const SpaceView& view);

} // namespace espalier
