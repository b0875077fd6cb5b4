#include "ui/code/difference.h"

namespace espalier::ui {
namespace {

/// The table of common lengths is quadratic; past this size, lines are only matched greedily.
constexpr size_t largestTable = 1'000'000;

std::vector<size_t> hashes(const QStringList& lines) {
  std::vector<size_t> result;
  for (const QString& line : lines)
    result.push_back(qHash(line.trimmed()));
  return result;
}

} // namespace

QList<DifferenceLine> difference(const QStringList& before, const QStringList& after) {
  const std::vector<size_t> a = hashes(before);
  const std::vector<size_t> b = hashes(after);
  // common[i][j]: the longest common subsequence of a[i..] and b[j..]
  std::vector<std::vector<int>> common;
  if (a.size() * b.size() <= largestTable) {
    common.assign(a.size() + 1, std::vector<int>(b.size() + 1));
    for (size_t i = a.size(); i-- > 0;)
      for (size_t j = b.size(); j-- > 0;)
        common[i][j] =
            a[i] == b[j] ? common[i + 1][j + 1] + 1 : std::max(common[i + 1][j], common[i][j + 1]);
  }
  const auto dropFirst = [&](size_t i, size_t j) {
    return common.empty() ? a.size() - i >= b.size() - j : common[i + 1][j] >= common[i][j + 1];
  };

  QList<DifferenceLine> lines;
  for (size_t i = 0, j = 0; i < a.size() || j < b.size();) {
    if (i < a.size() && j < b.size() && a[i] == b[j]) {
      lines.append({DifferenceLine::Change::Kept, after[j++]});
      ++i;
    } else if (j == b.size() || (i < a.size() && dropFirst(i, j))) {
      lines.append({DifferenceLine::Change::Dropped, before[i++]});
    } else {
      lines.append({DifferenceLine::Change::Added, after[j++]});
    }
  }
  return lines;
}

} // namespace espalier::ui
