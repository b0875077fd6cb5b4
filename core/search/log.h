#pragma once

// What the searches tried, and why it failed. It is off unless QT_LOGGING_RULES turns it on.

#include <QLoggingCategory>
#include <fmt/format.h>

namespace espalier {

const QLoggingCategory& plannerLog();
const QLoggingCategory& tunerLog();
/// For repairs and suggestions.
const QLoggingCategory& adviceLog();

template <typename... Values>
void logTo(const QLoggingCategory& category, fmt::format_string<Values...> format,
           Values&&... values) {
  if (category.isDebugEnabled())
    QMessageLogger().debug(category, "%s",
                           fmt::format(format, std::forward<Values>(values)...).c_str());
}

} // namespace espalier
