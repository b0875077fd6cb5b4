#pragma once

#include "core/frontend/ir/located.h"

#include <array>

namespace espalier::ir {

/// A region as Polly models it when it is left to itself, and how that answers to our model.
class OwnScop {
public:
  /// Those with which opt finds the region that is found here.
  static constexpr std::array<std::pair<const char*, const char*>, 5> options = {
      {{"polly-process-unprofitable", "true"},
       {"polly-use-llvm-names", "true"},
       {"polly-stmt-granularity", "store"},
       {"polly-allow-nonaffine", "true"},
       {"polly-invariant-load-hoisting", "true"}}};

  /// How Polly names its statements and parameters.
  enum class Naming { AfterValues, Numbers };

  /// Prepares the region's function for Polly.
  explicit OwnScop(const LocatedRegion& region);

  /// Calls `work` with Polly's model, which may cover more than the region, and with whether Polly
  /// finds no other in the function. Changes the function, so call it once. Throws Unsupported.
  void model(const std::function<void(polly::Scop&, bool)>& work,
             Naming naming = Naming::AfterValues) const;

  /// For each of our statements, { S0[iterators] -> [Polly's counts] } on its domain.
  const std::vector<std::string>& counts() const { return counts_; }
  size_t depthOf(int statement) const { return depths_.at(statement); }
  /// Ours that does its work, if that is in the region. Throws Unsupported if several do.
  std::optional<int> counterpartOf(const polly::ScopStmt& statement) const;
  /// The equation between one of our parameters and Polly's, if there is one.
  std::optional<isl::set> inItsParameters(polly::Scop& scop, const isl::id& ours) const;

private:
  Function& function_;
  std::vector<std::string> counts_;
  std::vector<size_t> depths_;
  std::map<const Instruction*, int> statements_; ///< Of the function's instructions.
  std::map<const BasicBlock*, int> lastInBlock_;
  std::map<std::string, WeakVH> parameters_;
};

} // namespace espalier::ir
