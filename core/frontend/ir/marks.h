#pragma once

// While C is put together, control characters around each reference keep track of where it stands.

#include "core/frontend/ir/body.h"

namespace espalier::ir {

std::string marked(int touch, const std::string& text);

/// Takes the marks out.
Body unmarked(const std::string& text);

} // namespace espalier::ir
