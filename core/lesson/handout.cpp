#include "core/lesson/handout.h"

#include <QRegularExpression>
#include <fmt/format.h>
#include <yaml-cpp/yaml.h>

#include <algorithm>

namespace espalier {
namespace {

bool quotesAny(const std::string& text, const std::vector<std::string>& secrets) {
  const QString flat = QString::fromStdString(text).simplified();
  return std::ranges::any_of(secrets, [&](const std::string& secret) {
    const QString words = QRegularExpression::escape(QString::fromStdString(secret).simplified());
    return flat.contains(QRegularExpression("(?<!\\w)" + words + "(?!\\w)",
                                            QRegularExpression::CaseInsensitiveOption));
  });
}

/// Whether it has one of their verbs with arguments in backquotes, which may be the same in effect.
bool quotesTheLikeOf(const std::string& text, const Steps& solutions) {
  return std::ranges::any_of(solutions, [&](const std::string& step) {
    return text.find('`' + step.substr(0, step.find(' ')) + ' ') != std::string::npos;
  });
}

/// Writes keys, and leaves out those that have nothing to say.
class LessonWriter {
public:
  explicit LessonWriter(YAML::Emitter& out) : out_(out) {}

  YAML::Emitter& key(const char* name) { return out_ << YAML::Key << name << YAML::Value; }

  void text(const char* name, const std::string& value) {
    // A literal block gives the text back exactly only if that starts with no space or empty line,
    // and ends with one line end.
    const bool block =
        value.ends_with('\n') && !value.ends_with("\n\n") && value.find_first_not_of(" \t\n") == 0;
    if (block)
      key(name) << YAML::Literal << value.substr(0, value.size() - 1);
    else if (!value.empty())
      key(name) << value;
  }

  template <typename Items>
  void list(const char* name, const Items& items, YAML::EMITTER_MANIP style = YAML::Flow) {
    if (!items.empty())
      key(name) << style << items;
  }

private:
  YAML::Emitter& out_;
};

/// Takes out the hints that give a task away, and returns their names.
std::vector<std::string> removeSecrets(Lesson& lesson, bool keepHints) {
  Steps solutions;
  for (const LessonTask& task : lesson.tasks)
    solutions.insert(solutions.end(), task.solution.begin(), task.solution.end());
  // Without the solutions, only the list of steps tells that assumptions are allowed.
  if (std::ranges::any_of(solutions, [](const auto& step) { return step.starts_with("assume"); }) &&
      std::ranges::count(lesson.verbs, "assume") == 0)
    lesson.verbs.emplace_back("assume");

  std::vector<std::string> leftOut;
  for (int number = 1; LessonTask& task : lesson.tasks) {
    std::vector<std::string> hints;
    for (int position = 1; const std::string& hint : task.hints) {
      if (keepHints && (quotesAny(hint, solutions) || quotesTheLikeOf(hint, solutions) ||
                        quotesAny(hint, task.answers)))
        leftOut.push_back(fmt::format("hint {} of task {}", position, number));
      else if (keepHints)
        hints.push_back(hint);
      ++position;
    }
    task.hints = hints;
    ++number;
  }
  return leftOut;
}

} // namespace

Handout makeHandout(const Lesson& lesson, const HandoutOptions& options) {
  Lesson copy = lesson;
  const std::vector<std::string> leftOut = removeSecrets(copy, options.hints);
  YAML::Emitter out;
  LessonWriter write(out);
  out << YAML::BeginMap;
  write.key("title") << copy.title;
  write.text("summary", copy.summary);
  write.list("sizes", copy.sizes);
  write.list("run", copy.runSizes);
  if (copy.cache)
    write.list("cache", Sizes{{"bytes", copy.cache->bytes}, {"line", copy.cache->lineBytes}});
  write.text("figure", copy.figure);
  write.list("panes", copy.panes);
  write.list("steps", copy.verbs);
  if (copy.tileSize > 0)
    write.key("tile") << copy.tileSize;
  if (!copy.repairs || !options.repairs)
    write.key("repairs") << false;
  write.text("kernel", *copy.kernel.text);
  write.key("tasks") << YAML::BeginSeq;
  for (const LessonTask& task : copy.tasks) {
    out << YAML::BeginMap;
    write.text("text", task.text.empty() && task.question.empty() ? " " : task.text);
    write.list("goals", task.goals);
    write.text("question", task.question);
    write.list("choices", task.choices, YAML::Block);
    write.list("hints", task.hints, YAML::Block);
    write.list("steps", task.verbs);
    write.text("figure", task.figure);
    if (task.restart)
      write.key("restart") << true;
    out << YAML::EndMap;
  }
  out << YAML::EndSeq << YAML::EndMap;
  return {std::string(out.c_str()) + '\n', leftOut};
}

} // namespace espalier
