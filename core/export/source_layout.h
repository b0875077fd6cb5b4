#pragma once

// How a C file is laid out around a region, so that new code looks at home there.

#include "core/model/description.h"

#include <string>

namespace espalier {

struct RegionLayout {
  Span span;                 ///< The region, with the pragmas that belong to it.
  bool startsLine = false;   ///< The span starts at a line's start, and not after other code.
  bool endsLine = false;     ///< No other code follows the span on its line.
  bool inBlock = false;      ///< Several statements can stand here without braces.
  std::string margin;        ///< The indentation of the region's first line.
  std::string step;          ///< One more level.
  std::string commentsAbove; ///< Those between the pragmas and the region, as they stood.
  std::string commentsBelow;

  /// The region's own text without the margin.
  std::string outdented(const std::string& original) const;
  /// Unindented statements as they must be to replace the span.
  std::string placed(const std::string& code) const;
};

RegionLayout layoutOf(const std::string& file, const RegionDescription& region);

/// Where file-scope lines can go before a function, and before the comment that describes it.
int placeBefore(const std::string& file, Span function);

/// The position after any byte order mark.
int textStart(const std::string& file);

/// `text`, whose lines end in LF, with the line ends that `file` has.
std::string withLineEndsOf(const std::string& file, const std::string& text);

} // namespace espalier
