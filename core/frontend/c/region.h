#pragma once

#include "core/frontend/c/facts.h"

namespace espalier::c {

struct Region {
  RegionDescription description;
  std::vector<const Stmt*> loops; ///< Those that are loops of the model.
  std::string original;           ///< The text for RegionSource::original.
};

/// Describes the items as one region. Unless `marked`, it refuses them if two regions would give a
/// better model. Throws Refusal.
Region readRegion(const Unit& unit, const Facts& facts, const FunctionDecl* function, Items items,
                  bool marked);

} // namespace espalier::c
