#pragma once

// The core's strings and numbers as the window writes them.

#include "core/legality/verdict.h"
#include "core/measure/measurement.h"
#include "ui/common/theme.h"

#include <QStringList>

namespace espalier::ui {

inline QString qs(const std::string& text) {
  return QString::fromStdString(text);
}

QString joined(const std::vector<std::string>& parts, const QString& separator);
std::vector<std::string> toStrings(const QStringList& list);
QString capitalised(QString text);
/// Steps for a title or a list, with long ones, such as a whole tree, cut short.
QString briefSteps(const std::vector<std::string>& steps, const QString& separator = "; ");

/// A tooltip that wraps, and shows `text` as it is even if it looks like markup.
QString plainTip(const QString& text);
/// `text` for a button or menu, where & would mark a mnemonic.
QString plainCaption(QString text);

/// "1 loop", "3 loops"
QString counted(qsizetype count, const QString& noun);
/// "812 ms"
QString duration(double seconds);
/// "3.1× faster", "no measurable difference", "not verified"
QString speedupText(const Measurement& measurement);
/// "262 ms, 3.1× faster"
QString timeOf(const Measurement& measurement);
/// "m = 20, n = 1000"
QString sizesText(const Sizes& sizes);

/// Arguments as one line that QProcess::splitCommand takes apart again.
QString flagsText(const std::vector<std::string>& flags);
std::vector<std::string> parseFlags(const QString& text);

/// The steps of a line, in which semicolons part them.
std::vector<std::string> parseSteps(const QString& line);

Tone toneOf(const Verdict& verdict);

} // namespace espalier::ui
