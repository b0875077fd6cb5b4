#include "core/frontend/c/source.h"

#include "core/frontend/c/refusal.h"

#include <clang/Lex/Lexer.h>
#include <fmt/format.h>

namespace espalier::c {
namespace {

using Kind = Directive::Kind;

const Stmt* withoutAttributes(const Stmt* node) {
  const auto* attributed = dyn_cast<AttributedStmt>(node);
  return attributed ? withoutAttributes(attributed->getSubStmt()) : node;
}

/// The end of the code before the item, in the statement around it.
int endOfEarlierCode(const Stmt* item, const Scope& scope) {
  const Stmt* around = scope.facts.parent(item);
  const auto* block = dyn_cast<CompoundStmt>(around);
  const Stmt* earlier = nullptr;
  for (const Stmt* child : around->children()) {
    if (child == item)
      break;
    earlier = child ? child : earlier;
  }
  if (earlier)
    return block ? scope.unit.extent(earlier).end : scope.unit.offset(earlier->getEndLoc());
  return scope.unit.offset(around->getBeginLoc());
}

/// A macro must not hold both a part of the region and other code.
void checkMacroBorders(Span span, const Scope& scope) {
  const Unit& unit = scope.unit;
  const SourceLocation first = withoutAttributes(scope.items.front())->getBeginLoc();
  bool whole = unit.inMainFile(first) && unit.inMainFile(scope.items.back()->getEndLoc()) &&
               (first.isFileID() || Lexer::isAtStartOfMacroExpansion(first, unit.sources(),
                                                                     unit.context.getLangOpts()));
  for (const Stmt* node = scope.items.back(); whole && scope.facts.parent(node);
       node = scope.facts.parent(node)) {
    const Stmt* around = scope.facts.parent(node);
    if (isa<CompoundStmt, DoStmt>(around))
      whole = unit.offset(around->getEndLoc()) >= span.end;
    for (auto later = llvm::find(around->children(), node); ++later != around->child_end();)
      whole &= !*later || isa<NullStmt>(*later) || unit.offset(later->getBeginLoc()) >= span.end;
  }
  if (!whole)
    throw Refusal{"it is only a part of what a macro or an included file holds",
                  "Write the loop out in this file, or load the file with --ir."};
}

/// Whether the code means the same without the pragma.
bool isHint(const std::string& pragma) {
  llvm::SmallVector<StringRef> words;
  llvm::SplitString(pragma, words, " \t(\")");
  words.resize(std::max<size_t>(words.size(), 3));
  if (words[0] == "omp")
    return llvm::is_contained({"simd", "unroll", "tile", "interchange", "reverse"}, words[1]) ||
           (words[1] == "parallel" && words[2] == "for");
  return words[0] != "acc" && words[0] != "STDC" && !llvm::is_contained(words, "fp");
}

/// Those that say something of the loop after them.
bool attachesToLoop(const Directive& directive) {
  return directive.kind == Kind::Pragma && !StringRef(directive.text).contains("diagnostic");
}

int withLeadingPragmas(int begin, const Scope& scope) {
  const int earliest = endOfEarlierCode(scope.items.front(), scope);
  int open = 0;
  bool wanted = false;
  for (const Directive& directive : llvm::reverse(scope.unit.directives)) {
    if (directive.offset >= begin)
      continue;
    if (directive.offset < earliest || directive.kind == Kind::Scop ||
        directive.kind == Kind::EndScop)
      break;
    open += (directive.kind == Kind::EndIf) - (directive.kind == Kind::If);
    wanted |=
        attachesToLoop(directive) ||
        (directive.kind == Kind::If && guardsPragmasOnly({directive.offset, begin}, scope.unit));
    if (open < 0)
      break;
    if (wanted && open == 0) {
      begin = directive.offset;
      wanted = false;
    }
  }
  return begin;
}

void checkDirectives(Span span, Scope& scope) {
  int open = 0;
  int line = 0;
  for (const Directive& directive : scope.unit.directives) {
    if (directive.offset < span.begin || directive.offset >= span.end)
      continue;
    line = scope.unit.lineAt(directive.offset);
    open += (directive.kind == Kind::If) - (directive.kind == Kind::EndIf);
    if (directive.kind == Kind::Scop || directive.kind == Kind::EndScop)
      throw Refusal{fmt::format("the #pragma at line {} bounds a region inside it", line),
                    "Put #pragma scop and #pragma endscop around this loop."};
    if (directive.kind == Kind::Definition)
      throw Refusal{fmt::format("line {} defines a macro or includes a file", line),
                    "Move that line before the loops."};
    if (directive.kind == Kind::Pragma && !isHint(directive.text))
      throw Refusal{fmt::format("the #pragma at line {} changes what the code does", line),
                    "Remove it. The step `parallel` puts a loop on threads."};
    if (open < 0)
      break;
  }
  if (open != 0)
    throw Refusal{
        fmt::format("the preprocessor condition at line {} holds only a part of it", line),
        "Put whole statements between #if and #endif."};
}

/// A team of threads that runs the loop around it shares out or repeats this one.
void checkTeams(const Scope& scope) {
  for (const Stmt* node = scope.facts.parent(scope.items.front()); node && scope.facts.parent(node);
       node = scope.facts.parent(node)) {
    const int begin = scope.unit.extent(node).begin;
    const int earliest = endOfEarlierCode(node, scope);
    for (const Directive& directive : scope.unit.directives)
      if (directive.offset >= earliest && directive.offset < begin &&
          directive.text.starts_with("omp") && StringRef(directive.text).contains("collapse"))
        throw Refusal{fmt::format("the #pragma at line {} ties it to the loop around it",
                                  scope.unit.lineAt(directive.offset)),
                      "Remove the collapse clause."};
  }
}

} // namespace

Span regionSpan(Scope& scope) {
  Span span{scope.unit.extent(scope.items.front()).begin,
            scope.unit.extent(scope.items.back()).end};
  checkMacroBorders(span, scope);
  span.begin = withLeadingPragmas(span.begin, scope);
  checkDirectives(span, scope);
  checkTeams(scope);
  return span;
}

bool guardsPragmasOnly(Span span, const Unit& unit) {
  bool pragma = false;
  int line = 0;
  for (const Span token : unit.tokens(span)) {
    if (std::exchange(line, unit.lineAt(token.begin)) != unit.lineAt(token.begin) &&
        unit.slice(token) != "#")
      return false;
    pragma |= unit.slice(token) == "pragma";
  }
  return pragma;
}

} // namespace espalier::c
