#include "core/load/isl/tokens.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cctype>

namespace espalier::isltext {
namespace {

bool isDigit(char c) {
  return c >= '0' && c <= '9';
}

bool isNamePart(char c) {
  return isNameCharacter(c) || c == '$' || static_cast<unsigned char>(c) >= 0x80;
}

/// The length of the comment, pragma or white space that `rest` starts with.
std::size_t blankLength(std::string_view rest, int position) {
  if (rest.starts_with("//") || rest.starts_with("#pragma") || rest.starts_with("#include"))
    return std::min(rest.find('\n'), rest.size());
  if (rest.starts_with("/*")) {
    const std::size_t end = rest.find("*/", 2);
    if (end == std::string_view::npos)
      throw SyntaxError{position, "this comment has no end"};
    return end + 2;
  }
  return rest.starts_with("\\\n") || std::isspace(static_cast<unsigned char>(rest[0])) != 0 ? 1 : 0;
}

std::pair<Token::Kind, std::size_t> firstToken(std::string_view rest, int position) {
  std::size_t length = 1;
  if (isDigit(rest[0]) || (rest[0] == '.' && rest.size() > 1 && isDigit(rest[1]))) {
    const auto signedExponent = [&] {
      return (rest[length] == '+' || rest[length] == '-') &&
             std::string_view("eEpP").find(rest[length - 1]) != std::string_view::npos;
    };
    while (length < rest.size() &&
           (isNamePart(rest[length]) || rest[length] == '.' || signedExponent()))
      ++length;
    return {Token::Kind::Number, length};
  }
  if (isNamePart(rest[0]))
    return {Token::Kind::Name, std::ranges::find_if_not(rest, isNamePart) - rest.begin()};
  if (rest[0] == '"' || rest[0] == '\'') {
    while (length < rest.size() && rest[length] != rest[0] && rest[length] != '\n')
      length += rest[length] == '\\' ? 2 : 1;
    if (length >= rest.size() || rest[length] != rest[0])
      throw SyntaxError{position, "this quote is not closed"};
    return {Token::Kind::Quoted, length + 1};
  }
  static constexpr std::array<std::string_view, 21> operators = {
      "<<=", ">>=", "->", "++", "--", "<<", ">>", "<=", ">=", "==", "!=",
      "&&",  "||",  "+=", "-=", "*=", "/=", "%=", "&=", "|=", "^="};
  const auto* found =
      std::ranges::find_if(operators, [&](std::string_view op) { return rest.starts_with(op); });
  return {Token::Kind::Punctuator, found == operators.end() ? 1 : found->size()};
}

} // namespace

Tokens::Tokens(std::string_view code, std::size_t most) {
  const int size = static_cast<int>(code.size());
  for (int at = 0; at < size;) {
    if (const std::size_t blank = blankLength(code.substr(at), at); blank > 0) {
      at += static_cast<int>(blank);
      continue;
    }
    if (tokens_.size() == most)
      throw SyntaxError{at, fmt::format("it passes the limit of {} tokens", most)};
    const auto [kind, length] = firstToken(code.substr(at), at);
    tokens_.push_back({kind, code.substr(at, length), {at, at + static_cast<int>(length)}});
    at = tokens_.back().span.end;
  }
  const int last = tokens_.empty() ? 0 : tokens_.back().span.end;
  tokens_.push_back({.span = {last, last}});
}

const Token& Tokens::peek(std::size_t ahead) const {
  return tokens_[std::min(next_ + ahead, tokens_.size() - 1)];
}

const Token& Tokens::take() {
  const Token& token = peek();
  next_ += token.kind == Token::Kind::End ? 0 : 1;
  return token;
}

bool Tokens::accept(std::string_view text) {
  const bool found = at(text);
  next_ += found ? 1 : 0;
  return found;
}

void Tokens::expect(std::string_view text) {
  if (!accept(text))
    unexpected(fmt::format("'{}'", text));
}

void Tokens::unexpected(const std::string& wanted) const {
  throw SyntaxError{peek().span.begin,
                    peek().kind == Token::Kind::End
                        ? fmt::format("expected {} at its end", wanted)
                        : fmt::format("expected {} before '{}'", wanted, peek().text)};
}

} // namespace espalier::isltext
