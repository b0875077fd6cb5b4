#include "core/lesson/goals.h"

#include "core/engine/figures.h"
#include "core/model/isl_context.h"
#include "core/model/isl_tools.h"
#include "core/model/names.h"
#include "core/trace/window.h"

#include <QRegularExpression>
#include <fmt/args.h>
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <map>

namespace espalier {
namespace {

/// A place where a statement runs, and the loops around it.
struct Nest {
  Path leaf;
  std::vector<LoopRef> loops;
};

struct Attempt {
  Engine& engine;
  const Steps& steps;
  const Cancel& cancel;
  State state;
  std::vector<std::string> words; ///< The goal's statements and numbers.

  int number(std::size_t word) const { return std::stoi(words.at(word)); }
  const Loop& loop(const LoopRef& place) const { return loopAt(state.tree, place); }
  bool isTile(const LoopRef& place) const { return tileSize(loop(place)) > 1; }

  std::vector<Nest> nests(std::size_t word) const {
    std::vector<Nest> found;
    for (const Path& leaf : leavesOf(state.tree, findStatement(state, words.at(word))))
      found.push_back({leaf, loopsAbove(state.tree, leaf)});
    return found;
  }

  /// The values that the outermost `count` loops take together.
  isl::union_set values(const Nest& nest, std::size_t count) const {
    return valuesAt(state.tree, nest.leaf, {nest.loops.begin(), nest.loops.begin() + count})
        .range();
  }

