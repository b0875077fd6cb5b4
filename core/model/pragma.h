#pragma once

// The pragmas of C source, as the C reader reports them. Plain data.

#include <string>
#include <vector>

namespace espalier {

/// The condition for `#if` under which a build ignores OpenMP's directives.
inline constexpr const char* serialBuild = "!defined(_OPENMP)";

/// What an OpenMP clause says of a variable.
struct DataClause {
  enum class Kind { Private, FirstPrivate, LastPrivate, Linear, Reduction };
  Kind kind = Kind::Private;
  std::string variable;
  std::string op;   ///< What stands before the colon: "+" or "max" for a reduction.
  std::string item; ///< As the clause lists it: "s", "counts[:n]".
};

/// One thing that a pragma asks of the loop after it.
struct LoopDirective {
  enum class Kind {
    OpenMp,    ///< `for`, `simd` or both. Variables are shared unless a clause says otherwise.
    Vectorize, ///< A compiler's own hint, which leaves private variables and reductions to it.
    Tile,
    Permute,
    Reverse,
    Unroll,
    UnrollAndJam,
    Distribute,
  };
  Kind kind = Kind::OpenMp;
  /// Tile sizes in iterations; the loops' old positions from 1; or a factor, which is left out to
  /// unroll a loop whole.
  std::vector<long> numbers;
  bool threads = false;
  bool lanes = false;
  bool reassociates = false; ///< The hint lets the compiler reorder any reduction.
  long collapse = 1;         ///< The perfectly nested loops that it is about.
  long safeLength = 0;       ///< Iterations this far apart never run together; 0 for no limit.
  std::vector<DataClause> variables;
};

/// A clause about the threads that a `parallel` starts.
struct TeamClause {
  enum class Kind { If, NumThreads, ProcBind };
  Kind kind = Kind::If;
  std::string text; ///< As written: "num_threads(4)".
};

/// An OpenMP directive that starts threads, shares out work among them, or makes them wait.
struct Construct {
  enum class Kind {
    None, ///< The pragma is no such directive.
    Parallel,
    For,
    ParallelFor,
    Single,
    Master,
    Barrier,
    Exclusion, ///< `atomic` or `critical`.
    Other,     ///< One that has no model, such as `task` or `flush`.
  };
  Kind kind = Kind::None;
  std::vector<DataClause> variables;
  bool privateByDefault = false;
  bool nowait = false;
  std::string schedule;  ///< The clause, if it has one: "schedule(dynamic, 4)".
  std::string unchunked; ///< The same without a chunk size.
  bool isStatic = false; ///< That clause fixes which thread gets which iteration.
  std::vector<TeamClause> teamClauses;
  std::vector<std::string> names;  ///< The identifiers that those and the schedule mention.
  std::vector<std::string> listed; ///< Those in all its other clauses.
};

/// A construct that runs the statements in it once for a whole team of threads.
struct WorkShare {
  /// A `for`, a `parallel for`, a `single` or a `master`. If the region starts the team, it has the
  /// clauses of that `parallel` too.
  Construct construct;
  int line = 0;
  int depth = 0; ///< The region's loops around it.
  /// The loops whose iterations it promises to be independent: 1, or as many as it collapses. None
  /// if it shares out no loop of the source, as when it stands above `omp tile`.
  int loops = 0;
  /// It matters which thread runs which iteration: the schedule is static, and the iterations use
  /// what their thread keeps beyond the loop.
  bool pinned = false;
};

/// What a region's OpenMP directives say. The model itself is of a team of one thread.
struct Threading {
  std::vector<WorkShare> shares;
  /// Every thread of a team that was started outside the region runs it.
  bool team = false;
  /// No share stands under an `if`, and one is outside all loops, so the team is sure to meet it.
  bool alwaysShares = false;
  bool hasBarriers = false; ///< The source has an `omp barrier` in the region.
  /// The variables of which each thread of that team has its own.
  std::vector<std::string> perThread;
  /// The function's own variables that clauses name, and the statements do not use.
  std::vector<std::string> clauseOnly;
};

struct SourcePragma {
  int line = 0;     ///< 0 in a header.
  int nextLine = 0; ///< Of the loop that it stands before; 0 if that is other code.
  std::string text; ///< What follows `#pragma`.
  std::vector<LoopDirective> directives;
  std::string fault; ///< Why it cannot be read, if it cannot.
  Construct construct;
  int offset = 0;     ///< Where it starts in the file.
  int nextOffset = 0; ///< Where the code after it does; -1 if it applies to none.
};

} // namespace espalier
