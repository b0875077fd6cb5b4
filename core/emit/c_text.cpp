#include "core/emit/c_text.h"

#include <cctype>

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

std::string indented(std::string_view text, std::string_view prefix) {
  std::string result;
  bool continued = false;
  for (const std::string& line : linesOf(text)) {
    if (!line.empty() && !line.starts_with('#') && !continued)
      result += prefix;
    result += line + '\n';
    continued = line.ends_with('\\');
  }
  return result;
}

size_t findIdentifier(std::string_view code, std::string_view name) {
  const auto inIdentifier = [&](size_t at) {
    if (at >= code.size())
      return false;
    const auto byte = static_cast<unsigned char>(code[at]);
    return std::isalnum(byte) != 0 || byte == '_' || byte >= 0x80;
  };
  size_t at = code.find(name);
  while (at != std::string_view::npos &&
         ((at > 0 && inIdentifier(at - 1)) || inIdentifier(at + name.size())))
    at = code.find(name, at + 1);
  return at;
}

std::string replaceIdentifier(std::string_view code, std::string_view name, std::string_view to) {
  std::string result;
  for (size_t at = 0; (at = findIdentifier(code, name)) != std::string_view::npos;
       code.remove_prefix(at + name.size()))
    result.append(code.substr(0, at)).append(to);
  return result.append(code);
}

std::string blockComment(const std::vector<std::string>& lines) {
  std::string text;
  for (const std::string& line : lines)
    text +=
        (text.empty() ? "/* " : "\n   ") + replaceAll(replaceAll(line, "*/", "* /"), "/*", "/ *");
  return text + " */\n";
}

std::string stringLiteral(std::string_view text) {
  const std::string escaped = replaceAll(replaceAll(std::string(text), "\\", "\\\\"), "\"", "\\\"");
  return '"' + replaceAll(replaceAll(escaped, "\r", "\\r"), "\n", "\\n") + '"';
}

std::string replaceAll(std::string text, std::string_view from, std::string_view to) {
  for (size_t at = text.find(from); at != std::string::npos; at = text.find(from, at + to.size()))
    text.replace(at, from.size(), to);
  return text;
}

std::string joinLines(const std::vector<std::string>& lines) {
  std::string text;
  for (const std::string& line : lines)
    text += line + '\n';
  return text;
}

} // namespace espalier
