#include "core/publish/source_file.h"

#include "core/load/files.h"
#include "core/model/error.h"

#include <QHash>
#include <QStringList>
#include <fmt/format.h>

#include <algorithm>
#include <fcntl.h>
#include <unistd.h>

namespace espalier {
namespace {

constexpr std::string_view byteOrderMark = "\xEF\xBB\xBF";
constexpr std::ptrdiff_t mostCandidates = 32;

struct EditorLine {
  std::string_view bytes;
  std::string_view end; ///< Empty for the last line.
  QString text;
};

/// Qt's editors also end a line at a paragraph separator.
std::vector<EditorLine> editorLines(std::string_view bytes) {
  if (bytes.starts_with(byteOrderMark))
    bytes.remove_prefix(byteOrderMark.size());
  std::vector<EditorLine> lines;
  std::size_t start = 0;
  const auto close = [&](std::size_t at, std::size_t length) {
    const std::string_view own = bytes.substr(start, at - start);
    lines.push_back({own, bytes.substr(at, length), QString::fromUtf8(own)});
    start = at + length;
  };
  for (std::size_t at = 0; (at = bytes.find_first_of("\r\n\xE2", at)) != std::string_view::npos;
       at = std::max(at + 1, start))
    for (const std::string_view end : {"\r\n", "\n", "\r", "\xE2\x80\xA9"})
      if (bytes.substr(at).starts_with(end)) {
        close(at, end.size());
        break;
      }
  close(bytes.size(), 0);
  return lines;
}

/// The bytes behind each replacement character of the line's text. Qt makes one for each byte that
/// is not UTF-8.
std::vector<std::string_view> replacedBytes(const EditorLine& line) {
  std::vector<std::string_view> replaced;
  std::string_view rest = line.bytes;
  const QStringList parts = line.text.split(QChar::ReplacementCharacter);
  for (const QString& part : parts.first(parts.size() - 1)) {
    rest.remove_prefix(std::min<std::size_t>(part.toUtf8().size(), rest.size()));
    replaced.push_back(rest.substr(0, rest.starts_with("\xEF\xBF\xBD") ? 3 : 1));
    rest.remove_prefix(replaced.back().size());
  }
  return replaced;
}

/// How many characters the two share at their start and at their end.
qsizetype likeness(const QString& a, const QString& b) {
  return (std::mismatch(a.begin(), a.end(), b.begin(), b.end()).first - a.begin()) +
         (std::mismatch(a.rbegin(), a.rend(), b.rbegin(), b.rend()).first - a.rbegin());
}

/// For each edited line, the position of an equal line of the original, or -1. Lines that are alike
/// are taken in their order.
std::vector<int> equalLines(const std::vector<EditorLine>& lines, const QStringList& edited) {
  std::vector<int> equal(edited.size(), -1);
  int first = 0, last = static_cast<int>(lines.size()), end = static_cast<int>(edited.size());
  for (; first < last && first < end && lines[first].text == edited[first]; ++first)
    equal[first] = first;
  for (; first < last && first < end && lines[last - 1].text == edited[end - 1]; --end, --last)
    equal[end - 1] = last - 1;
  QHash<QString, QList<int>> places;
  for (int line = first; line < last; ++line)
    places[lines[line].text] << line;
  for (int line = first; line < end; ++line)
    if (const auto found = places.find(edited[line]); found != places.end())
      equal[line] = found->size() > 1 ? found->takeFirst() : found->front();
  return equal;
}

/// The line with its replacement characters filled from `replaced`, which they use up.
std::string encoded(const QString& text, std::vector<std::string_view>& replaced) {
  std::string bytes;
  for (bool first = true; const QString& part : text.split(QChar::ReplacementCharacter)) {
    if (!std::exchange(first, false)) {
      bytes += replaced.empty() ? "\xEF\xBF\xBD" : replaced.front();
      if (!replaced.empty())
        replaced.erase(replaced.begin());
    }
    bytes += part.toStdString();
  }
  return bytes;
}

bool writeFromStart(int file, std::string_view text) {
  for (std::size_t done = 0; done < text.size();) {
    const ssize_t count = TEMP_FAILURE_RETRY(
        pwrite(file, text.data() + done, text.size() - done, static_cast<off_t>(done)));
    if (count < 0)
      return false;
    done += count;
  }
  return ftruncate(file, static_cast<off_t>(text.size())) == 0 && fsync(file) == 0;
}

} // namespace

QString editableText(const std::string& bytes) {
  QStringList texts;
  for (const EditorLine& line : editorLines(bytes))
    texts << line.text;
  return texts.join('\n');
}

std::string withEdits(const std::string& original, const QString& edited) {
  const std::vector<EditorLine> lines = editorLines(original);
  const QStringList texts = edited.split('\n');
  const std::vector<int> equal = equalLines(lines, texts);
  std::vector<bool> kept(lines.size());
  for (const int line : equal)
    if (line >= 0)
      kept[line] = true;
  // The lines that were changed or dropped, with their bytes that are not UTF-8.
  std::vector<std::pair<const EditorLine*, std::vector<std::string_view>>> gone;
  for (std::size_t line = 0; line < lines.size(); ++line)
    if (!kept[line])
      gone.emplace_back(&lines[line], replacedBytes(lines[line]));

  std::string bytes(original.starts_with(byteOrderMark) ? byteOrderMark : "");
  std::string_view end = lines.size() > 1 ? lines.front().end : "\n";
  auto next = gone.begin();
  for (qsizetype line = 0; line < texts.size(); ++line) {
    const EditorLine* source = equal[line] >= 0 ? &lines[equal[line]] : nullptr;
    if (source) {
      bytes += source->bytes;
    } else {
      const bool needsBytes = texts[line].contains(QChar::ReplacementCharacter);
      // Changed lines keep their order, so one is compared with the next few that went.
      const std::ranges::subrange candidates(
          needsBytes ? gone.begin() : next,
          needsBytes ? gone.end() : next + std::min(mostCandidates, gone.end() - next));
      const auto origin = std::ranges::max_element(candidates, {}, [&](const auto& old) {
        return std::pair(needsBytes && !old.second.empty(), likeness(old.first->text, texts[line]));
      });
      std::vector<std::string_view> none;
      bytes += encoded(texts[line], candidates.empty() ? none : origin->second);
      if (!candidates.empty()) {
        source = origin->first;
        next = origin + 1;
      }
    }
    if (source && !source->end.empty())
      end = source->end;
    if (line + 1 < texts.size())
      bytes += end;
    // No new line ends in a paragraph separator.
    if (end.size() > 2)
      end = "\n";
  }
  return bytes;
}

void overwrite(const std::string& path, const std::string& text) {
  const std::optional<std::string> old = readIfPresent(path);
  if (!old)
    return writeAtomically(path, text);
  const int file = open(path.c_str(), O_WRONLY | O_CLOEXEC);
  int failure = file < 0 ? errno : 0;
  if (failure == 0 && text.size() > old->size())
    failure = posix_fallocate(file, 0, static_cast<off_t>(text.size()));
  if (failure == 0 && !writeFromStart(file, text))
    failure = errno;
  if (file >= 0) {
    if (failure != 0)
      writeFromStart(file, *old);
    close(file);
  }
  if (failure != 0)
    throw Error(fmt::format("{}: cannot write the file: {}", path,
                            std::generic_category().message(failure)));
}

} // namespace espalier
