#include "core/search/tuner/deadline.h"

namespace espalier::tuner {

Deadline::Deadline(double seconds, const Cancel& stop, const Cancel& cancel)
    : end_(seconds), watcher_([this, stop, cancel](const std::stop_token& done) {
        while (!done.stop_requested() && !stop.requested() && !cancel.requested() && left() > 0)
          std::this_thread::sleep_for(std::chrono::milliseconds(20));
        passed_.request();
      }) {}

double Deadline::elapsed() const {
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - start_).count();
}

} // namespace espalier::tuner
