#pragma once

#include "core/frontend/c/facts.h"
#include "core/frontend/c/refusal.h"

namespace espalier::c {

struct Region {
  RegionDescription description;
  std::vector<const Stmt*> loops;            ///< Those that are loops of the model.
  std::string original;                      ///< The text for RegionSource::original.
  std::vector<int> irregular;                ///< As in Nest.
  std::map<const Stmt*, Refusal> summarised; ///< The loops that are statements, with the causes.
};

/// Describes the items as one region. Unless `marked`, it refuses them if two regions would give a
/// better model. Throws Refusal.
Region readRegion(const Unit& unit, const Facts& facts, const FunctionDecl* function, Items items,
                  bool marked);

} // namespace espalier::c
