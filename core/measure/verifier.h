#pragma once

#include "core/legality/verdict.h"
#include "core/measure/guard_check.h"

namespace espalier {

/// Compares the results of one state with the original's. Each step returns the first difference
/// that it finds, and records in the measurement the sizes at which it ran.
class Verifier {
public:
  using Difference = std::optional<std::string>;

  /// Everything must outlive the verifier.
  Verifier(const BenchSetup& setup, Builder& builder, TestData& data, const State& state,
           const Verdict& verdict, const StateBuilds& builds);

  /// See GuardCheck::setControl.
  void setControl(std::function<Version()> control) { guardCheck_.setControl(std::move(control)); }

  /// At the sizes of the verdict's witness, and at those where generated code tends to go wrong.
  /// Then in the calls that the guard exists for.
  Difference atAwkwardSizes(Measurement& result);
  /// If nothing differs, this also says in `result` what was compared, and leaves the timed input
  /// in the driver. Results that prove nothing count as a difference.
  Difference atTimedSizes(Measurement& result);

private:
  /// A call that the guard sends to the original loops sets `fallback_`, and is not compared.
  Difference run(const Trial& trial, const Runnable& code, double tolerance);
  Difference checkBothBuilds(Trial& trial);
  bool threadsChangeTheOriginal(Trial& trial);
  Difference checkTimedBuild(Trial& trial);
  Difference checkOtherOrder();
  /// Compares how the versions end, and on success says so in `result`.
  Difference checkEndings(const Trial& returning, Measurement& result);
  std::vector<std::string> notesOn(const Trial& trial) const;

  const BenchSetup& setup_;
  Builder& builder_;
  TestData& data_;
  const State& state_;
  const Verdict& verdict_;
  const StateBuilds& builds_;
  int threads_;            ///< On which results are compared.
  double strictTolerance_; ///< 0 unless sums are reordered.
  double timedTolerance_;
  GuardCheck guardCheck_;
  /// The awkward trials that the original survived, and in which the new loops ran.
  std::vector<Trial> compared_;
  Difference fallback_; ///< Why the new loops did not run in some build, in the last trial.
  /// The user's flags changed the original's own results in the last trial, so the timed build
  /// could not be judged.
  bool timedBuildUnjudged_ = false;
};

} // namespace espalier
