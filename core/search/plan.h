#pragma once

#include <string>
#include <vector>

namespace espalier {

/// What an automatic step stands for: plain steps, which replay the same in any release.
struct Plan {
  std::vector<std::string> steps; ///< Empty if there is nothing to gain; the notes then say why.
  std::vector<std::string> notes; ///< Sentences on what was chosen, and why.
};

} // namespace espalier
