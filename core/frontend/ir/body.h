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
  Expr tree;
  /// For each Expr::reference in it, the positions of the touches that the node stands for: one, or
  /// the read and the write of a compound assignment. A touch may show in several nodes, or in
  /// none.
  std::vector<std::vector<int>> touches;
};

/// The statement as a tree that gives the same bits, if C can say what it does.
std::optional<Body> liftBody(int statement, const std::vector<Touch>& touches,
                             Vocabulary& vocabulary);

} // namespace espalier::ir
