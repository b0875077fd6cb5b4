#pragma once

#include "core/lower/inspector.h"

namespace espalier {

/// The loops of an inspector whose statement has bounds from data. They read those bounds as the
/// original does. `note` makes the statements for one instance.
code::Block loopsWithinBounds(const Inspector& inspector,
                              const std::function<code::Block(const code::Instance&)>& note);

} // namespace espalier
