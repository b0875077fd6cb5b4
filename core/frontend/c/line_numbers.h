#pragma once

// Code that can tell where it stands, by `__LINE__` and its kin. An export moves it, so new loops
// get the values that such macros had, and `#line` gives the user's own text its old numbers.

#include "core/frontend/c/unit.h"

namespace espalier::c {

/// Whether a macro in this text of the main file would expand to something else in another place.
bool dependsOnPlace(Span span, const Unit& unit);

/// Whether such a macro is used over several lines there. gcc and clang then count differently.
bool dependsOnCompiler(Span span, const Unit& unit);

/// The literal as it is spelt, but with `__FILE__` in the place of the name that this stood for.
/// None if no part of it is from that macro.
std::optional<std::string> withFileMacro(const StringLiteral* literal, const Unit& unit);

/// The places in the main file at which code may ask for its line, in this build or in another.
class LineUses {
public:
  explicit LineUses(const Unit& unit);

  bool within(Span span) const;

private:
  std::set<int> offsets_;
  bool anywhere_ = false; ///< Any call may do so, through a default argument.
};

} // namespace espalier::c
