#include "core/measure/child.h"

#include "core/model/error.h"

#include <fmt/format.h>

#include <csignal>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <unistd.h>

namespace espalier {

Child::Child() {
  setProcessEnvironment(QProcessEnvironment::systemEnvironment());
  setChildProcessModifier([] {
    setpgid(0, 0);
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    const rlimit noCore = {0, 0};
    setrlimit(RLIMIT_CORE, &noCore);
  });
}

Child::~Child() {
  if (state() == NotRunning || processId() <= 0)
    return;
  ::kill(-static_cast<pid_t>(processId()), SIGKILL);
  kill();
  waitForFinished();
}

void Child::launch(const QString& program, const QStringList& arguments) {
  start(program, arguments);
  if (!waitForStarted())
    throw RunError(
        fmt::format("cannot start {}: {}", program.toStdString(), errorString().toStdString()));
}

void Child::setVariable(const QString& name, const QString& value) {
  QProcessEnvironment variables = processEnvironment();
  variables.insert(name, value);
  setProcessEnvironment(variables);
}

} // namespace espalier
