#pragma once

#include "core/load/isl_writing.h"

#include <string>

namespace espalier {

/// The reads, writes and dependences that an isl text states. Throws InputError if it is not well
/// formed.
inline IslRelations islRelations(const std::string& text, int region = 0) {
  return relationsInIslText(text, region);
}

/// The text with these keys added, replaced or, where empty, removed; load it to have them checked.
/// A bare union map or a jscop becomes a tree. Throws InputError.
inline std::string withIslRelations(const std::string& text, const IslRelations& relations,
                                    int region = 0) {
  return replaceIslRelations(text, relations, region);
}

} // namespace espalier
