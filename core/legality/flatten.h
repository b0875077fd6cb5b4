#pragma once

#include "core/model/tree.h"

namespace espalier {

struct FlatTree {
  /// The same order, with every instance in the domain and every loop's value given on statements.
  /// An unnamed mark stands for each node that is gone, so that paths stay the same.
  Tree tree;
  /// Instances that an extension adds more than once; `tree` has the first time alone.
  isl::union_set repeated;
};

/// Does without extension and expansion nodes.
FlatTree flatten(const Tree& root);

} // namespace espalier
