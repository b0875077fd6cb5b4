#pragma once

// Splits a file into the pieces that an excerpt keeps or cuts as a whole.

#include "core/model/description.h"

#include <clang/Basic/LangOptions.h>

#include <set>

namespace espalier::c {

/// A declaration at the top level of a file.
struct Declared {
  Span tokens; ///< Holds the start of each of its tokens, but not the semicolon.
  Lines lines;
  bool hasBody = false; ///< It ends with a brace, and needs no semicolon.
  bool isVariable = false;
  bool usedUnnamed = false; ///< Code can use it without naming it.
  std::set<std::string> names;
};

/// What clang saw in one file.
struct FileOutline {
  std::string name; ///< A header's path, which counts as a name that its #include mentions.
  std::vector<Declared> declarations;
  std::vector<Span> skipped; ///< By #if.
  /// The names in the code after macros are expanded, with the offsets where they come from.
  std::set<std::pair<int, std::string>> mentions;
};

struct Piece {
  int file = -1; ///< Or -1 for a flag.
  Span span;
  std::string flag;
  Lines lines; ///< Of a declaration.
  bool hasBody = false;
  bool isVariable = false;
  bool always = false; ///< It takes effect though nothing names it, as #include does.
  bool kept = false;
  std::set<std::string> declares;
  std::set<std::string> mentions;
  std::vector<int> needs; ///< The positions of the pieces that cannot be cut if this one is kept.

  /// Whether it is a declaration that holds one of these lines of file 0.
  bool holdsAny(const std::vector<int>& wanted) const;
};

void addPieces(int file, const std::string& text, const FileOutline& outline,
               const clang::LangOptions& language, std::vector<Piece>& pieces);

/// Adds a piece for each flag that is a -D or -U joined to its macro.
void addDefinitions(const std::vector<std::string>& flags, const clang::LangOptions& language,
                    std::vector<Piece>& pieces);

} // namespace espalier::c
