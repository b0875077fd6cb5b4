#include "core/measure/remarks.h"

#include "core/emit/c_text.h"

#include <QRegularExpression>

namespace espalier {
namespace {

constexpr std::string_view numberStart = " // line ";

/// The position in the listing of the line with this number, from 1, or -1.
int positionOf(const std::vector<std::string>& lines, int number) {
  const size_t at = number < 1 || number > std::ssize(lines) ? std::string::npos
                                                             : lines[number - 1].rfind(numberStart);
  return at == std::string::npos
             ? -1
             : QString::fromStdString(lines[number - 1].substr(at + numberStart.size())).toInt();
}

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

Listing numbered(Listing code) {
  for (size_t line = 0; line < code.lines.size(); ++line)
    if (std::string& text = code.lines[line].text; !text.ends_with('\\'))
      text.append(numberStart).append(std::to_string(line));
  return code;
}

std::vector<Remark> readRemarks(const BuildJob& job, const std::string& messages,
                                const Listing& code) {
  static const QRegularExpression pattern(
      R"(^(.*?):(\d+):\d+: (?:remark|optimized|missed): +(.*?)(?: \[-Rpass.*)?$)");
  const std::vector<std::string> lines =
      linesOf(std::ranges::find(job.files, generatedFile, &StoredFile::path)->text);
  std::map<int, Remark> byLine;
  for (const std::string& message : linesOf(messages)) {
    const auto match = pattern.match(QString::fromStdString(message));
    if (!match.captured(1).toStdString().ends_with(generatedFile))
      continue;
    Remark remark = reword(match.captured(3));
    const int line = skipPragmas(code, positionOf(lines, match.captured(2).toInt()));
    remark.line = skipPragmas(code, loopAround(code.ast, line));
    if (remark.line < 0 || remark.text.empty())
      continue;
    // gcc remarks on every outer loop that it is one.
    if (remark.text.find("nested loops") != std::string::npos)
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
