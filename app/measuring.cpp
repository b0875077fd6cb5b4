#include "app/measuring.h"

#include "app/messages.h"
#include "core/model/words.h"
#include "core/target/launcher.h"

#include <CLI/CLI.hpp>
#include <QProcess>
#include <QScopeGuard>
#include <fmt/format.h>

#include <csignal>
#include <unistd.h>

namespace espalier::app {
namespace {

const Cancel interruption;
std::atomic<int> caughtSignal = 0;

const Cancel stopping;
std::atomic<bool> mayStop = false;

void interrupt(int signal) {
  if (signal == SIGINT && mayStop.exchange(false))
    return stopping.request();
  caughtSignal = signal;
  interruption.request();
}

void handleSignals(void (*handler)(int)) {
  for (const int signal : {SIGINT, SIGTERM, SIGHUP})
    if (std::signal(signal, handler) == SIG_IGN)
      std::signal(signal, SIG_IGN);
}

void showProgress(const std::string& activity) {
  if (isatty(STDERR_FILENO) != 0)
    tell("\r\x1b[K{}", activity);
}

nlohmann::ordered_json timingJson(const Timing& timing) {
  if (timing.runs == 0)
    return nullptr;
  return {{"median_s", timing.median},
          {"q1_s", timing.low},
          {"q3_s", timing.high},
          {"runs", timing.runs},
          {"gflops", timing.gflops}};
}

std::string timingLine(const char* name, const Timing& timing) {
  return fmt::format("{:<13}{:>8}  ({} to {}, {} runs){}\n", name, formatSeconds(timing.median),
                     formatSeconds(timing.low), formatSeconds(timing.high), timing.runs,
                     timing.gflops > 0 ? fmt::format("  {:.3g} GFLOP/s", timing.gflops) : "");
}

} // namespace

void addRunOptions(CLI::App& command, RunSettings& settings) {
  command
      .add_option_function<std::string>(
          "--compiler",
          [&](const std::string& name) {
            settings.compiler = name == "gcc" ? Compiler::Gcc : Compiler::Clang;
          },
          "The compiler for both versions; default clang")
      ->check(CLI::IsMember({"clang", "gcc"}));
  command.add_option_function<std::string>(
      "--cflags",
      [&](const std::string& text) {
        settings.flags.clear();
        for (const QString& flag : QProcess::splitCommand(QString::fromStdString(text)))
          settings.flags.push_back(flag.toStdString());
      },
      "Its flags; default '-O3 -march=native'");
  command
      .add_option_function<std::vector<std::string>>(
          "--init",
          [&](const std::vector<std::string>& entries) {
            for (const std::string& entry : entries) {
              const std::size_t equals = entry.find('=');
              if (equals == std::string::npos)
                throw CLI::ValidationError("--init",
                                           "write ARRAY=EXPR, such as 'A=i+2*j', not " + entry);
              settings.contents[CLI::detail::trim_copy(entry.substr(0, equals))] =
                  entry.substr(equals + 1);
            }
          },
          "An array's contents, as a C expression of its subscripts i, j, k, ...")
      ->type_name("ARRAY=EXPR")
      ->allow_extra_args(false);
  addNumbers(command, "--extent", settings.extents,
             "The length of an array whose size neither its declaration nor the loops tell")
      ->type_name("ARRAY=N");
  command.add_option("--seconds", settings.seconds, "About how long to spend on timing")
      ->check(CLI::NonNegativeNumber.description(""))
      ->capture_default_str();
  command.add_option("--patience", settings.patience, "Seconds after which one run counts as hung")
      ->check(CLI::PositiveNumber.description(""));
  addLauncherOption(command);
}

void addLauncherOption(CLI::App& command) {
  const bool several = command.get_option_no_throw("--budget") != nullptr;
  command.add_option("--on")
      ->description(std::string("Work for the machine behind a launcher, such as 'ssh node7' or "
                                "'srun -N1'") +
                    (several ? "; repeatable, to tune on several" : ""))
      ->type_name("COMMAND")
      ->multi_option_policy(several ? CLI::MultiOptionPolicy::TakeAll
                                    : CLI::MultiOptionPolicy::Throw);
}

RunSettings withMachines(RunSettings settings, const CLI::App& command) {
  const std::vector<std::string>& launchers = command.get_option("--on")->results();
  if (launchers.empty())
    return settings;
  if (launchers.size() > 1 && command.get_option_no_throw("--budget") == nullptr)
    throw Error("--on: only tune and improve take several machines");
  if (std::ranges::count(launchers, "") > 0)
    throw Error("--on needs a launcher, such as 'ssh node7'");
  const CLI::Option* compiler = command.get_option_no_throw("--compiler");
  runInterruptibly([&](const Progress& progress, const Cancel& cancel) {
    progress("Waiting for " + launchers.front(), 0);
    settings = withLaunchers(settings, launchers, compiler == nullptr || compiler->empty(), cancel);
  });
  return settings;
}

RunSettings withOptions(RunSettings settings, const Options& options) {
  for (const auto& [name, value] : options.sizes)
    settings.sizes[name] = value;
  settings.threads = options.threads;
  return settings;
}

RunSettings withSaved(RunSettings settings, const RunSettings& saved, const CLI::App& command) {
  settings.sizes.insert(saved.sizes.begin(), saved.sizes.end());
  settings.contents.insert(saved.contents.begin(), saved.contents.end());
  settings.extents.insert(saved.extents.begin(), saved.extents.end());
  const auto take = [&](const char* option, auto field) {
    if (command.count(option) == 0)
      settings.*field = saved.*field;
  };
  take("--compiler", &RunSettings::compiler);
  take("--cflags", &RunSettings::flags);
  take("--threads", &RunSettings::threads);
  take("--seconds", &RunSettings::seconds);
  settings.programs = saved.programs;
  settings.capture = saved.capture;
  return withMachines(settings, command);
}

void runInterruptibly(const std::function<void(const Progress&, const Cancel&)>& work) {
  const auto finish = qScopeGuard([] {
    showProgress("");
    handleSignals(SIG_DFL);
    if (caughtSignal != 0)
      std::raise(caughtSignal);
  });
  handleSignals(interrupt);
  work([](const std::string& activity, double) { showProgress(activity); }, interruption);
}

void runStoppably(const std::function<void(const Progress&, const Cancel&, const Cancel&)>& work) {
  mayStop = true;
  runInterruptibly(
      [&](const Progress& progress, const Cancel& cancel) { work(progress, stopping, cancel); });
}

void addMeasurement(nlohmann::ordered_json& json, const Measurement& measurement) {
  using Json = nlohmann::ordered_json;
  const bool timed = measurement.original.runs > 0;
  json["verified"] = measurement.verified;
  json["verification"] = measurement.verification;
  json["notes"] = measurement.notes;
  json["params"] = measurement.sizes;
  json["threads"] = measurement.threads;
  json["machine"] = measurement.machine;
  json["original"] = timingJson(measurement.original);
  json["transformed"] = timingJson(measurement.transformed);
  json["speedup"] = timed ? Json(measurement.speedup) : Json();
  json["speedup_interval"] = timed ? Json{measurement.speedupLow, measurement.speedupHigh} : Json();
  json["measurable"] = timed && measurement.measurable();
  json["remarks"] = Json::array();
  for (const Remark& remark : measurement.remarks)
    json["remarks"].push_back({{"loop", remark.loop},
                               {"line", remark.line + 1},
                               {"vectorised", remark.vectorised},
                               {"text", remark.text}});
}

std::string measurementText(const Measurement& measurement) {
  std::string text = fmt::format("{}: {}\n", measurement.verified ? "Verified" : "NOT VERIFIED",
                                 measurement.verification);
  for (const std::string& note : measurement.notes)
    text += "Note: " + note + '\n';
  if (measurement.original.runs == 0)
    return text;
  return text + '\n' + timingLine("original", measurement.original) +
         timingLine("transformed", measurement.transformed) +
         fmt::format("{:<13}{}\n{:<13}{}, {}\n", "speed-up", describeSpeedup(measurement),
                     "machine", measurement.machine, counted(measurement.threads, "thread"));
}

} // namespace espalier::app
