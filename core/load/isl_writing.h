#pragma once

#include "core/model/description.h"

#include <string>
#include <utility>
#include <vector>

namespace espalier {

/// The keys of an isl text that let steps be checked, as union maps. Empty where there is none.
struct IslRelations {
  std::string reads;
  std::string writes;
  std::string dependences;
};

/// The tree in isl's block style, as stock isl reads it.
std::string islTreeText(const NodeDescription& root);

/// The extra keys as comments, which stock isl skips and readIslText reads. `bodies` are pairs of
/// a statement's name and its C text.
std::string hiddenIslKeys(const IslRelations& relations,
                          const std::vector<std::pair<std::string, std::string>>& bodies);

/// Those of a region of the text. Throws InputError if the text is not well formed.
IslRelations relationsInIslText(const std::string& text, int region);

/// The text with these keys added, replaced or, where empty, removed. A bare union map or a jscop
/// becomes a tree. Throws InputError.
std::string replaceIslRelations(const std::string& text, const IslRelations& relations, int region);

} // namespace espalier
