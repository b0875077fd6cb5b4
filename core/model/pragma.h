#pragma once

// The loop pragmas of C source, as the C reader reports them. Plain data.

#include <string>
#include <vector>

namespace espalier {

/// What an OpenMP clause says of a variable.
struct DataClause {
  enum class Kind { Private, FirstPrivate, LastPrivate, Linear, Reduction };
  Kind kind = Kind::Private;
  std::string variable;
  std::string op; ///< Of a reduction: "+", "max".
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

struct SourcePragma {
  int line = 0;
  int nextLine = 0; ///< Of the code that it stands before.
  std::string text; ///< What follows `#pragma`.
  std::vector<LoopDirective> directives;
  std::string fault; ///< Why it cannot be read, if it cannot.
};

} // namespace espalier
