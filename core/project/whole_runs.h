#pragma once

// Builds, checks and times versions of a whole program.

#include "core/project/copy.h"

namespace espalier {

class WholeRuns {
public:
  /// Builds the original, runs it, and then its check or else itself again. Throws CommandFailed.
  WholeRuns(Project project, ProjectCopy& copy);

  /// What `buildAndCheck` asks of a version, as a sentence.
  std::string describeCheck() const;

  /// Builds the version with these files, and checks the results of a run. Throws CommandFailed.
  void buildAndCheck(const Sources& changed);
  /// Makes that version the best.
  void adopt() { copy_.keep("best"); }

  /// Times that version and the best in turns, until one is clearly faster, or for about `seconds`.
  /// Throws CommandFailed if a run fails.
  Measurement raceWithBest(double seconds) const;
  /// The same for the best and the original, but it goes on until the interval is tight.
  Measurement measureBest(double seconds) const;

private:
  ShellLine runLine() const;
  Measurement race(const std::function<Ending()>& before, const std::function<Ending()>& after,
                   double seconds, bool untilTight) const;

  Project project_;
  ProjectCopy& copy_;
  double seconds_ = 0;                  ///< Of the original's first run.
  std::optional<std::string> expected_; ///< The original's output, if two of its runs agree.
};

} // namespace espalier
