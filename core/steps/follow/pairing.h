#pragma once

#include <functional>
#include <optional>
#include <vector>

namespace espalier {

/// Pairs the items of an old list with those of a new one, by ever weaker kinds of evidence. It
/// leaves an item alone rather than guess.
class Pairing {
public:
  using Alike = std::function<bool(int before, int after)>;

  Pairing(std::size_t before, std::size_t after) : forward_(before), backward_(after) {}

  /// Pairs the items left that are alike, wherever they stand. If several are alike, the pairs
  /// around them decide, and then their order, provided that both lists have as many.
  void anywhere(const Alike& alike);
  /// The same, among items that stand between the same pairs.
  void inPlace(const Alike& alike);
  /// The same, but only where just one item on each side is alike.
  void aloneInPlace(const Alike& alike);

  /// For each old item, the position of the new one.
  const std::vector<std::optional<int>>& result() const { return forward_; }

private:
  void pair(const Alike& alike, bool inPlace, bool inOrder);

  std::vector<std::optional<int>> forward_;
  std::vector<std::optional<int>> backward_;
};

} // namespace espalier
