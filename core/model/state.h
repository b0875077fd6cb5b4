#pragma once

#include "core/model/program.h"
#include "core/model/tree.h"

#include <memory>

namespace espalier {

/// A program and an order for its instances. Immutable, and bound to the thread that made it.
struct State {
  std::shared_ptr<const Program> program;
  Tree tree;

  State with(const Tree& other) const { return {program, other}; }
};

/// The region in its original order, built in this thread's isl context.
State buildState(const std::shared_ptr<const RegionDescription>& region);

} // namespace espalier
