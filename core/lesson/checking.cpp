#include "core/lesson/checking.h"

#include "core/engine/running.h"
#include "core/search/step_table.h"

#include <QRegularExpression>

#include <algorithm>

namespace espalier {
namespace {

bool isAssumption(const std::string& step) {
  const StepSignature* signature = signatureOf(step);
  return signature && signature->verb == "assume";
}

/// `assume n <= 1` makes any order legal, so an assumption counts only where it is the subject.
GoalResult judgeLegality(Engine& engine, const Lesson& lesson, Steps steps, const Cancel& cancel) {
  const Verdict::Kind kind = engine.verdict(steps, cancel).kind;
  if (kind != Verdict::Kind::Legal)
    return {"The schedule is legal", false, toString(kind)};
  const bool teachesAssuming =
      std::ranges::any_of(lesson.verbsUpTo(lesson.tasks.size()), isAssumption) ||
      std::ranges::any_of(lesson.tasks, [](const LessonTask& task) {
        return std::ranges::any_of(task.solution, isAssumption);
      });
  if (teachesAssuming || std::erase_if(steps, isAssumption) == 0)
    return {"The schedule is legal", true};
  GoalResult result{"The schedule is legal without assumptions"};
  try {
    result.met = engine.verdict(steps, cancel).kind == Verdict::Kind::Legal;
  } catch (const NotApplicable& refusal) {
    result.value = refusal.what();
  }
  return result;
}

/// Whether the step has text that goes into generated code as it is, such as the name of a mark.
bool bringsItsOwnText(const std::string& step) {
  const StepCall call = parseStep(step);
  return std::ranges::any_of(call.signature->arguments, [](const ArgumentSpec& argument) {
    return argument.kind == ArgumentKind::Word || argument.kind == ArgumentKind::IslText ||
           argument.kind == ArgumentKind::Text;
  });
}

bool isSameAnswer(const std::string& first, const std::string& second) {
  const auto bare = [](const std::string& text) {
    return QString::fromStdString(text).simplified().remove(' ').toCaseFolded();
  };
  bool firstIsNumber = false;
  bool secondIsNumber = false;
  const bool equal = bare(first).toDouble(&firstIsNumber) == bare(second).toDouble(&secondIsNumber);
  return firstIsNumber && secondIsNumber ? equal : bare(first) == bare(second);
}

/// "16 lines" is 16 where the question speaks of lines, while "16 million" is not.
std::string withoutUnit(const std::string& answer, const std::string& question) {
  static const QRegularExpression quantity(R"(^([-+]?\d*\.?\d+) ?([\p{L}%].*?)\.?$)");
  const auto match = quantity.match(QString::fromStdString(answer).simplified());
  const auto isAsked = [&](const QString& word) {
    return QString::fromStdString(question).contains(
        QRegularExpression(R"((?<!\p{L}))" + QRegularExpression::escape(word) + R"(s?(?!\p{L}))",
                           QRegularExpression::CaseInsensitiveOption));
  };
  const QString unit = match.captured(2);
  return match.hasMatch() && std::ranges::none_of(unit, [](QChar c) { return c.isDigit(); }) &&
                 std::ranges::all_of(unit.split(' '), isAsked)
             ? match.captured(1).toStdString()
             : answer;
}

/// "f = 3" is 3 where the question speaks of f.
std::string withoutName(const std::string& answer, const std::string& question) {
  static const QRegularExpression equation(R"(^(\w+) ?= ?(.+)$)");
  const auto match = equation.match(QString::fromStdString(answer).simplified());
  return match.hasMatch() && QString::fromStdString(question).contains(
                                 QRegularExpression("\\b" + match.captured(1) + "\\b"))
             ? match.captured(2).toStdString()
             : answer;
}

} // namespace

TaskResult checkGoals(Engine& engine, const Lesson& lesson, const LessonTask& task,
                      const Submission& work, const Cancel& cancel) {
  TaskResult result{.met = true, .metButForSpeed = true};
  const auto add = [&](const GoalResult& goal, bool measured) {
    result.goals.push_back(goal);
    result.met = result.met && goal.met;
    result.metButForSpeed = result.metButForSpeed && (goal.met || measured);
  };
  if (task.goals.empty())
    return result;
  engine.state(work.steps, cancel); // A step that does not apply is an error, and no unmet goal.
  for (const std::string& goal : task.goals)
    add(judgeGoal(engine, lesson, goal, work, cancel), isMeasured(goal));
  if (std::ranges::count(task.goals, "illegal") == 0)
    add(judgeLegality(engine, lesson, work.steps, cancel), false);
  return result;
}

TaskResult checkGoalsByRunning(Engine& engine, const Lesson& lesson, const LessonTask& task,
                               const Steps& steps, const Cancel& cancel) {
  TaskResult result = checkGoals(engine, lesson, task, {steps}, cancel);
  if (result.met || !result.metButForSpeed)
    return result;
  std::string& speed = std::ranges::find(result.goals, false, &GoalResult::met)->value;
  if (steps.empty()) {
    speed = "the original order";
    return result;
  }
  if (const auto step = std::ranges::find_if(steps, bringsItsOwnText); step != steps.end()) {
    speed = "not run, since " + parseStep(*step).verb() + " can put text of its own into the code";
    return result;
  }
  const Measurement run = measureState(engine, steps, {.sizes = lesson.runSizes}, {}, cancel);
  return checkGoals(engine, lesson, task, {steps, run}, cancel);
}

AnswerState judgeAnswer(const LessonTask& task, const std::string& answer) {
  if (task.question.empty())
    return AnswerState::Right;
  if (QString::fromStdString(answer).trimmed().isEmpty())
    return AnswerState::Missing;
  if (task.answers.empty())
    return AnswerState::Recorded;
  const auto matches = [&](const std::string& right) {
    if (!task.choices.empty())
      return right == answer;
    return isSameAnswer(right, answer) ||
           isSameAnswer(right, withoutUnit(withoutName(answer, task.question), task.question));
  };
  return std::ranges::any_of(task.answers, matches) ? AnswerState::Right : AnswerState::Wrong;
}

} // namespace espalier
