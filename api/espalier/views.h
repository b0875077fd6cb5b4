#pragma once

// What a file, a schedule and the catalog of steps hold, as plain data. Include
// <espalier/espalier.h>.

#include <string>
#include <vector>

namespace espalier::api {

/// A run of loop nests that can be scheduled.
struct Region {
  std::string function;
  int line = 0;
  int lastLine = 0;
  int loops = 0;
  int depth = 0; ///< Of the deepest nest.
  int statements = 0;
  std::string note; ///< Such as that it covers only part of a nest.
};

/// A loop that is in no region.
struct RejectedLoop {
  std::string function;
  int line = 0;
  std::string cause;  ///< A short, lasting code: "early-exit".
  std::string reason; ///< "the loop can exit early, at line 16"
  std::string advice; ///< What to change.
};

struct FileContents {
  std::vector<Region> regions; ///< In source order, as LoadOptions::region counts them.
  std::vector<RejectedLoop> rejected;
};

struct TreeNode {
  /// "region", "loop", "statement", or one of isl's nodes: "band", "sequence", "mark", ...
  std::string type;
  std::string name;                    ///< Of a loop or a statement.
  std::string target;                  ///< How a step names it: "j", "S1:j", "S1", "/0/1".
  std::string path;                    ///< Its place in isl's tree: "/0/1", or "/0/1:0" for a loop.
  std::string text;                    ///< "for i: 0 ≤ i < n", "S1: C[i][j] += ..."
  std::string isl;                     ///< Its sets or functions.
  int line = 0;                        ///< In the source; 0 if it has none.
  std::vector<std::string> statements; ///< Those at or below it.
  bool canBeParallel = false;          ///< It is a loop that carries no dependence.
  int tileable = 0;      ///< This many loops from here can be tiled together; 0 unless 2 or more.
  std::string reduction; ///< A statement's, such as "+ on C".
  std::vector<std::string> marks; ///< Set by steps: "parallel", "vector", "unroll", ...
  std::vector<TreeNode> children;
};

/// The node and all below it as a diagram, in SVG.
std::string draw(const TreeNode& node);

struct Statement {
  std::string name;
  std::vector<std::string> iterators;
  std::string text;
  int line = 0;
  std::string domain; ///< As isl text, like the accesses.
  std::vector<std::string> reads;
  std::vector<std::string> writes;
  std::string reduction;
};

struct Array {
  std::string name;
  int rank = 0;      ///< 0 for a scalar.
  std::string shape; ///< "double[n][m]"
  std::string note;  ///< "local to a loop", ...
};

struct Model {
  std::vector<std::string> parameters;
  std::vector<Statement> statements;
  std::vector<Array> arrays;
  std::vector<std::string> assumptions; ///< What verdicts take for granted, in plain words.
};

struct Dependence {
  std::string kind; ///< "flow", "anti" or "output".
  std::string array;
  std::string source; ///< Statements.
  std::string sink;
  std::vector<std::string> loops; ///< Those now around both.
  /// For each of `loops`: a number such as "1", or "+", "-", "0+", "0-", "*".
  std::vector<std::string> distance;
  std::string carriedBy; ///< The outermost loop that carries some of it, or empty.
  bool broken = false;
  std::string relation; ///< As isl text.
};

/// Legal steps that should make a loop faster.
struct Suggestion {
  std::vector<std::string> steps;
  std::string reason;
  double gain = 1; ///< The speed-up that the cost model expects.
};

struct StepArgument {
  std::string name; ///< An identifier.
  /// "loop", "statement", "loop-or-statement", "node", "array", "group", "integer", "switch",
  /// "choice", "word", "expression", "condition", "isl" or "text".
  std::string kind;
  bool required = true;
  bool repeats = false; ///< Only the last argument can.
  std::vector<std::string> choices;
};

struct StepInfo {
  std::string verb;
  std::string usage; ///< "tile LOOP SIZE..."
  std::string group;
  std::string help;
  bool automatic = false; ///< It stands for other steps, which it works out.
  std::vector<StepArgument> arguments;
};

/// Every step that Schedule::apply takes, in the order of the reference page.
std::vector<StepInfo> catalog();

/// "0.1.0"
std::string version();

} // namespace espalier::api
