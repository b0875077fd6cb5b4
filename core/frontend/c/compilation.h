#pragma once

#include "core/frontend/c/source_file.h"

#include <clang/Basic/SourceLocation.h>

#include <optional>

namespace clang {
class ASTContext;
class FrontendAction;
class Preprocessor;
} // namespace clang

namespace espalier::c {

/// One run of clang over a file. Listeners are added to the preprocessor before run().
class Compilation {
public:
  /// `flags` replace those of the source. Throws InputError if they are not valid.
  Compilation(const SourceFile& source, const std::vector<std::string>& flags,
              clang::FrontendAction& action);

  /// One that only builds the syntax tree, and bears with old C.
  static Compilation forSyntax(const SourceFile& source);

  clang::ASTContext& context() const;
  clang::Preprocessor& preprocessor() const;

  /// Throws InputError with the compiler's messages.
  void run();

  const std::vector<Diagnostic>& diagnostics() const;
  /// The included files outside the compiler's standard folders, under the paths that found them.
  const std::vector<StoredFile>& headers() const;
  /// The file's position in headers(), if it is among them.
  std::optional<int> headerOf(clang::FileID file) const;

private:
  struct State;
  State& state_;
};

} // namespace espalier::c
