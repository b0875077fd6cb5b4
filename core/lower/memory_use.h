#pragma once

// Which memory the region uses through one array or scalar, as code that a guard can run.

#include "core/lower/inspector.h"
#include "core/lower/passes.h"

namespace espalier {

/// The elements `first` to `last` of `base`, which is a pointer or an array.
struct ElementRange {
  Expr base;
  Expr first;
  Expr last;
  /// All hold wherever the region touches the elements. Elsewhere `base` must not be evaluated.
  std::vector<Expr> needed;
};

struct MemoryUse {
  /// Set if one range covers it all.
  std::optional<ElementRange> range;
  /// Else: makes the loops that note each piece of it in the list `pieces`. It leaves out what
  /// `done` has, as the fields of a struct that is copied whole share their loops, and adds the
  /// rest.
  std::function<code::Block(const Expr& pieces, int owner, std::vector<Inspector>& done)> scan;
  /// Set if neither is possible: "the size of x is not known". All are empty if it is never used.
  std::string whyUnknown;
};

/// `array` is one of the original program's.
MemoryUse memoryUseOf(Lowering& lowering, const Array& array);

/// Whether each of its rows is reached through a pointer of its own.
bool hasRowPointers(const Array& array);

/// A statement that notes the range in the list. Pieces of one owner may overlap each other.
code::Block notePiece(const Expr& pieces, const Expr& owner, const ElementRange& range,
                      bool written);

/// The range that is just this object.
ElementRange rangeOf(const Expr& object);

} // namespace espalier
