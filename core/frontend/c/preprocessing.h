#pragma once

// What the preprocessor did in the user's own files.

#include "core/model/region_source.h"

#include <clang/Basic/SourceLocation.h>

#include <map>
#include <set>

namespace clang {
class IdentifierInfo;
class MacroInfo;
class Preprocessor;
} // namespace clang

namespace espalier::c {

/// An #if with its #elif and #else.
struct Conditional {
  clang::SourceLocation begin; ///< In the line of its #if.
  clang::SourceLocation end;
  /// The operands of an && that holds when the same branch is taken, or again none is.
  std::vector<std::string> outcome;
  std::set<std::string> names; ///< Those that the conditions mention.
  bool decided = false;        ///< A branch has been taken.
};

class Preprocessing {
public:
  /// Records what `preprocessor` does from now on. It must not outlive this.
  explicit Preprocessing(clang::Preprocessor& preprocessor);
  Preprocessing(const Preprocessing&) = delete;
  Preprocessing& operator=(const Preprocessing&) = delete;

  clang::Preprocessor& preprocessor;
  /// The macros that were expanded, by the place in a file where the outermost use starts.
  std::map<clang::SourceLocation, std::map<std::string, const clang::MacroInfo*>> expansions;
  /// Those of the places whose expansions hold `__LINE__` or `__COUNTER__`, and so would differ
  /// elsewhere. The line in the message of `assert` does not count.
  std::set<clang::SourceLocation> placeBound;
  std::vector<Conditional> conditionals;
  std::set<std::string> userMacros; ///< Defined outside the system's headers.
  std::set<std::string> threadPrivate;
  std::set<std::string> undefined; ///< The names after #undef.

  /// Whether these bytes of the main file are one use of a macro, with its arguments.
  bool isMacroUse(Span span) const { return uses_.contains({span.begin, span.end}); }
  /// The outermost use of a macro that holds this byte of the main file.
  std::optional<Span> useAround(int offset) const;
  /// Null where the name is no macro.
  const clang::MacroInfo* macroAt(const std::string& name, clang::SourceLocation place) const;

private:
  class Listener;
  std::set<std::pair<int, int>> uses_;
};

} // namespace espalier::c
