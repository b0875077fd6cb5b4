#include "core/frontend/c/pragmas.h"

#include "core/frontend/c/compilation.h"
#include "core/frontend/c/pragma_clauses.h"
#include "core/frontend/c/size_limits.h"

#include <clang/Lex/Pragma.h>
#include <clang/Lex/Preprocessor.h>

namespace espalier::c {
namespace {

using namespace clang;

int lineOf(const Preprocessor& preprocessor, SourceLocation place) {
  const SourceManager& sources = preprocessor.getSourceManager();
  return sources.isWrittenInMainFile(sources.getExpansionLoc(place))
             ? static_cast<int>(sources.getExpansionLineNumber(place))
             : 0;
}

/// Gets every pragma of a namespace that the preprocessor does not act on itself.
class Collector : public PragmaHandler {
public:
  Collector(std::string space, std::vector<SourcePragma>& found)
      : space_(std::move(space)), found_(found) {}

  void HandlePragma(Preprocessor& preprocessor, PragmaIntroducer introducer,
                    Token& token) override {
    SourcePragma pragma{.line = lineOf(preprocessor, introducer.Loc), .text = space_};
    std::vector<PragmaToken> tokens;
    if (!space_.empty())
      tokens.push_back({tok::identifier, space_});
    for (; token.isNot(tok::eod) && std::ssize(tokens) < limits::expressionTokens;
         preprocessor.Lex(token)) {
      PragmaToken& own = tokens.emplace_back(token.getKind(), preprocessor.getSpelling(token));
      pragma.text += (token.hasLeadingSpace() && !pragma.text.empty() ? " " : "") + own.spelling;
      if (long value = 0; token.is(tok::numeric_constant) &&
                          !StringRef(own.spelling).rtrim("uUlL").getAsInteger(0, value))
        own.value = value;
    }
    if (pragma.line == 0 || tokens.empty() || pragma.text == "scop" || pragma.text == "endscop")
      return;
    readDirectives(tokens, pragma);
    found_.push_back(std::move(pragma));
  }

private:
  std::string space_;
  std::vector<SourcePragma>& found_;
};

class SkipMissingHeaders : public PPCallbacks {
  bool FileNotFound(StringRef) override { return true; }
};

} // namespace

std::vector<SourcePragma> readPragmas(const SourceFile& source) {
  Preprocessor& preprocessor = Compilation::forSyntax(source).preprocessor();
  std::vector<SourcePragma> waiting;
  for (const char* space : {"", "clang", "GCC"})
    preprocessor.AddPragmaHandler(space, new Collector(space, waiting));
  preprocessor.addPPCallbacks(std::make_unique<SkipMissingHeaders>());
  preprocessor.getDiagnostics().setSuppressAllDiagnostics(true);
  preprocessor.setPredefines(preprocessor.getPredefines() +
                             "#ifndef _OPENMP\n#define _OPENMP 201511\n#endif\n");
  preprocessor.EnterMainSourceFile();

  std::vector<SourcePragma> found;
  int lastLoop = 0;
  Token token{};
  for (long count = 0; token.isNot(tok::eof) && count < limits::tokens; ++count) {
    preprocessor.Lex(token);
    if (token.isOneOf(tok::kw_for, tok::kw_while, tok::kw_do)) {
      const int line = lineOf(preprocessor, token.getLocation());
      for (SourcePragma& pragma : waiting) {
        pragma.nextLine = line;
        if (line == lastLoop)
          pragma.fault = "its loop must be the first on its line";
        found.push_back(std::move(pragma));
      }
      lastLoop = line;
    }
    waiting.clear();
  }
  return found;
}

} // namespace espalier::c
