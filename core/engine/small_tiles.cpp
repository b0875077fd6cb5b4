#include "core/engine/small_tiles.h"

#include "core/engine/figures.h"
#include "core/search/step_table.h"

#include <QStringList>

#include <cmath>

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
  // Sizes that double divide each other, so that tiles in tiles stay whole.
  const long count = std::ssize(small);
  for (long rank = 0; auto& [size, drawn] : small)
    drawn = std::min(size, count == 1 ? 4 : 2L << (3 * rank++ / std::max(count, 3L)));
  return small;
}

bool isLegal(Engine& engine, const Steps& steps, const Cancel& cancel) {
  try {
    return !engine.verdict(steps, cancel).refused();
  } catch (const NotApplicable&) {
    return false;
  }
}

/// Five tiles a side show wavefronts.
TraceRequest forManyTiles(Engine& engine, const Steps& steps, const Cancel& cancel) {
  constexpr double mostPoints = 60'000;
  long largest = 3;
  withTileSizes(steps, [&](long size) {
    largest = std::max(largest, size);
    return size;
  });
  double points = 0;
  for (const ModelView::StatementRow& statement : engine.model(steps, cancel).statements)
    points += std::pow(std::min(5 * largest, 4 * largestVisible), statement.iterators.size());
  return {.mostPoints = static_cast<long>(std::min(points, mostPoints)), .largest = true};
}

std::string noteOn(const std::map<long, long>& small) {
  QStringList changes;
  for (const auto& [size, shown] : small)
    if (size != shown)
      changes << QString("%1 drawn as %2").arg(size).arg(shown);
  return changes.size() <= 2 ? "of " + changes.join(", ").toStdString() : "are drawn smaller";
}

} // namespace

Trace traceWithSmallTiles(Engine& engine, const Steps& steps, const Cancel& cancel, bool manyTiles,
                          const TraceRequest& request) {
  // A plan ends by assuming the sizes at which it pays, and those are too large to draw.
  if (!steps.empty() && parseStep(steps.back()).verb() == "assume")
    if (const Steps before(steps.begin(), steps.end() - 1); isLegal(engine, before, cancel))
      return traceWithSmallTiles(engine, before, cancel, manyTiles, request);
  const auto traced = [&](const Steps& drawn) {
    return traceState(engine, drawn, manyTiles ? forManyTiles(engine, drawn, cancel) : request,
                      cancel);
  };
  const std::map<long, long> small = smallSizes(steps);
  const Steps drawn =
      small.empty() ? steps : withTileSizes(steps, [&](long size) { return small.at(size); });
  if (small.empty() || !isLegal(engine, steps, cancel) || !isLegal(engine, drawn, cancel))
    return traced(steps);

  Trace trace = traced(drawn);
  trace.note += (trace.note.empty() ? "Tiles " : "; tiles ") + noteOn(small);
  trace.reduced = true;
  return trace;
}

} // namespace espalier
