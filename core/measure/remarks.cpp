#include "core/measure/remarks.h"

#include "core/measure/instruction_mix.h"
#include "core/print/text.h"

#include <QRegularExpression>

namespace espalier {
namespace {

/// Empty if the message gives none.
std::string reasonIn(const QString& message) {
  static const QRegularExpression reason(
      R"(not vectorized: (.*?)(?:\.? Use #pragma.*|; allow.*)?$)");
  if (message.contains("vectorization is not beneficial"))
    return "it would not pay";
  // gcc remarks on every outer loop that it is one.
  return message.contains("nested loops") ? "" : reason.match(message).captured(1).toStdString();
}

/// What the instructions of the version that matters do.
std::optional<InstructionMix> mixOf(const AstRow& row, const MachineCode& code,
                                    const std::vector<double>& shares) {
  struct Version {
    InstructionMix mix;
    double share = 0;
  };
  std::map<int, Version> versions;
  for (std::size_t at = 0; at < code.instructions.size(); ++at)
    if (const Instruction& one = code.instructions[at];
        one.line >= row.firstLine && one.line <= row.lastLine) {
      versions[one.loop].mix.add(one);
      versions[one.loop].share += shares.empty() ? 0 : shares[at];
    }
  const auto best = std::ranges::max_element(versions, {}, [](const auto& entry) {
    const auto& [mix, share] = entry.second;
    return std::tuple(share, mix.packed + mix.scalar > 0, mix.vectorised(), mix.lanes,
                      mix.vectorBytes);
  });
  return best == versions.end() ? std::nullopt : std::optional(best->second.mix);
}

bool holdsLoop(const AstRow& row) {
  return std::ranges::any_of(
      row.children, [](const AstRow& child) { return !child.loop.empty() || holdsLoop(child); });
}

void forEachLoopRow(const std::vector<AstRow>& rows,
                    const std::function<void(const AstRow&)>& visit) {
  for (const AstRow& row : rows) {
    if (!row.loop.empty())
      visit(row);
    forEachLoopRow(row.children, visit);
  }
}

} // namespace

std::map<int, std::string> readRefusals(const std::string& messages,
                                        const std::vector<int>& shownLines) {
  static const QRegularExpression pattern(
      R"(^(.*?):(\d+):\d+: (?:remark|missed): +(.*?)(?: \[-Rpass.*)?$)");
  std::map<int, std::string> refusals;
  for (const std::string& message : linesOf(messages)) {
    const auto match = pattern.match(QString::fromStdString(message));
    const int number = match.captured(2).toInt();
    if (!match.captured(1).toStdString().ends_with(generatedFile) || number < 1 ||
        number > std::ssize(shownLines))
      continue;
    if (const std::string reason = reasonIn(match.captured(3)); !reason.empty())
      refusals.try_emplace(shownLines[number - 1], reason);
  }
  return refusals;
}

std::vector<Remark> vectorRemarks(const Listing& shown, const MachineCode& code,
                                  const std::map<int, std::string>& refusals,
                                  const std::vector<double>& shares) {
  std::vector<Remark> remarks;
  forEachLoopRow(shown.ast, [&](const AstRow& row) {
    int header = row.firstLine;
    while (shown.lines.at(header).loop != row.loop)
      ++header;
    if (holdsLoop(row) && shown.lines[header].lanes == 0)
      return;
    const std::optional<InstructionMix> mix = mixOf(row, code, shares);
    if (!mix)
      return;
    Remark remark{row.loop, header, mix->vectorised(), mix->verdict()};
    if (const auto refusal = refusals.lower_bound(row.firstLine);
        !remark.vectorised && refusal != refusals.end() && refusal->first <= row.lastLine)
      remark.text += ": " + refusal->second;
    remarks.push_back(remark);
  });
  return remarks;
}

} // namespace espalier
