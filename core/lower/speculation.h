#pragma once

#include "core/model/program.h"

namespace espalier {

/// Whether a read that stands under a condition can be made without it, since the region touches
/// all its elements anyway, whatever the data are.
bool canAlwaysBeRead(const Program& program, const Access& read);

} // namespace espalier
