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

/// Tells `missed` of each miss, and returns the number of accesses.
template <typename Missed>
long playThrough(Cache& cache, const Trace& trace, CacheShape shape, std::optional<int> lastTick,
                 const Missed& missed) {
  long accesses = 0;
  for (int position = 0; const TracePoint& point : trace.points) {
    if (lastTick && point.tick > *lastTick)
      break;
    for (const TracedAccess& access : point.accesses) {
      const TracedArray& array = trace.arrays[access.array];
      if (access.cell < 0 || array.shape.empty())
        continue;
      ++accesses;
      if (const long line = access.cell / shape.cellsPerLine(array);
          !cache.hit({access.array, line}))
        missed(CacheMiss{position, access.array, line});
    }
    ++position;
  }
  return accesses;
}

} // namespace

long CacheShape::cellsPerLine(const TracedArray& array) const {
  return std::max(lineBytes / std::max(array.elementBytes, 1), 1);
}

std::vector<CacheMiss> missesOf(const Trace& trace, CacheShape shape) {
  std::vector<CacheMiss> misses;
  Cache cache(shape, trace.arrays.size());
  playThrough(cache, trace, shape, {}, [&](const CacheMiss& miss) { misses.push_back(miss); });
  return misses;
}

std::string CacheShape::toString() const {
  return fmt::format("{} in lines of {} bytes",
                     bytes % 1024 == 0 ? fmt::format("{} KB", bytes / 1024)
                                       : fmt::format("{} bytes", bytes),
                     lineBytes);
}

CacheRun simulateCache(const Trace& trace, CacheShape shape, std::optional<int> lastTick) {
  CacheRun run{.shape = shape, .missesByArray = std::vector<long>(trace.arrays.size())};
  const auto cellsPerLine = [&](int array) { return shape.cellsPerLine(trace.arrays[array]); };
  Cache cache(shape, trace.arrays.size());
  run.accesses = playThrough(cache, trace, shape, lastTick, [&](const CacheMiss& miss) {
    ++run.misses;
    ++run.missesByArray[miss.array];
  });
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
