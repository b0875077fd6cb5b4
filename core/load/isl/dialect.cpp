#include "core/load/isl/dialect.h"

#include <fmt/format.h>

#include <set>
#include <string_view>

namespace espalier::isltext {
namespace {

constexpr std::string_view openers = "([{";
constexpr std::string_view closers = ")]}";

bool holdsValue(const std::string& key) {
  static const std::set<std::string> keys = {"domain",
                                             "schedule",
                                             "options",
                                             "filter",
                                             "context",
                                             "guard",
                                             "extension",
                                             "expansion",
                                             "contraction",
                                             "reads",
                                             "writes",
                                             "dependences",
                                             "validity",
                                             "proximity",
                                             "coincidence",
                                             "condition",
                                             "conditional_validity"};
  return keys.contains(key);
}

class Masker {
public:
  Masker(const Source& source, const std::string& text, std::size_t offset)
      : source_(source), text_(text), offset_(offset), result_{text} {}

  Masked run() {
    for (std::size_t position = 0; position < text_.size();)
      position = step(position);
    return std::move(result_);
  }

private:
  /// Handles what starts at `position`, and returns where that ends.
  std::size_t step(std::size_t position) {
    const char character = text_[position];
    const char previous = position == 0 ? '\n' : text_[position - 1];
    const bool startsToken = std::string_view(" \t\n{[,:").find(previous) != std::string_view::npos;
    if (character == '\t')
      result_.yaml[position] = ' ';
    if (character == '#' && startsToken)
      return blank({position, endOfLine(text_, position)});
    if (character == '"' && startsToken)
      return closingQuote(position) + 1;
    if (character == '\'' && startsToken)
      return std::min(text_.find('\'', position + 1), text_.size()) + 1;
    if ((character == '|' || character == '>') && position > 1 &&
        text_.compare(position - 2, 2, ": ") == 0)
      return endOfBlock(position);
    if (!isNameCharacter(character))
      return position + 1;
    const std::size_t end = endOfName(text_, position);
    if (text_[end] == ':' && holdsValue(text_.substr(position, end - position)))
      return value(end + 1);
    return end;
  }

  /// A block of text goes on while lines are indented more than the one that opens it.
  std::size_t endOfBlock(std::size_t opening) const {
    const auto indentAt = [&](std::size_t position) {
      const std::size_t start = text_.rfind('\n', position) + 1;
      return skipSpace(text_, start) - start;
    };
    const std::size_t outer = indentAt(opening);
    std::size_t end = endOfLine(text_, opening);
    for (std::size_t next = skipSpace(text_, end); next < text_.size() && indentAt(next) > outer;
         next = skipSpace(text_, end))
      end = endOfLine(text_, next);
    return end;
  }

  std::size_t value(std::size_t afterColon) {
    const std::size_t begin = skipSpace(text_, afterColon);
    const bool quoted = text_[begin] == '"';
    if (!quoted && openers.find(text_[begin]) == std::string_view::npos)
      return afterColon;
    if (begin == afterColon)
      source_.fail(offset_ + begin, "a space must follow the colon");
    const std::size_t end =
        quoted ? closingQuote(begin) + 1 : endOfValue(source_, text_, offset_, begin);
    if (!quoted && text_[end] == '"')
      source_.fail(offset_ + begin, "the opening quote is missing");
    blank({afterColon, end});
    result_.yaml[begin] = result_.yaml[end - 1] = '"';
    result_.values[begin] = quoted ? Range{begin + 1, end - 1} : Range{begin, end};
    return end;
  }

  /// A string that runs on to the opening quote of a later key's value has lost its own.
  std::size_t closingQuote(std::size_t opening) const {
    std::size_t position = opening + 1;
    while (position < text_.size() && text_[position] != '"')
      position += text_[position] == '\\' ? 2 : 1;
    if (position < text_.size()) {
      const std::size_t last = text_.find_last_not_of(" \t", position - 1);
      if (text_[last] != ':' || last + 1 == position || !opensValue(position + 1))
        return position;
    }
    source_.fail(offset_ + opening, "the closing quote of this string is missing");
  }

  bool opensValue(std::size_t position) const {
    return isNameCharacter(text_[position]) ||
           openers.find(text_[position]) != std::string_view::npos;
  }

  std::size_t blank(Range range) {
    for (std::size_t position = range.begin; position < range.end; ++position)
      if (text_[position] != '\n')
        result_.yaml[position] = ' ';
    return range.end;
  }

  const Source& source_;
  const std::string& text_;
  std::size_t offset_;
  Masked result_;
};

std::size_t endOfBrackets(const Source& source, const std::string& text, std::size_t offset,
                          std::size_t begin) {
  std::vector<std::size_t> open;
  int pieces = 1;
  for (std::size_t position = begin; position < text.size() && text[position] != '"'; ++position) {
    const char character = text[position];
    if (character == '#')
      position = endOfLine(text, position);
    else if (character == ';' && ++pieces > maxPieces)
      source.fail(offset + begin,
                  fmt::format("this has more than the limit of {} parts", maxPieces));
    else if (openers.find(character) != std::string_view::npos)
      open.push_back(position);
    else if (const std::size_t kind = closers.find(character); kind != std::string_view::npos) {
      if (text[open.back()] != openers[kind])
        source.fail(offset + position,
                    fmt::format("'{}' does not match the '{}' at line {}, column {}", character,
                                text[open.back()], source.line(offset + open.back()),
                                source.column(offset + open.back())));
      open.pop_back();
      if (open.empty())
        return position + 1;
    }
    if (open.size() > maxBrackets)
      source.fail(offset + position,
                  fmt::format("brackets are nested deeper than the limit of {}", maxBrackets));
  }
  source.fail(offset + open.back(), fmt::format("this '{}' is never closed", text[open.back()]));
}

} // namespace

Masked mask(const Source& source, const std::string& text, std::size_t offset) {
  return Masker(source, text, offset).run();
}

std::size_t endOfValue(const Source& source, const std::string& text, std::size_t offset,
                       std::size_t position) {
  while (true) {
    position = skipSpace(text, endOfName(text, position)); // A band's functions may have a name.
    if (openers.find(text[position]) == std::string_view::npos)
      source.fail(offset + position, "expected a set or a map in isl's notation: { S[i] ... }");
    const std::size_t end = endOfBrackets(source, text, offset, position);
    position = skipSpace(text, end);
    if (text.compare(position, 2, "->") != 0)
      return end;
    position = skipSpace(text, position + 2);
  }
}

} // namespace espalier::isltext
