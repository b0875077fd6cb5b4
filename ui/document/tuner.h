#pragma once

#include "core/search/tuning.h"
#include "ui/document/search.h"

namespace espalier::ui {

/// Searches for steps that make the current state faster.
class Tuner : public Search {
public:
  Tuner(Lanes& lanes, Document& document, Stepper& stepper, Runner& runner);

  /// With the workspace's run settings in place of `settings.run`.
  void start(TuneSettings settings);
  /// Ends the search soon, with its best so far.
  void stop();
  bool stopping() const { return running() && stop_.requested(); }

  /// Takes the result's recipe; the state that it reaches gets the result's timing.
  void adopt();
  void adoptTrial(std::size_t trial) { take(trials_.at(trial).steps); }
  /// Whether the current state is the one that the recipe reaches.
  bool adopted() const;

  double budget() const { return budget_; }
  const std::vector<TuneTrial>& trials() const { return trials_; }
  const std::optional<TuneResult>& result() const { return result_; }

private:
  void forget() override;

  Cancel stop_;
  double budget_ = 0;
  std::vector<TuneTrial> trials_;
  std::optional<TuneResult> result_;
  bool timingKept_ = false;
};

} // namespace espalier::ui
