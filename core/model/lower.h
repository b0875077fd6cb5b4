#pragma once

// Between our trees and isl's.

#include "core/model/tree.h"

namespace espalier {

/// The same tree as isl holds it. Names, and parallel and vector marks, are not part of it.
isl::schedule lower(const Tree& root);

/// isl's tree as plain data; its loops have no names.
NodeDescription describe(const isl::schedule& schedule);

/// Builds a tree in this thread's context. Loops without a name keep an empty one.
Tree buildTree(const NodeDescription& node);

} // namespace espalier
