#include "core/lesson/lessons.h"

#include "core/lesson/goals.h"
#include "core/load/files.h"
#include "core/search/step_table.h"

#include <QDir>
#include <QResource>
#include <fmt/format.h>
#include <fmt/ranges.h>
#include <yaml-cpp/yaml.h>

#include <algorithm>

namespace espalier {
namespace {

/// Names a character on that line, from 0, that looks like a space and is none to YAML.
std::string unseenCause(const std::string& text, int line) {
  const QString found = QString::fromStdString(withLineFeeds(text)).section('\n', line, line);
  if (found.contains(QChar::Nbsp))
    return "; replace the no-break space on this line by a plain one";
  return found.contains('\t') ? "; indent with spaces, not tabs" : "";
}

class LessonReader {
public:
  explicit LessonReader(std::string path) : path_(std::move(path)) {}

  Lesson read(const std::string& text) const {
    try {
      Lesson lesson = lessonOf(YAML::Load(withLineFeeds(text)));
      lesson.text = text;
      return lesson;
    } catch (const YAML::BadConversion& failure) {
      fail(failure.mark,
           "this value has the wrong form; text with a colon needs quotes or a | before it");
    } catch (const YAML::Exception& failure) {
      fail(failure.mark,
           "this is not well-formed YAML: " + failure.msg + unseenCause(text, failure.mark.line));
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

  static std::string textOf(const YAML::Node& node) {
    return node && !node.IsNull() ? node.as<std::string>() : "";
  }

  /// One item may stand without a list.
  static Names listOf(const YAML::Node& node) {
    if (!node || node.IsNull())
      return {};
    return node.IsScalar() ? Names{node.Scalar()} : node.as<Names>();
  }

  bool flagOf(const YAML::Node& node, bool usual) const {
    if (node && !YAML::convert<bool>::decode(node, usual))
      fail(node.Mark(), "expected true or false");
    return usual;
  }

  long numberOf(const YAML::Node& node, long least, long most) const {
    long number = 0;
    if (!YAML::convert<long>::decode(node, number) || number < least || number > most)
      fail(node.Mark(), fmt::format("expected a whole number from {} to {}", least, most));
    return number;
  }

  Names panesOf(const YAML::Node& node) const {
    Names panes = listOf(node);
    for (const std::string& pane : panes)
      if (std::ranges::count(lessonPanes(), pane) == 0)
        fail(node.Mark(), fmt::format("'{}' is not a pane; there are: {}", pane,
                                      fmt::join(lessonPanes(), ", ")));
    return panes;
  }

  std::string figureOf(const YAML::Node& node, const std::string& usual) const {
    return textOf(node).empty() ? usual : panesOf(node).front();
  }

  Names verbsOf(const YAML::Node& node) const {
    Names verbs = listOf(node);
    for (const std::string& verb : verbs)
      if (const StepSignature* step = signatureOf(verb); !step || step->verb != verb)
        fail(node.Mark(),
             fmt::format("'{}' is not the name of a step; `espalier steps` lists them", verb));
    return verbs;
  }

  CacheShape cacheOf(const YAML::Node& node) const {
    checkKeys(node, {"bytes"}, {"line"});
    constexpr long usualLine = 64;
    const long line = node["line"] ? numberOf(node["line"], 8, 256) : usualLine;
    const long bytes = numberOf(node["bytes"], line, 1L << 20);
    if (bytes % line != 0)
      fail(node.Mark(), fmt::format("{} bytes are no whole number of lines of {}", bytes, line));
    return {bytes, static_cast<int>(line)};
  }

  void readQuestion(const YAML::Node& node, LessonTask& task) const {
    task.question = textOf(node["question"]);
    task.choices = listOf(node["choices"]);
    task.answers = listOf(node["answer"]);
    for (const char* key : {"choices", "answer"})
      if (node[key] && task.question.empty())
        fail(node[key].Mark(), fmt::format("'{}' needs a 'question'", key));
    for (const std::string& answer : task.answers)
      if (!task.choices.empty() && std::ranges::count(task.choices, answer) == 0)
        fail(node["answer"].Mark(), fmt::format("the answer '{}' is none of the choices", answer));
  }

  LessonTask taskOf(const YAML::Node& node) const {
    const Names optional = {"hints",  "done",  "solution", "wrong",  "choices",
                            "answer", "steps", "figure",   "restart"};
    const auto with = [](Names names, const Names& more) {
      names.insert(names.begin(), more.begin(), more.end());
      return names;
    };
    if (node.IsMap() && node["question"])
      checkKeys(node, {"question"}, with(optional, {"text", "goals"}));
    else
      checkKeys(node, {"text", "goals"}, with(optional, {"question"}));
    LessonTask task{.text = textOf(node["text"]),
                    .goals = listOf(node["goals"]),
                    .hints = listOf(node["hints"]),
                    .done = textOf(node["done"]),
                    .solution = listOf(node["solution"]),
                    .wrong = listOf(node["wrong"]),
                    .verbs = verbsOf(node["steps"]),
                    .figure = figureOf(node["figure"], ""),
                    .restart = flagOf(node["restart"], false)};
    readQuestion(node, task);
    if (task.goals.empty() && task.question.empty())
      fail(node.Mark(), "a task needs a goal or a question");
    try {
      std::ranges::for_each(task.goals, checkGoalForm);
    } catch (const Error& error) {
      fail(node["goals"].Mark(), error.what());
    }
    return task;
  }

  Lesson lessonOf(const YAML::Node& root) const {
    checkKeys(root, {"title", "kernel", "tasks"},
              {"summary", "sizes", "run", "cache", "panes", "figure", "steps", "tile", "repairs"});
    const std::string name =
        QFileInfo(QString::fromStdString(path_)).completeBaseName().toStdString();
    Lesson lesson{path_,
                  textOf(root["title"]),
                  textOf(root["summary"]),
                  {name + ".c", textOf(root["kernel"])}};
    if (root["sizes"])
      lesson.sizes = root["sizes"].as<Sizes>();
    if (root["run"])
      lesson.runSizes = root["run"].as<Sizes>();
    if (root["cache"])
      lesson.cache = cacheOf(root["cache"]);
    if (root["tile"])
      lesson.tileSize = numberOf(root["tile"], 2, 4096);
    lesson.panes = panesOf(root["panes"]);
    lesson.figure = figureOf(root["figure"], lesson.figure);
    lesson.verbs = verbsOf(root["steps"]);
    lesson.repairs = flagOf(root["repairs"], true);
    if (!root["tasks"].IsSequence() || root["tasks"].size() == 0)
      fail(root["tasks"].Mark(), "expected a list of tasks, each after a '-'");
    for (const YAML::Node& task : root["tasks"])
      lesson.tasks.push_back(taskOf(task));
    return lesson;
  }

  std::string path_;
};

} // namespace

std::vector<std::string> Lesson::verbsUpTo(std::size_t task) const {
  std::vector<std::string> taught = verbs;
  for (std::size_t earlier = 0; earlier <= task && earlier < tasks.size(); ++earlier)
    for (const std::string& verb : tasks[earlier].verbs)
      if (std::ranges::count(taught, verb) == 0)
        taught.push_back(verb);
  return taught;
}

const std::vector<Lesson>& builtInLessons() {
  static const std::vector<Lesson> course = [] {
    std::vector<Lesson> lessons;
    for (const QFileInfo& file :
         QDir(":/lessons").entryInfoList({"*.lesson"}, QDir::Files, QDir::Name))
      lessons.push_back(parseLesson(file.filePath().toStdString(),
                                    QResource(file.filePath()).uncompressedData().toStdString()));
    return lessons;
  }();
  return course;
}

const std::vector<std::string>& lessonPanes() {
  static const std::vector<std::string> panes = {
      "iterations", "locality", "diagram", "memory",      "runtime",     "sweep", "tune", "compare",
      "code",       "source",   "history", "dependences", "suggestions", "model", "ast"};
  return panes;
}

bool isLessonPath(const std::string& path) {
  return QString::fromStdString(path).endsWith(".lesson", Qt::CaseInsensitive);
}

Lesson readLesson(const std::string& path) {
  return parseLesson(path, readFile(path, 1));
}

Lesson parseLesson(const std::string& path, const std::string& text) {
  return LessonReader(path).read(text);
}

} // namespace espalier
