#include "core/measure/remarks.h"

#include "core/emit/c_text.h"
#include "core/measure/build_plan.h"

#include <QRegularExpression>

namespace espalier {
namespace {

/// The line of the innermost loop at `line`, or -1. A pragma belongs to the loop below it.
int loopAround(const std::vector<AstRow>& rows, int line) {
  for (const AstRow& row : rows) {
    if (line < row.firstLine || line > row.lastLine)
      continue;
    const int inner = loopAround(row.children, line);
    return inner >= 0 || row.loop.empty() ? inner : row.firstLine;
  }
  return -1;
}

int skipPragmas(const Listing& code, int line) {
  while (line >= 0 && line < std::ssize(code.lines) && code.lines[line].loop.empty() &&
         code.lines[line].text.find("#pragma") != std::string::npos)
    ++line;
  return line;
}

/// A vectorised copy of a loop outweighs a reason, and that a bare refusal.
int weight(const Remark& remark) {
  return remark.vectorised ? 2 : remark.text.find(':') != std::string::npos ? 1 : 0;
}

Remark reword(const QString& message) {
  static const QRegularExpression lanes(R"(vectorization width: (\d+))");
  static const QRegularExpression bytes(R"(loop vectorized using (\d+) byte)");
  static const QRegularExpression reason(
      R"(not vectorized: (.*?)(?:\.? Use #pragma.*|; allow.*)?$)");
  if (const auto match = lanes.match(message); match.hasMatch())
    return {.vectorised = true,
            .text = "vectorised, " + match.captured(1).toStdString() + " lanes"};
  if (const auto match = bytes.match(message); match.hasMatch())
    return {.vectorised = true,
            .text = "vectorised, " + match.captured(1).toStdString() + " bytes"};
  if (const auto match = reason.match(message); match.hasMatch())
    return {.text = "not vectorised: " + match.captured(1).toStdString()};
  if (message.contains("vectorization is not beneficial"))
    return {.text = "not vectorised: it would not pay"};
  const bool refused = message.contains("not vectorized") || message.contains("couldn't vectorize");
  return {.text = refused ? "not vectorised" : ""};
}

} // namespace

std::vector<Remark> readRemarks(const std::string& messages, const Listing& code) {
  static const QRegularExpression pattern(
      R"(^(.*?):(\d+):\d+: (?:remark|optimized|missed): +(.*?)(?: \[-Rpass.*)?$)");
  std::map<int, Remark> byLine;
  for (const std::string& message : linesOf(messages)) {
    const auto match = pattern.match(QString::fromStdString(message));
    if (!match.captured(1).toStdString().ends_with(listingFile))
      continue;
    Remark remark = reword(match.captured(3));
    const int line = skipPragmas(code, match.captured(2).toInt() - 1);
    remark.line = skipPragmas(code, loopAround(code.ast, line));
    if (remark.line < 0 || remark.text.empty())
      continue;
    remark.loop = code.lines.at(remark.line).loop;
    Remark& kept = byLine.try_emplace(remark.line, remark).first->second;
    if (weight(remark) > weight(kept))
      kept = remark;
  }
  std::vector<Remark> remarks;
  for (const auto& [line, remark] : byLine)
    remarks.push_back(remark);
  return remarks;
}

} // namespace espalier
