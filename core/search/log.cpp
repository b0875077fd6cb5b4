#include "core/search/log.h"

namespace espalier {

Q_LOGGING_CATEGORY(plannerLog, "espalier.planner", QtWarningMsg)
Q_LOGGING_CATEGORY(tunerLog, "espalier.tuner", QtWarningMsg)
Q_LOGGING_CATEGORY(adviceLog, "espalier.advice", QtWarningMsg)

} // namespace espalier
