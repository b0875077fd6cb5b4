#pragma once

// A schedule tree as each statement sees it. Walking these paths from the root is far cheaper than
// comparing flat schedule maps, and keeps what they lose: `set` nodes, and dropped instances.

#include "core/model/program.h"

#include <span>

namespace espalier {

/// A loop, or a choice among the children of a sequence or set.
struct Level {
  const Tree* node = nullptr;
  LoopRef place;                    ///< The node, and the band's member or the child's position.
  std::optional<isl::pw_aff> value; ///< For a loop.

  const Loop* loop() const { return value ? &node->as<Band>()->loops[place.member] : nullptr; }
  bool concurrent() const { return value && (loop()->parallel || loop()->vector); }
};

/// The instances of a statement that reach one leaf, and their way there.
struct Placement {
  int statement = 0; ///< A position in Program::statements.
  isl::set instances;
  std::vector<Level> levels;
  Path leaf;

  /// The position in `levels` of a loop, or -1.
  int levelOf(const LoopRef& loop) const;
  /// { Statement[] -> [values of the loops among the first `count` levels] }
  isl::map values(std::size_t count) const;
  /// { Statement[] -> [values of these loops] }
  isl::map valuesOf(const std::vector<LoopRef>& loops) const;
};

class Order {
public:
  Order(const Program& program, const Tree& root);

  std::span<const Placement> of(int statement) const { return placements_[statement]; }
  /// All placements at or below a node, by statement.
  std::vector<const Placement*> below(const Path& path) const;
  /// The instances of a statement that run.
  isl::set executed(int statement) const;
  /// { Source[] -> Sink[] }: the pairs that one thread runs in that order, and some that never run.
  /// The children of a set, and the statements of one leaf, count as running as they stand.
  isl::map inOrder(int source, int sink) const;
  /// The instances of all statements that run more than once.
  const isl::union_set& repeated() const { return repeated_; }

private:
  void place(const Tree& node, const Path& path, std::vector<Placement> active);

  const Program* program_;
  Tree tree_; ///< Levels point into it.
  std::vector<std::vector<Placement>> placements_;
  isl::union_set repeated_;
};

/// The number of leading levels at which the two take the same way.
std::size_t sharedLevels(const Placement& a, const Placement& b);

/// Those of `pairs` ({ A[] -> B[] }) for which the loops among the first `count` levels, which must
/// be shared, have equal values.
isl::map sameIteration(isl::map pairs, const Placement& a, const Placement& b, std::size_t count);

enum class Threads { One, Many };

/// Those of `pairs` whose first may start before their second ends, judging by the levels from
/// `first` on.
isl::map possiblyInOrder(isl::map pairs, const Placement& a, const Placement& b, std::size_t first,
                         Threads threads);

} // namespace espalier
