#pragma once

// Splitting a linear offset into subscripts. A split is sound only while its inner part stays
// within the extent, which becomes one of the region's assumptions.

#include "core/frontend/ir/spaces.h"

namespace espalier::ir {

/// Whether a subscript stays within its extent; worst first.
enum class Fit {
  Never,   ///< Not for any sizes worth having.
  Unknown, ///< It depends on data, or is not affine.
  Assumed, ///< For some parameter values.
  Always,
};

/// An offset or subscript, and the statement in which it is evaluated.
struct Index {
  Polynomial value;
  int statement = 0;
};

/// value = outer * extent + inner
struct Split {
  Polynomial outer;
  Polynomial inner;
  Fit fit = Fit::Never;
};

/// The subscripts of several accesses to one array.
struct Dimensions {
  std::vector<Polynomial> extents;                 ///< Of all dimensions but the first.
  std::vector<std::vector<Polynomial>> subscripts; ///< For each access.
  std::vector<bool> scattered;                     ///< For each: it may leave its row.
};

class RowFinder {
public:
  explicit RowFinder(Spaces& spaces) : spaces_(spaces) {}

  /// The parameter values for which the index can leave [0, extent), if it is affine.
  std::optional<isl::set> leaves(const Index& index, const Polynomial& extent);
  Fit fit(const Index& index, const Polynomial& extent);
  /// The least value for any parameters, if there is one.
  std::optional<int64_t> lowest(const Index& index);

  /// The best split by an extent that is a constant or linear in the parameters.
  Split split(const Index& index, const Polynomial& extent);
  /// Finds the rows of an array that is indexed as A[i * m + j], or if `constants` as A[i * 100 +
  /// j].
  Dimensions recover(const std::vector<Index>& indices, bool constants);

private:
  Split splitByConstant(const Index& index, int64_t extent);
  std::vector<Polynomial> candidates(const std::vector<Index>& indices, bool constants) const;
  std::optional<Polynomial> bestExtent(const std::vector<Index>& indices, bool constants);

  Spaces& spaces_;
};

} // namespace espalier::ir
