#pragma once

// The user's source between its file and an editor, which knows only characters and lines.

#include <QString>

#include <string>

namespace espalier {

/// The bytes as an editor holds them: decoded as UTF-8, with a line feed for each line end.
QString editableText(const std::string& bytes);

/// The bytes of `edited`, which began as editableText(original). A line that is still there keeps
/// its bytes and its line end. A changed one has the line end of the line that it came from, and
/// that line's bytes where they are not UTF-8.
std::string withEdits(const std::string& original, const QString& edited);

/// Writes into the file itself, so that it keeps its links, owner, permissions and attributes. It
/// first makes room for the text, and after a failure puts the old text back. Throws Error.
void overwrite(const std::string& path, const std::string& text);

} // namespace espalier
