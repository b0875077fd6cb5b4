#pragma once

// Lets isl generate loops whose bounds come from data. Just before such a loop the tree gets a
// statement that reads each bound into a variable, and below that the variable is a parameter:
//
//     for (int i = 0; i < rows; i++) {
//       int at_first = start[i];
//       int at_end = start[i + 1];
//       for (int at = at_first; at < at_end; at++)
//
// isl runs the new statement only where the loop would be reached, as it does any other.

#include "core/lower/passes.h"

namespace espalier {

class BoundReader {
public:
  explicit BoundReader(Lowering& lowering);

  /// `node` is the one at `path` in the state's tree, with any children. Returns it with the reads
  /// that go before it, or before its loops.
  Tree around(const Tree& node, const Path& path) const;

  /// The statement that reads a bound, if these are instances of one.
  std::shared_ptr<const Statement> statementOf(const isl::set& instances) const;

  /// Adds the bounds' variables to what isl's parameters stand for.
  Meanings withBounds(Meanings meanings) const;

  /// Declares the variables.
  void declare(code::Block& loops) const;

  /// If the mark stands around a loop that can be left early, gives its exits a place to go to.
  static void closeExit(const std::string& mark, code::Block& block);

private:
  struct Read {
    std::shared_ptr<const Statement> statement; ///< Its instances are the outer loops' values.
    std::string parameter;
    isl::union_set within;  ///< The instances that keep to the bound, of the statements it bounds.
    isl::union_set bounded; ///< All instances of those.
  };

  void addRead(const Statement& statement, const DataBound& bound, const isl::set& instances,
               const isl::map& outer, const LoopRef& place);
  const Expr& variableFor(const DataBound& bound);
  Tree before(const LoopRef& place, Tree tree) const;

  Lowering& lowering_;
  std::map<LoopRef, std::vector<Read>> reads_;
  std::multimap<LoopRef, std::string> exits_;
  std::map<std::string, Affine> variables_; ///< By the parameter's name.
  int count_ = 0;
};

} // namespace espalier
