#include "core/frontend/c/layout.h"

#include <clang/Basic/SourceManager.h>

namespace espalier::c {
namespace {

constexpr size_t none = std::string::npos;
constexpr std::string_view byteOrderMark = "\xEF\xBB\xBF";

std::vector<std::string> linesOf(StringRef text) {
  std::vector<std::string> lines;
  for (const StringRef line : llvm::split(text, '\n'))
    lines.push_back(line.rtrim('\r').str());
  return lines;
}

std::string marginOf(std::string_view line) {
  return std::string(line.substr(0, line.find_first_not_of(" \t")));
}

/// The usual limit that nearly all of the lines keep to.
int widthOf(std::string_view text) {
  const std::vector<std::string> lines = linesOf(text);
  for (const size_t width : {80, 100})
    if (llvm::count_if(lines, [&](const std::string& line) { return line.size() > width; }) <=
        std::ssize(lines) / 50)
      return static_cast<int>(width);
  return 120;
}

std::string stepOf(const std::vector<std::string>& lines, const std::string& margin) {
  for (const std::string& line : llvm::drop_begin(lines))
    if (const std::string inner = marginOf(line);
        inner != line && inner.size() > margin.size() && inner.starts_with(margin))
      return inner.substr(margin.size());
  return margin.starts_with('\t') ? "\t" : "  ";
}

std::vector<SourceLine> outdented(const std::vector<std::string>& lines,
                                  const std::string& margin) {
  std::vector<SourceLine> result;
  bool continued = false;
  for (std::string line : lines) {
    const std::string own = marginOf(line);
    // Tabs that follow a margin of spaces stand for eight columns, as in files that mix the two.
    if (!continued && !margin.empty() && margin.find('\t') == none)
      line = std::string(own.size() + 7 * llvm::count(own, '\t'), ' ') + line.substr(own.size());
    const bool fixed = continued || line.starts_with('#');
    continued = line.ends_with('\\');
    result.push_back(
        {!fixed && line.starts_with(margin) ? line.substr(margin.size()) : line, fixed});
  }
  return result;
}

} // namespace

FileLayout::FileLayout(const Unit& unit)
    : unit_(unit), lineUses_(unit), width_(widthOf(unit.text)) {
  const size_t firstEnd = unit.text.find('\n');
  lineEnd_ = firstEnd != none && firstEnd > 0 && unit.text[firstEnd - 1] == '\r' ? "\r\n" : "\n";
  std::set<std::string> reserved = unit.preprocessing->userMacros;
  int directive = -1;
  unit.forEachToken({0, static_cast<int>(unit.text.size())}, [&](Span span, bool startsLine) {
    const StringRef text = unit.slice(span);
    const int position = static_cast<int>(words_.size());
    if (startsLine)
      directive = text == "#" ? position : -1;
    words_.push_back({span, directive});
    if (directive == position)
      directives_.push_back(position);
    if (text.starts_with_insensitive("espalier_") ||
        (position == directive + 2 && inDirective(position, {"define"})))
      reserved.insert(text.str());
  });
  for (const Decl* declared : unit.context.getTranslationUnitDecl()->decls()) {
    if (declared->isImplicit() || unit.sources().isInSystemHeader(declared->getLocation()))
      continue;
    if (unit.inMainFile(declared->getLocation()))
      declarations_.push_back(declared);
    if (const auto* alias = dyn_cast<TypedefNameDecl>(declared))
      reserved.insert(alias->getNameAsString());
  }
  reserved_ = {reserved.begin(), reserved.end()};
  for (const Decl* declared : declarations_)
    declarationEnds_.insert(
        unit.offset(unit.sources().getExpansionRange(declared->getEndLoc()).getEnd()));
}

int FileLayout::wordAt(int offset) const {
  return static_cast<int>(
      llvm::partition_point(words_, [&](const Word& word) { return word.span.begin < offset; }) -
      words_.begin());
}

std::string_view FileLayout::textOf(int word) const {
  return word >= 0 && word < std::ssize(words_) ? unit_.slice(words_[word].span) : "";
}

bool FileLayout::inDirective(int word, std::initializer_list<std::string_view> start) const {
  int at = word >= 0 && word < std::ssize(words_) ? words_[word].directive : -1;
  if (at < 0)
    return false;
  return llvm::all_of(start, [&](std::string_view one) { return textOf(++at) == one; });
}

int FileLayout::lineStart(int offset) const {
  const int start = offset == 0 ? 0 : static_cast<int>(unit_.text.rfind('\n', offset - 1) + 1);
  return start == 0 && unit_.text.starts_with(byteOrderMark) ? std::ssize(byteOrderMark) : start;
}

std::string FileLayout::marginAt(int offset) const {
  return marginOf(unit_.text.substr(lineStart(offset)));
}

/// Takes in a #pragma scop above the region and a #pragma endscop below, but not the comments.
void FileLayout::takeMarks(SourceLayout& layout) const {
  if (const int above = wordAt(layout.span.begin) - 1; inDirective(above, {"pragma", "scop"})) {
    const StringRef between = unit_.slice({words_[above].span.end, layout.span.begin});
    if (const size_t comment = between.find_first_not_of(" \t\r\n"); comment != none)
      layout.commentsAbove =
          llvm::join(linesOf(between.substr(between.rfind('\n', comment) + 1).rtrim()), "\n") +
          "\n";
    layout.span.begin = lineStart(words_[above].span.begin);
  }
  int below = wordAt(layout.span.end);
  while (textOf(below) == ";")
    ++below;
  if (inDirective(below, {"pragma", "endscop"})) {
    layout.commentsBelow = llvm::join(
        linesOf(StringRef(unit_.slice({layout.span.end, words_[below].span.begin})).rtrim()), "\n");
    layout.span.end = words_[below + 2].span.end;
  }
}

bool FileLayout::inBlock(int offset) const {
  int word = wordAt(offset) - 1;
  while (inDirective(word, {"pragma", "scop"}) || inDirective(word, {"pragma", "endscop"}))
    word = words_[word].directive - 1;
  return !inDirective(word, {}) && llvm::is_contained({"{", "}", ";"}, textOf(word));
}

/// clang does not count macros that expand to nothing, nor attributes that an #if leaves out.
int FileLayout::firstWordOf(const Decl* declared) const {
  const int begin = unit_.offset(declared->getBeginLoc());
  const auto later = declarationEnds_.lower_bound(begin);
  const int earlier = later == declarationEnds_.begin() ? 0 : wordAt(*std::prev(later)) + 1;
  int first = wordAt(begin);
  for (int word = first - 1; word >= earlier; --word) {
    if (!inDirective(word, {}) && llvm::is_contained({";", "{", "}"}, textOf(word)))
      break;
    if (!inDirective(word, {}))
      first = word;
    else if (inDirective(word, {"pragma", "omp", "declare"}))
      first = words_[word].directive;
  }
  return first;
}

/// The word, or else the outermost #if that is around it and not around the word `kept`.
int FileLayout::outsideConditionals(int word, int kept) const {
  std::vector<int> open;
  int outermost = word;
  for (const int at : directives_) {
    if (at > kept)
      break;
    if (textOf(at + 1).starts_with("if")) {
      open.push_back(at);
    } else if (textOf(at + 1) == "endif" && !open.empty()) {
      if (open.back() < word && at > word)
        outermost = open.back();
      open.pop_back();
    }
  }
  return outermost;
}

/// Where whole lines can go before a word, and before the comment that describes it.
int FileLayout::placeBefore(int word) const {
  const int begin = words_[word].span.begin;
  const int after = word == 0 ? lineStart(0) : words_[word - 1].span.end;
  const StringRef between = unit_.slice({after, begin});
  // Comments that a blank line parts from it are not its own.
  if (const size_t blank = between.rfind("*/" + lineEnd_ + lineEnd_); word == 0)
    return blank == none
               ? after
               : lineStart(
                     after +
                     static_cast<int>(
                         StringRef(unit_.text).substr(after).find_first_not_of("\r\n", blank + 2)));
  const auto [rest, later] = between.split('\n');
  if (rest.size() == between.size() || (rest.contains("/*") && !rest.contains("*/")))
    return begin;
  return lineStart(begin - static_cast<int>(later.ltrim().size()));
}

/// The first word after each later #else, #elif and #endif of the conditionals around a word.
std::vector<int> FileLayout::wordsAfterBranches(int word) const {
  std::vector<int> found;
  for (int at = word, inner = 0; at < std::ssize(words_); ++at) {
    const std::string_view name = words_[at].directive == at ? textOf(at + 1) : "";
    if (inner == 0 && (name.starts_with("el") || name == "endif")) {
      int next = at;
      while (next < std::ssize(words_) && words_[next].directive == at)
        ++next;
      if (next < std::ssize(words_))
        found.push_back(next);
    } else {
      inner += name.starts_with("if") - (name == "endif");
    }
  }
  return found;
}

/// A build that leaves the region out skips its `#line` too, but counts its new lines.
void FileLayout::keepLineNumbers(RegionSource& source) const {
  const auto lineAt = [&](int offset) {
    return static_cast<int>(unit_.sources().getPresumedLineNumber(unit_.location(offset)));
  };
  SourceLayout& layout = source.layout;
  const int next = wordAt(layout.span.end);
  std::set<int> places = {layout.helpersAt, layout.functionsAt,
                          layout.endsLine ? placeBefore(next) : layout.span.end};
  for (const int word : wordsAfterBranches(next))
    places.insert(placeBefore(word));
  for (const int place : places)
    layout.lineMarks.push_back({place, lineAt(place)});
  if (lineUses_.within(source.span))
    source.original.insert(source.original.begin(),
                           {"#line " + std::to_string(lineAt(source.span.begin)), true});
}

void FileLayout::describe(RegionSource& source, const FunctionDecl* function, bool marked,
                          const std::string& text) const {
  SourceLayout& layout = source.layout = {
      .span = source.span, .width = width_, .externInline = source.layout.externInline};
  const int firstWord = wordAt(source.span.begin);
  int code = firstWord;
  while (inDirective(code, {}))
    ++code;
  layout.margin = marginAt(words_[code].span.begin);
  const std::vector<std::string> lines = linesOf(text);
  layout.step = stepOf(lines, layout.margin);
  source.original = outdented(lines, layout.margin);
  for (int word = firstWord, end = wordAt(source.span.end); word < end; ++word)
    source.annotated |=
        inDirective(word, {}) || (textOf(word) == ":" && textOf(word + 1) == "for") ||
        (word > firstWord &&
         StringRef(unit_.slice({words_[word - 1].span.end, words_[word].span.begin}))
             .contains('/'));

  const int start = lineStart(layout.span.begin);
  layout.startsLine = start + std::ssize(marginAt(start)) >= layout.span.begin;
  if (layout.startsLine)
    layout.span.begin = start;
  if (marked)
    takeMarks(layout);
  const int next = words_[wordAt(layout.span.end)].span.begin;
  layout.endsLine = StringRef(unit_.slice({layout.span.end, next})).contains('\n');
  if (!layout.endsLine)
    layout.span.end = static_cast<int>(unit_.text.find_first_not_of(" \t", layout.span.end));
  layout.inBlock = inBlock(layout.span.begin);

  layout.functionsAt = placeBefore(outsideConditionals(firstWordOf(function), firstWord));
  const int last = wordAt(unit_.offset(declarations_.back()->getEndLoc()));
  layout.helpersAt =
      std::min(layout.functionsAt,
               placeBefore(outsideConditionals(firstWordOf(declarations_.front()), last)));
  source.reserved = reserved_;
  if (lineUses_.within({0, static_cast<int>(unit_.text.size())}))
    keepLineNumbers(source);
}

} // namespace espalier::c
