#include "core/trace/cache.h"

#include <fmt/format.h>

#include <algorithm>

namespace espalier {
namespace {

/// Residence is reported only for arrays that could be drawn.
constexpr long mostReportedCells = 1 << 20;

struct Line {
  int array = 0;
  long number = 0;
  bool operator==(const Line&) const = default;
};

/// Lines, the most recently used last. Most hits are near that end.
class Cache {
public:
  explicit Cache(CacheShape shape) : capacity_(std::max(shape.bytes / shape.lineBytes, 1L)) {}

  bool hit(Line line) {
    const auto found = std::find(lines_.rbegin(), lines_.rend(), line);
    const bool present = found != lines_.rend();
    if (present)
      lines_.erase(std::next(found).base());
    else if (std::ssize(lines_) == capacity_)
      lines_.erase(lines_.begin());
    lines_.push_back(line);
    return present;
  }

  const std::vector<Line>& lines() const { return lines_; }

private:
  long capacity_;
  std::vector<Line> lines_;
};

} // namespace

std::string CacheShape::toString() const {
  return fmt::format("{} in lines of {} bytes",
                     bytes % 1024 == 0 ? fmt::format("{} KB", bytes / 1024)
                                       : fmt::format("{} bytes", bytes),
                     lineBytes);
}

CacheRun simulateCache(const Trace& trace, CacheShape shape, std::optional<int> lastTick) {
  CacheRun run{.shape = shape, .missesByArray = std::vector<long>(trace.arrays.size())};
  const auto cellsPerLine = [&](int array) {
    return std::max(shape.lineBytes / trace.arrays[array].elementBytes, 1);
  };
  Cache cache(shape);
  for (const TracePoint& point : trace.points) {
    if (lastTick && point.tick > *lastTick)
      break;
    for (const TracedAccess& access : point.accesses) {
      if (access.cell < 0 || trace.arrays[access.array].shape.empty())
        continue;
      ++run.accesses;
      if (!cache.hit({access.array, access.cell / cellsPerLine(access.array)})) {
        ++run.misses;
        ++run.missesByArray[access.array];
      }
    }
  }
  for (const TracedArray& array : trace.arrays)
    run.resident.emplace_back(std::min(array.cells(), mostReportedCells));
  for (const auto& [array, number] : cache.lines()) {
    std::vector<bool>& resident = run.resident[array];
    const long end = std::min((number + 1) * cellsPerLine(array), std::ssize(resident));
    for (long cell = number * cellsPerLine(array); cell < end; ++cell)
      resident[cell] = true;
  }
  return run;
}

} // namespace espalier