  /// A loop of one iteration gives threads nothing to share.
  bool runsInParallel(const Nest& nest, std::size_t depth) const {
    return depth < nest.loops.size() && loop(nest.loops[depth]).parallel &&
           !splitAt(values(nest, depth + 1).as_set(), static_cast<int>(depth)).is_single_valued();
  }
};

bool isIllegal(const Attempt& attempt) {
  return attempt.engine.verdict(attempt.steps, attempt.cancel).kind == Verdict::Kind::Illegal;
}

bool hasParallelLoop(const Attempt& attempt) {
  for (const Nest& nest : attempt.nests(0))
    for (std::size_t depth = 0; depth < nest.loops.size(); ++depth)
      if (attempt.runsInParallel(nest, depth))
        return true;
  return false;
}

bool hasParallelOuterLoop(const Attempt& attempt) {
  return std::ranges::any_of(attempt.nests(0),
                             [&](const Nest& nest) { return attempt.runsInParallel(nest, 0); });
}

bool hasParallelTiles(const Attempt& attempt) {
  for (const Nest& nest : attempt.nests(0))
    for (std::size_t depth = 0; depth < nest.loops.size(); ++depth)
      if (attempt.isTile(nest.loops[depth]) && attempt.runsInParallel(nest, depth))
        return true;
  return false;
}

/// Strip-mining each loop where it stands makes no tiles, so the tile loops must be adjacent.
bool isTiled(const Attempt& attempt) {
  for (const Nest& nest : attempt.nests(0)) {
    int run = 0;
    for (const LoopRef& loop : nest.loops)
      if (run = attempt.isTile(loop) ? run + 1 : 0; run >= attempt.number(1))
        return true;
  }
  return false;
}

bool isShallow(const Attempt& attempt) {
  return std::ranges::all_of(attempt.nests(0), [&](const Nest& nest) {
    return std::ranges::count_if(nest.loops, [&](const LoopRef& loop) {
             return !attempt.isTile(loop);
           }) <= attempt.number(1);
  });
}

std::size_t sharedLoops(const Nest& first, const Nest& second) {
  return std::ranges::mismatch(first.loops, second.loops).in1 - first.loops.begin();
}

/// Statements that are shifted clear of each other share a loop in name only.
bool areFused(const Attempt& attempt) {
  for (const Nest& first : attempt.nests(0))
    for (const Nest& second : attempt.nests(1))
      if (const std::size_t shared = sharedLoops(first, second);
          shared > 0 && !attempt.values(first, shared).is_disjoint(attempt.values(second, shared)))
        return true;
  return false;
}

bool areApart(const Attempt& attempt) {
  for (const Nest& first : attempt.nests(0))
    for (const Nest& second : attempt.nests(1))
      if (sharedLoops(first, second) > 0)
        return false;
  return true;
}

bool isContiguous(const Attempt& attempt) {
  const std::string& name = findStatement(attempt.state, attempt.words[0]).name;
  const Trace trace = traceState(attempt.engine, attempt.steps, {}, attempt.cancel);
  const auto adjacent = [](const TracedAccess& first, const TracedAccess& second) {
    return first.cell >= 0 && std::abs(first.cell - second.cell) <= 1;
  };
  std::map<std::pair<int, std::vector<long>>, const TracePoint*> latest;
  bool stepped = false;
  for (const TracePoint& point : trace.points) {
    if (trace.statements[point.statement].name != name || point.values.empty())
      continue;
    const TracePoint* previous =
        std::exchange(latest[{point.nest, {point.values.begin(), point.values.end() - 1}}], &point);
    if (previous && !std::ranges::equal(previous->accesses, point.accesses, adjacent))
      return false;
    stepped = stepped || previous;
  }
  return stepped;
}

bool missesLess(const Attempt& attempt) {
  return std::ranges::any_of(compareCaches(attempt.engine, attempt.steps, attempt.cancel).rows,
                             [&](const CacheComparison::Row& row) {
                               return row.shape.bytes == attempt.number(1) * 1024L &&
                                      100 * row.after <= attempt.number(0) * row.before;
                             });
}

struct Goal {
  const char* form; ///< STMT and N stand for its words.
  const char* text;
  bool (*holds)(const Attempt&);
  bool traces = false; ///< It only reads a trace, which has a time limit of its own.
};

const std::vector<Goal> goals = {
    {"illegal", "The schedule breaks a dependence", isIllegal},
    {"parallel STMT", "A loop around {} runs in parallel", hasParallelLoop},
    {"parallel STMT outer", "The outermost loop around {} runs in parallel", hasParallelOuterLoop},
    {"parallel STMT tiles", "Tiles of {} run in parallel", hasParallelTiles},
    {"tiled STMT N", "{} runs in tiles of {} dimensions", isTiled},
    {"contiguous STMT", "The innermost loop around {} steps through neighbouring elements",
     isContiguous, true},
    {"fused STMT STMT", "{} and {} run in one loop", areFused},
    {"apart STMT STMT", "{} and {} share no loop", areApart},
    {"depth STMT N", "The loops around {} are at most {} deep", isShallow},
    {"misses N% NKB", "Misses fall to {}% or less, in a simulated cache of {} KB", missesLess,
     true},
};

std::pair<const Goal*, std::vector<std::string>> parse(const std::string& text) {
  std::vector<std::string> forms;
  for (const Goal& goal : goals) {
    const QString pattern = QString(goal.form)
                                .replace("STMT", "(\\S+)")
                                .replace("NKB", "(1|2|4|8|16|32)KB")
                                .replace("N", "(\\d{1,3})");
    const auto match = QRegularExpression(QRegularExpression::anchoredPattern(pattern))
                           .match(QString::fromStdString(text).simplified());
    forms.emplace_back(goal.form);
    if (!match.hasMatch())
      continue;
    std::vector<std::string> words;
    for (const QString& word : match.capturedTexts().mid(1))
      words.push_back(word.toStdString());
    return {&goal, words};
  }
  throw Error(fmt::format("'{}' is not a goal; there are: {}", text, fmt::join(forms, "; ")));
}

} // namespace

void checkGoalForm(const std::string& goal) {
  parse(goal);
}

GoalResult judgeGoal(Engine& engine, const Steps& steps, const std::string& goal,
                     const Cancel& cancel) {
  const auto parsed = parse(goal);
  const Attempt attempt{engine, steps, cancel, engine.state(steps, cancel), parsed.second};
  fmt::dynamic_format_arg_store<fmt::format_context> words;
  for (const std::string& word : attempt.words)
    words.push_back(word);
  GoalResult result{fmt::vformat(parsed.first->text, words)};
  const auto judge = [&] { result.met = parsed.first->holds(attempt); };
  if (parsed.first->traces)
    judge();
  else
    runLimited(cancel, 2 * engine.timeLimit(), judge);
  return result;
}

} // namespace espalier
