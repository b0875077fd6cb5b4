#pragma once

// Readings of the generated code. Both calls block, and follow the rules of the Engine.

#include "core/engine/engine.h"

namespace espalier {

/// Lines of a listing that run only what the main loops leave over.
struct Remainder {
  int first = 0; ///< Positions in Listing::lines.
  int last = 0;
  bool partialTiles = false; ///< Else they are the iterations that fill no whole vector.

  bool operator==(const Remainder&) const = default;
};

struct FoldedCode {
  Listing listing;                   ///< As Engine::code gives it.
  std::vector<Remainder> remainders; ///< In order; none is inside another.
};

FoldedCode foldedCode(Engine& engine, const Steps& steps, const RunSettings& settings,
                      const Cancel& cancel = {});

/// A node of the generated code, down to the operands of its expressions.
struct SyntaxRow {
  /// "for", "if", "block", "user"; for an expression its operation, as isl calls it: "add", "min".
  std::string kind;
  std::string part; ///< What it is to its parent: "init", "cond", "inc", or empty.
  std::string text;
  std::string type;      ///< Of an expression.
  std::string statement; ///< As in CodeLine.
  std::string loop;
  std::vector<SyntaxRow> children;

  bool isExpression() const { return !type.empty(); }
};

std::vector<SyntaxRow> syntaxTree(Engine& engine, const Steps& steps, const RunSettings& settings,
                                  const Cancel& cancel = {});

} // namespace espalier
