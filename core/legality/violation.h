#pragma once

#include "core/legality/dependences.h"

namespace espalier {

/// Pairs of instances that a schedule gets wrong, all for one reason.
struct Violation {
  Witness::Cause cause = Witness::Cause::Reversed;
  int source = 0; ///< Positions in Program::statements.
  int sink = 0;
  isl::map
      pairs; ///< { Source[] -> Sink[] }, not empty; the identity for lost or repeated instances.
  /// What the pairs may be part of; a pair can belong to several.
  std::vector<Dependence> dependences;
  std::optional<LoopRef> loop; ///< Where the order breaks.
  std::string claim;           ///< "permutable" or "coincident", if only that is broken.
  bool lastResort = false;     ///< A witness is taken from it only if there is no other.
  std::string reason;          ///< For Cause::Unbounded, the whole sentence.
};

} // namespace espalier
