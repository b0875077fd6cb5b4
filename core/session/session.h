#pragma once

#include "core/session/attempt.h"
#include "core/session/reloading.h"

namespace espalier {

/// A workspace with an engine for its chosen region, for callers that wait for each answer. The
/// window, which cannot wait, makes the same calls of attempt, record and followEdit on its
/// threads.
///
/// It lives on one thread, as its Engine does. A call that throws changes nothing.
class Session {
public:
  Session(Workspace workspace, double timeLimit);

  Engine& engine() { return *engine_; }
  const Workspace& workspace() const { return workspace_; }
  const History& history() const { return workspace_.history(); }
  /// Those that lead to the current state.
  Steps steps() const { return history().steps(); }

  /// For plans and timings from now on.
  void setSettings(const RunSettings& settings) { workspace_.settings = settings; }

  /// How far the steps would get from the current state. Takes none.
  Attempt judge(const StepRequest& request, const Cancel& cancel = {},
                const Progress& progress = {});
  /// Takes what judge() has just passed.
  void take(const Attempt& outcome);
  /// Judges the steps to the current state again. The user went past the earlier ones already, so
  /// only the last must pass, unless `force`; if it does not, the state before it is current.
  Attempt rejudge(bool force, const Cancel& cancel = {});
  /// Goes to the state of the workspace's pending steps, and hands them over.
  Steps claimPending();

  void goTo(int state) { workspace_.history().goTo(state); }

  /// Verifies and times the current state, which keeps the result.
  Measurement measure(const RunSettings& settings, const Progress& progress = {},
                      const Cancel& cancel = {});

  /// Reads the source again, from `text` or else from its file, and carries all work over.
  Reloaded::Change reload(const std::optional<std::string>& text, const Progress& progress = {},
                          const Cancel& cancel = {});

private:
  Workspace workspace_;
  std::unique_ptr<Engine> engine_;
};

} // namespace espalier
