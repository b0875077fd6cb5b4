#pragma once

// The YAML structure of isl text, with the place of every part.

#include "core/load/isl/source.h"

#include <string_view>

namespace espalier::isltext {

/// Starts a comment that holds a line of extra keys, which stock isl would refuse in the open.
constexpr std::string_view hiddenPrefix = "#| ";

struct Node {
  enum class Kind { Null, Scalar, List, Map };
  Kind kind = Kind::Null;
  std::size_t position = 0; ///< In the source; of a string, that of its first character.
  std::string text;         ///< Of a scalar.
  bool quoted = false;
  bool flow = false; ///< A map in braces.
  std::vector<Node> children;

  // For a child of a map.
  std::string key;
  Range entry; ///< From the key to the end of the value, and any comma after that.

  /// Null if this is not a map with that key.
  const Node* find(const std::string& name) const;
};

/// The section's document. Keys in hidden comments join the root unless it has them already.
Node parseDocument(const Source& source, Range section);

/// Whether the section holds a bare union map, in place of YAML.
bool isBareMap(const Source& source, Range section);

/// Refuses a node that is not a map, or has a key that is not in `known`. `what` names the node.
void checkKeys(const Source& source, const Node& node, const std::string& what,
               const std::vector<std::string>& known);

/// The value of a key that must be there.
const Node& required(const Source& source, const Node& node, const std::string& key);

} // namespace espalier::isltext
