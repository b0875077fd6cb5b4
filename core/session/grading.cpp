#include "core/session/grading.h"

#include "core/lesson/checking.h"
#include "core/load/files.h"
#include "core/workspace/migration.h"
#include "core/workspace/readable_json.h"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include <algorithm>
#include <condition_variable>
#include <filesystem>
#include <set>
#include <thread>

namespace espalier {
namespace {

/// What counts of a workspace.
struct HandedIn {
  std::vector<Steps> states = {{}}; ///< Each once, parents first.
  std::vector<std::string> answers;
  std::string lessonTitle;
};

/// No lesson needs so many, and a history of many more would fill the memory with their lists.
constexpr std::size_t mostGradedSteps = 200;
constexpr std::size_t mostGradedStates = 10000;

void addStates(const nlohmann::json& history, const nlohmann::json& pending, HandedIn& work) {
  std::set<Steps> known(work.states.begin(), work.states.end());
  const auto extended = [&](Steps steps, const std::string& step) {
    if (steps.size() < mostGradedSteps)
      steps.push_back(step);
    if (known.insert(steps).second)
      work.states.push_back(steps);
    return steps;
  };
  std::vector<Steps> reached;
  for (const nlohmann::json& state :
       history.at("states").get_ref<const nlohmann::json::array_t&>()) {
    if (reached.size() == mostGradedStates)
      break;
    const long parent = state.value("parent", -1L);
    if (!reached.empty() && (parent < 0 || parent >= std::ssize(reached)))
      throw std::invalid_argument(fmt::format("state {} has no parent", reached.size()));
    reached.push_back(reached.empty() ? Steps() : extended(reached[parent], state.at("step")));
  }
  if (const std::size_t from = pending.value("from", 0UL); from < reached.size())
    for (Steps steps = reached[from]; const std::string& step : pending.value("steps", Steps()))
      steps = extended(steps, step);
}

HandedIn readHandedIn(const std::string& path) {
  using nlohmann::json;
  // Opening a pipe would wait for its writer.
  if (std::error_code ignored; std::filesystem::is_other(path, ignored))
    throw InputError("this is not a regular file");
  const std::string text = readFile(path);
  const auto damaged = [](const std::string& cause) {
    return InputError(fmt::format("the workspace is damaged: {}", cause));
  };
  try {
    const json in = parseReadable(text);
    if (!in.contains("espalier") || !in["espalier"].is_number_integer())
      throw InputError(
          "this is not a workspace; it has no whole number as its \"espalier\" version");
    if (in["espalier"] > workspaceFormat)
      throw InputError("a newer Espalier wrote this workspace; update Espalier to grade it");
    HandedIn work;
    for (const json& history : in.at("histories"))
      addStates(history,
                history.at("region") == in.at("region") ? in.value("pending", json::object())
                                                        : json::object(),
                work);
    for (const json& history : in.value("vanished", json::array()))
      addStates(history, json::object(), work);
    work.answers = in.value("/lesson/answers"_json_pointer, std::vector<std::string>());
    if (const json title = in.value("/lesson/title"_json_pointer, json()); title.is_string())
      work.lessonTitle = title;
    return work;
  } catch (const json::parse_error& failure) {
    if (failure.byte > text.size())
      throw InputError(text.empty() ? "the file is empty" : "the workspace was cut short");
    throw InputError(fmt::format("this is not a workspace, or it is damaged at line {}",
                                 1 + std::ranges::count(text.substr(0, failure.byte - 1), '\n')));
  } catch (const json::exception& failure) {
    throw damaged(withoutJsonCode(failure.what()));
  } catch (const std::invalid_argument& failure) {
    throw damaged(failure.what());
  }
}

/// Gives `work` a Cancel that is requested after so many seconds.
void withinSeconds(double seconds, const std::function<void(const Cancel&)>& work) {
  const Cancel cancel;
  const std::jthread timer([&](const std::stop_token& finished) {
    std::mutex mutex;
    std::unique_lock lock(mutex);
    std::condition_variable_any().wait_for(lock, finished, std::chrono::duration<double>(seconds),
                                           [] { return false; });
    cancel.request();
  });
  work(cancel);
}

class Grader {
public:
  using Report = std::function<void(std::size_t, const Grade&)>;

  Grader(Engine& engine, const Lesson& lesson, HandedIn work, const Report& report)
      : engine_(engine), lesson_(lesson), work_(std::move(work)), report_(report),
        tasks_(lesson.tasks.size()) {
    work_.answers.resize(tasks_.size());
  }

