#include "core/export/source_layout.h"

#include "core/emit/c_text.h"

#include <QRegularExpression>

namespace espalier {
namespace {

constexpr size_t none = std::string::npos;

/// The file with its comments blanked, and the insides of its literals too.
std::string withoutComments(const std::string& file) {
  static const QRegularExpression token(
      R"(/\*.*?\*/|//(?:\\\r?\n|[^\r\n])*+|"(?:\\.|[^"\\\n])*+"|'(?:\\.|[^'\\\n])*+')",
      QRegularExpression::DotMatchesEverythingOption);
  std::string code = file;
  for (const auto& match : token.globalMatch(QString::fromLatin1(file.data(), file.size()))) {
    const char blank = file[match.capturedStart()] == '/' ? ' ' : '"';
    for (auto at = match.capturedStart(); at < match.capturedEnd(); ++at)
      code[at] = code[at] == '\n' || code[at] == '\r' ? code[at] : blank;
  }
  return code;
}

size_t lineStart(const std::string& text, size_t at) {
  return at == 0 ? 0 : text.rfind('\n', at - 1) + 1;
}

size_t lineEnd(const std::string& text, size_t at) {
  return std::min(text.find_first_of("\r\n", at), text.size());
}

std::string lineAt(const std::string& text, size_t at) {
  const size_t start = lineStart(text, at);
  return text.substr(start, lineEnd(text, start) - start);
}

std::string marginOf(const std::string& line) {
  return line.substr(0, line.find_first_not_of(" \t"));
}

bool matches(const std::string& line, const char* pattern) {
  return QRegularExpression(pattern).match(QString::fromLatin1(line.c_str())).hasMatch();
}

size_t previousToken(const std::string& code, size_t at) {
  return at == 0 ? none : code.find_last_not_of(" \t\r\n\f", at - 1);
}

bool inBlock(const std::string& code, size_t begin) {
  size_t at = previousToken(code, begin);
  while (at != none && matches(lineAt(code, at), R"(^\s*#\s*pragma\s+(end)?scop\b)"))
    at = previousToken(code, lineStart(code, at));
  return at != none && std::string_view("{};").find(code[at]) != none &&
         !matches(lineAt(code, at), R"(^\s*#)");
}

std::string stepOf(const std::string& original, const std::string& margin) {
  const std::vector<std::string> lines = linesOf(original);
  for (size_t at = 1; at < lines.size(); ++at) {
    const std::string inner = marginOf(lines[at]);
    if (inner != lines[at] && inner.size() > margin.size() && inner.starts_with(margin))
      return inner.substr(margin.size());
  }
  return margin.starts_with('\t') ? "\t" : "  ";
}

/// Takes in a #pragma scop above the region, and returns the comments that stood after it.
std::string takePragmaAbove(const std::string& file, const std::string& code,
                            RegionLayout& layout) {
  const size_t at = previousToken(code, layout.span.begin);
  if (at == none || !matches(lineAt(code, at), R"(^\s*#\s*pragma\s+scop\b)"))
    return {};
  std::string between = file.substr(at + 1, layout.span.begin - at - 1);
  const size_t comment = between.find_first_not_of(" \t\r\n");
  layout.span.begin = static_cast<int>(lineStart(code, at));
  return comment == none ? "" : joinLines(linesOf(between.substr(lineStart(between, comment))));
}

/// Takes in a #pragma endscop below the region, and returns the comments that stood before it.
std::string takePragmaBelow(const std::string& file, const std::string& code,
                            RegionLayout& layout) {
  const size_t at = code.find_first_not_of(" \t\r\n\f;", layout.span.end);
  if (at == none || !matches(lineAt(code, at), R"(^\s*#\s*pragma\s+endscop\b)"))
    return {};
  std::string between = file.substr(layout.span.end, at - layout.span.end);
  between.erase(between.find_last_not_of(" \t\r\n") + 1);
  layout.span.end = static_cast<int>(code.find("endscop", at) + std::string_view("endscop").size());
  return replaceAll(between, "\r\n", "\n");
}

} // namespace

std::string RegionLayout::outdented(const std::string& original) const {
  std::string text;
  bool continued = false;
  for (std::string line : linesOf(original)) {
    // Tabs that follow a margin of spaces stand for eight columns, as in files that mix the two.
    if (!continued && !margin.empty() && margin.find('\t') == none)
      line = replaceAll(marginOf(line), "\t", "        ") + line.substr(marginOf(line).size());
    text += (!continued && line.starts_with(margin) ? line.substr(margin.size()) : line) + '\n';
    continued = line.ends_with('\\');
  }
  return text;
}

std::string RegionLayout::placed(const std::string& code) const {
  std::string text = indented(code, margin);
  text.pop_back();
  return (startsLine ? "" : "\n") + commentsAbove + text + commentsBelow +
         (endsLine ? "" : "\n" + margin);
}

RegionLayout layoutOf(const std::string& file, const RegionDescription& region) {
  const std::string code = withoutComments(file);
  RegionLayout layout{.span = region.source.span};
  const size_t start = lineStart(file, layout.span.begin);
  size_t first = start;
  while (matches(lineAt(code, first), R"(^\s*(#|$))") && code.find('\n', first) != none)
    first = code.find('\n', first) + 1;
  layout.margin = marginOf(lineAt(file, first));
  layout.step = stepOf(region.source.original, layout.margin);
  layout.startsLine =
      start + marginOf(lineAt(file, start)).size() >= static_cast<size_t>(layout.span.begin);
  if (layout.startsLine)
    layout.span.begin = static_cast<int>(start);
  if (region.marked) {
    layout.commentsAbove = takePragmaAbove(file, code, layout);
    layout.commentsBelow = takePragmaBelow(file, code, layout);
  }
  layout.endsLine =
      code.find_first_not_of(" \t", layout.span.end) >= lineEnd(code, layout.span.end);
  if (!layout.endsLine)
    layout.span.end = static_cast<int>(file.find_first_not_of(" \t", layout.span.end));
  layout.inBlock = inBlock(code, layout.span.begin);
  return layout;
}

int placeBefore(const std::string& file, Span function) {
  const std::string code = withoutComments(file);
  const size_t token = previousToken(code, function.begin);
  if (token == none || token < static_cast<size_t>(textStart(file))) {
    // Only comments precede it; the first ones may be the file's own, up to a blank line.
    const size_t blank = file.rfind(withLineEndsOf(file, "*/\n\n"), function.begin);
    return blank == none
               ? textStart(file)
               : static_cast<int>(lineStart(file, file.find_first_not_of("\r\n", blank + 2)));
  }
  // After the line of whatever precedes the function, and the blank lines that follow it.
  size_t at = code.find('\n', token);
  const std::string rest = file.substr(token + 1, lineEnd(file, token) - token - 1);
  if (at == none || at > static_cast<size_t>(function.begin) ||
      (rest.find("/*") != none && rest.find("*/") == none))
    return function.begin;
  return static_cast<int>(lineStart(file, file.find_first_not_of(" \t\r\n", at)));
}

int textStart(const std::string& file) {
  return file.starts_with("\xEF\xBB\xBF") ? 3 : 0;
}

std::string withLineEndsOf(const std::string& file, const std::string& text) {
  const size_t end = file.find('\n');
  return end != none && end > 0 && file[end - 1] == '\r' ? replaceAll(text, "\n", "\r\n") : text;
}

} // namespace espalier
