#pragma once

// What a reader makes of a file: plain data, with sets and maps as isl text. It crosses process
// and thread borders, and each thread builds its own Program from it.

#include "core/model/expr.h"
#include "core/model/pragma.h"
#include "core/model/region_source.h"

#include <memory>
#include <optional>
#include <string>
#include <vector>

namespace espalier {

/// Lines of the user's source, from 1; 0 where unknown.
struct Lines {
  int first = 0;
  int last = 0;
};

/// The largest magnitude of a 64-bit parameter for which generated loops run. It leaves a factor
/// of 2^15 of room in a long. The guard sends larger values to the original code.
inline constexpr long largestModerate = 1L << 48;

/// An integer that does not change in the region, and enters bounds or subscripts.
struct Parameter {
  std::string name;          ///< In isl text, in steps and in --param; never an isl keyword.
  Expr code;                 ///< How C gets it: `n`, `grid->n`, `n * m`. It has the integer type.
  std::optional<long> value; ///< What the file's own call of the function passes.
  /// If it stands for a product such as `n * m`: the factors, as functions of earlier parameters.
  std::vector<std::string> factors;
  /// If it is read through a pointer: the values of earlier parameters at which the source reads it
  /// too, as a set. Empty if it always does.
  std::string readable;
  /// The source reads it only under a condition on data, so a pointer on the way may be null.
  bool optional = false;
};

enum class Layout {
  Nested,    ///< A[i][j] of an array type; also scalars and one dimension.
  Flattened, ///< A[i * ld + j]: a valid call can make rows overlap.
  Rows,      ///< A[i][j] through row pointers.
};

/// Storage that statements access. A scalar has rank 0. Different arrays are taken not to overlap.
struct ArrayInfo {
  std::string name;  ///< Its tuple in isl text: unique, never an isl keyword.
  std::string label; ///< As the user knows it: "A", "p.x".
  /// The path to an element: `A[$0][$1]`, `p[$0].x`, `A[$0 * n + $1]`.
  Expr element;
  Type type = doubleType(); ///< Of an element, without qualifiers.
  std::string variable;     ///< The Variable through which it is reached; empty for a local.
  Layout layout = Layout::Nested;
  bool pointer = false; ///< Reached through a pointer without restrict, so a call can overlap it.
  /// That pointer is no argument as the caller passed it, so it may be based on a restrict one.
  bool derived = false;
  /// It is flattened, and the source computes its subscript in 32 bits that may wrap around.
  bool narrowSubscript = false;
  bool exposed = false; ///< A pointer from outside can point into it (a global, its address taken).
  bool liveOut = true;  ///< May be read after the region.
  int localDepth = 0;   ///< If declared inside loops of the region, their number.
  /// Its function allocates it, and lets no other pointer to it out, so it overlaps nothing.
  bool owned = false;
};

struct ArrayDescription : ArrayInfo {
  /// One for each dimension: "[n] -> { [(n + 1)] }", or empty where unknown.
  std::vector<std::string> extents;
};

enum class AccessKind { Read, Write, MayWrite };

/// One reference to an array in a statement. `A[i] += x` reads and writes through the same one.
struct AccessInfo {
  AccessKind kind = AccessKind::Read;
  std::string array;        ///< ArrayInfo::name.
  bool exact = true;        ///< False if the relation only bounds what is touched: A[B[i]].
  bool conditional = false; ///< Under a condition that the model does not hold.
  /// The Expr::reference of its node in the statement's body; -1 if it has none, as in a callee.
  int reference = -1;
  bool inBound = false; ///< It is a read in one of the statement's bounds from data.
  /// It is conditional only as those bounds decide whether the statement runs at all.
  bool certainIfRun = false;
  /// Why a subscript that depends on no data is not exact: "`i * i` at line 4 multiplies two
  /// variables". Two instances that the relation lets meet may then never do so.
  std::string obscure;
  /// If the element is a field of a struct that the body reads or writes whole: the Expr::reference
  /// of that struct's node, which no access has for its own. Else -1.
  int whole = -1;
};

struct AccessDescription : AccessInfo {
  std::string relation; ///< { Statement[iterators] -> Array[subscripts] }
};

/// An integer variable that a statement's body may mention, and that generated code must supply.
struct Iterator {
  std::string name;
  Type type = intType();
};

/// An end of a loop that only the data tells, as in `at = start[i]; at < start[i + 1]`. The domains
/// of the loop's statements are open at that end, and an instance runs if it is within the bound.
struct DataBound {
  enum class Kind {
    Start,     ///< The iterator begins at `value`.
    Exclusive, ///< It stops before `value`.
    Inclusive, ///< It stops after `value`.
    Exit,      ///< A statement can leave the loop, by `goto name`. There is no value.
  };
  Kind kind = Kind::Start;
  std::string name; ///< Unique in the region, and the same for all statements of the loop.
  int iterator = 0; ///< The position of the loop's iterator among the statement's.
  long step = 1;    ///< What each iteration adds to it.
  /// An integer, in terms of outer iterators and bindings. Its nodes have the reference numbers of
  /// the accesses that are `inBound`. The loop does not change it.
  Expr value;
};

/// A loop around a statement whose step is no constant, as in `i += block`. The domain holds every
/// value from the start on, and an instance runs if its distance from the start is a multiple of
/// the step. Both are among the statement's bindings.
struct Stride {
  std::string distance;
  std::string step; ///< Assumed to be positive.
};

struct StatementInfo {
  std::string name; ///< Its tuple in isl text.
  Lines lines;
  std::string text; ///< For display, as in the source: "double s = 0;".
  /// What it does, without any declarator: `s = 0`. Null if that is not known.
  std::shared_ptr<const Expr> body;
  /// One for each dimension of the domain, which holds the source's own values.
  std::vector<Iterator> iterators;
  int flops = 0; ///< Floating-point operations in one instance.
  /// Why it must run on the caller's thread, if it must: "it uses gain, which is thread-local".
  std::string threadBound;
  int share = -1;                ///< The position among Threading::shares of the one that holds it.
  bool replicated = false;       ///< Each thread of the region's team runs all its instances.
  bool exclusive = false;        ///< It is or holds an `omp atomic` or an `omp critical`.
  std::vector<DataBound> bounds; ///< Of the loops around it, the outermost first.
  std::vector<std::string> exits; ///< The names of those by which it can leave a loop.
  /// The calls in it whose effects are not known, each by its function's name or as its pointer is
  /// written. It keeps its order with all statements that have such calls.
  std::vector<std::string> unknownCalls;
  /// Beyond its accesses, it may touch any memory that code outside the region can reach.
  bool touchesAnything = false;
  std::vector<Stride> strides;
};

/// An integer temporary that has no statement, since it is an affine function of the iterators.
struct BindingDescription : Iterator {
  std::string value; ///< { Statement[iterators] -> [(value)] }
};

struct StatementDescription : StatementInfo {
  std::string domain; ///< { Statement[iterators] : constraints }
  std::vector<AccessDescription> accesses;
  std::vector<BindingDescription> bindings;
};

/// Something that verdicts take for granted. Program adds those that follow from the arrays
/// (no overlap, inner subscripts in bounds); readers list the rest.
struct AssumptionDescription {
  std::string text;      ///< In plain words.
  std::string condition; ///< As a set of parameter values, or empty if it is not one.
  bool tested = true;    ///< A valid call can break the condition, so exported code tests it.
  /// Where it fails, the model's domains and bodies are not the source's, as when a counter wraps.
  bool shapesCode = false;
};

/// An iterator, integer temporary or pointer that the region changes, and that is read after it.
struct FinalValueDescription {
  std::string variable; ///< One of the region's variables.
  std::string value;    ///< [params] -> { [(value)] }, defined where the region assigns it.
  /// If the value is not affine: how C computes it there, from the parameters and from the
  /// pointers as they were before the region. Only the domain of `value` then counts. For a pointer
  /// in a struct it is an assignment to that field, and `variable` is where the path to it starts.
  std::shared_ptr<const Expr> code;
};

enum class NodeType {
  Domain,
  Band,
  Sequence,
  Set,
  Filter,
  Mark,
  Context,
  Guard,
  Extension,
  Expansion,
  Leaf
};

struct LoopDescription {
  std::string name;  ///< The source's iterator; if empty, a name is derived from the value.
  std::string value; ///< A union_pw_aff that counts upward: { S0[i, j] -> [(-i)]; ... }
  Lines lines;
  bool coincident = false; ///< As the file claims.
  /// Where the source's header starts the iterator: { [outer iterators] -> [(value)] }, if known.
  std::string first;
  long step = 0; ///< What the header adds to it; 0 if that is not known.
  /// The iterators and integer temporaries that it assigns, but that are declared outside it.
  std::vector<std::string> outerCounters;
  /// { [outer iterators, its own] }: those that the source's header runs through, if known.
  std::string iterations;
};

/// A node of a schedule tree, as in isl: a sequence or set has filters for children, a leaf has no
/// child, any other node has one. A node without children gets a leaf.
struct NodeDescription {
  NodeType type = NodeType::Leaf;
  /// The set or map of a domain, filter, context, guard, extension or expansion; a mark's name;
  /// a band's AST options, if any.
  std::string text;
  std::string contraction; ///< Of an expansion.
  std::vector<LoopDescription> loops;
  bool permutable = false; ///< As the file claims.
  std::vector<NodeDescription> children;
};

/// A C variable from outside that the region uses. In order, they are the parameters of the region
/// as a function: sizes come before the arrays whose types mention them.
struct Variable {
  enum class Kind {
    Value,  ///< A scalar or struct that the region only reads; passed by value.
    Result, ///< A scalar that the region writes; passed by address.
    Memory, ///< An array or pointer; passed as a pointer.
  };
  std::string name;
  Kind kind = Kind::Value;
  Type type; ///< An array's is a pointer. Its only qualifier is restrict.
  bool global = false;
  /// It is no array, and a store through a pointer can change it: it is global, or its address is
  /// taken, and it is not const.
  bool exposed = false;
  bool addressable = true;     ///< It is not declared `register`.
  std::optional<double> value; ///< What the file's own call passes, for a number.
  bool usedByCallee = false;   ///< It is global, and a function that the region calls names it.
  bool moved = false; ///< It is a pointer that the region changes, and that is read afterwards.
};

/// Relations that guide isl's scheduler, from a constraints file.
struct ConstraintsDescription {
  std::string text;                 ///< As isl reads schedule constraints.
  std::vector<std::string> options; ///< From the file's "# OPTIONS:" line.
};

/// An integer that the function computes from others before the region: `per = width / heads`.
/// It guides the sizes of runs; verdicts do not rely on it.
struct Derivation {
  Expr target; ///< The code of a parameter, or a variable.
  Expr value;  ///< It may read integers that the region does not.
};

struct RegionDescription {
  std::string function;
  Lines lines;
  int loops = 0;       ///< Source loops.
  int depth = 0;       ///< Of the deepest nest.
  bool marked = false; ///< By #pragma scop.
  std::string note;    ///< Such as that it covers only part of a nest.

