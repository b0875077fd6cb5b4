#pragma once

#include "core/frontend/ir/shapes.h"
#include "core/frontend/ir/spaces.h"

namespace espalier::ir {

/// What a reference touches.
struct Element {
  const Reference* reference = nullptr;
  int statement = 0;
  int array = 0;                      ///< A position in Arrays::all.
  std::vector<Polynomial> subscripts; ///< Of the first element touched.
  Polynomial bytes;                   ///< How many are touched from there.
  bool scattered = false;             ///< The subscripts may leave their rows.
};

struct ArrayModel {
  ArrayDescription description;
  int64_t size = 0; ///< Of an element, in bytes.
  std::vector<std::optional<Polynomial>> extents;
};

/// The arrays behind the pointers of a nest, with the shapes that their types declare or their
/// subscripts show.
struct Arrays {
  std::vector<ArrayModel> all;
  std::vector<Element> elements;
  std::map<const Value*, Type> types; ///< Of the ports that are accessed.
  Records records;
  std::vector<AssumptionDescription> assumptions;
};

/// Throws Unsupported.
Arrays findArrays(Spaces& spaces, Names& names);

/// { S0[iterators] -> A[subscripts] }, and whether it is exact.
std::pair<isl::map, bool> relationOf(const Element& element, const ArrayModel& array,
                                     Spaces& spaces);

} // namespace espalier::ir
