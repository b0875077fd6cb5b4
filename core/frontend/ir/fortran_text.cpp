// The part of SourceText that knows Fortran.

#include "core/frontend/ir/source_text.h"

#include <llvm/Support/Regex.h>

namespace espalier::ir {
namespace {

/// In fixed form, the column that marks a continuation, from 0, and the number of columns of code.
constexpr size_t markColumn = 5;
constexpr size_t fixedColumns = 72;

/// What a statement does to the nesting of blocks, given the patterns of their starts and ends.
int nesting(const std::string& statement, const Regex& opens, const Regex& closes) {
  return static_cast<int>(opens.match(statement)) - static_cast<int>(closes.match(statement));
}

} // namespace

/// Blanks comments and the marks of continuation lines on the way.
void SourceText::cutFortran() {
  const bool fixed = language_ == Language::FixedFortran;
  bool continued = false;
  char quote = 0;
  for (const size_t start : lineStarts_) {
    const size_t end = std::min(code_.find('\n', start), code_.size());
    const size_t first = code_.find_first_not_of(" \t\r", start);
    const bool marked = fixed ? first == start + markColumn && code_[first] != '0'
                              : first < end && code_[first] == '&';
    const bool remark = first >= end || (code_[first] == '!' && !marked) ||
                        (fixed && StringRef("cC*").contains(code_[start]));
    if (remark) {
      std::fill(code_.begin() + start, code_.begin() + end, ' ');
      continue;
    }
    if (marked)
      code_[first] = ' ';
    bool open = (fixed ? marked : continued) && !statements_.empty();
    quote = open ? quote : 0;
    continued = false;
    for (size_t at = start; at < end; ++at) {
      char& letter = code_[at];
      if ((!quote && letter == '!') || (fixed && at - start >= fixedColumns)) {
        std::fill(code_.begin() + at, code_.begin() + end, ' ');
      } else if (!quote && !fixed && letter == '&') {
        continued = true;
        letter = ' ';
      } else if (!quote && letter == ';') {
        open = false;
      } else if (!isSpace(letter)) {
        quote = letter == quote ? 0 : !quote && (letter == '"' || letter == '\'') ? letter : quote;
        if (!std::exchange(open, true))
          statements_.push_back({static_cast<int>(at)});
        statements_.back().end = at + 1;
      }
    }
  }
}

SourceText::Quote SourceText::quoteFortran(Span from, Span to) const {
  static const Regex opens("^([0-9]+ )?([a-z0-9_]+ ?: ?)?if ?\\(.*\\) ?then$", Regex::IgnoreCase);
  static const Regex closes("^([0-9]+ )?end ?if( .*)?$", Regex::IgnoreCase);
  std::vector<std::string> parts;
  int depth = 0;
  for (auto next = std::ranges::lower_bound(statements_, from.begin, {}, &Span::begin);
       next != statements_.end() && next->begin <= to.begin; ++next)
    depth += nesting(parts.emplace_back(wordsOf(*next)), opens, closes);
  parts.insert(parts.end(), std::max(depth, 0), "end if");
  return {join(parts, "; "), {lineAt(from.begin), lineAt(to.end - 1)}};
}

int SourceText::endOfDo(int line) const {
  static const Regex opens("^([0-9]+ )?([a-z0-9_]+ ?: ?)?do( ([0-9]*).*)?$", Regex::IgnoreCase);
  static const Regex closes("^([0-9]+ )?end ?do( .*)?$", Regex::IgnoreCase);
  if (!isFortran() || line < 1 || line > std::ssize(lineStarts_))
    return 0;
  std::vector<std::string> labels; // For each open loop that of its last statement, or "".
  for (auto next = std::ranges::upper_bound(statements_, lineStarts_[line - 1], {}, &Span::end);
       next != statements_.end(); ++next) {
    const std::string words = wordsOf(*next);
    const StringRef label = StringRef(words).take_while(isDigit);
    if (SmallVector<StringRef, 5> parts; opens.match(words, &parts))
      labels.push_back(parts[4].str());
    else if (!labels.empty() && labels.back().empty() && closes.match(words))
      labels.pop_back();
    while (!label.empty() && !labels.empty() && labels.back() == label)
      labels.pop_back();
    if (labels.empty())
      return lineAt(next->end - 1);
  }
  return 0;
}

} // namespace espalier::ir
