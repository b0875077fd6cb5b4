#pragma once

#include "core/engine/views.h"
#include "core/load/input.h"
#include "core/measure/measurement.h"

#include <optional>

namespace CLI {
class App;
class Option;
} // namespace CLI

namespace espalier::app {

enum ExitCode { Done = 0, Refused = 1, BadInput = 2, WrongResults = 3 };

/// What every command that takes a FILE accepts.
struct Options {
  LoadRequest file;
  std::string recipe;
  Steps steps;
  std::optional<std::string> function;
  std::optional<int> region;
  Sizes sizes;
  int threads = 0;
  double timeLimit = 10;
  bool force = false;
  bool json = false;
  bool paints = false; ///< The command needs Qt's fonts and painter.
};

void addOptions(CLI::App& command, Options& options);
/// Each of `assignments` is NAME=NUMBER.
void readSizes(const std::string& option, const std::vector<std::string>& assignments,
               Sizes& sizes);
/// Adds an option that takes NAME=NUMBER, any number of times.
CLI::Option* addNumbers(CLI::App& command, const std::string& option, Sizes& numbers,
                        const std::string& help);

inline constexpr const char* outputHelp = "The file to write; default, or -: standard output";

/// For the value of -o, which is empty if it was not given.
inline bool isStandardOutput(const std::string& output) {
  return output.empty() || output == "-";
}

/// A subcommand declares itself, and returns what runs it and gives the exit code.
using Action = std::function<int()>;
Action addShow(CLI::App& program, Options& options);
Action addRun(CLI::App& program, Options& options);
Action addSweep(CLI::App& program, Options& options);
Action addTune(CLI::App& program, Options& options);
Action addProfile(CLI::App& program, Options& options);
Action addImprove(CLI::App& program, Options& options);
Action addExport(CLI::App& program, Options& options);
Action addSteps(CLI::App& program, Options& options);
Action addCheckLesson(CLI::App& program, Options& options);
Action addHandout(CLI::App& program, Options& options);
Action addGrade(CLI::App& program, Options& options);
Action addReference(CLI::App& program, Options& options);

/// What the program does without a subcommand.
int openWindow(char** argv, const Options& options, bool timeLimitGiven);

} // namespace espalier::app
