#include "core/frontend/c/unit.h"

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

std::vector<Span> Unit::tokens(Span span) const {
  const FileID file = sources().getMainFileID();
  const StringRef buffer = sources().getBufferData(file);
  Lexer lexer(sources().getLocForStartOfFile(file), context.getLangOpts(), buffer.begin(),
              buffer.begin() + span.begin, buffer.end());
  std::vector<Span> found;
  Token token{};
  for (lexer.LexFromRawLexer(token); token.isNot(tok::eof); lexer.LexFromRawLexer(token)) {
    const int begin = offset(token.getLocation());
    if (begin >= span.end)
      break;
    found.push_back({begin, begin + static_cast<int>(token.getLength())});
  }
  return found;
}

} // namespace espalier::c
