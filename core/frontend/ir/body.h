#pragma once

#include "core/frontend/ir/arrays.h"

namespace espalier::ir {

/// One access of a statement: to an element of an array, or to a value that Polly passes between
/// statements.
struct Touch {
  const Element* element = nullptr;
  polly::MemoryAccess* scalar = nullptr;
};

/// What the bodies of a region's statements share.
struct Vocabulary {
  Spaces& spaces;
  const Arrays& arrays;
  std::map<const polly::ScopArrayInfo*, std::string> scalars;
  Names names;                   ///< All that are in use.
  std::set<std::string> headers; ///< Those that the bodies need.
  std::set<std::string> typedefs;
};

struct Body {
  std::string text;
  /// Where the touches show in the text, by their position; one may show several times.
  std::vector<std::pair<int, Span>> references;
};

/// The statement as C that gives the same bits, if it has any.
std::optional<Body> liftBody(int statement, const std::vector<Touch>& touches,
                             Vocabulary& vocabulary);

} // namespace espalier::ir
