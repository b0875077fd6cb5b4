#pragma once

// What a step takes and what sort of step it is. Plain data: the parser, the printer, menus,
// completion, sweeps and repairs all work from it.

#include <optional>
#include <string>
#include <vector>

namespace espalier {

enum class ArgumentKind {
  Loop,            ///< "j", "S1:j", "S1:0" or "/0/1:0".
  Statement,       ///< "S1".
  LoopOrStatement, ///< A statement if one has that name and no loop has.
  Node,            ///< "/0/1", a loop for its band, or a statement for its leaf.
  StatementOrPath, ///< A statement for its only leaf, or a path.
  Array,
  Group, ///< Statements: "S0,S2".
  Integer,
  Switch,         ///< "on" or "off".
  Choice,         ///< One of ArgumentSpec::choices.
  Word,           ///< Any text without spaces.
  Expression,     ///< Affine in the parameters, without spaces.
  LoopExpression, ///< The same, and may name the loops around the step's loop.
  // Each of the others takes the rest of the step.
  Condition,     ///< On the parameters.
  LoopCondition, ///< The same, and may name the loops around the step's statement.
  IslText,       ///< A set, map, schedule or tree. If it repeats, each ends at its closing brace.
  Text,          ///< Any text, even with semicolons.
};

enum class Arity { One, Optional, OneOrMore, AnyNumber };

/// What an integer measures, for code that varies it.
enum class NumberRole { Other, TileSize, UnrollFactor, Slope };

/// Keeps products of a few numbers, and generated bounds, well inside 64 bits.
inline constexpr long largestNumber = 1'000'000'000;

/// One declared argument. Only the last of a step repeats, and optional ones come last.
struct ArgumentSpec {
  std::string name;        ///< An identifier, unique in its step: "sizes".
  std::string placeholder; ///< In the usage: "SIZE".
  ArgumentKind kind = ArgumentKind::Word;
  Arity arity = Arity::One;
  std::string what; ///< In messages about a number or a choice: "a tile size".
  long least = -largestNumber;
  long most = largestNumber;
  std::optional<long> fallback; ///< For a number that is left out.
  NumberRole role = NumberRole::Other;
  std::vector<std::string> choices;

  bool required() const { return arity == Arity::One || arity == Arity::OneOrMore; }
  bool repeats() const { return arity == Arity::OneOrMore || arity == Arity::AnyNumber; }
  bool takesRest() const { return kind >= ArgumentKind::Condition; }

  // Each gives a changed copy, for declarations.
  ArgumentSpec optional(std::optional<long> number = {}) const;
  ArgumentSpec oneOrMore() const;
  ArgumentSpec anyNumber() const;
  ArgumentSpec as(NumberRole measure) const;
};

/// What a step does to the loops that it names, as far as that decides which dependences are in
/// its way and which repairs can help.
enum class Effect {
  Other,
  Fuses,
  Distributes,
  Reverses,
  RunsOnThreads,
  RunsInLanes,
  ClaimsIndependence,
};

/// The perfectly nested loops whose iterations a step reorders among each other.
enum class Reach {
  None,
  OnePerSize, ///< From its loop inward, one for each number.
  Pair,       ///< Its loop and the one in it.
  Named,      ///< From the outermost loop that it names to the innermost.
  Outward,    ///< Its loop and the one around it.
  WholeNest,  ///< From its loop or band inward.
};

struct StepTraits {
  Effect effect = Effect::Other;
  Reach reach = Reach::None;
  bool concedes = false;  ///< The user gives something up: results to the bit, or some sizes.
  bool automatic = false; ///< It stands for other steps, which it works out.
  std::string key;        ///< Its shortcut in the window, if it has a fixed one.
  bool onToolbar = false;
};

struct StepSignature {
  std::string verb;
  std::vector<ArgumentSpec> arguments;
  std::string group;
  std::string help;
  StepTraits traits;

  /// The arguments as the reference shows them: "LOOP SIZE...".
  std::string placeholders() const;
  /// The same after the verb.
  std::string usage() const;
  /// What a call's argument at this position is declared as; null if there can be none.
  const ArgumentSpec* argumentAt(std::size_t position) const;
};

/// Declarations of arguments.
namespace arg {

ArgumentSpec loop(const std::string& name = "loop", const std::string& placeholder = "LOOP");
ArgumentSpec statement();
ArgumentSpec node();
ArgumentSpec array();
ArgumentSpec onOrOff();
ArgumentSpec integer(const std::string& name, const std::string& placeholder,
                     const std::string& what, long least = -largestNumber,
                     long most = largestNumber);
ArgumentSpec choice(const std::string& name, const std::string& what,
                    const std::vector<std::string>& choices);
/// The placeholder is the name in capitals, unless it is given.
ArgumentSpec of(ArgumentKind kind, const std::string& name, const std::string& placeholder = {});

} // namespace arg
} // namespace espalier
