#include "core/lesson/goals.h"

#include "core/engine/figures.h"
#include "core/engine/locality.h"
#include "core/lesson/tree_goals.h"
#include "core/model/isl_context.h"
#include "core/model/names.h"

#include <QRegularExpression>
#include <fmt/args.h>
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <map>

namespace espalier {
namespace {

struct GoalQuery {
  Engine& engine;
  const Lesson& lesson;
  const Submission& work;
  const Cancel& cancel;
  std::vector<std::string> words; ///< The goal's statements and numbers.
};

template <Finding (*Ask)(const TreeQuery&)>
Finding ofTree(const GoalQuery& query) {
  const State original = query.engine.state({}, query.cancel);
  const State state = query.engine.state(query.work.steps, query.cancel);
  Finding finding;
  runLimited(query.cancel, 2 * query.engine.timeLimit(),
             [&] { finding = Ask({original, state, query.words}); });
  return finding;
}

Finding breaksADependence(const GoalQuery& query) {
  const Verdict::Kind kind = query.engine.verdict(query.work.steps, query.cancel).kind;
  return {kind == Verdict::Kind::Illegal, toString(kind)};
}

Finding isContiguous(const GoalQuery& query) {
  const std::string name =
      findStatement(query.engine.state(query.work.steps, query.cancel), query.words[0]).name;
  const Trace trace = traceState(query.engine, query.work.steps, {}, query.cancel);
  const auto adjacent = [](const TracedAccess& first, const TracedAccess& second) {
    return first.cell >= 0 && std::abs(first.cell - second.cell) <= 1;
  };
  const auto element = [&](const TracedAccess& access) {
    return trace.arrays[access.array].element(access.cell);
  };
  std::map<std::pair<int, std::vector<long>>, const TracePoint*> latest;
  bool stepped = false;
  for (const TracePoint& point : trace.points) {
    if (trace.statements[point.statement].name != name || point.values.empty())
      continue;
    const TracePoint* previous =
        std::exchange(latest[{point.nest, {point.values.begin(), point.values.end() - 1}}], &point);
    if (!previous)
      continue;
    stepped = true;
    if (previous->accesses.size() != point.accesses.size())
      return {false, "its accesses vary"};
    if (const auto [from, to] = std::ranges::mismatch(previous->accesses, point.accesses, adjacent);
        to != point.accesses.end())
      return {false, fmt::format("it jumps from {} to {}", element(*from), element(*to))};
  }
  return {stepped, stepped ? "" : "it has one iteration"};
}

Finding missesFallTo(const GoalQuery& query, long before, long after) {
  // Rounded up, so that a share which misses the goal never reads as if it met it.
  const long percent = (100 * after + before - 1) / std::max(before, 1L);
  return {100 * after <= std::stol(query.words[0]) * before,
          fmt::format("{}%, {} of {}", percent, after, before)};
}

Finding missesInTheLessonsCache(const GoalQuery& query) {
  const Locality locality = playLocality(query.engine, query.work.steps, query.lesson.sizes,
                                         query.lesson.cache.value_or(CacheShape()), query.cancel);
  return missesFallTo(query, std::ssize(locality.before.misses), std::ssize(locality.after.misses));
}

Finding missesAtLargeSizes(const GoalQuery& query) {
  const CacheComparison comparison = compareCaches(query.engine, query.work.steps, query.cancel);
  for (const CacheComparison::Row& row : comparison.rows)
    if (row.shape.bytes == std::stol(query.words[1]) * 1024)
      return missesFallTo(query, row.before, row.after);
  return {false, comparison.note.empty() ? "there are no accesses" : comparison.note};
}

Finding isFastEnough(const GoalQuery& query) {
  const std::optional<Measurement>& run = query.work.measurement;
  if (!run)
    return {false, "not run yet"};
  if (!run->verified)
    return {false, "the results differ"};
  if (!std::ranges::includes(run->sizes, query.lesson.runSizes))
    return {false, "not run at " + toString(query.lesson.runSizes)};
  if (!run->measurable())
    return {false, "no measurable difference"};
  return {run->speedup >= QString::fromStdString(query.words[0]).toDouble(),
          fmt::format("{:.2f} times", run->speedup)};
}

struct Goal {
  const char* form; ///< Its words in capitals stand for names and numbers.
  const char* text;
  Finding (*find)(const GoalQuery&);
};

const std::vector<Goal> goals = {
    {"illegal", "The schedule breaks a dependence", breaksADependence},
    {"parallel STMT", "A loop around {} runs in parallel", ofTree<goal::parallel>},
    {"parallel STMT outer", "The outermost loop around {} runs in parallel",
     ofTree<goal::parallelOuter>},
    {"parallel STMT N", "Around {}, the loop at depth {} runs in parallel",
     ofTree<goal::parallelAtDepth>},
    {"parallel STMT tiles", "Tiles of {} run in parallel", ofTree<goal::parallelTiles>},
    {"vector STMT", "A loop around {} runs in vectors", ofTree<goal::vectorized>},
    {"tiled STMT N", "{} runs in tiles of {} dimensions", ofTree<goal::tiled>},
    {"band STMT N", "One band around {} has {} loops", ofTree<goal::banded>},
    {"contiguous STMT", "The innermost loop around {} steps through neighbouring elements",
     isContiguous},
    {"fused STMT STMT", "{} and {} run in one loop", ofTree<goal::fused>},
    {"fused STMT STMT N", "{} and {} share their loops to a depth of {}", ofTree<goal::fused>},
    {"apart STMT STMT", "{} and {} share no loop", ofTree<goal::apart>},
    {"depth STMT N", "The loops around {} are at most {} deep", ofTree<goal::shallow>},
    {"gone ARRAY", "The array {} is no longer stored", ofTree<goal::gone>},
    {"misses N%", "Misses fall to {}% or less", missesInTheLessonsCache},
    {"misses N% NKB", "Misses fall to {}% or less, in a simulated cache of {} KB",
     missesAtLargeSizes},
    {"speedup FACTOR", "A run is at least {} times as fast as the original", isFastEnough},
};

std::pair<const Goal*, std::vector<std::string>> parse(const std::string& text) {
  std::vector<std::string> forms;
  for (const Goal& goal : goals) {
    const QString pattern = QString(goal.form)
                                .replace("STMT", "(\\S+)")
                                .replace("ARRAY", "(\\S+)")
                                .replace("FACTOR", "(\\d{1,3}(?:\\.\\d{1,3})?)[x×]?")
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

bool isMeasured(const std::string& goal) {
  return parse(goal).first->find == isFastEnough;
}

std::string describeGoal(const std::string& goal) {
  const auto [form, words] = parse(goal);
  fmt::dynamic_format_arg_store<fmt::format_context> arguments;
  for (const std::string& word : words)
    arguments.push_back(word);
  return fmt::vformat(form->text, arguments);
}

GoalResult judgeGoal(Engine& engine, const Lesson& lesson, const std::string& goal,
                     const Submission& work, const Cancel& cancel) {
  const auto [form, words] = parse(goal);
  const std::string text = describeGoal(goal);
  try {
    const Finding finding = form->find({engine, lesson, work, cancel, words});
    return {text, finding.met, finding.value};
  } catch (const NotApplicable& missing) {
    return {text, false, missing.what()}; // A step or an edit took away what the goal names.
  }
}

} // namespace espalier
