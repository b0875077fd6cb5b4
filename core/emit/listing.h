#pragma once

#include "core/model/description.h"

#include <string>
#include <vector>

namespace espalier {

struct CodeLine {
  std::string text;      ///< Indented, without its line end.
  std::string statement; ///< The statement that it runs, if any.
  std::string loop;      ///< The loop that it opens, if any, as a path: "/0/1:0".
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

/// The body of a loop, which can be moved into a function of these variables.
struct LoopBody {
  int firstLine = 0; ///< Positions in Listing::lines.
  int lastLine = 0;
  bool threaded = false; ///< The loop starts threads.
  std::vector<Variable> variables;
};

/// The region as C statements, which stand where the original stood, in a block of their own. They
/// declare their loop variables and temporaries, and are right wherever the assumptions hold.
struct Listing {
  std::vector<CodeLine> lines;
  std::vector<AstRow> ast;
  /// Lines that must precede the code at file scope: #include and #define.
  std::vector<std::string> preamble;
  std::vector<LoopBody> bodies; ///< In order; none lies within another.
  bool parallel = false;        ///< It starts threads.

  std::string text() const;
};

} // namespace espalier
