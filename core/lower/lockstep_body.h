#pragma once

#include "core/lower/passes.h"
#include "core/lower/vector_code.h"

namespace espalier {

/// How many iterations of a loop run together: `copies` vectors of `width` lanes.
struct BlockShape {
  long copies = 1;
  long width = 1;

  long iterations() const { return copies * width; }
};

/// A loop's body for a whole block of its iterations.
struct LockstepBody {
  code::Block before; ///< Goes before the loop, if that has an iteration.
  code::Block body;
  code::Block after;
  VectorNeeds needs;
};

/// The names of new variables, by what they stand for. Blocks in different scopes share them.
using BlockNames = std::map<std::string, std::string>;

/// Whether copies of the block's statements can be interleaved. Jumps rule that out.
bool canRunInLockstep(const code::Block& body);

/// Interleaves the iterations of a loop that carries no dependence but its sums. Loops and
/// conditions that are the same in all iterations stay as they are, around all the copies. None if
/// the body's variables do not fit that shape.
std::optional<LockstepBody> inLockstep(const code::Node& loop, const BlockShape& shape,
                                       Lowering& lowering, BlockNames& names);

} // namespace espalier
