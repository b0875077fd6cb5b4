#pragma once

#include "core/frontend/c/nest.h"

namespace espalier::c {

/// An array of the model, with its references.
struct Array : ArrayInfo {
  ArrayKey key;
  QualType elementType;
  bool indirect = false; ///< The way to it follows a pointer.
  bool written = false;
  bool openEnded = false; ///< It may be longer than its first extent says.
  std::vector<std::optional<isl::pw_aff>> extents;
  std::vector<const Reference*> references;
  /// For each reference, its subscripts where they are known.
  std::vector<std::vector<std::optional<isl::pw_aff>>> subscripts;
  std::vector<std::string> obscure; ///< For each reference, its AccessInfo::obscure.

  /// { Statement[] -> Array[] } for the reference at this position.
  isl::map relation(size_t position, const Statement& statement) const;
  bool isExact(size_t position) const;
};

/// Groups the references into arrays, read-only scalars too, and finds their shapes. With `mayCut`
/// it refuses a region in whose parts alone the shapes are better. Throws Refusal or ReadAgain.
std::vector<Array> findArrays(const Nest& nest, Scope& scope, bool mayCut);

} // namespace espalier::c
