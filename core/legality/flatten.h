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

/// Lets new instances reach the node at `path`: the domain, and the filters and loops above it,
/// take them in. `values` is { Statement[] -> [values of those loops] }.
Tree admit(const Tree& root, const Path& path, const isl::union_map& values);

/// Lets the nodes above the expansion node at `path` see the members of its groups instead. The
/// node itself is left for the caller to remove.
Tree withoutExpansion(const Tree& root, const Path& path);

/// Whether there is an extension or expansion node in the tree.
bool reshapes(const Tree& tree);

} // namespace espalier
