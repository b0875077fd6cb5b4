#pragma once

#include "core/frontend/ir/search.h"

#include <nlohmann/json_fwd.hpp>

namespace espalier::ir {

/// A region that was read before, found again in its module.
struct LocatedRegion {
  /// Takes "path", "module", "line" and "origin" as in Input, the region's "function", and its
  /// "position" among the regions of functions of that name. If Espalier compiled the module,
  /// "optimizing" may be the same source as clang hands it to its optimizer. Throws Error.
  explicit LocatedRegion(const nlohmann::json& request);

  const Stretch& stretch() const { return found->stretch; }

  LLVMContext context;
  std::unique_ptr<Module> module;
  std::optional<FoundRegion> found;
  bool normalized = false; ///< Its function is no longer as the module had it.
};

} // namespace espalier::ir
