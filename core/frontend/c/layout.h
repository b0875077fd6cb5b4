#pragma once

// How the file is laid out around its regions.

#include "core/frontend/c/line_numbers.h"

namespace espalier::c {

class FileLayout {
public:
  explicit FileLayout(const Unit& unit);

  /// Fills the source's layout, its reserved names and its `original`, which is the lines of
  /// `text`.
  void describe(RegionSource& source, const FunctionDecl* function, bool marked,
                const std::string& text) const;

private:
  /// A token of the file, in code that is compiled or not.
  struct Word {
    Span span;
    int directive = -1; ///< The position of the `#` of its directive, if it is in one.
  };

  /// The position of the first word at or after an offset.
  int wordAt(int offset) const;
  std::string_view textOf(int word) const;
  /// Whether the word is in a directive that starts with these words.
  bool inDirective(int word, std::initializer_list<std::string_view> start) const;
  int lineStart(int offset) const;
  std::string marginAt(int offset) const;

  void takeMarks(SourceLayout& layout) const;
  bool inBlock(int offset) const;
  int firstWordOf(const Decl* declared) const;
  int outsideConditionals(int word, int kept) const;
  int placeBefore(int word) const;
  std::vector<int> wordsAfterBranches(int word) const;
  void keepLineNumbers(RegionSource& source) const;

  const Unit& unit_;
  LineUses lineUses_;
  std::vector<Word> words_;
  std::vector<const Decl*> declarations_; ///< Those at the top level of the main file.
  std::set<int> declarationEnds_;         ///< Their offsets.
  std::vector<int> directives_;           ///< The position of each `#` that starts one.
  std::vector<std::string> reserved_;
  std::string lineEnd_;
  int width_;
};

} // namespace espalier::c
