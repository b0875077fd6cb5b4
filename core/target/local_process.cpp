#include "core/target/local_process.h"

#include "core/model/error.h"

#include <QElapsedTimer>
#include <QProcess>
#include <fmt/format.h>

#include <csignal>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <unistd.h>

namespace espalier {
namespace {

/// The entries "NAME=value" of this process's environment, with `added` in place of their
/// namesakes.
std::vector<std::string> environmentWith(const std::map<std::string, std::string>& added) {
  std::vector<std::string> entries;
  for (char** entry = environ; *entry != nullptr; ++entry)
    if (const std::string text = *entry; !added.contains(text.substr(0, text.find('='))))
      entries.push_back(text);
  for (const auto& [name, value] : added)
    entries.push_back(name + '=' + value);
  return entries;
}

std::vector<char*> pointersTo(std::vector<std::string>& strings) {
  std::vector<char*> pointers;
  for (std::string& string : strings)
    pointers.push_back(string.data());
  pointers.push_back(nullptr);
  return pointers;
}

class LocalProcess : public Process {
public:
  explicit LocalProcess(const Command& command) {
    std::vector<std::string> arguments = command.arguments;
    arguments.insert(arguments.begin(), command.program);
    std::vector<std::string> variables = environmentWith(command.variables);
    const std::vector<char*> argv = pointersTo(arguments);
    const std::vector<char*> envp = pointersTo(variables);
    // Paths and arguments are bytes, which QProcess would take for text. So the child runs the
    // program itself, and returns to QProcess only to fail in the same way and report the cause.
    process_.setChildProcessModifier([&] {
      setpgid(0, 0);
      prctl(PR_SET_PDEATHSIG, SIGKILL);
      const rlimit noCore = {0, 0};
      setrlimit(RLIMIT_CORE, &noCore);
      if (!command.folder.empty() && chdir(command.folder.c_str()) != 0)
        _exit(EXIT_FAILURE);
      execve(argv.front(), argv.data(), envp.data());
    });
    clock_.start();
    process_.start(QString::fromStdString(command.program), QStringList());
    if (!process_.waitForStarted())
      throw RunError(fmt::format("cannot start {}: {}", command.program,
                                 process_.errorString().toStdString()));
  }

  ~LocalProcess() override {
    if (process_.state() == QProcess::NotRunning || process_.processId() <= 0)
      return;
    ::kill(-static_cast<pid_t>(process_.processId()), SIGKILL);
    process_.kill();
    process_.waitForFinished();
  }

  void write(const std::string& text) override { process_.write(text.data(), std::ssize(text)); }

  std::optional<std::string> readLine(std::chrono::milliseconds patience) override {
    if (!process_.canReadLine())
      process_.waitForReadyRead(static_cast<int>(patience.count()));
    if (!process_.canReadLine())
      return {};
    return process_.readLine().chopped(1).toStdString();
  }

  std::optional<Ending> wait(std::chrono::milliseconds patience) override {
    if (process_.state() != QProcess::NotRunning &&
        !process_.waitForFinished(static_cast<int>(patience.count())))
      return {};
    const bool killed = process_.exitStatus() == QProcess::CrashExit;
    return Ending{.status = killed ? 0 : process_.exitCode(),
                  .signal = killed ? process_.exitCode() : 0,
                  .output = process_.readAllStandardOutput().toStdString(),
                  .errors = process_.readAllStandardError().toStdString(),
                  .seconds = 1e-9 * static_cast<double>(clock_.nsecsElapsed())};
  }

private:
  QProcess process_;
  QElapsedTimer clock_;
};

} // namespace

std::unique_ptr<Process> spawnLocally(const Command& command) {
  return std::make_unique<LocalProcess>(command);
}

} // namespace espalier
