#pragma once

// Tiles in a picture of the iteration space.

#include "core/figure/space.h"

#include <map>

namespace espalier {

/// Where the points of each tile (TracePoint::tile) stand, on a grid of cells `pitch` wide.
struct PlacedTiles {
  std::map<int, std::vector<Position>> points;
  double pitch = 0;
};

/// Where a loop is seen through, tiles lie behind each other. This leaves the largest of them.
void dropHiddenTiles(PlacedTiles& tiles);

/// Outlines the tiles behind their points, and numbers them in the order in which they run.
void drawTileOutlines(const Trace& trace, const PlacedTiles& tiles, SpaceFigure& figure);

/// Draws each tile as one shape in the colour of its wavefront, with its number, and with arrows
/// to the tiles that wait for it. Without `dependences`, only the broken ones are drawn.
void drawWholeTiles(const Trace& trace, const PlacedTiles& tiles, bool dependences,
                    SpaceFigure& figure);

} // namespace espalier
