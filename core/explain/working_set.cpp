#include "core/explain/working_set.h"

#include "core/engine/running.h"
#include "core/explain/explanation.h"
#include "core/measure/measurement.h"
#include "core/model/expr_text.h"
#include "core/model/isl_context.h"
#include "core/model/names.h"
#include "core/search/planner/survey.h"
#include "core/search/planner/traffic.h"

#include <cmath>
#include <ranges>

namespace espalier {
namespace {

using planner::AccessShape;
using planner::lineBytes;
using planner::StatementShape;

std::string spellingOf(const Program& program, const Statement& statement, const Access& access) {
  const Expr* element =
      statement.body && access.reference >= 0 && !access.rewritten && !statement.generated
          ? findReference(*statement.body, access.reference)
          : nullptr;
  return element ? toC(*element, Spelling::User) : program.array(access.array).label;
}

/// A subscript such as j / 24 of a packed copy climbs in stairs, and the shape knows their length
/// only to within a factor of two. A tile that is no longer than that stays on one stair.
planner::Reach reachOf(AccessShape access, const planner::PerIterator& extents) {
  for (AccessShape::Subscript& subscript : access.subscripts)
    for (std::size_t at = 0; double& slope : subscript.slopes)
      if (const double climb = std::abs(slope) * extents[at++]; std::abs(slope) < 0.5 && climb <= 2)
        slope = 0;
  return access.reach(extents);
}

/// Empty if it crosses rows of unknown length.
std::optional<double> strideInBytes(const AccessShape& access, const planner::LoopShape& loop) {
  double stride = 0;
  double unit = access.elementBytes;
  for (const AccessShape::Subscript& subscript : access.subscripts | std::views::reverse) {
    if (subscript.stepIn(loop) != 0 && unit == 0)
      return std::nullopt;
    stride += subscript.stepIn(loop) * unit;
    unit *= subscript.extent;
  }
  return stride;
}

/// For each of the streams of the loop at that depth, the lines that its inner loops touch in one
/// iteration. The rows of a stencil are one stream in a whole run, but several there.
std::vector<double> linesInIteration(const std::vector<const StatementShape*>& shapes,
                                     const std::vector<planner::Stream>& streams,
                                     std::size_t depth) {
  std::vector<double> lines(streams.size(), 0);
  for (const planner::Stream& inner : planner::streamsAt(shapes, depth + 1)) {
    const auto whole = std::ranges::max_element(streams, {}, [&](const planner::Stream& outer) {
      return std::tuple(
          outer.access == inner.access,
          outer.access->covers(*inner.access, shapes[outer.statement]->loops[depth].extents),
          outer.access->access->array == inner.access->access->array);
    });
    lines.at(whole - streams.begin()) +=
        reachOf(*inner.access, shapes[inner.statement]->loops[depth + 1].extents).lines();
  }
  return lines;
}

WorkingSet workingSetIn(const planner::Survey& survey, const LoopRef& place) {
  const std::size_t depth = loopsAround(survey.state().tree, place).size();
  std::vector<const StatementShape*> shapes;
  for (const Placement* placement : survey.inside(place))
    if (survey.shape(*placement).loops.size() > depth)
      shapes.push_back(&survey.shape(*placement));

  WorkingSet set{readableName(survey.state(), place)};
  for (const StatementShape* shape : shapes)
    set.iterations = std::max(set.iterations, std::lround(shape->loops[depth].trips));
  const std::vector<planner::Stream> streams = planner::streamsAt(shapes, depth);
  const std::vector<double> lines = linesInIteration(shapes, streams, depth);
  for (std::size_t at = 0; const planner::Stream& stream : streams) {
    const StatementShape& shape = *shapes[stream.statement];
    AccessPattern pattern =
        patternOf(*survey.state().program, *shape.statement, *stream.access, shape.loops[depth]);
    pattern.written = stream.written;
    const double mean = std::floor(pattern.runBytes / lineBytes / shape.loops[depth].trips);
    pattern.iterationBytes = lineBytes * std::max({lines[at++], mean, 1.0});
    pattern.runBytes = std::max(pattern.runBytes, pattern.iterationBytes);
    if (shape.loops[depth].loop->tileSize > 0 && pattern.runBytes > pattern.iterationBytes)
      pattern.kind = AccessPattern::Kind::Blocks;
    set.iterationBytes += pattern.iterationBytes;
    set.runBytes += pattern.runBytes;
    set.accesses.push_back(pattern);
  }
  return set;
}

} // namespace

std::string readableName(const State& state, const LoopRef& loop) {
  const std::string target = loopTarget(state, loop);
  return target.starts_with('/') ? loopAt(state.tree, loop).name() : target;
}

std::string AccessPattern::strideText() const {
  if (kind == Kind::Same || kind == Kind::ByData)
    return kind == Kind::Same ? "the same" : "by data";
  if (stride == 0)
    return kind == Kind::Blocks ? "next block" : "a row";
  return (stride < 0 ? "−" : "") + formatBytes(std::abs(stride));
}

AccessPattern patternOf(const Program& program, const Statement& statement,
                        const AccessShape& access, const planner::LoopShape& loop) {
  using Kind = AccessPattern::Kind;
  const planner::Reach reach = reachOf(access, loop.extents);
  const std::optional<double> stride = strideInBytes(access, loop);
  AccessPattern pattern{.text = spellingOf(program, statement, *access.access),
                        .stride = stride.value_or(0),
                        .runBytes = reach.lines() * lineBytes};
  if (stride == 0)
    pattern.kind = Kind::Same;
  else if (!access.access->exact && access.stride(loop) == planner::Stride::Large)
    pattern.kind = Kind::ByData;
  else if (stride && std::abs(*stride) < lineBytes)
    pattern.kind = Kind::Contiguous;
  else
    pattern.kind = reach.bytesEach < lineBytes / 2 ? Kind::Strided : Kind::Blocks;
  return pattern;
}

WorkingSet workingSetOf(Engine& engine, const Steps& steps, const std::string& loop,
                        const RunSettings& settings, const Cancel& cancel) {
  const Sizes sizes = proposeSizes(engine, settings, cancel);
  const State state = engine.state(steps, cancel);
  WorkingSet set;
  runLimited(cancel, engine.timeLimit(),
             [&] { set = workingSetIn(planner::Survey(state, sizes), findLoop(state, loop)); });
  set.sizes = sizes;
  set.levels = memoryLevelsOf(*executorFor(settings), targetFor(settings));
  return set;
}

} // namespace espalier
