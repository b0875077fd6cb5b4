#pragma once

#include "core/model/pragma.h"

#include <clang/Basic/TokenKinds.h>

#include <optional>
#include <span>

namespace espalier::c {

/// A token of a pragma, after macros are expanded.
struct PragmaToken {
  clang::tok::TokenKind kind = clang::tok::unknown;
  std::string spelling;
  std::optional<long> value; ///< Of an integer literal.
};

/// Fills in the directives, or the fault, from the tokens after `#pragma`. A pragma that says
/// nothing about the order of iterations gets neither. Also fills in the construct, and sets
/// `nextOffset` to -1 for a directive that stands alone.
void readDirectives(std::span<const PragmaToken> tokens, SourcePragma& pragma);

} // namespace espalier::c
