#pragma once

#include "core/measure/test_data.h"

namespace espalier {

/// Times versions of a region at its timed sizes.
class Timer {
public:
  Timer(const BenchSetup& setup, Builder& builder, TestData& data)
      : setup_(setup), builder_(builder), data_(data) {}

  /// Times the original and `code` in turns, and fills in the times and the speed-up. The driver
  /// must hold the timed trial's input, as it does after a verification.
  void compare(const Runnable& code, Measurement& result);

  /// The shortest of `runs` runs in seconds. Empty if a run takes more than `limit`.
  std::optional<double> shortest(const Runnable& code, int runs, double limit);

  /// Samples whole runs for a fraction of a second. The driver must be as `compare` left it.
  std::vector<StackSample> sample(const Runnable& code);

  /// "4 ms before, 1 ms after at n = 160", from one short run of each version. Empty if one
  /// crashes or falls back.
  std::string preview(const Runnable& code);

private:
  /// Driver::run. Throws RunError if the guard fell back, as that time is not the new loops'.
  double time(const Version& version, int threads, long repeats, double limit);
  /// Makes the timed input, and returns the seconds of a first run on it.
  double loadTimedData(const Runnable& code, double limit);

  const BenchSetup& setup_;
  Builder& builder_;
  TestData& data_;
  bool timedDataSuits_ = false; ///< The kind of data at the timed sizes is settled.
  /// TestData::loads when the driver was last ready to run at the timed sizes.
  std::optional<long> readyAt_;
};

} // namespace espalier
