#pragma once

#include "core/frontend/c/facts.h"

namespace espalier::c {

/// How the code before the items computes the region's integers.
std::vector<Derivation> derivationsOf(const RegionDescription& region, Items items,
                                      const Facts& facts, const Unit& unit);

} // namespace espalier::c
