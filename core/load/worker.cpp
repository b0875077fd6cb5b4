#include "core/load/worker.h"

#include "core/load/finish_process.h"
#include "core/model/description_json.h"
#include "core/model/json_bytes.h"
#include "core/model/tools.h"

#include <QDir>
#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include <csignal>

namespace espalier {
namespace {

QString workerPath() {
  return qEnvironmentVariable("ESPALIER_WORKER", QDir::cleanPath(QString::fromStdString(
                                                     programFolder() + "/espalier-worker")));
}

InputError crashed(QProcess& process, const std::string& path) {
  constexpr int mostBytes = 300;
  constexpr int loaderFailed = 127;
  const QByteArray lastWords =
      process.readAllStandardError().trimmed().split('\n').last().left(mostBytes);
  if (process.exitStatus() == QProcess::NormalExit && process.exitCode() == loaderFailed)
    return InputError(
        fmt::format("{0}: espalier-worker cannot start without the packages libllvm{2} "
                    "and libclang-cpp{2}; install them ({1})",
                    path, lastWords.toStdString(), llvmVersion()));
  if (process.exitStatus() == QProcess::CrashExit && process.exitCode() == SIGKILL &&
      lastWords.isEmpty())
    return InputError(
        fmt::format("{}: espalier-worker was killed, perhaps for want of memory; try again", path));
  return InputError(fmt::format("{}: espalier-worker crashed on this file{}{}", path,
                                lastWords.isEmpty() ? "" : ": ", lastWords.toStdString()));
}

} // namespace

nlohmann::json askWorker(const nlohmann::json& request, const std::string& path,
                         const Cancel& cancel, double seconds) {
  cancel.throwIfRequested();
  QProcess process;
  process.start(workerPath(), QStringList());
  if (!process.waitForStarted())
    throw InputError(fmt::format("{}: cannot start {}, which reads C and IR; install the package "
                                 "espalier again, or build the target espalier-worker, or set "
                                 "ESPALIER_WORKER to its path",
                                 path, process.program().toStdString()));
  process.write(QByteArray::fromStdString(dumpBytes(request)));
  process.closeWriteChannel();
  if (!finish(process, cancel, seconds))
    throw InputError(fmt::format("{}: espalier-worker took more than {:g} s and was stopped; move "
                                 "the loops into a smaller file",
                                 path, seconds));
  const std::string output = process.readAllStandardOutput().toStdString();
  if (process.exitStatus() != QProcess::NormalExit || !nlohmann::json::accept(output))
    throw crashed(process, path);

  nlohmann::json reply = parseBytes(output);
  if (reply.contains("error"))
    throw InputError(reply["error"], reply.value("file", FileDescription()).diagnostics);
  return reply;
}

} // namespace espalier
