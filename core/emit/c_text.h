#pragma once

// Small operations on C text.

#include <algorithm>
#include <string>
#include <string_view>
#include <vector>

namespace espalier {

/// The lines of `text`, without their line ends, be those LF or CRLF.
std::vector<std::string> linesOf(std::string_view text);

/// `text` with `prefix` before each line that is not blank, a directive or a continuation.
std::string indented(std::string_view text, std::string_view prefix);

/// Where `name` first stands in `code` as a whole identifier, or npos.
size_t findIdentifier(std::string_view code, std::string_view name);

std::string replaceIdentifier(std::string_view code, std::string_view name, std::string_view to);

/// A block comment of these lines, whatever they hold, with a line end.
std::string blockComment(const std::vector<std::string>& lines);

/// `text` as a string literal.
std::string stringLiteral(std::string_view text);

std::string replaceAll(std::string text, std::string_view from, std::string_view to);

/// Adds those of `lines` that `to` lacks, in order.
template <typename Lines>
void addMissing(std::vector<std::string>& to, const Lines& lines) {
  for (const std::string& line : lines)
    if (std::find(to.begin(), to.end(), line) == to.end())
      to.push_back(line);
}

/// Each of `lines` with a line end.
std::string joinLines(const std::vector<std::string>& lines);

} // namespace espalier
