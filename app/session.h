#pragma once

#include "app/options.h"
#include "core/session/session.h"

namespace espalier::app {

/// A step, its verdict, and the ways out if it was refused.
struct Taken : StepResult {
  std::vector<Steps> repairs;
};

/// The input of a command with its steps applied, up to the first that is refused and not forced,
/// and what the command prints about them.
class Session {
public:
  /// Makes a command's run settings from those that FILE and the options give.
  using Settle = std::function<RunSettings(const RunSettings& saved)>;

  /// Automatic steps plan for the settled settings. Throws Error for bad input, or a step that does
  /// not apply.
  explicit Session(const Options& options, const Settle& settle = {});

  Engine& engine() { return session_.engine(); }
  /// What FILE holds, with the command's region and settings, and the steps taken.
  const Workspace& workspace() const { return session_.workspace(); }
  /// The steps that led to the current state; a refused one is not among them.
  Steps steps() const { return session_.steps(); }
  const std::vector<Taken>& taken() const { return taken_; }
  const std::vector<PlannedStep>& plans() const { return plans_; }
  /// Whether it stopped at the last of taken().
  bool refused() const { return refused_; }

  /// Takes further steps, up to the first that is refused.
  void extend(const Steps& steps) { take(steps, "", false); }

private:
  /// `place` is where the steps were written, or empty.
  void take(const Steps& steps, const std::string& place, bool force);
  /// Lists the verdicts of an attempt from `before`. Throws if a step did not apply.
  void note(Steps before, const Attempt& outcome, const std::string& place);

  espalier::Session session_;
  std::vector<Taken> taken_;
  std::vector<PlannedStep> plans_;
  bool refused_ = false;
};

/// The steps of --recipe, then those of -e, each with where it was written, if that is a file.
std::vector<std::pair<std::string, std::string>> stepsOf(const Options& options);

/// "Try: skew j i 1; tile i 32 32", a line for each repair.
std::string repairLines(const std::vector<Steps>& repairs);

} // namespace espalier::app
