#pragma once

// A schedule played out at small sizes. Plain data.

#include "core/legality/verdict.h"
#include "core/measure/measurement.h"
#include "core/model/description.h"

#include <map>
#include <optional>
#include <string>
#include <vector>

namespace espalier {

struct TracedStatement {
  std::string name;
  std::string text;
  std::vector<std::string> iterators;
  Lines lines;
};

struct TracedLoop {
  std::string name;
  std::string path; ///< "/0/1:0"
  bool parallel = false;
  bool tile = false;       ///< It steps from tile to tile.
  bool countsDown = false; ///< Its variable in the code is minus its value.
};

/// The box around the elements that the trace touches. Its cells are numbered row by row.
struct TracedArray {
  std::string label;
  std::vector<long> first; ///< The lowest subscript in each dimension.
  std::vector<long> shape;
  int elementBytes = 8;

  long cells() const;
  std::vector<long> subscripts(long cell) const;
  /// "A[1][32]", or "A[?]" for a cell of -1.
  std::string element(long cell) const;
};

struct TracedAccess {
  int array = 0;
  bool writes = false;
  long cell = -1;     ///< -1 where it depends on data.
  int reference = -1; ///< As in AccessInfo.
};

/// One instance.
struct TracePoint {
  int statement = 0;
  int nest = 0;                       ///< Its loops are Trace::nests[nest].
  std::vector<long> iteration;        ///< The source's values.
  std::vector<long> values;           ///< Of its loops.
  std::vector<TracedAccess> accesses; ///< Reads first.
  int tick = 0; ///< When it runs. Points share one only in different iterations of a parallel loop.
  int tile = -1; ///< Equal for the points of one innermost tile; -1 outside tiles.
};

/// A direct dependence: no write to the element lies between its ends.
struct TraceArrow {
  int source = 0; ///< Positions in Trace::points.
  int sink = 0;
  DependenceKind kind = DependenceKind::Flow;
  int array = -1; ///< -1 where the input states the dependence outright.
  long cell = -1;
  bool broken = false;
  bool witness = false; ///< The verdict's pair, which need not be direct.
};

/// The first moment at which an illegal order goes wrong: a read of a value that is not there yet
/// or no longer, a write out of order, or a race.
struct StaleRead {
  int point = 0;
  int arrow = 0;
  std::string text;   ///< As a sentence.
  std::string values; ///< Another, on what that does to sample data; empty if that is not known.
};

struct TraceRequest {
  Sizes sizes; ///< Parameters without one get a small value that shows the tiles and the witness.
  long mostPoints = 10000;
  bool largest = false; ///< Parameters without a size get as large a one as fits.
};

struct Trace {
  Sizes sizes;          ///< Those used, for every parameter.
  bool reduced = false; ///< Smaller than was asked for, or only a corner of the space.
  std::string note;     ///< For display: "n = 8", "Reduced to n = 21, from n = 1000".

  std::vector<TracedStatement> statements;
  std::vector<TracedArray> arrays;
  std::vector<TracedLoop> loops;
  std::vector<std::vector<int>> nests; ///< Positions in `loops`, outermost first.
  std::vector<TracePoint> points;      ///< In execution order, so by tick.
  int ticks = 0;
  std::vector<TraceArrow> arrows;
  std::optional<StaleRead> stale; ///< Playback stops at its point's tick.
  /// The points that then write another value than in the original, on sample data:
  /// "A[5][0] = 8, where the original has 22".
  std::map<int, std::string> wrongValues;

  /// "S0(i=2, j=31)", which is the same for one instance in every state.
  std::string name(int point) const;
  /// Its name, and lines for what it reads and writes.
  std::string describe(int point) const;
};

} // namespace espalier
