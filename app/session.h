#pragma once

#include "app/options.h"
#include "core/engine/engine.h"
#include "core/workspace/workspace.h"

namespace espalier::app {

/// A step, its verdict, and the ways out if it was refused.
struct Taken : StepResult {
  std::vector<Steps> repairs;
};

/// An automatic step, and what it stood for.
struct Planned : Plan {
  std::string step;
  std::size_t first = 0; ///< The position of its first step among those taken.
};

/// The input of a command with its steps applied, up to the first that is refused and not forced.
class Session {
public:
  /// Throws Error for bad input, or a step that does not apply.
  explicit Session(const Options& options);

  Engine& engine() { return *engine_; }
  /// What FILE holds, with the options' region, sizes and threads. Its history is the saved one.
  const Workspace& workspace() const { return workspace_; }
  /// The steps that led to the current state; a refused one is not among them.
  const Steps& steps() const { return steps_; }
  const std::vector<Taken>& taken() const { return taken_; }
  const std::vector<Planned>& plans() const { return plans_; }
  /// Whether it stopped at the last of taken().
  bool refused() const { return taken_.size() > steps_.size(); }

  /// Takes further steps, up to the first that is refused.
  void extend(const Steps& steps);

private:
  /// `place` is where the step was written, or empty.
  bool take(const std::string& step, const std::string& place, bool force);
  bool takeAutomatic(const std::string& step, const std::string& place, bool force);
  [[noreturn]] void refuse(const std::string& step, const std::string& place,
                           const NotApplicable& refusal);

  Workspace workspace_;
  std::unique_ptr<Engine> engine_;
  Steps steps_;
  std::vector<Taken> taken_;
  std::vector<Planned> plans_;
};

/// The steps of --recipe, then those of -e, each with where it was written, if that is a file.
std::vector<std::pair<std::string, std::string>> stepsOf(const Options& options);

/// "Try: skew j i 1; tile i 32 32", a line for each repair.
std::string repairLines(const std::vector<Steps>& repairs);

} // namespace espalier::app
