#include "app/options.h"
#include "core/lesson/lessons.h"

#include <CLI/CLI.hpp>
#include <fmt/format.h>
#include <fmt/ranges.h>

namespace espalier::app {
namespace {

/// Prints the goals that the steps meet, and returns whether the outcome is the expected one.
bool play(Engine& engine, const LessonTask& task, const Steps& steps, bool isSolution) {
  const TaskResult result = checkTask(engine, steps, task);
  fmt::print("  {}: {}\n", isSolution ? "solution" : "wrong", fmt::join(steps, "; "));
  for (const GoalResult& goal : result.goals)
    fmt::print("    [{}] {}\n", goal.met ? 'x' : ' ', goal.text);
  if (result.met != isSolution)
    fmt::print("    FAILED: this should {}meet all the goals\n", isSolution ? "" : "not ");
  return result.met == isSolution;
}

int checkLesson(const std::string& path) {
  const Lesson lesson = readLesson(path);
  const std::shared_ptr<const Input> input = load(lesson.kernel);
  Engine engine(input, chooseRegion(*input));
  bool sound = true;
  for (int number = 1; const LessonTask& task : lesson.tasks) {
    fmt::print("Task {}\n", number++);
    sound = play(engine, task, task.solution, true) && sound;
    sound = play(engine, task, task.wrong, false) && sound;
  }
  return sound ? Done : Refused;
}

} // namespace

Action addCheckLesson(CLI::App& program, Options& options) {
  program.add_subcommand("check-lesson", "Play the solutions and wrong answers of a lesson")
      ->add_option("FILE", options.file.path, "A .lesson file")
      ->required();
  return [&options] { return checkLesson(options.file.path); };
}

} // namespace espalier::app
