#pragma once

// The one printer of C.

#include "core/lower/code.h"
#include "core/model/expr_text.h"
#include "core/print/listing.h"

namespace espalier {

class CxxSpelling;

struct PrintOptions {
  Spelling spelling = Spelling::Expanded;
  std::string margin;         ///< Before every line.
  std::string indent = "  ";  ///< One more level.
  int width = 100;            ///< The columns at which lines are wrapped; 0 for never.
  bool guardPragmas = true;   ///< Put OpenMP pragmas under #ifdef _OPENMP.
  CxxSpelling* cxx = nullptr; ///< Set for C++.
};

Listing printC(const code::Block& block, const PrintOptions& options);
Listing printC(const code::Function& function, const PrintOptions& options);
/// The function's declaration, without its body.
Listing printPrototype(const code::Function& function, const PrintOptions& options);

} // namespace espalier
