#pragma once

// Breaking long lines.

#include "core/model/expr_text.h"

namespace espalier {

/// A logical line of C, with the places at which it may be broken.
class Line {
public:
  Line() = default;
  explicit Line(std::vector<Fragment> fragments) : fragments_(std::move(fragments)) {}

  Line& operator<<(const std::string& text);
  Line& operator<<(const Line& more);
  /// Adds `text` and a space, after which is the best place for a break.
  Line& gap(const std::string& text);

  /// The same, but if the line is too long it is broken at every such place.
  Line& listGap(const std::string& text);

  std::string text() const;
  /// Each line takes as much as fits `width`, and ends at the loosest operator that it can. Later
  /// lines are indented by two more levels. With a width of 0 there is one line.
  std::vector<std::string> wrapped(const std::string& margin, const std::string& indent,
                                   int width) const;

private:
  std::vector<Fragment> fragments_{1};
};

/// The columns that white space takes.
int columnsOf(const std::string& margin);

/// A block comment, whatever the text holds. Its lines are kept, and long ones broken at spaces.
std::vector<std::string> commentLines(const std::string& text, int width);

} // namespace espalier
