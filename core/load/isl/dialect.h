#pragma once

// isl's dialect is not quite YAML: sets may stand without quotes, and tabs may indent.

#include "core/load/isl/source.h"

#include <map>

namespace espalier::isltext {

/// A text as YAML, with every byte in its old place. Comments are blank, and so are sets and maps,
/// between double quotes.
struct Masked {
  std::string yaml;
  std::map<std::size_t, Range> values; ///< The text of each set or map, by its opening quote.
};

/// `text` is the part of the source that starts at `offset`. Positions in the result are within it.
Masked mask(const Source& source, const std::string& text, std::size_t offset);

/// The end of the set, map or list of functions that starts at `position` of `text`. Checks its
/// brackets and the limits on its size.
std::size_t endOfValue(const Source& source, const std::string& text, std::size_t offset,
                       std::size_t position);

} // namespace espalier::isltext
