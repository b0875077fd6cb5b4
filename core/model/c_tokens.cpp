#include "core/model/c_tokens.h"

#include <algorithm>
#include <array>
#include <cctype>

namespace espalier {
namespace {

bool isDigit(char c) {
  return c >= '0' && c <= '9';
}

bool isNamePart(char c) {
  const auto byte = static_cast<unsigned char>(c);
  return std::isalnum(byte) != 0 || c == '_' || c == '$' || byte >= 0x80;
}

/// The length of the comment or white space that `rest` starts with.
std::size_t blankLength(std::string_view rest) {
  if (rest.starts_with("//"))
    return std::min(rest.find('\n'), rest.size());
  if (rest.starts_with("/*"))
    return std::min(rest.find("*/", 2), rest.size() - 2) + 2;
  return std::isspace(static_cast<unsigned char>(rest[0])) != 0 ? 1 : 0;
}

std::pair<Token::Kind, std::size_t> firstToken(std::string_view rest) {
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
    while (length < rest.size() && rest[length] != rest[0])
      length += rest[length] == '\\' ? 2 : 1;
    return {Token::Kind::Other, std::min(length + 1, rest.size())};
  }
  static constexpr std::array<std::string_view, 21> operators = {
      "<<=", ">>=", "->", "++", "--", "<<", ">>", "<=", ">=", "==", "!=",
      "&&",  "||",  "+=", "-=", "*=", "/=", "%=", "&=", "|=", "^="};
  const auto* found =
      std::ranges::find_if(operators, [&](std::string_view op) { return rest.starts_with(op); });
  return {Token::Kind::Other, found == operators.end() ? 1 : found->size()};
}

} // namespace

std::vector<Token> tokenize(std::string_view code) {
  std::vector<Token> tokens;
  for (std::size_t at = 0; at < code.size();) {
    if (const std::size_t blank = blankLength(code.substr(at)); blank > 0) {
      at += blank;
      continue;
    }
    auto [kind, length] = firstToken(code.substr(at));
    if (kind == Token::Kind::Name && !tokens.empty() &&
        (tokens.back().text == "." || tokens.back().text == "->"))
      kind = Token::Kind::Member;
    tokens.push_back(
        {kind, code.substr(at, length), {static_cast<int>(at), static_cast<int>(at + length)}});
    at += length;
  }
  return tokens;
}

std::set<std::string> namesIn(std::string_view code) {
  std::set<std::string> names;
  for (const Token& token : tokenize(code))
    if (token.kind == Token::Kind::Name)
      names.emplace(token.text);
  return names;
}

bool isFloating(std::string_view type) {
  return std::ranges::any_of(
      std::array{"float", "double", "Float", "fp16", "bf16"},
      [&](std::string_view word) { return type.find(word) != std::string_view::npos; });
}

} // namespace espalier
