#pragma once

#include "core/measure/test_data.h"

#include <functional>

namespace espalier {

/// Makes the calls that the guard exists for, and compares their results with the original's.
class GuardCheck {
public:
  /// Everything must outlive the check.
  GuardCheck(const BenchSetup& setup, Builder& builder, TestData& data, const State& state,
             const StateBuilds& builds, double tolerance)
      : setup_(setup), builder_(builder), data_(data), state_(state), builds_(builds),
        tolerance_(tolerance) {}

  /// Leaves out each call in which that build of the user's own loops differs too. It is asked for
  /// only after a difference.
  void setControl(std::function<Version()> control) { control_ = std::move(control); }

  /// The first difference. Null pointers are tried at the `awkward` sizes.
  std::optional<std::string> run(const std::vector<Sizes>& awkward);
  /// A sentence that counts the calls compared, after a space; empty if there were none.
  std::string summary() const;

private:
  std::optional<std::string> compareAll(std::vector<Trial> trials, int& compared);
  std::optional<std::string> compare(const Trial& trial, int& compared);
  bool isValid(const Trial& trial);
  bool controlAgrees(Trial& trial);
  bool hasDirectives() const;

  const BenchSetup& setup_;
  Builder& builder_;
  TestData& data_;
  const State& state_;
  const StateBuilds& builds_;
  double tolerance_;
  std::function<Version()> control_;
  int overlapping_ = 0;
  int null_ = 0;
  int extreme_ = 0;
};

} // namespace espalier
