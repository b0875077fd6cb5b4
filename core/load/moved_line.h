#pragma once

#include "core/load/input.h"

namespace espalier {

/// The line that picks the same nest in an edited `text` as Input::line did in `before`.
int lineAfterEdit(const Input& before, const std::string& text);

} // namespace espalier
