#include "core/load/finish_process.h"

#include <QDeadlineTimer>

namespace espalier {

bool finish(QProcess& process, const Cancel& cancel, double seconds) {
  constexpr int pollMs = 10;
  const QDeadlineTimer deadline(static_cast<qint64>(seconds * 1000));
  while (process.state() != QProcess::NotRunning && !process.waitForFinished(pollMs)) {
    if (cancel.requested() || deadline.hasExpired()) {
      process.kill();
      process.waitForFinished();
      cancel.throwIfRequested();
      return false;
    }
  }
  return true;
}

} // namespace espalier
