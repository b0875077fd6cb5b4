#pragma once

// Carrying all work over to a newer reading of the source. Nothing is dropped: what no longer
// applies is kept as stale, and is revived by a later edit after which it applies again.

#include "core/workspace/workspace.h"

namespace espalier {

struct Reloaded {
  enum class Change {
    None,     ///< The chosen region is the same code as before.
    Edited,   ///< It is other code.
    Vanished, ///< It is gone, and another is chosen.
    Returned, ///< The one that was chosen before it vanished is back, and chosen again.
  };
  Workspace workspace;
  Change change = Change::None;
};

/// The work of `old` on `input`. In every region, each step is put in the new source's names and
/// judged again. States keep their numbers. Throws InputError if `input` has no region.
Reloaded followEdit(Workspace old, const std::shared_ptr<const Input>& input, double timeLimit,
                    const Progress& progress = {}, const Cancel& cancel = {});

} // namespace espalier
