#pragma once

// Plain snapshots of a state, for the window and the command line.

#include "core/legality/verdict.h"
#include "core/model/description.h"
#include "core/steps/signature.h"

#include <string>
#include <vector>

namespace espalier {

/// Steps as the user types them. With the input, they identify a state.
using Steps = std::vector<std::string>;

inline Steps followedBy(Steps steps, const Steps& more) {
  steps.insert(steps.end(), more.begin(), more.end());
  return steps;
}

struct StepResult {
  std::string step; ///< With single spaces.
  Verdict verdict;
  double ms = 0; ///< To apply the step and reach the verdict.
};

/// A part of one of isl's nodes, under its key in isl's YAML.
struct NodeField {
  std::string key;   ///< "schedule", "permutable", "coincident", "options", "mark", ...
  std::string value; ///< As a step takes it, so without the parameters.
};

struct TreeRow {
  enum class Kind { Loop, Statement, Node };
  Kind kind = Kind::Node;
  /// "for i: 0 ≤ i < n", "S1: C[i][j] += ...", or a raw node such as "band [i, j]".
  std::string text;
  std::string detail;                  ///< Its sets or functions as isl text.
  std::string target;                  ///< How a step names it: "j", "S1:j", "S1", "/0/1".
  std::string path;                    ///< "/0/1", or "/0/1:0" for a loop, as in CodeLine::loop.
  std::vector<std::string> statements; ///< Those at or below it.
  Lines lines;                         ///< In the source.

  // Computed from the dependences.
  bool canBeParallel = false; ///< The loop carries none.
  int tileable = 0;      ///< This many loops from here can be tiled together; 0 unless 2 or more.
  std::string reduction; ///< The statement's, such as "+ on C", or empty.

  // Set by steps.
  std::vector<std::string> marks; ///< "parallel", "vector", "unroll", ...

  std::string nodeType; ///< If it is one of isl's nodes: "band", "sequence", ...
  std::vector<TreeRow> children;

  std::string name; ///< A loop's variable in the code, or a statement's name.
  /// What it is for: "tiles of 64 rows", "lags by 1", "reads B_pack". May be empty.
  std::string role;
  bool inTiles = false;          ///< It is a loop over tiles, or inside one.
  bool onThreads = false;        ///< It is inside a parallel loop.
  int depth = 0;                 ///< The most loops of the source around any of `statements`.
  std::vector<NodeField> fields; ///< Those of a node that steps can change.

  /// `text`, without a loop's bounds.
  std::string title() const { return kind == Kind::Loop ? "for " + name : text; }
};

struct TreeView {
  std::vector<TreeRow> loops; ///< Loops and statements, and nodes that have no such reading.
  TreeRow raw;                ///< isl's nodes, from the domain down; a band lists its loops first.
};

/// A step as it would apply to a selection.
struct StepOffer {
  const StepSignature* step = nullptr;
  std::string whyNot; ///< Empty if it applies; the verdict is another matter.
  std::string fixed;  ///< The verb and its targets: "tile S1:i".
  /// What the user may edit, with defaults: "32 32". The step is `fixed`, a space, and this.
  std::string editable;
};

struct TreeStatistics {
  int bands = 0;
  int members = 0;
  int permutable = 0; ///< Bands; computed, as are coincident members.
  int coincident = 0;
  int depth = 0;
};

struct DependenceRow {
  DependenceKind kind = DependenceKind::Flow;
  std::string array;
  std::string source; ///< Statements.
  std::string sink;
  std::vector<std::string> loops; ///< Those now around both.
  /// For each of `loops`: a distance such as "1", or "+", "-", "0+", "0-", "*".
  std::vector<std::string> distance;
  std::string carriedBy; ///< The outermost loop that carries some of it, or empty.
  bool broken = false;
  std::string relation; ///< As isl text.
};

struct ModelView {
  struct StatementRow {
    std::string name;
    std::vector<std::string> iterators;
    std::string text;
    Lines lines;
    std::string domain; ///< As isl text, like the accesses.
    std::vector<std::string> reads;
    std::vector<std::string> writes;
    std::string reduction;
  };
  struct ArrayRow {
    std::string name;
    int rank = 0;
    std::string shape; ///< "double[n][m]"
    std::string note;  ///< "local to a loop", ...
  };
  std::vector<std::string> parameters;
  std::vector<StatementRow> statements;
  std::vector<ArrayRow> arrays;
  std::vector<std::string> assumptions; ///< In plain words.
};

} // namespace espalier
