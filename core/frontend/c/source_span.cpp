#include "core/frontend/c/source.h"

#include "core/frontend/c/constructs.h"

#include <clang/Lex/Lexer.h>
#include <fmt/format.h>

namespace espalier::c {
namespace {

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
                  "Write the loop out in this file, or load the file with --ir.", "macro"};
}

/// Whether the code means the same without the pragma, or it is a construct that
/// describeThreading judges.
bool isUnderstood(const std::string& pragma) {
  llvm::SmallVector<StringRef> words;
  llvm::SplitString(pragma, words, " \t(\")/\\");
  words.resize(std::max<size_t>(words.size(), 2));
  if (words[0] == "omp")
    return words[1].empty() || llvm::is_contained({"simd", "unroll", "tile", "interchange",
                                                   "reverse", "parallel", "for", "single", "master",
                                                   "masked", "barrier", "atomic", "critical"},
                                                  words[1]);
  return words[0] != "acc" && words[0] != "STDC" && !llvm::is_contained(words, "fp");
}

/// Those that say something of the loop after them.
bool attachesToLoop(const Directive& directive) {
  return directive.kind == Directive::Kind::Pragma &&
         !StringRef(directive.text).contains("diagnostic");
}

/// The offset past the last construct before the first item that stays outside the region: one that
/// stands alone, or one that has the region's only loop for its block.
int endOfOuterConstructs(int begin, const std::vector<PlacedConstruct>& constructs,
                         const Scope& scope) {
  int end = 0;
  for (const PlacedConstruct& construct : constructs)
    if (construct.pragma->offset < begin &&
        (!construct.statement ||
         (scope.items.size() == 1 && isLoop(construct.statement) && !construct.sharesLoop() &&
          construct->kind != Construct::Kind::Other)))
      end = construct.pragma->offset + 1;
  return end;
}

int withLeadingPragmas(Span span, const std::vector<PlacedConstruct>& constructs,
                       const Scope& scope) {
  int begin = span.begin;
  const int earliest = std::max(endOfEarlierCode(scope.items.front(), scope),
                                endOfOuterConstructs(begin, constructs, scope));
  // An #if may choose among several headers for the first loop, and end inside that loop.
  int open = 0;
  for (int depth = 0; const Directive& directive : scope.unit.directives)
    if (directive.offset >= span.begin && directive.offset < span.end) {
      depth += (directive.kind == Directive::Kind::EndIf) - (directive.kind == Directive::Kind::If);
      open = std::max(open, depth);
    }
  bool wanted = open > 0;
  for (const Directive& directive : llvm::reverse(scope.unit.directives)) {
    if (directive.offset >= begin)
      continue;
    if (directive.offset < earliest || directive.kind == Directive::Kind::Scop ||
        directive.kind == Directive::Kind::EndScop)
      break;
    open += (directive.kind == Directive::Kind::EndIf) - (directive.kind == Directive::Kind::If);
    wanted |=
        attachesToLoop(directive) || (directive.kind == Directive::Kind::If &&
                                      guardsPragmasOnly({directive.offset, begin}, scope.unit));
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
    open += (directive.kind == Directive::Kind::If) - (directive.kind == Directive::Kind::EndIf);
    if (directive.kind == Directive::Kind::Scop || directive.kind == Directive::Kind::EndScop)
      throw Refusal{fmt::format("the #pragma at line {} bounds a region inside it", line),
                    "Put #pragma scop and #pragma endscop around this loop.", "directive"};
    if (directive.kind == Directive::Kind::Definition)
      throw Refusal{fmt::format("line {} defines a macro or includes a file", line),
                    "Move that line before the loops.", "directive"};
    if (directive.kind == Directive::Kind::Pragma && !isUnderstood(directive.text))
      throw Refusal{fmt::format("the #pragma at line {} changes what the code does", line),
                    "Move it out of the loops.",
                    directive.text.starts_with("omp") ? "openmp" : "directive"};
    if (open < 0)
      break;
  }
  if (open != 0)
    throw Refusal{
        fmt::format("the preprocessor condition at line {} holds only a part of it", line),
        "Put whole statements between #if and #endif.", "directive"};
}

/// A directive that collapses loops needs them all as they are written.
void checkCollapse(const Scope& scope) {
  long depth = 0;
  for (const Stmt* node = scope.facts.parent(scope.items.front()); node;
       node = scope.facts.parent(node)) {
    if (!isLoop(node))
      continue;
    ++depth;
    for (const SourcePragma& pragma : scope.facts.pragmas)
      for (const LoopDirective& directive : pragma.directives)
        if (pragma.line != 0 && pragma.nextOffset == scope.unit.offset(node->getBeginLoc()) &&
            directive.collapse > depth)
          throw Refusal{
              fmt::format("the #pragma at line {} ties it to the loop around it", pragma.line),
              "Remove the collapse clause.", "openmp"};
  }
}

} // namespace

Span regionSpan(Scope& scope) {
  Span span{scope.unit.extent(scope.items.front()).begin,
            scope.unit.extent(scope.items.back()).end};
  checkMacroBorders(span, scope);
  span.begin =
      withLeadingPragmas(span, constructsIn(scope.function, scope.facts, scope.unit), scope);
  checkDirectives(span, scope);
  checkCollapse(scope);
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

bool bindsToTeam(Span span, const Unit& unit) {
  std::vector<StringRef> words;
  for (const Span token : unit.tokens(span))
    words.emplace_back(unit.slice(token));
  words.resize(words.size() + 2);
  for (size_t at = 0; at + 2 < words.size(); ++at)
    if (words[at] == "omp" && words[at + 1] != "simd" &&
        (words[at + 1] != "parallel" || words[at + 2] != "for"))
      return true;
  return false;
}

} // namespace espalier::c
