#pragma once

// Small operations on plain text.

#include <string>
#include <string_view>
#include <vector>

namespace espalier {

/// The lines of `text`, without their line ends, be those LF or CRLF.
std::vector<std::string> linesOf(std::string_view text);

/// `text` as a C string literal.
std::string stringLiteral(std::string_view text);

/// The position after any byte order mark.
int textStart(std::string_view file);

/// `text`, whose lines end in LF, with the line ends that `file` has.
std::string withLineEndsOf(std::string_view file, const std::string& text);

std::string replaceAll(std::string text, std::string_view from, std::string_view to);

} // namespace espalier
