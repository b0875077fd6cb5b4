#pragma once

#include "core/lower/passes.h"

namespace espalier {

/// The tests that nothing which the region writes overlaps anything else that it uses. They follow
/// only pointers that the original would follow, and compare addresses as integers.
struct OverlapTests {
  /// One for each pair of arrays whose bounds follow from the parameters.
  std::vector<Expr> conditions;
  /// For rows and for subscripts that depend on data: loops that list the pieces of memory in use.
  std::optional<GuardStage> scan;
  std::vector<std::pair<std::string, std::string>> untestable; ///< As in RunTimeGuard.
  std::string whyUntestable;
};

/// With `object`, the tests are only that the region does not write that.
OverlapTests testOverlaps(Lowering& lowering, const std::optional<Expr>& object = {});

} // namespace espalier
