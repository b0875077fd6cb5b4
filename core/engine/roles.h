#pragma once

// What the loops and statements of a schedule are for, in the words of one who tunes kernels.

#include "core/lower/loop_text.h"

namespace espalier {

/// "rows of C", "tiles of 64 rows", "wavefronts of tiles", "copies B to B_pack".
std::string roleOfLoop(const State& state, const Order& order, const LoopRef& loop,
                       const LoopText& text);

/// The buffers that steps have put in the place of its arrays: "reads B_pack". Else empty.
std::string roleOfStatement(const Program& program, const Statement& statement);

/// For each statement that the loop runs later than its others, by name: by how many iterations.
std::map<std::string, std::string> lagsIn(const Program& program, const Order& order,
                                          const LoopRef& loop);

} // namespace espalier
