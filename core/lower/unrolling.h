#pragma once

#include "core/model/tree.h"

namespace espalier {

/// What `generate` makes of the tree. isl cannot unroll every loop that has few iterations, since
/// it wants one plain lower bound in each part that it generates. Such a loop stays a loop there.
isl::ast_node unrolledWherePossible(const Tree& root,
                                    const std::function<isl::ast_node(const Tree&)>& generate);

} // namespace espalier
