#pragma once

#include "core/frontend/ir/analyses.h"
#include "core/frontend/ir/stretch.h"

namespace espalier::ir {

/// Knows which values do not change in a stretch, and which of them are equal. Like the model, it
/// takes memory that is reached through different pointers not to overlap.
class Invariants {
public:
  Invariants(const Stretch& stretch, Analyses& analyses);

  /// Whether the value is defined before the stretch, or could be computed there.
  bool invariant(const Value* value);
  /// The same for two invariant values only if they are equal.
  int identity(const Value* value);
  /// Whether this loads a row pointer from a table that the stretch indexes, and would load the
  /// same at its start.
  bool loadsRow(const Value* value);

private:
  /// The same for values that are computed alike, whatever memory holds meanwhile.
  int formOf(const Value* value);
  std::set<int> rootsOf(const Value* pointer);
  bool overwrites(Instruction& writer, const LoadInst& load);
  /// Whether memory holds the load's value all through the stretch.
  bool current(const LoadInst& load);

  const Stretch& stretch_;
  Analyses& analyses_;
  std::vector<Instruction*> writers_; ///< Of the whole function.
  std::set<int> tables_;
  std::map<const Value*, bool> invariant_;
  std::map<const Value*, int> forms_;
  std::map<std::vector<int64_t>, int> numbers_;
};

} // namespace espalier::ir
