#include "ui/common/text.h"

#include "core/engine/step_line.h"

#include <QProcess>

namespace espalier::ui {

QString joined(const std::vector<std::string>& parts, const QString& separator) {
  QStringList list;
  for (const std::string& part : parts)
    list << qs(part);
  return list.join(separator);
}

std::vector<std::string> toStrings(const QStringList& list) {
  std::vector<std::string> strings;
  for (const QString& item : list)
    strings.push_back(item.toStdString());
  return strings;
}

QString capitalised(QString text) {
  if (!text.isEmpty())
    text[0] = text[0].toUpper();
  return text;
}

QString briefSteps(const std::vector<std::string>& steps, const QString& separator) {
  constexpr int longest = 48;
  QStringList list;
  for (const std::string& step : steps)
    list << (qs(step).size() > longest ? qs(step).left(longest - 8).trimmed() + "…" : qs(step));
  return list.join(separator);
}

QString plainTip(const QString& text) {
  if (text.isEmpty())
    return {};
  return "<p style='white-space:pre-wrap'>" + text.left(2000).toHtmlEscaped() + "</p>";
}

QString plainCaption(QString text) {
  return text.replace('&', "&&");
}

QString counted(qsizetype count, const QString& noun) {
  return QString::number(count) + ' ' + noun + (count == 1 ? "" : "s");
}

QString duration(double seconds) {
  return qs(formatSeconds(seconds));
}

QString speedupText(const Measurement& measurement) {
  if (!measurement.verified)
    return "not verified";
  if (!measurement.measurable())
    return "no measurable difference";
  const bool faster = measurement.speedup > 1;
  const double factor = faster ? measurement.speedup : 1 / measurement.speedup;
  return QString::number(factor, 'f', factor < 2 ? 2 : 1) + (faster ? "× faster" : "× slower");
}

QString timeOf(const Measurement& measurement) {
  return (measurement.verified ? duration(measurement.transformed.median) + ", " : "") +
         speedupText(measurement);
}

QString sizesText(const Sizes& sizes) {
  return qs(toString(sizes));
}

QString flagsText(const std::vector<std::string>& flags) {
  QStringList words;
  for (const std::string& flag : flags) {
    const QString word = qs(flag).replace('"', "\"\"\"");
    words << (word.contains(' ') ? '"' + word + '"' : word);
  }
  return words.join(' ');
}

std::vector<std::string> parseFlags(const QString& text) {
  return toStrings(QProcess::splitCommand(text));
}

std::vector<std::string> parseSteps(const QString& line) {
  return splitSteps(line.toStdString());
}

Tone toneOf(const Verdict& verdict) {
  switch (verdict.kind) {
  case Verdict::Kind::Legal:
    return Tone::Good;
  case Verdict::Kind::Illegal:
    return Tone::Bad;
  default:
    return Tone::Caution;
  }
}

} // namespace espalier::ui
