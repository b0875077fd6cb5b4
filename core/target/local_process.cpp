#include "core/target/local_process.h"

#include "core/model/error.h"

#include <QProcess>
#include <fmt/format.h>

#include <csignal>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <unistd.h>

namespace espalier {
namespace {

class LocalProcess : public Process {
public:
  explicit LocalProcess(const Command& command) {
    QProcessEnvironment variables = QProcessEnvironment::systemEnvironment();
    for (const auto& [name, value] : command.variables)
      variables.insert(QString::fromStdString(name), QString::fromStdString(value));
    QStringList arguments;
    for (const std::string& argument : command.arguments)
      arguments << QString::fromStdString(argument);
    process_.setProcessEnvironment(variables);
    process_.setWorkingDirectory(QString::fromStdString(command.folder));
    process_.setChildProcessModifier([] {
      setpgid(0, 0);
      prctl(PR_SET_PDEATHSIG, SIGKILL);
      const rlimit noCore = {0, 0};
      setrlimit(RLIMIT_CORE, &noCore);
    });
    process_.start(QString::fromStdString(command.program), arguments);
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
                  .errors = process_.readAllStandardError().toStdString()};
  }

private:
  QProcess process_;
};

} // namespace

std::unique_ptr<Process> spawnLocally(const Command& command) {
  return std::make_unique<LocalProcess>(command);
}

} // namespace espalier
