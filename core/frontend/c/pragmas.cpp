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

int offsetOf(const Preprocessor& preprocessor, SourceLocation place) {
  const SourceManager& sources = preprocessor.getSourceManager();
  return static_cast<int>(sources.getFileOffset(sources.getExpansionLoc(place)));
}

/// Gets every pragma of a namespace that the preprocessor does not act on itself.
class PragmaCollector : public PragmaHandler {
public:
  PragmaCollector(std::string space, std::vector<SourcePragma>& found)
      : space_(std::move(space)), found_(found) {}

  void HandlePragma(Preprocessor& preprocessor, PragmaIntroducer introducer,
                    Token& token) override {
    SourcePragma pragma{.line = lineOf(preprocessor, introducer.Loc),
                        .text = space_,
                        .offset = offsetOf(preprocessor, introducer.Loc)};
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
    if (tokens.empty() || pragma.text == "scop" || pragma.text == "endscop")
      return;
    readDirectives(tokens, pragma);
    if (pragma.line != 0 || pragma.construct.kind != Construct::Kind::None)
      found_.push_back(std::move(pragma));
  }

private:
  std::string space_;
  std::vector<SourcePragma>& found_;
};

class SkipMissingHeaders : public PPCallbacks {
  bool FileNotFound(StringRef) override { return true; }
};

/// A `parallel` whose whole block is a `for` is the same as `parallel for`.
void joinParallelAndFor(std::vector<SourcePragma>& stack) {
  for (std::size_t at = 1; at < stack.size(); ++at) {
    Construct& team = stack[at - 1].construct;
    Construct& loop = stack[at].construct;
    if (team.kind != Construct::Kind::Parallel || loop.kind != Construct::Kind::For)
      continue;
    for (const DataClause& clause : team.variables)
      if (std::ranges::count(loop.variables, clause.variable, &DataClause::variable) == 0)
        loop.variables.push_back(clause);
    llvm::append_range(loop.names, team.names);
    llvm::append_range(loop.listed, team.listed);
    loop.kind = Construct::Kind::ParallelFor;
    loop.teamClauses = team.teamClauses;
    loop.privateByDefault = team.privateByDefault;
    team = std::exchange(loop, {});
  }
}

} // namespace

std::vector<SourcePragma> readPragmas(const SourceFile& source) {
  Preprocessor& preprocessor = Compilation::forSyntax(source).preprocessor();
  std::vector<SourcePragma> waiting;
  for (const char* space : {"", "clang", "GCC"})
    preprocessor.AddPragmaHandler(space, new PragmaCollector(space, waiting));
  preprocessor.addPPCallbacks(std::make_unique<SkipMissingHeaders>());
  preprocessor.getDiagnostics().setSuppressAllDiagnostics(true);
  preprocessor.setPredefines(preprocessor.getPredefines() +
                             "#ifndef _OPENMP\n#define _OPENMP 201511\n#endif\n");
  preprocessor.EnterMainSourceFile();

  std::vector<SourcePragma> found;
  int lastLoop = 0;
  int lastOffset = -1;
  Token token{};
  for (long count = 0; token.isNot(tok::eof) && count < limits::tokens; ++count) {
    preprocessor.Lex(token);
    const bool isLoop = token.isOneOf(tok::kw_for, tok::kw_while, tok::kw_do);
    const int line = isLoop ? lineOf(preprocessor, token.getLocation()) : 0;
    const int offset = offsetOf(preprocessor, token.getLocation());
    joinParallelAndFor(waiting);
    for (SourcePragma& pragma : waiting) {
      Construct::Kind& kind = pragma.construct.kind;
      // In the middle of a macro, an offset does not tell which statement is meant.
      if (pragma.offset == lastOffset && kind != Construct::Kind::None)
        kind =
            kind == Construct::Kind::ParallelFor ? Construct::Kind::None : Construct::Kind::Other;
      if (pragma.nextOffset == 0) {
        pragma.nextOffset = offset;
        pragma.nextLine = line;
      }
      if (pragma.nextLine != 0 && line == lastLoop)
        pragma.fault = "its loop must be the first on its line";
      if (pragma.nextLine != 0 || kind != Construct::Kind::None)
        found.push_back(std::move(pragma));
    }
    waiting.clear();
    lastLoop = isLoop ? line : lastLoop;
    lastOffset = offset;
  }
  return found;
}

std::vector<SourcePragma> loopPragmas(std::vector<SourcePragma> pragmas) {
  std::erase_if(
      pragmas, [](const SourcePragma& pragma) { return pragma.line == 0 || pragma.nextLine == 0; });
  return pragmas;
}

} // namespace espalier::c
