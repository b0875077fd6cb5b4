#include "core/frontend/ir/source_text.h"

#include <llvm/Support/Regex.h>

namespace espalier::ir {
namespace {

bool inWord(char letter) {
  return isAlnum(letter) || letter == '_';
}

/// The position after the string or character literal that starts at `at`.
size_t afterLiteral(const std::string& code, size_t at) {
  const char quote = code[at++];
  while (at < code.size() && code[at] != quote && code[at] != '\n')
    at += code[at] == '\\' ? 2 : 1;
  return std::min(at + 1, code.size());
}

bool startsLiteral(const std::string& code, size_t at) {
  return code[at] == '"' || (code[at] == '\'' && (at == 0 || !isDigit(code[at - 1])));
}

/// The position after the statement, or the head of a compound one, that starts at `at`.
size_t afterStatement(const std::string& code, size_t at) {
  const StringRef word = StringRef(code).substr(at).take_while(inWord);
  if (word == "else" || word == "do")
    return at + word.size();
  const bool head = is_contained({"for", "if", "while", "switch"}, word);
  for (int depth = 0; at < code.size();) {
    const char letter = code[at];
    if (depth <= 0 && (letter == '{' || letter == '}'))
      return at;
    at = startsLiteral(code, at) ? afterLiteral(code, at) : at + 1;
    depth += (letter == '(') - (letter == ')');
    if (depth <= 0 && letter == (head ? ')' : ';'))
      break;
  }
  return at;
}

} // namespace

SourceText::SourceText(std::string text, Language language)
    : language_(language), code_(std::move(text)) {
  for (size_t at = 0; at < code_.size(); ++at) {
    if (code_[at] == '\r' && code_[at + 1] != '\n')
      code_[at] = '\n';
    if (code_[at] == '\n')
      lineStarts_.push_back(at + 1);
  }
  if (code_.starts_with("\xEF\xBB\xBF"))
    code_.replace(0, 3, 3, ' ');
  if (!isFortran())
    blankComments();
  blankDirectives();
  if (isFortran())
    cutFortran();
  else
    cutStatements();
}

void SourceText::blankComments() {
  for (size_t at = 0; at < code_.size();) {
    const bool block = code_.compare(at, 2, "/*") == 0;
    if (!block && code_.compare(at, 2, "//") != 0) {
      at = startsLiteral(code_, at) ? afterLiteral(code_, at) : at + 1;
      continue;
    }
    const size_t close = code_.find(block ? "*/" : "\n", at + 2);
    const size_t end = close == std::string::npos ? code_.size() : close + (block ? 2 : 0);
    for (; at < end; ++at)
      code_[at] = code_[at] == '\n' ? '\n' : ' ';
  }
}

void SourceText::blankDirectives() {
  static const Regex pragma("^#[ \t]*pragma[ \t]+(end)?scop$");
  bool continued = false;
  for (const auto [index, start] : enumerate(lineStarts_)) {
    const StringRef whole =
        StringRef(code_).substr(start).take_until([](char letter) { return letter == '\n'; });
    const StringRef line = whole.trim();
    if (!continued && !line.starts_with("#"))
      continue;
    const int number = index + 1;
    if (SmallVector<StringRef, 2> parts; pragma.match(line, &parts)) {
      if (parts[1].empty())
        scops_.push_back({number, 0});
      else if (!scops_.empty())
        scops_.back().last = number;
    }
    continued = line.ends_with("\\");
    std::fill_n(code_.begin() + start, whole.size(), ' ');
  }
}

void SourceText::cutStatements() {
  for (size_t at = 0; (at = code_.find_first_not_of(" \t\r\n\f{}", at)) != std::string::npos;) {
    const size_t end = afterStatement(code_, at);
    statements_.push_back({static_cast<int>(at), static_cast<int>(end)});
    at = end;
  }
}

std::optional<Span> SourceText::statementAt(Place place) const {
  if (place.line < 1 || place.line > std::ssize(lineStarts_) || place.column < 1)
    return {};
  const int offset = lineStarts_[place.line - 1] + place.column - 1;
  const auto found = std::ranges::upper_bound(statements_, offset, {}, &Span::end);
  if (found == statements_.end() || found->begin > offset)
    return {};
  return *found;
}

int SourceText::lineAt(int offset) const {
  return std::ranges::upper_bound(lineStarts_, offset) - lineStarts_.begin();
}

std::string SourceText::wordsOf(Span span) const {
  SmallVector<StringRef> words;
  SplitString(StringRef(code_).slice(span.begin, span.end), words);
  return join(words, " ");
}

std::optional<SourceText::Quote> SourceText::quote(Place first, Place last) const {
  const std::optional<Span> from = statementAt(first);
  const std::optional<Span> to = statementAt(last);
  if (from && to && isFortran())
    return quoteFortran(*from, *to);
  if (!from || !to || code_[to->end - 1] != ';')
    return {};
  const StringRef code = StringRef(code_).slice(from->begin, to->end);
  std::string text = wordsOf({from->begin, to->end});
  for (size_t open = code.count('{'); open > code.count('}'); --open)
    text += " }";
  return Quote{text, {lineAt(from->begin), lineAt(to->end - 1)}};
}

bool SourceText::marked(Lines lines) const {
  return any_of(scops_,
                [&](Lines scop) { return scop.first < lines.last && lines.first < scop.last; });
}

} // namespace espalier::ir
