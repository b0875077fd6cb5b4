#pragma once

// The variables that a statement's C text mentions.

#include "core/model/description.h"

#include <set>

namespace espalier::isltext {

struct Reference {
  std::string name;
  std::vector<std::string> subscripts; ///< As typed.
  Span span;
  bool reads = true;
  bool writes = false;
};

struct Body {
  std::vector<Reference> references; ///< In the order of their starts.
  bool branches = false;             ///< Some part of it may not run.
  int flops = 0;
};

/// Leaves out calls, C's own words and constants, and variables that the text declares. `integers`
/// are iterators and parameters, which count only where they are assigned.
Body scanBody(const std::string& code, const std::set<std::string>& integers);

} // namespace espalier::isltext
