#pragma once

// A lowered program: typed statements, which passes rewrite and core/print turns into text.

#include "core/legality/reduction.h"
#include "core/lower/affine.h"

#include <variant>

namespace espalier::code {

/// The threads or lanes of a loop each update a copy of `variable`, and the copies are combined.
struct ReductionClause {
  Expr variable;
  Reduction::Op op = Reduction::Op::Sum;
  /// Where OpenMP's own operator would not do: the name of a declared reduction.
  std::string declared;
};

struct For {
  std::optional<LoopRef> origin; ///< None for a loop that no band schedules.
  int number = -1;               ///< Tells the copies of one origin apart, in every printing.
  Expr variable;
  Expr start;
  Expr condition;
  long step = 1; ///< Negative if it counts down.
  /// If it steps by this positive amount, and `step` gives only the direction.
  std::optional<Expr> stride;

  // The same, for passes to reason about.
  Affine counter;
  Affine first;
  std::optional<Affine> last; ///< The bound that it may reach, if the condition is just that.

  bool threads = false;
  bool dynamic = false; ///< Threads take one iteration at a time.
  bool vector = false;
  bool lockstep = false; ///< Its iterations are independent, and can be interleaved.
  long lanes = 0;        ///< Of the vectors in which its body is written; 0 if it is not.
  long unrolled = 0;     ///< The iterations that are to run as one block; 0 for one vector.
  std::vector<ReductionClause> reductions;
  bool inTeam = false; ///< Its threads are those of a team that runs already.
  bool nowait = false; ///< They do not wait for each other at its end.
  int collapse = 1;    ///< The perfectly nested loops, from this one on, that the threads share.
  /// The source's own clauses that give each thread a copy of a variable.
  std::vector<DataClause> copies;
  std::string schedule;                 ///< The source's own clause, if it keeps that.
  std::vector<std::string> teamClauses; ///< Likewise: Construct::teamClauses.
  /// It has at most one iteration, so it is written as a block. Its condition is that it has one.
  bool single = false;
  bool sharesLocals = false; ///< Its iterations share a variable that each should own.

  bool concurrent() const { return threads || vector; }
  /// The condition that it has an iteration. It must have a `last`.
  Affine runs() const { return step > 0 ? lessOrEqual(first, *last) : lessOrEqual(*last, first); }
};

struct If {
  std::vector<Expr> conditions; ///< The operands of an &&. With none, it is a plain block.
};

/// One of the program's statements, at one place in the loops.
struct Instance {
  const Statement* statement = nullptr; ///< Null for one that only a grafted node knows.
  std::string name;
  std::optional<isl::set> points;
  /// Until recoverIterators, it mentions the statement's iterators and bindings by their names.
  Expr code;
  std::map<std::string, Affine> values; ///< What those stand for here.

  /// With `Own`, the source's directive is a part of `code`.
  enum class Exclusion { None, Atomic, Critical, Own };
  Exclusion exclusion = Exclusion::None; ///< How it is kept from racing.
  bool wraps = false;                    ///< It is a signed sum that is done without a sign.
  bool declares = false;                 ///< It assigns a variable, and is also its declaration.
  /// Owns the statement if lowering made it, to read a bound from data into a variable.
  std::shared_ptr<const Statement> made;
};

struct Declare {
  Expr variable;
  std::optional<Expr> value;
  const Array* array = nullptr; ///< If it is one of the program's temporaries.
  long alignment = 0;
};

struct Evaluate {
  Expr expr;
};

struct Comment {
  std::string text;
};

/// The user's own lines.
struct Verbatim {
  std::vector<SourceLine> lines;
};

/// Its body is compiled only where the preprocessor finds all the conditions to hold.
struct Configured {
  std::vector<std::string> conditions;
};

/// An OpenMP directive that is about no loop. Its body is its block; a barrier has none.
struct TeamDirective {
  enum class Kind { Parallel, Master, Barrier };
  Kind kind = Kind::Barrier;
  std::vector<std::string> clauses;
};

struct Node;
using Block = std::vector<Node>;

struct Node {
  std::variant<For, If, Instance, Declare, Evaluate, Comment, Verbatim, Configured, TeamDirective>
      head;
  Block body;
  Block otherwise; ///< Of an If.

  template <typename Head>
  Head* as() {
    return std::get_if<Head>(&head);
  }
  template <typename Head>
  const Head* as() const {
    return std::get_if<Head>(&head);
  }
};

struct Function {
  std::string name;
  std::vector<Expr> parameters;
  Block body;
  Type result;
  bool isStatic = true;
  std::string comment;
  /// clang is told to inline it, so that the loops see the constants that their caller sees. gcc
  /// would forget the parameters' `restrict` if it were told so.
  bool inlined = false;
};

/// The nodes of one kind, at any depth in a block, in order.
template <typename Head, typename Nodes>
auto collect(Nodes& block) -> std::vector<decltype(block.front().template as<Head>())> {
  std::vector<decltype(block.front().template as<Head>())> found;
  for (auto& node : block) {
    if (auto* head = node.template as<Head>())
      found.push_back(head);
    for (auto* inner : {&node.body, &node.otherwise})
      std::ranges::copy(collect<Head>(*inner), std::back_inserter(found));
  }
  return found;
}

void append(Block& to, Block more);

/// `body` under the conditions, or as it is if there are none.
Block when(std::vector<Expr> conditions, Block body);

/// Calls `visit` on each whole expression in the block. A Declare's variable is one too.
void forEachExpr(const Block& block, const std::function<void(const Expr&)>& visit);
/// Applies `rewritten` to each of them.
void rewriteAll(Block& block, const Replacer& replace);

/// The variables that the block uses and does not declare; each comes after those in its type.
std::vector<Expr> freeVariables(const Block& block);

} // namespace espalier::code
