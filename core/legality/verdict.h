#pragma once

#include <optional>
#include <string>
#include <utility>
#include <vector>

namespace espalier {

enum class DependenceKind { Flow, Anti, Output };

/// One execution of a statement.
struct Instance {
  std::string statement;
  std::vector<std::string> iterators;
  std::vector<long> iteration; ///< The source's values.
  int line = 0;

  /// "S0(i=2, j=31)"
  std::string toString() const;
};

/// The smallest pair of instances that a schedule puts in the wrong order, or in none.
struct Witness {
  enum class Cause {
    Reversed,   ///< The sink would run first.
    Unordered,  ///< They would run at once, or in any order.
    Overlap,    ///< Two lifetimes of a local variable would share it.
    Lost,       ///< The source would not run; the sink is the same instance.
    Duplicated, ///< The source would run twice; likewise.
    Unbounded,  ///< A loop could not keep to its bound from data. A verdict gives no witness.
  };
  Cause cause = Cause::Reversed;
  DependenceKind kind = DependenceKind::Flow;
  std::string array; ///< Its label; empty where the input states dependences without accesses.
  std::vector<long> element;
  std::vector<std::pair<std::string, long>> params;
  Instance source; ///< Runs first in the original.
  Instance sink;
  std::string loop; ///< The loop at which the order breaks, if one does.
};

struct Verdict {
  enum class Kind { Legal, Illegal, Unknown, Unchecked };
  Kind kind = Kind::Legal;
  std::optional<Witness> witness;
  /// Why it is not legal, as a sentence: "S0(i=2, j=31) would read A[1][32] before ...".
  std::string reason;
  /// A condition on the parameters under which an illegal schedule is legal; "false" if none.
  std::string legalWhen;
  /// The part of `legalWhen` that leaves the loops long, and so is worth telling; empty if none.
  std::string condition;
  /// If nothing is broken but the order of floating-point reductions: their statements.
  std::vector<std::string> reordered;

  bool refused() const { return kind == Kind::Illegal || kind == Kind::Unknown; }
};

/// The sentences that follow the reason of a refusal, and say how much it weighs.
std::vector<std::string> remarksOn(const Verdict& verdict);

/// "legal", "illegal", "unknown", "unchecked"
std::string toString(Verdict::Kind kind);
/// "reversed", "unordered", "overlap", and so on
std::string toString(Witness::Cause cause);
/// "flow", "anti", "output"
std::string toString(DependenceKind kind);

} // namespace espalier
