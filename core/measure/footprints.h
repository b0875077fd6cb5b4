#pragma once

// The data that a run needs at some sizes. Plain data.

#include <map>
#include <set>
#include <string>
#include <vector>

namespace espalier {

/// Chosen sizes stop here: more data would take longer to make than to process.
inline constexpr double moderateBytes = 200e6;

/// The first and last subscript in each dimension; the last is smaller if there is no element.
using Box = std::vector<std::pair<long, long>>;

/// What an array holds that gives loops their bounds.
struct BoundValues {
  enum class Kind {
    None,
    Offsets, ///< They never decrease, and each ends one row and starts the next.
    Starts,  ///< Of rows of one length,
    Ends,    ///< and the ends of what is used of those rows.
    Counts,
  };
  Kind kind = Kind::None;
  long limit = 0; ///< All are below it.
};

/// Kinds of integers for code whose subscripts depend on data, in the order in which they are
/// tried.
enum class Indices {
  All,    ///< Any below Footprints::indexLimit.
  Half,   ///< Those below half of it, which leaves room for `at[i] + 1`.
  Root,   ///< Those below its root, for `at[i] * n`.
  Binary, ///< 0 and 1.
  Chains, ///< Each is below its own subscript, and the first is -1, so that linked lists end.
  Trees,  ///< The same, but the first is 0.
};

struct Footprints {
  std::map<std::string, Box> boxes; ///< By Array::name, like the next two.
  std::map<std::string, BoundValues> bounds;
  /// The arrays whose first dimension only a run can tell. Their boxes are first guesses.
  std::set<std::string> open;
  long indexLimit = 0; ///< If subscripts depend on data, integers must stay below it.
  Indices indices = Indices::All;
  /// Scalars hold what the file's own call passes. A factor of 1 may leave nothing to compare.
  bool passedValues = true;
  double bytes = 0; ///< An estimate, for one copy.
  /// How many bytes the original may reach beyond the boxes before it counts as lost.
  double room = moderateBytes;

  /// What the integers of this kind stay below.
  long usedLimit() const;
};

} // namespace espalier