  std::vector<Parameter> parameters;
  std::string context; ///< What is known of the parameters; may be empty.
  std::vector<AssumptionDescription> assumptions;
  std::vector<ArrayDescription> arrays;
  std::vector<StatementDescription> statements;
  std::vector<FinalValueDescription> finalValues;
  NodeDescription tree; ///< The original order; its root is a domain node.

  /// False for isl text that gives no accesses.
  bool hasAccesses = true;
  /// Dependences that isl text states outright: { Source[] -> Sink[] }.
  std::optional<std::string> dependences;
  std::optional<ConstraintsDescription> constraints;

  std::vector<Variable> variables;
  std::vector<Derivation> derivations; ///< Each after those that its value reads.
  RegionSource source;
  Threading threading;
  /// In a C++ template: the same loops as the file's other instantiations have them.
  std::vector<RegionDescription> instantiations;
};

/// A loop that is in no region.
struct RejectedLoop {
  std::string function;
  int line = 0;
  std::string reason; ///< In the user's terms: "the loop can exit early, at line 16".
  std::string advice; ///< What to change.
  std::string cause;  ///< A short code that scripts can rely on: "early-exit".
};

/// A function that the file defines and the compiler emits whether or not anything calls it.
struct ExternalFunction {
  std::string name;
  int at = 0;              ///< The byte of the file before which another specifier can go.
  bool saysExtern = false; ///< Its definition has that keyword.
};

/// A compiler's message about the file.
struct Diagnostic {
  std::string file;
  int line = 0;
  int column = 0;
  bool error = true;
  std::string message;
};

/// A file that the input needs, so that it can be built where the file is missing.
struct StoredFile {
  std::string path;
  std::string text;
};

struct FileDescription {
  std::vector<RegionDescription> regions; ///< In source order.
  std::vector<RejectedLoop> rejected;
  std::vector<Diagnostic> diagnostics;
  std::vector<StoredFile> headers;         ///< Those included that are not the system's.
  std::vector<SourcePragma> pragmas;       ///< Those of the C source that are in force, in order.
  std::vector<ExternalFunction> functions; ///< In source order.
  bool idleMain = false;                   ///< It defines `int main`, and nothing else names that.
};

} // namespace espalier
