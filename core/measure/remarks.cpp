#include "core/measure/remarks.h"

#include "core/print/text.h"

#include <QRegularExpression>

#include <span>

namespace espalier {
namespace {

/// The line of `shown` that opens the innermost loop at a line of `compiled`, from 1; or -1.
int loopAt(int number, const Listing& compiled, const Listing& shown) {
  const int loop =
      number < 1 || number > std::ssize(compiled.lines) ? -1 : compiled.lines[number - 1].within;
  const auto header = std::ranges::find_if(
      shown.lines, [&](const CodeLine& line) { return line.within == loop && !line.loop.empty(); });
  return header == shown.lines.end() ? -1 : static_cast<int>(header - shown.lines.begin());
}

/// A vectorised copy of a loop outweighs a reason, and that a bare refusal.
int weight(const Remark& remark) {
  return remark.vectorised ? 2 : remark.text.find(':') != std::string::npos ? 1 : 0;
}

/// Whether a copy of the loop is written in vectors, or lies in or around one that is.
bool touchesVectors(const std::vector<AstRow>& rows, const Listing& shown, const std::string& loop,
                    bool inVectors = false) {
  return std::ranges::any_of(rows, [&](const AstRow& row) {
    const auto lines =
        std::span(shown.lines).subspan(row.firstLine, row.lastLine + 1 - row.firstLine);
    const auto hasLanes = [](const CodeLine& line) { return line.lanes > 0; };
    if (row.loop == loop)
      return inVectors || std::ranges::any_of(lines, hasLanes);
    const auto header = std::ranges::find(lines, row.loop, &CodeLine::loop);
    return touchesVectors(row.children, shown, loop,
                          inVectors || (header != lines.end() && hasLanes(*header)));
  });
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

std::vector<Remark> readRemarks(const std::string& messages, const Listing& compiled,
                                const Listing& shown) {
  static const QRegularExpression pattern(
      R"(^(.*?):(\d+):\d+: (?:remark|optimized|missed): +(.*?)(?: \[-Rpass.*)?$)");
  std::map<int, Remark> byLine;
  for (const std::string& message : linesOf(messages)) {
    const auto match = pattern.match(QString::fromStdString(message));
    if (!match.captured(1).toStdString().ends_with(generatedFile))
      continue;
    Remark remark = reword(match.captured(3));
    remark.line = loopAt(match.captured(2).toInt(), compiled, shown);
    if (remark.line < 0 || remark.text.empty())
      continue;
    // gcc remarks on every outer loop that it is one.
    if (remark.text.find("nested loops") != std::string::npos)
      continue;
    remark.loop = shown.lines.at(remark.line).loop;
    // The compiler sees nothing to vectorise in or around a loop that is written in vectors.
    if (!remark.vectorised && touchesVectors(shown.ast, shown, remark.loop))
      continue;
    Remark& kept = byLine.try_emplace(remark.line, remark).first->second;
    if (weight(remark) > weight(kept))
      kept = remark;
  }
  for (int line = 0; line < std::ssize(shown.lines); ++line)
    if (const CodeLine& header = shown.lines[line]; header.lanes > 0)
      byLine[line] = {.loop = header.loop,
                      .line = line,
                      .vectorised = true,
                      .text = "vectorised, " + std::to_string(header.lanes) + " lanes"};
  std::vector<Remark> remarks;
  for (const auto& [line, remark] : byLine)
    remarks.push_back(remark);
  return remarks;
}

} // namespace espalier
