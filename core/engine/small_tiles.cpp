#include "core/engine/small_tiles.h"

#include "core/engine/figures.h"
#include "core/search/step_table.h"

#include <QStringList>

namespace espalier {
namespace {

constexpr long largestVisible = 8;

/// Replaces each tile size by what `change` makes of it.
Steps withTileSizes(Steps steps, const std::function<long(long)>& change) {
  for (std::string& step : steps) {
    StepCall call = parseStep(step);
    for (std::size_t position = 0; position < call.arguments.size(); ++position)
      if (long* size = std::get_if<long>(&call.arguments[position]);
          size && *size > 1 && call.spec(position).role == NumberRole::TileSize) {
        *size = change(*size);
        step = toString(call);
      }
  }
  return steps;
}

/// For each tile size, a small one, in the same order; none if all are small already.
std::map<long, long> smallSizes(const Steps& steps) {
  std::map<long, long> small;
  withTileSizes(steps, [&](long size) { return small[size] = size; });
  if (small.empty() || small.rbegin()->first <= largestVisible)
    return {};
  long next = small.size() == 1 ? 4 : 2;
  for (auto& [size, drawn] : small)
    drawn =
        std::min({size, largestVisible, std::exchange(next, 2 * std::min(next, largestVisible))});
  return small;
}

bool isLegal(Engine& engine, const Steps& steps, const Cancel& cancel) {
  try {
    return !engine.verdict(steps, cancel).refused();
  } catch (const NotApplicable&) {
    return false;
  }
}

} // namespace

Trace traceWithSmallTiles(Engine& engine, const Steps& steps, const Cancel& cancel,
                          const TraceRequest& request) {
  const std::map<long, long> small = smallSizes(steps);
  const Steps drawn =
      small.empty() ? steps : withTileSizes(steps, [&](long size) { return small.at(size); });
  if (small.empty() || !isLegal(engine, steps, cancel) || !isLegal(engine, drawn, cancel))
    return traceState(engine, steps, request, cancel);

  Trace trace = traceState(engine, drawn, request, cancel);
  QStringList changes;
  for (const auto& [size, shown] : small)
    if (size != shown)
      changes << QString("%1 drawn as %2").arg(size).arg(shown);
  trace.note +=
      (trace.note.empty() ? "Tiles of " : "; tiles of ") + changes.join(", ").toStdString();
  trace.reduced = true;
  return trace;
}

} // namespace espalier
