#pragma once

#include <string>
#include <vector>

namespace espalier {

struct CodeLine {
  std::string text;      ///< Indented, without its line end.
  std::string statement; ///< The statement that it runs, if any.
  std::string loop;      ///< The loop that it opens, if any, as a path: "/0/1:0".
  int within = -1; ///< The code::For::number of the innermost loop that it is a part of, or -1.
  long lanes = 0;  ///< If it opens a loop that is written in vectors: how many lanes they have.
};

/// A node of the generated code: a loop, a condition or a statement.
struct AstRow {
  std::string text;
  std::string statement; ///< As in CodeLine.
  std::string loop;
  int firstLine = 0; ///< Positions in Listing::lines.
  int lastLine = 0;
  std::vector<AstRow> children;
};

/// Printed C, and what each line of it is.
struct Listing {
  std::vector<CodeLine> lines;
  std::vector<AstRow> ast;

  std::string text() const;
  /// Adds lines that belong to no statement or loop.
  void add(const std::string& text);
  void add(const Listing& more);
};

} // namespace espalier
