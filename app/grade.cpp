#include "app/options.h"
#include "core/lesson/goals.h"
#include "core/session/grading.h"

#include <CLI/CLI.hpp>
#include <QCoreApplication>
#include <QProcess>
#include <QRegularExpression>
#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include <sys/prctl.h>

#include <csignal>
#include <iostream>

namespace espalier::app {
namespace {

struct GradeOptions {
  std::string lesson;
  std::vector<std::string> workspaces;
  double seconds = 0;
  bool inChild = false;
};

/// A spreadsheet takes a field that starts like a formula or a number for one, even in quotes. An
/// apostrophe before it keeps it text.
std::string csvText(const std::string& text) {
  static const QRegularExpression notText(R"(^(?:[\s'=+\-@＝＋－＠]|[\d.,($](?!.*[a-zA-Z]{5})))");
  const QByteArray field =
      (QString::fromStdString(text).contains(notText) ? "'" : "") + QByteArray::fromStdString(text);
  if (text.find_first_of("\",;\t\r\n") == std::string::npos)
    return field.toStdString();
  return '"' + QByteArray(field).replace('"', "\"\"").toStdString() + '"';
}

/// A note may quote a student. It gets one line, and no semicolon, at which some spreadsheets would
/// start a new cell.
std::string briefNote(const std::string& note) {
  constexpr int mostLetters = 400;
  static const QRegularExpression controls(R"(\p{Cc})");
  return QString::fromStdString(note)
      .left(mostLetters)
      .replace(controls, " ")
      .replace(';', ',')
      .simplified()
      .toStdString();
}

/// The work of the child process. It writes a line of JSON as soon as it knows a task's grade.
int gradeInChild(double seconds) {
  std::array<std::string, 3> fields;
  for (std::string& field : fields) {
    std::getline(std::cin, field);
    field = QByteArray::fromHex(QByteArray::fromStdString(field)).toStdString();
  }
  const auto& [lessonPath, lessonText, path] = fields;
  const Lesson lesson = parseLesson(lessonPath, lessonText);
  const auto report = [](std::size_t task, const Grade& grade) {
    fmt::print("{}\n", nlohmann::json{task, grade.met, briefNote(grade.note)}.dump());
    std::fflush(stdout);
  };
  // One state that takes for ever leaves time for the others.
  constexpr double statesInTheLimit = 4;
  const std::shared_ptr<const Input> input = load(lesson.kernel);
  Engine engine(input, chooseRegion(*input), seconds / statesInTheLimit);
  try {
    gradeWorkspace(engine, lesson, path, report);
  } catch (const InputError& error) {
    for (std::size_t task = 0; task < lesson.tasks.size(); ++task)
      report(task, {false, fmt::format("error: {}", error.what())});
  }
  return Done;
}

/// Each workspace has a process of its own, so that one which crashes or hangs costs only its rows.
std::vector<Grade> gradeApart(const Lesson& lesson, const std::string& path, double seconds) {
  QProcess child;
  child.setChildProcessModifier([] { prctl(PR_SET_PDEATHSIG, SIGKILL); });
  child.setStandardErrorFile(QProcess::nullDevice());
  child.start(QCoreApplication::applicationFilePath(),
              {"grade", "--in-child", "--time-limit", QString::number(seconds), "-", "-"});
  // Names are any bytes, which a pipe keeps and a list of arguments may not.
  for (const std::string& field : {lesson.path, lesson.text, path})
    child.write(QByteArray::fromStdString(field).toHex() + '\n');
  child.closeWriteChannel();
  const bool ended = child.waitForFinished(static_cast<int>(seconds * 1000));
  if (child.error() == QProcess::FailedToStart)
    throw Error("cannot start a process for grading: " + child.errorString().toStdString());
  child.kill();
  child.waitForFinished();

  const std::string cause = ended ? "error: grading it crashed"
                                  : fmt::format("error: grading it took more than {:g} s", seconds);
  std::vector<Grade> grades(lesson.tasks.size(), {false, cause});
  while (child.canReadLine()) {
    const auto line = nlohmann::json::parse(child.readLine().toStdString());
    grades.at(line.at(0)) = {line.at(1), line.at(2)};
  }
  return grades;
}

double usualSeconds(const Lesson& lesson) {
  const auto timed = std::ranges::count_if(lesson.tasks, [](const LessonTask& task) {
    return std::ranges::any_of(task.goals, isMeasured);
  });
  return 40 + 60 * static_cast<double>(timed);
}

int grade(const GradeOptions& options) {
  const Lesson lesson = readLesson(options.lesson);
  requireAnswers(lesson);
  chooseRegion(*load(lesson.kernel)); // A fault of the lesson is not the students'.
  const double seconds = options.seconds > 0 ? options.seconds : usualSeconds(lesson);
  fmt::print("file,task,met,note\n");
  for (const std::string& path : options.workspaces) {
    for (int task = 1; const Grade& grade : gradeApart(lesson, path, seconds))
      fmt::print("{},{},{},{}\n", csvText(path), task++, grade.met ? "yes" : "no",
                 csvText(grade.note));
    std::fflush(stdout);
  }
  return Done;
}

} // namespace

Action addGrade(CLI::App& program, Options&) {
  const auto options = std::make_shared<GradeOptions>();
  CLI::App* command =
      program.add_subcommand("grade", "Replay students' workspaces against a lesson; prints CSV");
  command->add_option("LESSON", options->lesson, "The teacher's .lesson file")->required();
  command->add_option("WORKSPACE", options->workspaces, "The files that were handed in")
      ->required();
  command
      ->add_option("--time-limit", options->seconds,
                   "For one workspace; default 40, and 60 more for each task with a speed-up")
      ->type_name("SECONDS")
      ->check(CLI::Range(0.001, 86400.0).description(""));
  command->add_flag("--in-child", options->inChild)->group("");
  return [options] { return options->inChild ? gradeInChild(options->seconds) : grade(*options); };
}

} // namespace espalier::app
