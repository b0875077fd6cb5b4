#include "core/frontend/c/unit.h"

#include "core/frontend/c/cxx/translation.h"

#include <clang/Basic/SourceManager.h>
#include <clang/Lex/Lexer.h>

namespace espalier::c {
namespace {

/// Whether a semicolon follows the last token of the statement's range.
bool lacksSemicolon(const Stmt* statement) {
  if (isa<CompoundStmt, DeclStmt, NullStmt>(statement))
    return false;
  if (!isa<ForStmt, WhileStmt, IfStmt, SwitchStmt, SwitchCase, LabelStmt, AttributedStmt>(
          statement))
    return true;
  const Stmt* last = nullptr;
  for (const Stmt* child : statement->children())
    last = child ? child : last;
  return lacksSemicolon(last);
}

} // namespace

std::string Unit::nameOf(const FunctionDecl* function) const {
  const auto* original = cxx ? cast_or_null<FunctionDecl>(cxx->original(function)) : nullptr;
  return original ? qualifiedName(original) : function->getNameAsString();
}

bool Unit::inMainFile(SourceLocation place) const {
  return sources().isWrittenInMainFile(sources().getExpansionLoc(place));
}

int Unit::offset(SourceLocation place) const {
  return static_cast<int>(sources().getFileOffset(sources().getExpansionLoc(place)));
}

int Unit::line(const Stmt* node) const {
  return static_cast<int>(sources().getExpansionLineNumber(node->getBeginLoc()));
}

int Unit::line(const Decl* declaration) const {
  return static_cast<int>(sources().getExpansionLineNumber(declaration->getLocation()));
}

int Unit::lineAt(int offset) const {
  return static_cast<int>(sources().getLineNumber(sources().getMainFileID(), offset));
}

Lines Unit::lines(const Stmt* node) const {
  const SourceLocation last = sources().getExpansionRange(node->getEndLoc()).getEnd();
  return {line(node), static_cast<int>(sources().getExpansionLineNumber(last))};
}

Span Unit::extent(const Stmt* statement) const {
  while (const auto* attributed = dyn_cast<AttributedStmt>(statement))
    statement = attributed->getSubStmt();
  SourceLocation last = sources().getExpansionRange(statement->getEndLoc()).getEnd();
  if (lacksSemicolon(statement))
    if (const auto next = Lexer::findNextToken(last, sources(), context.getLangOpts());
        next && next->is(tok::semi))
      last = next->getLocation();
  return {offset(statement->getBeginLoc()),
          offset(Lexer::getLocForEndOfToken(last, 0, sources(), context.getLangOpts()))};
}

std::optional<Span> Unit::written(SourceRange range) const {
  const CharSourceRange found = Lexer::makeFileCharRange(CharSourceRange::getTokenRange(range),
                                                         sources(), context.getLangOpts());
  if (found.isInvalid() || !inMainFile(found.getBegin()))
    return std::nullopt;
  return Span{offset(found.getBegin()), offset(found.getEnd())};
}

SourceLocation Unit::location(int offset) const {
  return sources().getLocForStartOfFile(sources().getMainFileID()).getLocWithOffset(offset);
}

std::string Unit::spelling(SourceLocation token) const {
  llvm::SmallString<32> buffer;
  return Lexer::getSpelling(sources().getSpellingLoc(token), buffer, sources(),
                            context.getLangOpts())
      .str();
}

void Unit::forEachToken(Span span, const std::function<void(Span, bool)>& visit) const {
  const StringRef buffer = sources().getBufferData(sources().getMainFileID());
  Lexer lexer(location(0), context.getLangOpts(), buffer.begin(), buffer.begin() + span.begin,
              buffer.end());
  Token token{};
  for (lexer.LexFromRawLexer(token); token.isNot(tok::eof); lexer.LexFromRawLexer(token)) {
    const int begin = offset(token.getLocation());
    if (begin >= span.end)
      break;
    visit({begin, begin + static_cast<int>(token.getLength())}, token.isAtStartOfLine());
  }
}

std::vector<Span> Unit::tokens(Span span) const {
  std::vector<Span> found;
  forEachToken(span, [&](Span token, bool) { found.push_back(token); });
  return found;
}

std::optional<std::string> Unit::lineOf(Span span) const {
  std::string line;
  int done = span.begin;
  for (const Span token : tokens(span)) {
    if (slice(token) == "#" || slice(token).find_first_of("\r\n") != std::string_view::npos)
      return std::nullopt;
    line += (token.begin > done ? " " : "") + std::string(slice(token));
    done = token.end;
  }
  return done < span.end ? line + " " : line;
}

} // namespace espalier::c
