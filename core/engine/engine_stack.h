#pragma once

namespace espalier {

/// For a thread that holds an Engine, as isl recurses deeply. Only the pages that are touched take
/// memory.
constexpr unsigned engineStackBytes = 512U << 20U;

} // namespace espalier
