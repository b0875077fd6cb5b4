#include "core/load/moved_line.h"

#include <QByteArrayList>

#include <algorithm>
#include <ranges>

namespace espalier {
namespace {

/// Indentation and spacing do not count.
QByteArrayList linesOf(const std::string& text) {
  QByteArrayList lines = QByteArray::fromStdString(text).split('\n');
  for (QByteArray& line : lines)
    line = line.simplified();
  return lines;
}

/// How alike two texts are around a line of each. Near lines and long lines count most.
double likeness(const QByteArrayList& first, qsizetype at, const QByteArrayList& second,
                qsizetype other) {
  constexpr qsizetype reach = 40;
  double score = 0;
  for (qsizetype away = std::max({-reach, -at, -other});
       away <= reach && at + away < first.size() && other + away < second.size(); ++away)
    if (const QByteArray& line = first[at + away]; line == second[other + away])
      score += static_cast<double>(line.size() + 1) / static_cast<double>(1 + std::abs(away));
  return score;
}

} // namespace

int lineAfterEdit(const Input& before, const std::string& text) {
  // The lines of IR with debug information are those of its source.
  const bool ownLines = !before.origin || before.origin->text == before.text;
  const QByteArrayList old = linesOf(before.text);
  if (before.line == 0 || before.line > old.size() || !ownLines)
    return before.line;
  const QByteArrayList lines = linesOf(text);
  const qsizetype at = before.line - 1;
  const auto rank = [&](qsizetype other) {
    return std::pair(likeness(old, at, lines, other), -std::abs(other - at));
  };
  const qsizetype best = std::ranges::max(std::views::iota(qsizetype(0), lines.size()), {}, rank);
  return static_cast<int>(best) + 1;
}

} // namespace espalier
