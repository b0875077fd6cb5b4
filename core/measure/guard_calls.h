#pragma once

// The calls that the guard exists for.

#include "core/measure/test_data.h"

namespace espalier {

/// Small trials that are valid calls as far as the model knows, each with one oddity. All of these
/// work with isl, so they belong under a time limit.
class GuardCalls {
public:
  /// `original` tells what a call can do, whatever the guard makes of it. Both must outlive this.
  GuardCalls(const Program& original, const TestData& data);

  /// The arrays of each pair that a call can overlap start together, start one element apart, and
  /// share just their ends. Two rows behind pointers coincide. Pairs of labels in `exempt` are left
  /// out.
  std::vector<Trial> overlapping(const std::set<std::pair<std::string, std::string>>& exempt) const;
  /// At each of these sizes, the pointers that lead only to unused memory are null.
  std::vector<Trial> withNullPointers(const std::vector<Sizes>& all) const;
  /// A parameter has the greatest or least value of its type, where the loops then do what they do
  /// at a moderate value.
  std::vector<Trial> withExtremeValues() const;

private:
  Trial trialAt(const Sizes& sizes) const;
  /// The position of the array's place, if the driver can move or share its block.
  std::optional<int> movablePlace(const Array& array) const;
  bool isUsed(const Place& place, const Sizes& sizes) const;
  bool shapesMemory(const Parameter& parameter) const;
  bool behavesAlike(const Sizes& first, const Sizes& second) const;

  const Program& original_;
  const TestData& data_;
  const std::vector<Place>& places_;
  Trial small_;
};

} // namespace espalier
