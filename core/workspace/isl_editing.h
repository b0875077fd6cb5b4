#pragma once

#include <string>

namespace espalier {

/// The keys of an isl text that let steps be checked, as union maps. Empty where there is none.
struct IslRelations {
  std::string reads;
  std::string writes;
  std::string dependences;
};

/// Throws InputError if `text` is not well formed.
IslRelations islRelations(const std::string& text);

/// The text with these keys added, replaced or, where empty, removed; load it to have them checked.
/// A bare union map becomes a tree. Throws InputError.
std::string withIslRelations(const std::string& text, const IslRelations& relations);

} // namespace espalier
