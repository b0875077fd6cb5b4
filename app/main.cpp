#include "app/options.h"
#include "core/engine/engine_stack.h"

#include <CLI/CLI.hpp>
#include <QCoreApplication>
#include <QThread>
#include <fmt/format.h>

using namespace espalier;
using namespace espalier::app;

namespace {

int reportingErrors(const Action& action) {
  try {
    const int code = action();
    if (std::fflush(stdout) != 0)
      throw Error(fmt::format("cannot write to standard output: {}", std::strerror(errno)));
    return code;
  } catch (const RunError& error) {
    fmt::print(stderr, "{}\n", error.what());
    return WrongResults;
  } catch (const std::exception& error) {
    fmt::print(stderr, "{}\n", error.what());
    return BadInput;
  }
}

/// isl recurses deeply, so commands run on a thread with a large stack.
int runCommand(int& argc, char** argv, const Action& action) {
  const QCoreApplication application(argc, argv);
  int code = Done;
  const std::unique_ptr<QThread> thread(QThread::create([&] { code = reportingErrors(action); }));
  thread->setStackSize(engineStackBytes);
  thread->start();
  thread->wait();
  return code;
}

} // namespace

int main(int argc, char** argv) {
  Options options;
  CLI::App program("Explore loop schedules. Without a command, opens the window.", "espalier");
  program.set_version_flag("--version", "Espalier " ESPALIER_VERSION);
  program.require_subcommand(0, 1);
  addOptions(program, options);
  std::vector<Action> actions;
  for (const auto add :
       {addShow, addRun, addSweep, addTune, addExport, addSteps, addCheckLesson, addReference})
    actions.push_back(add(program, options));

  char** const compilerArguments = std::find(argv, argv + argc, std::string_view("--"));
  if (compilerArguments != argv + argc)
    options.file.flags.assign(compilerArguments + 1, argv + argc);
  try {
    program.parse(static_cast<int>(compilerArguments - argv), argv);
  } catch (const CLI::ParseError& error) {
    return program.exit(error) == 0 ? Done : BadInput;
  }

  for (std::size_t i = 0; const CLI::App* command : program.get_subcommands({}))
    if (const Action& action = actions[i++]; command->parsed())
      return runCommand(argc, argv, action);
  return reportingErrors(
      [&] { return openWindow(argv, options, program.count("--time-limit") > 0); });
}
