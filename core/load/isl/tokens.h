#pragma once

// The tokens of a statement's C text.

#include "core/load/isl/source.h"
#include "core/model/region_source.h"

#include <string_view>

namespace espalier::isltext {

/// What is wrong with a body, and at which of its bytes.
struct SyntaxError {
  int position = 0;
  std::string cause;
};

struct Token {
  enum class Kind { Name, Number, Quoted, Punctuator, End };
  Kind kind = Kind::End;
  std::string_view text;
  Span span;
};

/// Reads through the tokens of a text that outlives it. Comments, #pragma and #include are blank.
class Tokens {
public:
  /// Throws SyntaxError.
  explicit Tokens(std::string_view code, std::size_t most = maxBodyTokens);

  const Token& peek(std::size_t ahead = 0) const;
  bool at(std::string_view text, std::size_t ahead = 0) const { return peek(ahead).text == text; }
  const Token& take();
  /// Takes the next token if it is this one.
  bool accept(std::string_view text);
  void expect(std::string_view text);
  /// Where the last token that was taken ends.
  int end() const { return tokens_.at(next_ - 1).span.end; }
  /// Throws a SyntaxError: `wanted` should have come next.
  [[noreturn]] void unexpected(const std::string& wanted) const;

private:
  std::vector<Token> tokens_; ///< The last is the End.
  std::size_t next_ = 0;
};

} // namespace espalier::isltext
