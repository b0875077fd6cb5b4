#pragma once

// Which line that the user sees each line of a compiled file stands for; -1 for none.

#include "core/model/region_source.h"
#include "core/print/listing.h"

namespace espalier {

/// `compiled` has the loops of `shown`, unwrapped, but behind a guard, partly moved into functions,
/// and perhaps in another spelling.
std::vector<int> shownLinesOf(const Listing& compiled, const Listing& shown);

/// For a file that holds the user's own lines. Empty if it does not, or if they renumber
/// themselves.
std::vector<int> ownLinesOf(const Listing& compiled, const std::vector<SourceLine>& own);

} // namespace espalier
