#pragma once

#include "core/model/cancel.h"

#include <chrono>
#include <thread>

namespace espalier::tuner {

/// A clock that starts when it is made, and interrupts work at a set time or on either request.
class Deadline {
public:
  Deadline(double seconds, const Cancel& stop, const Cancel& cancel);

  double elapsed() const;
  double left() const { return end_ - elapsed(); }
  /// `seconds` count from the start.
  void moveTo(double seconds) { end_ = seconds; }
  const Cancel& passed() const { return passed_; }

private:
  std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
  std::atomic<double> end_;
  Cancel passed_;
  std::jthread watcher_;
};

} // namespace espalier::tuner
