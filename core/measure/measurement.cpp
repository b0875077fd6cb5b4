#include "core/measure/measurement.h"

#include <fmt/format.h>

namespace espalier {

std::string formatBytes(double bytes) {
  static constexpr std::array units = {"B", "KB", "MB", "GB", "TB"};
  std::size_t unit = 0;
  for (; bytes >= 1000 && unit + 1 < units.size(); ++unit)
    bytes /= 1024;
  const bool whole = bytes >= 10 || bytes == std::round(bytes);
  return fmt::format("{:.{}f} {}", bytes, whole ? 0 : 1, units.at(unit));
}

std::string formatSeconds(double seconds) {
  for (const char* unit : {"s", "ms", "µs"}) {
    if (seconds >= 0.9995)
      return fmt::format("{:.{}f} {}", seconds,
                         seconds < 9.995   ? 2
                         : seconds < 99.95 ? 1
                                           : 0,
                         unit);
    seconds *= 1000;
  }
  return fmt::format("{:.0f} ns", seconds);
}

std::string describeSpeedup(const Measurement& measurement) {
  const double low = measurement.speedupLow;
  const double high = measurement.speedupHigh;
  if (!measurement.measurable())
    return fmt::format("no measurable difference ({:.2f} to {:.2f})", low, high);
  if (low > 1)
    return fmt::format("{:.2f} times faster ({:.2f} to {:.2f})", measurement.speedup, low, high);
  return fmt::format("{:.2f} times slower ({:.2f} to {:.2f})", 1 / measurement.speedup, 1 / high,
                     1 / low);
}

} // namespace espalier
