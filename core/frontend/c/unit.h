#pragma once

#include "core/frontend/c/preprocessing.h"
#include "core/frontend/c/source_file.h"
#include "core/frontend/c/syntax.h"
#include "core/model/description.h"

#include <functional>
#include <map>
#include <set>
#include <string_view>

namespace espalier::c {

struct Translation;

/// A preprocessor directive of the user's file that is in force.
struct Directive {
  enum class Kind { Scop, EndScop, Pragma, If, EndIf, Definition };
  Kind kind;
  int offset;       ///< Where it starts.
  std::string text; ///< Of a pragma: its line from the word after "pragma".
};

/// A parsed file. Places inside macros count as the place where the macro is used.
struct Unit {
  ASTContext& context;
  std::string_view text;
  std::vector<Directive> directives; ///< In order.
  const Preprocessing* preprocessing = nullptr;
  /// The text of each `omp atomic` and `omp critical`, by the offset of the statement under it.
  std::map<int, std::string> exclusions;
  /// Those at the top level. For C++ they are the translations of its functions.
  std::vector<const Decl*> declarations;
  std::vector<const FunctionDecl*> functions; ///< Those whose loops are searched, in order.
  const Translation* cxx = nullptr;           ///< Set if the file is C++.

  /// As the user knows it.
  std::string nameOf(const FunctionDecl* function) const;
  const SourceManager& sources() const { return context.getSourceManager(); }
  bool inMainFile(SourceLocation place) const;
  int offset(SourceLocation place) const;
  SourceLocation location(int offset) const;
  std::string spelling(SourceLocation token) const;
  int line(const Stmt* node) const;
  int line(const Decl* declaration) const;
  int lineAt(int offset) const;
  Lines lines(const Stmt* node) const;
  /// The whole statement, with its semicolon and the whole of any macro at its ends.
  Span extent(const Stmt* statement) const;
  /// The text that is exactly this range, which a macro can make impossible.
  std::optional<Span> written(SourceRange range) const;
  /// The tokens in the span, without comments.
  std::vector<Span> tokens(Span span) const;
  void forEachToken(Span span, const std::function<void(Span, bool startsLine)>& visit) const;
  /// Its tokens on one line, with a space wherever it has any. None if it holds a directive, or a
  /// token that is split over lines.
  std::optional<std::string> lineOf(Span span) const;
  std::string_view slice(Span span) const { return text.substr(span.begin, span.end - span.begin); }
};

/// Parses the file, and hands it to `use` if it compiles. Returns the warnings and the headers.
/// Throws InputError with the compiler's messages.
FileDescription parse(const SourceFile& source, const std::function<void(const Unit&)>& use);

} // namespace espalier::c
