#pragma once

// From an order and its accesses to a region.

#include "core/load/isl/schedule.h"

namespace espalier::isltext {

/// A union map, and where the file gives it.
struct Relation {
  isl::union_map pairs;
  std::size_t position = 0;
};

/// What a file says beside the order.
struct Extras {
  std::optional<Relation> reads;
  std::optional<Relation> writes;
  std::optional<Relation> dependences;
  const Node* bodies = nullptr;
  /// Where the statements are first named, which gives their order.
  std::size_t position = 0;
};

struct PlacedAccess {
  AccessInfo info;
  isl::map relation;
  std::size_t position = 0;
};

struct PlacedStatement {
  StatementInfo info;
  isl::set domain;
  const Node* body = nullptr;
  std::vector<PlacedAccess> accesses;
};

RegionDescription describeRegion(Values& values, Schedule schedule, const Extras& extras);

/// Parses the statement's body, and gives it its share of the listed accesses, matched with the
/// references in that. Refuses a body that does more than is listed; where nothing is, the body
/// tells.
void findAccesses(const Values& values, const Extras& extras, PlacedStatement& statement);

/// Adds the arrays of double that the accesses need, and the variables that hold them.
void describeArrays(const Source& source, const std::vector<PlacedStatement>& statements,
                    RegionDescription& region);

} // namespace espalier::isltext
