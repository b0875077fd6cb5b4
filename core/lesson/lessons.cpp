#include "core/lesson/lessons.h"

#include "core/lesson/goals.h"
#include "core/load/files.h"

#include <QDir>
#include <QResource>
#include <fmt/format.h>
#include <fmt/ranges.h>
#include <yaml-cpp/yaml.h>

#include <algorithm>

namespace espalier {
namespace {

class LessonReader {
public:
  explicit LessonReader(std::string path) : path_(std::move(path)) {}

  Lesson read(const std::string& text) const {
    try {
      return lessonOf(YAML::Load(withLineFeeds(text)));
    } catch (const YAML::BadConversion& failure) {
      fail(failure.mark,
           "this value has the wrong form; text with a colon needs quotes or a | before it");
    } catch (const YAML::Exception& failure) {
      fail(failure.mark, "this is not well-formed YAML: " + failure.msg);
    }
  }

private:
  using Names = std::vector<std::string>;

  [[noreturn]] void fail(const YAML::Mark& mark, const std::string& cause) const {
    throw InputError(fmt::format("{}:{}: {}", path_, std::max(mark.line, 0) + 1, cause));
  }

  void checkKeys(const YAML::Node& node, const Names& needed, const Names& optional) const {
    if (!node.IsMap())
      fail(node.Mark(), fmt::format("expected the keys {}", fmt::join(needed, ", ")));
    for (const auto& entry : node)
      if (const std::string key = entry.first.Scalar();
          std::ranges::count(needed, key) + std::ranges::count(optional, key) == 0)
        fail(entry.first.Mark(), fmt::format("unknown key '{}'; there are: {}, {}", key,
                                             fmt::join(needed, ", "), fmt::join(optional, ", ")));
    for (const std::string& key : needed)
      if (!node[key] || node[key].IsNull())
        fail(node.Mark(), fmt::format("the key '{}' is missing", key));
  }

  static std::string textOf(const YAML::Node& node) { return node ? node.as<std::string>() : ""; }

  /// One item may stand without a list.
  static Names listOf(const YAML::Node& node) {
    if (!node)
      return {};
    return node.IsScalar() ? Names{node.Scalar()} : node.as<Names>();
  }

  LessonTask taskOf(const YAML::Node& node) const {
    checkKeys(node, {"text", "goals"}, {"hints", "done", "solution", "wrong"});
    LessonTask task{textOf(node["text"]), listOf(node["goals"]),    listOf(node["hints"]),
                    textOf(node["done"]), listOf(node["solution"]), listOf(node["wrong"])};
    if (task.goals.empty())
      fail(node["goals"].Mark(), "a task needs a goal");
    try {
      std::ranges::for_each(task.goals, checkGoalForm);
    } catch (const Error& error) {
      fail(node["goals"].Mark(), error.what());
    }
    return task;
  }

  Lesson lessonOf(const YAML::Node& root) const {
    checkKeys(root, {"title", "kernel", "tasks"}, {"summary", "sizes"});
    const std::string name =
        QFileInfo(QString::fromStdString(path_)).completeBaseName().toStdString();
    Lesson lesson{path_,
                  textOf(root["title"]),
                  textOf(root["summary"]),
                  {name + ".c", textOf(root["kernel"])}};
    if (root["sizes"])
      lesson.sizes = root["sizes"].as<Sizes>();
    if (!root["tasks"].IsSequence() || root["tasks"].size() == 0)
      fail(root["tasks"].Mark(), "expected a list of tasks, each after a '-'");
    for (const YAML::Node& task : root["tasks"])
      lesson.tasks.push_back(taskOf(task));
    return lesson;
  }

  std::string path_;
};

} // namespace

std::vector<Lesson> builtInLessons() {
  std::vector<Lesson> lessons;
  for (const QFileInfo& file :
       QDir(":/lessons").entryInfoList({"*.lesson"}, QDir::Files, QDir::Name))
    lessons.push_back(LessonReader(file.filePath().toStdString())
                          .read(QResource(file.filePath()).uncompressedData().toStdString()));
  return lessons;
}

bool isLessonPath(const std::string& path) {
  return QString::fromStdString(path).endsWith(".lesson", Qt::CaseInsensitive);
}

Lesson readLesson(const std::string& path) {
  return LessonReader(path).read(readFile(path, 1));
}

TaskResult checkTask(Engine& engine, const Steps& steps, const LessonTask& task,
                     const Cancel& cancel) {
  TaskResult result;
  for (const std::string& goal : task.goals)
    result.goals.push_back(judgeGoal(engine, steps, goal, cancel));
  if (std::ranges::count(task.goals, "illegal") == 0)
    result.goals.push_back(
        {"The schedule is legal", engine.verdict(steps, cancel).kind == Verdict::Kind::Legal});
  result.met = std::ranges::all_of(result.goals, &GoalResult::met);
  return result;
}

} // namespace espalier
