#include "core/steps/follow/pairing.h"

#include <algorithm>
#include <map>

namespace espalier {
namespace {

/// For each item, the nearest paired items before and after it, as `idOf` calls them; -1 for none.
std::vector<std::pair<int, int>> neighbours(const std::vector<std::optional<int>>& partners,
                                            const std::function<int(int)>& idOf) {
  const auto count = static_cast<int>(partners.size());
  std::vector<std::pair<int, int>> around(count, {-1, -1});
  for (int at = 1; at < count; ++at)
    around[at].first = partners[at - 1] ? idOf(at - 1) : around[at - 1].first;
  for (int at = count - 2; at >= 0; --at)
    around[at].second = partners[at + 1] ? idOf(at + 1) : around[at + 1].second;
  return around;
}

} // namespace

void Pairing::anywhere(const Alike& alike) {
  pair(alike, false, false);
  pair(alike, true, true);
  pair(alike, false, true);
}

void Pairing::inPlace(const Alike& alike) {
  pair(alike, true, true);
}

void Pairing::aloneInPlace(const Alike& alike) {
  pair(alike, true, false);
}

void Pairing::pair(const Alike& alike, bool inPlace, bool inOrder) {
  const auto oldPlaces = neighbours(forward_, [&](int at) { return *forward_[at]; });
  const auto newPlaces = neighbours(backward_, [](int at) { return at; });
  // The old items, by the new ones that they are like.
  std::map<std::vector<int>, std::vector<int>> groups;
  std::vector<std::size_t> suitors(backward_.size());
  for (int before = 0; before < std::ssize(forward_); ++before) {
    std::vector<int> candidates;
    for (int after = 0; !forward_[before] && after < std::ssize(backward_); ++after) {
      if (!backward_[after] && (!inPlace || oldPlaces[before] == newPlaces[after]) &&
          alike(before, after)) {
        candidates.push_back(after);
        ++suitors[after];
      }
    }
    groups[candidates].push_back(before);
  }
  for (const auto& [candidates, items] : groups) {
    const std::size_t count = items.size();
    if (candidates.size() != count || (count > 1 && !inOrder) ||
        std::ranges::any_of(candidates, [&](int after) { return suitors[after] != count; }))
      continue;
    for (std::size_t k = 0; k < count; ++k) {
      forward_[items[k]] = candidates[k];
      backward_[candidates[k]] = items[k];
    }
  }
}

} // namespace espalier
