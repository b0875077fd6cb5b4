#pragma once

// What goals ask about a schedule tree. Each function needs runLimited around it.

#include "core/model/state.h"

namespace espalier {

/// How a goal stands.
struct Finding {
  bool met = false;
  std::string value;
};

/// The statements, arrays and numbers of a goal, and the states that it is about.
struct TreeQuery {
  const State& original;
  const State& state;
  const std::vector<std::string>& words;

  int number(std::size_t word) const { return std::stoi(words.at(word)); }
};

namespace goal {

Finding parallel(const TreeQuery& query);
Finding parallelOuter(const TreeQuery& query);
Finding parallelAtDepth(const TreeQuery& query);
Finding parallelTiles(const TreeQuery& query);
Finding vectorized(const TreeQuery& query);
Finding tiled(const TreeQuery& query);
Finding banded(const TreeQuery& query);
Finding shallow(const TreeQuery& query);
Finding fused(const TreeQuery& query);
Finding apart(const TreeQuery& query);
Finding gone(const TreeQuery& query);

} // namespace goal
} // namespace espalier
