#pragma once

#include "core/frontend/delinearize.h"
#include "core/frontend/ir/names.h"
#include "core/frontend/ir/nest.h"

namespace espalier::ir {

/// A nest in the user's names and iterator values, where Polly has its own names and counts from 0.
/// Statements are given by their position.
class Spaces : public SymbolValues {
public:
  /// Names the ports and iterators. Throws Unsupported.
  Spaces(Nest& nest, Names& names);

  Nest& nest() const { return nest_; }
  const std::string& nameOf(const Value* port) const { return ports_.at(port); }
  const Iterator& iteratorOf(const Loop* loop) const { return iterators_.at(loop); }
  /// { S0[iterators] }
  const isl::set& domain(int statement) const override { return domains_.at(statement); }
  /// { S0[iterators] -> [Polly's counts] }
  const isl::pw_multi_aff& counts(int statement) const { return counts_.at(statement); }
  /// One of Polly's sets, with its parameters under the names of the ports.
  isl::set renamed(isl::set set) const;
  /// The parameter values for which something that was taken as affine is not, so far.
  const isl::set& invalid() const { return invalid_; }

  /// In iterators and parameters alone, as far as that can be done.
  Polynomial simplified(const Polynomial& value, int statement);
  /// { S0[iterators] -> [(value)] }, if it is quasi-affine.
  std::optional<isl::pw_aff> affine(const Polynomial& value, int statement) override;
  /// [parameters] -> { [(value)] } for a linear polynomial in parameters.
  isl::pw_aff ofParameters(const Polynomial& value) const;
  bool isParameter(int symbol) const override;
  bool hasLowerBounds() const override;

private:
  void namePorts(Names& names);
  void nameIterators(Names& names);
  void assume(const RangeAssumption& range);
  void addStatement(const NestStatement& statement);
  isl::pw_aff renamed(isl::pw_aff function) const;
  isl::id idOf(const isl::id& parameter) const;
  isl::id idOf(const std::string& name) const;
  /// Polly's function for the formula, and where it does not hold; both over the counts.
  polly::PWACtx overCounts(const SCEV* formula, const NestStatement& statement) const;
  std::optional<isl::pw_aff> valueOf(int symbol, int statement);
  std::optional<isl::pw_aff> valueOf(const SCEV* formula, int statement);
  std::optional<Polynomial> linear(const isl::pw_aff& function, int statement);

  Nest& nest_;
  std::map<const Value*, std::string> ports_;
  std::map<const Loop*, Iterator> iterators_;
  std::vector<isl::set> domains_;
  std::vector<isl::pw_multi_aff> counts_;
  isl::set invalid_;
};

/// The value of one dimension of a set space, or a constant, as a function on that space.
isl::pw_aff dimensionOn(const isl::space& space, int position);
isl::pw_aff constantOn(const isl::space& space, int64_t value);

} // namespace espalier::ir
