#pragma once

#include "core/frontend/ir/llvm.h"

namespace espalier::ir {

/// A place in a text, from 1; line 0 where unknown.
struct Place {
  int line = 0;
  int column = 0;
  auto operator<=>(const Place&) const = default;
};

/// Source code, cut into statements well enough to quote them.
class SourceText {
public:
  enum class Language { C, FreeFortran, FixedFortran }; ///< C++ counts as C.
  SourceText(std::string text, Language language);

  bool isFortran() const { return language_ != Language::C; }

  struct Quote {
    std::string text; ///< On one line, without comments.
    Lines lines;
  };
  /// The statements, and the heads of `if`, from the one at `first` to the one at `last`.
  std::optional<Quote> quote(Place first, Place last) const;

  /// Whether some of the lines stand between #pragma scop and #pragma endscop.
  bool marked(Lines lines) const;
  /// The last line of the Fortran DO loop or other statement that starts at the line; else 0.
  int endOfDo(int line) const;

private:
  void blankComments();
  void blankDirectives();
  void cutStatements();
  void cutFortran();
  std::string wordsOf(Span span) const;
  Quote quoteFortran(Span from, Span to) const;
  std::optional<Span> statementAt(Place place) const;
  int lineAt(int offset) const;

  Language language_;
  std::string code_; ///< The text, with spaces for comments and directives.
  std::vector<int> lineStarts_ = {0};
  std::vector<Span> statements_;
  std::vector<Lines> scops_;
};

} // namespace espalier::ir
