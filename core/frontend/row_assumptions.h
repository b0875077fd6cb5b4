#pragma once

#include <isl/isl-noexceptions.h>

#include <optional>
#include <vector>

namespace espalier {

/// That one subscript stays in its row. Both sets are of parameter values.
struct RowAssumption {
  isl::set running; ///< The subscript is evaluated.
  isl::set leaving; ///< It leaves its row.
};

/// What assumptions leave of the parameter values for which a statement runs; worst first.
enum class Room {
  None,
  Pinned, ///< They fix a parameter, or tie it to another.
  Free,
};

Room roomIn(const isl::set& running, const isl::set& left);

/// The assumptions that a region has made so far. Each may be harmless, and yet together they may
/// leave no iteration, as `x + 259 < 260` and `x - 1 >= 0` do. Every step would then be legal.
class RowAssumptions {
public:
  /// `given` is what the model takes for granted apart from rows.
  explicit RowAssumptions(const std::optional<isl::set>& given = {}) : given_(given) {}

  /// The least room that a statement would be left with if these were added.
  Room roomWith(const std::vector<RowAssumption>& more) const;
  void add(const std::vector<RowAssumption>& more);

private:
  std::optional<isl::set> given_;
  std::vector<RowAssumption> made_;
};

} // namespace espalier
