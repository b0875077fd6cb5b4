#include "core/trace/cache.h"

#include <fmt/format.h>

#include <algorithm>
#include <list>
#include <unordered_map>

namespace espalier {
namespace {

/// Residence is reported only for arrays that could be drawn.
constexpr long mostReportedCells = 1 << 20;

using Line = std::pair<int, long>; ///< An array, and a line's number in it.

class Cache {
public:
  Cache(CacheShape shape, std::size_t arrays)
      : capacity_(std::max(shape.bytes / shape.lineBytes, 1L)), places_(arrays) {}

  bool hit(Line line) {
    const auto [place, fresh] = places_[line.first].try_emplace(line.second);
    if (!fresh) {
      lines_.splice(lines_.end(), lines_, place->second);
      return true;
    }
    place->second = lines_.insert(lines_.end(), line);
    if (std::ssize(lines_) > capacity_) {
      places_[lines_.front().first].erase(lines_.front().second);
      lines_.pop_front();
    }
    return false;
  }

  const std::list<Line>& lines() const { return lines_; }

private:
  long capacity_;
  std::list<Line> lines_; ///< The most recently used last.
  std::vector<std::unordered_map<long, std::list<Line>::iterator>> places_;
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
  Cache cache(shape, trace.arrays.size());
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
