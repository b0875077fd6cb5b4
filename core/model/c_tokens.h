#pragma once

#include "core/model/description.h"

#include <set>
#include <string>
#include <string_view>
#include <vector>

namespace espalier {

struct Token {
  enum class Kind {
    Name,   ///< A variable, function, macro or keyword.
    Member, ///< A name after . or ->
    Number,
    Other,
  };
  Kind kind = Kind::Other;
  std::string_view text;
  Span span;
};

/// The tokens of C text, without its comments.
std::vector<Token> tokenize(std::string_view code);

/// The text of its Name tokens.
std::set<std::string> namesIn(std::string_view code);

inline bool contains(const Span& outer, const Span& inner) {
  return outer.begin <= inner.begin && inner.end <= outer.end;
}

/// For a C type without typedefs.
bool isFloating(std::string_view type);

} // namespace espalier
