#include "core/print/text.h"

#include <algorithm>

namespace espalier {

std::vector<std::string> linesOf(std::string_view text) {
  std::vector<std::string> lines;
  while (!text.empty()) {
    const size_t end = std::min(text.find('\n'), text.size());
    std::string_view line = text.substr(0, end);
    if (line.ends_with('\r'))
      line.remove_suffix(1);
    lines.emplace_back(line);
    text.remove_prefix(std::min(end + 1, text.size()));
  }
  return lines;
}

std::string stringLiteral(std::string_view text) {
  const std::string escaped = replaceAll(replaceAll(std::string(text), "\\", "\\\\"), "\"", "\\\"");
  return '"' + replaceAll(replaceAll(escaped, "\r", "\\r"), "\n", "\\n") + '"';
}

int textStart(std::string_view file) {
  return file.starts_with("\xEF\xBB\xBF") ? 3 : 0;
}

std::string withLineEndsOf(std::string_view file, const std::string& text) {
  const size_t end = file.find('\n');
  const bool crlf = end != std::string_view::npos && end > 0 && file[end - 1] == '\r';
  return crlf ? replaceAll(text, "\n", "\r\n") : text;
}

std::string replaceAll(std::string text, std::string_view from, std::string_view to) {
  for (size_t at = text.find(from); at != std::string::npos; at = text.find(from, at + to.size()))
    text.replace(at, from.size(), to);
  return text;
}

} // namespace espalier
