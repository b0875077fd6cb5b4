#include "app/bundle_fonts.h"
#include "app/messages.h"
#include "app/options.h"
#include "core/engine/engine_stack.h"
#include "ui/figure/scene_files.h"

#include <CLI/CLI.hpp>
#include <QCoreApplication>
#include <QThread>
#include <fmt/format.h>

#include <fcntl.h>
#include <unistd.h>

using namespace espalier;
using namespace espalier::app;

namespace {

/// Takes the numbers of the standard streams that are closed, so that no file which is opened later
/// gets one, and with it the messages. Using such a stream still fails.
void reserveClosedStreams() {
  for (const int stream : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO})
    if (fcntl(stream, F_GETFD) < 0)
      std::ignore = open("/", O_RDONLY);
}

int reportingErrors(const Action& action, bool json) {
  try {
    const int code = action();
    if (std::fflush(stdout) != 0)
      throw Error(fmt::format("cannot write to standard output: {}", std::strerror(errno)));
    return code;
  } catch (const std::exception& error) {
    reportFailure(error, json);
    return dynamic_cast<const RunError*>(&error) ? WrongResults : BadInput;
  }
}

/// Prints the help or the version that was asked for. Throws Error for a faulty command line.
int answerWithoutCommand(const CLI::App& program, const CLI::ParseError& error, bool json) {
  std::ostringstream text;
  if (program.exit(error, text, text) != 0)
    throw Error(CLI::detail::trim_copy(text.str()));
  if (json)
    printJson({{"output", text.str()}});
  else
    fmt::print("{}", text.str());
  return Done;
}

/// isl recurses deeply, so commands run on a thread with a large stack.
int runCommand(int& argc, char** argv, const Action& action, const Options& options) {
  const std::unique_ptr<QCoreApplication> application =
      options.paints ? ui::applicationWithoutDisplay(argv)
                     : std::make_unique<QCoreApplication>(argc, argv);
  int code = Done;
  const std::unique_ptr<QThread> thread(
      QThread::create([&] { code = reportingErrors(action, options.json); }));
  thread->setStackSize(engineStackBytes);
  thread->start();
  thread->wait();
  return code;
}

} // namespace

int main(int argc, char** argv) {
  reserveClosedStreams();
  useBundledFonts();
  Options options;
  CLI::App program("Explore loop schedules. Without a command, opens the window.", "espalier");
  program.set_version_flag("--version", "Espalier " ESPALIER_VERSION);
  program.require_subcommand(0, 1);
  addOptions(program, options);
  std::vector<Action> actions;
  for (const auto add : {addShow, addRun, addSweep, addTune, addProfile, addImprove, addExport,
                         addSteps, addCheckLesson, addHandout, addGrade, addReference})
    actions.push_back(add(program, options));

  char** const compilerArguments = std::find(argv, argv + argc, std::string_view("--"));
  if (compilerArguments != argv + argc)
    options.file.flags.assign(compilerArguments + 1, argv + argc);
  try {
    program.parse(static_cast<int>(compilerArguments - argv), argv);
  } catch (const CLI::ParseError& error) {
    // The parser may have stopped before it came to --json.
    const bool json = std::count(argv, compilerArguments, std::string_view("--json")) > 0;
    return reportingErrors([&] { return answerWithoutCommand(program, error, json); }, json);
  }

  for (std::size_t i = 0; const CLI::App* command : program.get_subcommands({}))
    if (const Action& action = actions[i++]; command->parsed())
      return runCommand(argc, argv, action, options);
  return reportingErrors(
      [&] { return openWindow(argv, options, program.count("--time-limit") > 0); }, options.json);
}
