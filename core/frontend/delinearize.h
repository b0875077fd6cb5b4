#pragma once

// Delinearisation: from a linear offset such as `(i * m + j) * p + k` back to the subscripts
// [i][j][k] and the extents m and p. The innermost extent is found first. Each stride of an
// iterator is a candidate, the offsets are divided by it, and the candidate with which the most
// remainders stay in [0, extent) wins. The quotients are then treated likewise.
//
// A split is sound only while its inner part stays within the extent, which becomes one of the
// region's assumptions.

#include "core/frontend/polynomial.h"
#include "core/frontend/row_assumptions.h"

namespace espalier {

/// What a reader knows of the symbols in its polynomials. It numbers the statements as it likes.
class SymbolValues {
public:
  virtual ~SymbolValues() = default;

  virtual const isl::set& domain(int statement) const = 0;
  /// The value as a function on the domain's space, if it is quasi-affine.
  virtual std::optional<isl::pw_aff> affine(const Polynomial& value, int statement) = 0;
  virtual bool isParameter(int symbol) const = 0;
  /// The parameter values for which a part of a domain has instances.
  virtual isl::set parameterValues(const isl::set& instances) const { return instances.params(); }
  /// Whether subscripts count from lower bounds, which are then parameters that need not be large.
  virtual bool hasLowerBounds() const { return false; }
  /// A new symbol for a piecewise constant function, if the reader's subscripts can hold one.
  virtual std::optional<Polynomial> symbolFor(const isl::pw_aff&) { return {}; }
};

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
  bool piecewise = false; ///< The row depends on the column, as in `i * n + j + 1` for j = n - 1.
};

/// Which row a constant leads to where the column has no known start. In rows of 260, `x + 259` is
/// column x + 259 of this row, or else column x - 1 of the next.
enum class Rounding { Down, Nearest };

/// The subscripts of several accesses to one array.
struct Dimensions {
  std::vector<Polynomial> extents;                 ///< Of all dimensions but the first.
  std::vector<std::vector<Polynomial>> subscripts; ///< For each access.
  std::vector<bool> scattered;                     ///< For each: it may leave its row.
};

/// What the source tells of an array's rows.
struct RowHints {
  bool constants = false;          ///< Look for rows of a constant length too: A[i * 100 + j].
  std::vector<Polynomial> written; ///< Strides as the source has them, which are preferred.
};

class Delinearizer {
public:
  /// With `least` at Pinned, one subscript may need two sizes to be equal.
  Delinearizer(SymbolValues& values, RowAssumptions& assumed, Room least = Room::Free)
      : values_(values), assumed_(assumed), least_(least) {}

  /// The parameter values for which the index can leave [0, extent), if it is affine.
  std::optional<isl::set> leaves(const Index& index, const Polynomial& extent);
  Fit fit(const Index& index, const Polynomial& extent);
  /// Appends what it takes for the index to stay in [0, extent), if that is a matter of sizes.
  void require(const Index& index, const Polynomial& extent, std::vector<RowAssumption>& needs);
  /// The least value for any parameters, if there is one.
  std::optional<int64_t> lowest(const Index& index);

  /// The best split by an extent that is a constant or linear in the parameters.
  Split split(const Index& index, const Polynomial& extent, Rounding rounding);
  /// Finds the rows of an array from all its accesses, and adds to the region's assumptions.
  Dimensions recover(const std::vector<Index>& indices, const RowHints& hints);

private:
  /// All accesses split by one extent.
  struct Rows {
    Polynomial extent;
    std::vector<Split> splits;
    std::vector<RowAssumption> needs;
    Room room = Room::Free;
  };

  isl::set largeSizes(const Index& index, const Polynomial& extent, const isl::set& leaving);
  Split splitByConstant(const Index& index, int64_t extent, Rounding rounding);
  std::optional<Split> splitPiecewise(const Index& index, const Split& plain,
                                      const Polynomial& extent);
  Rows splitAll(const std::vector<Index>& indices, const Polynomial& extent, Rounding rounding);
  int64_t channelsOf(const Rows& rows) const;
  std::vector<Polynomial> candidates(const std::vector<Index>& indices,
                                     const RowHints& hints) const;
  std::optional<Rows> bestRows(const std::vector<Index>& indices, const RowHints& hints);

  SymbolValues& values_;
  RowAssumptions& assumed_;
  Room least_;
};

} // namespace espalier
