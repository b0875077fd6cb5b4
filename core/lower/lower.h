#pragma once

// From a state to a typed program. core/print turns that into the text that the code pane shows,
// that runs verify and time, and that exports write.

#include "core/lower/code.h"
#include "core/model/state.h"
#include "core/target/target.h"

namespace espalier {

/// One stage of the guard. Later stages run only if its conditions hold.
struct GuardStage {
  std::string comment;
  code::Block setup;
  std::vector<Expr> conditions;
  code::Block cleanup; ///< Runs after the later stages, whether they ran or not.
};

/// The tests that decide between the new loops and the original.
struct RunTimeGuard {
  std::vector<std::string> configuration; ///< Conditions for #if.
  std::vector<GuardStage> stages;
  /// The pairs of arrays, by label, that a call can overlap without any test seeing it.
  std::vector<std::pair<std::string, std::string>> untestable;
  std::string whyUntestable; ///< For the first of them.

  bool empty() const { return configuration.empty() && stages.empty(); }
};

/// It points into its state's program, which must outlive it.
struct Lowered {
  /// Statements that can stand where the region stood, in a block of their own. They are right
  /// wherever the guard's tests hold.
  code::Block loops;
  std::vector<code::Function> functions; ///< That they call; each comes after those that it calls.
  RunTimeGuard guard;
  /// If a team runs the region: whether its threads share just the source's loops, as it does.
  enum class Team { AsWritten, Rearranged };
  Team team = Team::AsWritten;
  code::Block readable; ///< The loops before any were moved into functions.

  bool startsThreads() const;
  bool usesOpenMp() const;
};

struct LowerOptions {
  /// Stop before outlining and the guard, which leaves the loops as a person wants to read them.
  bool loopsOnly = false;
  bool outline = true;                   ///< Move loops into functions where that pays.
  std::string functionStem = "espalier"; ///< Starts the names of the functions.
  /// The code stands in the user's file, where macros and typedefs may change with the build, and
  /// where a pointer may lead to a global variable that the region uses.
  bool inSource = false;
  /// The code must be right for all values of the parameters, as no guard will precede it.
  bool unguarded = false;
  std::set<std::string> taken; ///< Names that other code in the same file has defined.
  /// Called with the code after each pass.
  std::function<void(const char* pass, const Lowered& code)> afterPass;
};

/// A statement without a body becomes a call of a function with its name.
Lowered lower(const State& state, const Target& target, const LowerOptions& options = {});

/// Statements that run `passed` where the guard's tests hold, and else `failed`.
code::Block guarded(const RunTimeGuard& guard, code::Block passed, code::Block failed);

/// Whether the guard goes through the subscripts of some access, which may take as long as the
/// loops.
bool guardScansSubscripts(const State& state);

/// The tests that the region does not write the byte at `address`, which is a pointer to char.
RunTimeGuard guardOfByte(const State& state, const Expr& address);

} // namespace espalier
