#pragma once

// A statement's loops and accesses as plain numbers, taken in the middle of its iterations.

#include "core/legality/order.h"
#include "core/measure/measurement.h"

namespace espalier::planner {

inline constexpr double lineBytes = 64;

/// How an access moves from one iteration of a loop to the next.
enum class Stride {
  Absent, ///< The statement runs in only one iteration.
  Zero,
  Unit, ///< To a neighbour in memory.
  Large,
};

/// A number for each of the statement's iterators.
using PerIterator = std::vector<double>;

struct LoopShape {
  LoopRef place;
  const Loop* loop = nullptr;
  double trips = 1;
  double runs = 1;       ///< How often it starts.
  bool constant = false; ///< It is short whatever the sizes are, so compilers unroll it.
  bool ragged = false;   ///< It is short, but its ends depend on other loops or on the sizes.
  PerIterator extents;   ///< How many values each takes in one run.
  PerIterator direction; ///< What one iteration adds to each, while the other loops stand still.
};

/// The memory that an access reaches: pieces of equal length.
struct Reach {
  double pieces = 0;
  double bytesEach = 0;

  double lines() const { return pieces * std::max(bytesEach / lineBytes, 1.0); }
};

struct AccessShape {
  struct Subscript {
    PerIterator slopes;
    double middle = 0;    ///< Its value there.
    double most = 0;      ///< The values that it can take.
    double extent = 0;    ///< Of the array; 0 if that is not known.
    bool clamped = false; ///< It follows another rule at the ends of some loop.

    double stepIn(const LoopShape& loop) const;
  };
  const Access* access = nullptr;
  double elementBytes = 1;
  std::vector<Subscript> subscripts;

  Stride stride(const LoopShape& loop) const;
  /// While the iterators take that many values each.
  Reach reach(const PerIterator& extents) const;
  /// Whether the other access is then within that reach, and so loads the same lines.
  bool covers(const AccessShape& other, const PerIterator& extents) const;
};

struct StatementShape {
  const Statement* statement = nullptr;
  double instances = 0;
  std::vector<LoopShape> loops; ///< The outermost first.
  std::vector<AccessShape> accesses;
};

/// It has no loops or accesses if the statement has no instances at these sizes.
StatementShape shapeOf(const Program& program, const Placement& placement, const Sizes& sizes);

/// Whether its elements are structs, or their fields, so that no vector loads neighbours at once.
bool isInterleaved(const Array& array);

/// How many values lie between the extremes of a dimension; a guess if it has no bounds.
double spanOf(const isl::set& points, int position);

} // namespace espalier::planner
