#pragma once

#include <set>
#include <string>

namespace espalier::ir {

/// Hands out names that are identifiers in both C and isl.
class Names {
public:
  /// The label as an identifier, "grid_n" for "grid->n", or that with a number if it is taken.
  std::string claim(const std::string& label);
  /// The first of the single letters that is free, or else a numbered one.
  std::string invent(const std::string& letters);
  /// Takes the names that `other` has handed out too.
  void avoid(const Names& other) { taken_.insert(other.taken_.begin(), other.taken_.end()); }

private:
  std::set<std::string> taken_;
};

} // namespace espalier::ir
