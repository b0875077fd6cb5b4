#include "core/trace/arrows.h"

#include "core/model/isl_tools.h"
#include "core/trace/evaluator.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <set>

namespace espalier {
namespace {

/// Stated dependences may link every pair of points; a figure has no use for more than this.
constexpr long mostStated = 200000;

class Linker {
public:
  Linker(Trace& trace, const Program& program, const Window& window)
      : trace_(trace), program_(program), window_(window) {
    for (int point = 0; point < std::ssize(trace.points); ++point)
      points_.emplace(std::pair(trace.points[point].statement, trace.points[point].iteration),
                      point);
  }

  /// Replays the accesses in the reference order.
  void linkAccesses() {
    for (const TracePoint& original : Timeline(program_, program_.reference, window_).points)
      if (const int point = find(original.statement, original.iteration); point >= 0)
        for (const TracedAccess& access : trace_.points[point].accesses)
          if (access.cell >= 0)
            touch(point, access);
  }

  void linkStated(const std::string& dependences) {
    for (const isl::map& pairs : mapsOf(isl::union_map(program_.context.ctx(), dependences))) {
      const int source = program_.indexOf(pairs.space().domain());
      const int sink = program_.indexOf(pairs.space().range());
      if (source < 0 || sink < 0)
        continue;
      isl::map shown = pairs.intersect_domain(window_.instances[source])
                           .intersect_range(window_.instances[sink]);
      if (std::ssize(trace_.points) * std::ssize(trace_.points) > mostStated &&
          !shown.is_single_valued())
        shown = nearestOfEachPart(shown);
      for (const std::vector<long>& both : elementsOf(shown.wrap())) {
        const auto split = both.begin() + pairs.domain_tuple_dim();
        link({find(source, {both.begin(), split}), find(sink, {split, both.end()})});
      }
    }
  }

  void markWitness(const Witness& witness) {
    const TraceArrow pair{find(witness.source), find(witness.sink), witness.kind};
    auto arrow = std::ranges::find_if(trace_.arrows, [&](const TraceArrow& other) {
      return other.source == pair.source && other.sink == pair.sink && other.kind == pair.kind;
    });
    if (arrow == trace_.arrows.end()) {
      if (pair.source < 0 || pair.sink < 0 || pair.source == pair.sink)
        return;
      arrow = trace_.arrows.insert(arrow, pair);
      for (const TracedAccess& access : trace_.points[pair.sink].accesses)
        if (const TracedArray& array = trace_.arrays[access.array];
            array.label == witness.array &&
            (access.cell < 0 || array.subscripts(access.cell) == witness.element))
          std::tie(arrow->array, arrow->cell) = std::pair(access.array, access.cell);
    }
    arrow->broken = arrow->witness = true;
  }

private:
  struct Cell {
    int writer = -1;
    std::vector<int> readers;
  };

  static isl::map nearestOfEachPart(const isl::map& pairs) {
    isl::map nearest = isl::map::empty(pairs.space());
    pairs.foreach_basic_map(
        [&](const isl::basic_map& part) { nearest = nearest.unite(part.lexmin()); });
    return nearest;
  }

  int find(int statement, const std::vector<long>& iteration) const {
    const auto found = points_.find({statement, iteration});
    return found == points_.end() ? -1 : found->second;
  }

  int find(const Instance& instance) const {
    const Statement* statement = program_.findStatement(instance.statement);
    return statement
               ? find(static_cast<int>(statement - program_.statements.data()), instance.iteration)
               : -1;
  }

  void touch(int point, const TracedAccess& access) {
    // A variable that is declared in a loop is a new one in each iteration.
    const std::vector<long>& iteration = trace_.points[point].iteration;
    const auto depth =
        std::min<long>(program_.arrays[access.array].localDepth, std::ssize(iteration));
    Cell& cell =
        cells_[{access.array, access.cell, {iteration.begin(), iteration.begin() + depth}}];
    if (!access.writes) {
      link({cell.writer, point, DependenceKind::Flow, access.array, access.cell});
      cell.readers.push_back(point);
      return;
    }
    for (const int reader : cell.readers)
      link({reader, point, DependenceKind::Anti, access.array, access.cell});
    // A read in between orders the two writes already.
    if (cell.readers.empty())
      link({cell.writer, point, DependenceKind::Output, access.array, access.cell});
    cell = {point};
  }

  void link(const TraceArrow& arrow) {
    if (arrow.source >= 0 && arrow.sink >= 0 && arrow.source != arrow.sink &&
        linked_.emplace(arrow.source, arrow.sink, arrow.kind, arrow.array).second)
      trace_.arrows.push_back(arrow);
  }

  Trace& trace_;
  const Program& program_;
  const Window& window_;
  std::map<std::pair<int, std::vector<long>>, int> points_;
  std::map<std::tuple<int, long, std::vector<long>>, Cell> cells_;
  std::set<std::tuple<int, int, DependenceKind, int>> linked_;
};

/// Updates of a reduction that the user lets run in any order.
bool isReorderable(const Trace& trace, const Program& program, const TraceArrow& arrow) {
  const int statement = trace.points[arrow.source].statement;
  return statement == trace.points[arrow.sink].statement &&
         program.statements[statement].reassociated;
}

/// The point that first sees or leaves a wrong value.
int victimOf(const TraceArrow& arrow) {
  return arrow.kind == DependenceKind::Flow ? arrow.sink : std::max(arrow.source, arrow.sink);
}

std::string sentenceFor(const Trace& trace, const TraceArrow& arrow) {
  const std::string source = trace.name(arrow.source);
  const std::string sink = trace.name(arrow.sink);
  const bool race = trace.points[arrow.source].tick <= trace.points[arrow.sink].tick;
  if (arrow.array < 0)
    return fmt::format("{} {} {}, on which it depends.", sink,
                       race ? "does not wait for" : "runs before", source);
  const std::string element = trace.arrays[arrow.array].element(arrow.cell);
  if (race)
    return fmt::format("{} and {} race for {}.", source, sink, element);
  if (arrow.kind == DependenceKind::Flow)
    return fmt::format("{} reads {} before {} has written it.", sink, element, source);
  return fmt::format("{} {} {} after {} has overwritten it.", source,
                     arrow.kind == DependenceKind::Anti ? "reads" : "writes", element, sink);
}

} // namespace

void addArrows(Trace& trace, const Program& program, const Window& window, const Timeline& order,
               const Verdict& verdict) {
  Linker linker(trace, program, window);
  if (program.region->hasAccesses)
    linker.linkAccesses();
  if (program.region->dependences)
    linker.linkStated(*program.region->dependences);
  if (verdict.kind != Verdict::Kind::Illegal)
    return;
  for (TraceArrow& arrow : trace.arrows)
    arrow.broken = !order.precedes(trace.points[arrow.source], trace.points[arrow.sink]) &&
                   !isReorderable(trace, program, arrow);
  if (verdict.witness)
    linker.markWitness(*verdict.witness);
  for (int position = 0; position < std::ssize(trace.arrows); ++position)
    if (const TraceArrow& arrow = trace.arrows[position];
        arrow.broken && (!trace.stale || victimOf(arrow) < trace.stale->point))
      trace.stale = {victimOf(arrow), position};
  if (trace.stale)
    trace.stale->text = sentenceFor(trace, trace.arrows[trace.stale->arrow]);
}

} // namespace espalier
