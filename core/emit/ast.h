#pragma once

// isl's AST of a state, in the user's names.

#include "core/emit/expr.h"
#include "core/emit/loop_variables.h"

namespace espalier {

struct AstLoop {
  std::optional<LoopRef> origin; ///< None for a dimension that no band schedules.
  std::string variable;
  std::string type;
  bool source = false; ///< The variable is one of the source's iterators.
  Expr first;
  long step = 1;            ///< Negative if it counts down.
  std::optional<Expr> last; ///< The bound that it may reach, if `condition` is just that.
  Expr condition;

  // Added by later passes.
  bool sharesLocals = false; ///< Its iterations share a variable that each should own.
  std::string pragma;
  long unrolled = 0; ///< Its length, if the compiler is asked to unroll it whole.
  /// An element that a variable stands in for during the loop.
  struct Accumulator {
    std::string type, name, element;
    /// If it is an array: its name with its extents, and the loops over its elements.
    std::string declarator;
    std::vector<AstLoop> over;
  };
  std::vector<Accumulator> accumulators;
  std::vector<Expr> runsIf; ///< All hold just when the loop touches those elements.
};

struct AstCall {
  const Statement* statement = nullptr; ///< Null for one that only a grafted node knows.
  std::string name;
  std::optional<isl::set> instances;
  std::vector<Expr> iterators;
  std::vector<Expr> bindings;
  std::map<int, std::vector<Expr>> subscripts; ///< For each rewritten access.

  // Added by later passes.
  std::map<std::string, std::string> renamed; ///< Variables that go by another name.
  std::map<int, std::string> replaced;        ///< Accesses that a variable stands in for.
  std::string pragma;
};

/// A temporary, declared at the start of a block.
struct Declaration {
  const Array* array;
  std::string name;
};

struct AstNode;

struct AstBlock {
  std::vector<Declaration> declarations;
  std::vector<AstNode> nodes;
};

struct AstNode {
  std::variant<AstLoop, Expr, AstCall> head; ///< An Expr is the condition of an `if`.
  AstBlock body;
  AstBlock otherwise;
};

AstBlock buildAst(const State& state, const Order& order);

/// The calls, or the loops, at any depth in a block.
template <typename Head>
std::vector<Head*> collect(AstBlock& block) {
  std::vector<Head*> found;
  for (AstNode& node : block.nodes) {
    if (auto* head = std::get_if<Head>(&node.head))
      found.push_back(head);
    for (AstBlock* inner : {&node.body, &node.otherwise})
      std::ranges::copy(collect<Head>(*inner), std::back_inserter(found));
  }
  return found;
}

} // namespace espalier