  void grade() {
    for (std::size_t task = 0; task < tasks_.size(); ++task)
      checkAnswer(task);
    for (const Steps& steps : work_.states)
      if (std::ranges::any_of(tasks_, &Standing::open))
        checkState(steps);
    // Runs come last, since they are slow, and the latest state is the likeliest to be fast.
    for (std::size_t task = 0; task < tasks_.size(); ++task)
      for (const Steps& steps : tasks_[task].toRun | std::views::reverse)
        if (tasks_[task].open)
          run(task, steps);
    for (std::size_t task = 0; task < tasks_.size(); ++task)
      if (tasks_[task].open)
        report_(task, {false, tasks_[task].lacks + remarks()});
  }

private:
  struct Standing {
    bool open = true;
    long mostMet = -1; ///< Goals, in the nearest state.
    std::string lacks = "no state could be checked";
    std::vector<Steps> toRun; ///< The states that meet all goals but for speed.
  };

  void settle(std::size_t task, const Grade& grade) {
    tasks_[task].open = false;
    report_(task, grade);
  }

  void checkAnswer(std::size_t task) {
    const AnswerState answer = judgeAnswer(lesson_.tasks[task], work_.answers[task]);
    if (answer == AnswerState::Missing)
      settle(task, {false, "no answer"});
    else if (answer != AnswerState::Right)
      settle(task, {false, "wrong answer: " + work_.answers[task]});
  }

  void note(std::size_t task, const TaskResult& result) {
    if (result.met)
      return settle(task, {true});
    Standing& standing = tasks_[task];
    const long met = std::ranges::count(result.goals, true, &GoalResult::met);
    if (met < std::exchange(standing.mostMet, std::max(met, standing.mostMet)))
      return;
    // A state that lacks more than speed is not run, so its speed is not what to name.
    const std::vector<std::string>& goals = lesson_.tasks[task].goals;
    std::size_t goal = 0;
    while (result.goals[goal].met ||
           (!result.metButForSpeed && goal < goals.size() && isMeasured(goals[goal])))
      ++goal;
    standing.lacks = "not met: " + result.goals[goal].toString();
  }

  /// Does `work` within the time limit of one state, and returns whether it came to its end.
  bool attempt(const Steps& steps, const std::function<void(const Cancel&)>& work) {
    std::string cause;
    try {
      withinSeconds(engine_.timeLimit(), work);
      return true;
    } catch (const Cancelled&) {
      cause = "took too long to check";
    } catch (const std::exception& failure) {
      cause = fmt::format("fails on the lesson's kernel: {}", failure.what());
    }
    if (firstFailure_.empty())
      firstFailure_ = steps.empty() ? "The original " + cause
                                    : fmt::format("The step '{:.60}' {}", steps.back(), cause);
    return false;
  }

  void checkState(const Steps& steps) {
    if ((!steps.empty() && unreached_.contains({steps.begin(), steps.end() - 1})) ||
        !attempt(steps, [&](const Cancel& cancel) { engine_.verdict(steps, cancel); })) {
      unreached_.insert(steps);
      return;
    }
    for (std::size_t task = 0; task < tasks_.size(); ++task)
      if (tasks_[task].open)
        attempt(steps, [&](const Cancel& cancel) {
          const TaskResult result =
              checkGoals(engine_, lesson_, lesson_.tasks[task], {steps}, cancel);
          note(task, result);
          if (!result.met && result.metButForSpeed)
            tasks_[task].toRun.push_back(steps);
        });
  }

  /// If no state is fast enough, the note tells of the latest.
  void run(std::size_t task, const Steps& steps) {
    const bool latest = steps == tasks_[task].toRun.back();
    try {
      const TaskResult result = checkGoalsByRunning(engine_, lesson_, lesson_.tasks[task], steps);
      if (result.met || latest)
        note(task, result);
    } catch (const Error& failure) {
      if (latest)
        tasks_[task].lacks = fmt::format("it did not run: {}", failure.what());
    }
  }

  std::string remarks() const {
    std::string text = firstFailure_.empty() ? "" : ". " + firstFailure_;
    if (!work_.lessonTitle.empty() && work_.lessonTitle != lesson_.title)
      text += ". The workspace is of the lesson " + work_.lessonTitle;
    return text;
  }

  Engine& engine_;
  const Lesson& lesson_;
  HandedIn work_;
  const Report& report_;
  std::vector<Standing> tasks_;
  std::set<Steps> unreached_; ///< A step on the way to them does not apply, or takes too long.
  std::string firstFailure_;
};

} // namespace

void requireAnswers(const Lesson& lesson) {
  for (std::size_t task = 0; task < lesson.tasks.size(); ++task)
    if (!lesson.tasks[task].question.empty() && lesson.tasks[task].answers.empty())
      throw Error(fmt::format("{}: the question of task {} has no 'answer'; grade with the "
                              "teacher's lesson, and not with the student's copy",
                              lesson.path, task + 1));
}

void gradeWorkspace(Engine& engine, const Lesson& lesson, const std::string& path,
                    const std::function<void(std::size_t, const Grade&)>& report) {
  Grader(engine, lesson, readHandedIn(path), report).grade();
}

} // namespace espalier
