#include "app/options.h"
#include "core/lesson/checking.h"
#include "core/session/opening.h"

#include <CLI/CLI.hpp>
#include <fmt/format.h>
#include <fmt/ranges.h>

namespace espalier::app {
namespace {

class LessonChecker {
public:
  LessonChecker(Engine& engine, const Lesson& lesson) : engine_(engine), lesson_(lesson) {}

  bool sound() const { return sound_; }

  void check(const LessonTask& task) {
    if (!task.question.empty() && task.answers.empty())
      failed("the question has no answer");
    else if (!task.question.empty())
      fmt::print("  answer: {}\n", fmt::join(task.answers, "; "));
    if (task.goals.empty())
      return;
    if (checkGoals(engine_, lesson_, task, {}).met)
      failed("the untouched kernel already meets all the goals");
    if (task.solution.empty())
      failed("there is no solution to show that the goals can be met");
    else
      play(task, task.solution, true);
    if (!task.wrong.empty())
      play(task, task.wrong, false);
  }

private:
  void failed(const std::string& why) {
    fmt::print("  FAILED: {}\n", why);
    sound_ = false;
  }

  void play(const LessonTask& task, const Steps& steps, bool isSolution) {
    fmt::print("  {}: {}\n", isSolution ? "solution" : "wrong", fmt::join(steps, "; "));
    try {
      const TaskResult result = checkGoalsByRunning(engine_, lesson_, task, steps);
      for (const GoalResult& goal : result.goals)
        fmt::print("    [{}] {}\n", goal.met ? 'x' : ' ', goal.toString());
      if (result.met != isSolution)
        failed(fmt::format("this should {}meet all the goals", isSolution ? "" : "not "));
    } catch (const NotApplicable& refusal) {
      failed(refusal.what());
    }
  }

  Engine& engine_;
  const Lesson& lesson_;
  bool sound_ = true;
};

int checkLesson(const std::string& path) {
  const Lesson lesson = readLesson(path);
  const std::shared_ptr<const Input> input = load(lesson.kernel);
  Engine engine(input, chooseRegion(*input));
  requireParameters(engine.region(), lesson.runSizes, path, "run:");
  LessonChecker checker(engine, lesson);
  for (int number = 1; const LessonTask& task : lesson.tasks) {
    fmt::print("Task {}\n", number++);
    checker.check(task);
  }
  return checker.sound() ? Done : Refused;
}

} // namespace

Action addCheckLesson(CLI::App& program, Options& options) {
  program.add_subcommand("check-lesson", "Play the solutions and wrong answers of a lesson")
      ->add_option("FILE", options.file.path, "A .lesson file")
      ->required();
  return [&options] { return checkLesson(options.file.path); };
}

} // namespace espalier::app
