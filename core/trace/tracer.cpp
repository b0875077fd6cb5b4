#include "core/trace/tracer.h"

#include "core/lower/loop_variables.h"
#include "core/trace/accesses.h"
#include "core/trace/arrows.h"
#include "core/trace/values.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

namespace espalier {
namespace {

constexpr long simulatedPoints = 120000;
constexpr int simulatedLine = 64;

/// Takes the order's points.
Trace traceWithAccesses(const Program& program, const Window& window, Timeline& order) {
  Trace trace{.sizes = window.sizes,
              .reduced = window.reduced,
              .note = window.note,
              .loops = order.loops,
              .nests = order.nests,
              .points = std::move(order.points),
              .ticks = order.ticks};
  for (const Statement& statement : program.statements) {
    TracedStatement& traced = trace.statements.emplace_back(
        TracedStatement{statement.name, statement.text, {}, statement.lines});
    for (const Iterator& iterator : statement.iterators)
      traced.iterators.push_back(iterator.name);
  }
  addAccesses(trace, program, window);
  return trace;
}

/// Each thread has a cache of its own, so the loops run one iteration after the other.
Tree onOneThread(const Tree& tree) {
  std::vector<Tree> children;
  for (const Tree& child : tree.children())
    children.push_back(onOneThread(child));
  Tree::Content content = tree.content();
  if (auto* band = std::get_if<Band>(&content))
    for (Loop& loop : band->loops)
      loop.parallel = false;
  return {content, children};
}

/// The size of a tile that the window does not hold twice, so that the reuse between tiles, or
/// their very order, would go unseen; 0 if there is none.
long tileBeyond(const State& state, const Window& window) {
  const Timeline order(*state.program, state.tree, window);
  std::map<std::string, std::pair<long, long>> ranges; // Of each loop's values.
  for (const TracePoint& point : order.points)
    for (std::size_t level = 0; const int loop : order.nests[point.nest]) {
      const long value = point.values[level++];
      auto& [least, most] = ranges.try_emplace(order.loops[loop].path, value, value).first->second;
      least = std::min(least, value);
      most = std::max(most, value);
    }
  long largest = 0;
  for (const LoopRef& place : allLoops(state.tree)) {
    const long size = loopAt(state.tree, place).tileSize;
    const auto [least, most] = ranges[toString(place)];
    largest = least == most ? std::max(largest, size) : largest;
  }
  return largest;
}

/// Adds the state's misses to each row, and returns the number of its accesses.
long simulate(const State& state, const Window& window, std::vector<CacheComparison::Row>& rows,
              long CacheComparison::Row::* misses) {
  Timeline order(*state.program, onOneThread(state.tree), window);
  const Trace trace = traceWithAccesses(*state.program, window, order);
  long accesses = 0;
  for (CacheComparison::Row& row : rows) {
    const CacheRun run = simulateCache(trace, row.shape);
    row.*misses = run.misses;
    accesses = run.accesses;
  }
  return accesses;
}

} // namespace

Trace traceOf(const State& state, const Verdict& verdict, const TraceRequest& request) {
  const Window window = chooseWindow(state, verdict.witness, request);
  Timeline order(*state.program, state.tree, window);
  Trace trace = traceWithAccesses(*state.program, window, order);
  addArrows(trace, *state.program, window, order, verdict);
  addWrongValues(trace, *state.program, window, order);
  for (const auto& [place, variable] : loopVariables(state, Order(*state.program, state.tree)))
    std::ranges::find(trace.loops, toString(place), &TracedLoop::path)->countsDown =
        variable.negated;
  return trace;
}

Locality localityOf(const State& before, const State& after, const Sizes& sizes, CacheShape cache) {
  const auto replay = [&](const State& state, const Window& window) {
    Timeline order(*state.program, onOneThread(state.tree), window);
    CacheReplay played{traceWithAccesses(*state.program, window, order)};
    played.misses = missesOf(played.trace, cache);
    return played;
  };
  const TraceRequest request{chooseWindow(after, {}, {sizes}).sizes};
  const Window first = chooseWindow(before, {}, request);
  const Window second =
      before.program == after.program ? first : chooseWindow(after, {}, {first.sizes});
  return {cache, replay(before, first), replay(after, second)};
}

CacheComparison compareCaches(const State& before, const State& after) {
  CacheComparison comparison;
  if (after.program->arrays.empty())
    return comparison;
  const TraceRequest request{.mostPoints = simulatedPoints, .largest = true};
  const Window first = chooseWindow(before, {}, request);
  // The later program may have more statements, which must not make its sizes smaller.
  const Window second =
      before.program == after.program
          ? first
          : chooseWindow(
                after, {},
                {first.sizes, first.reduced ? simulatedPoints : 4 * simulatedPoints, true});
  if (const long tile = tileBeyond(after, second); tile > 0)
    comparison.whyMisleading =
        fmt::format("No misses are shown, since tiles of {} are too large to simulate.", tile);
  for (long kilobytes = 1; kilobytes <= 32; kilobytes *= 2)
    comparison.rows.push_back({{kilobytes << 10, simulatedLine}});
  comparison.accessesBefore =
      simulate(before, first, comparison.rows, &CacheComparison::Row::before);
  comparison.accessesAfter = simulate(after, second, comparison.rows, &CacheComparison::Row::after);
  const auto ratio = [](const CacheComparison::Row& row) {
    return static_cast<double>(std::max(row.before, row.after)) /
           static_cast<double>(std::max(std::min(row.before, row.after), 1L));
  };
  comparison.telling = static_cast<int>(std::ranges::max_element(comparison.rows, {}, ratio) -
                                        comparison.rows.begin());
  comparison.note = fmt::format(
      "Simulated, not measured: one thread, a fully associative cache with lines of {} bytes",
      simulatedLine);
  if (!first.note.empty())
    comparison.note += ". " + first.note;
  return comparison;
}

} // namespace espalier
