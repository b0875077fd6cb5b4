#pragma once

// What the reader refuses at once. All are far above real use; docs/c-input.md states them.

namespace espalier::c::limits {

constexpr long tokens = 5'000'000;         ///< In a file, with macros and headers expanded.
constexpr long expressionTokens = 100'000; ///< Between two of ; { }
constexpr long parserStack = 16L << 20;    ///< Bytes.
constexpr int syntaxDepth = 2'000;
constexpr int loopDepth = 24;
constexpr int statements = 2'000; ///< In a region.
constexpr int cases = 64;         ///< Pieces of one bound, condition or subscript.
constexpr int calls = 1'000;      ///< Calls followed for one statement.
constexpr int instantiations = 8; ///< Those of one template that are read.

} // namespace espalier::c::limits
