#pragma once

#include "core/model/cancel.h"

#include <QProcess>

namespace espalier {

/// Waits for the process; false if the time ran out. Either way it has ended. Throws Cancelled.
bool finish(QProcess& process, const Cancel& cancel, double seconds);

} // namespace espalier
