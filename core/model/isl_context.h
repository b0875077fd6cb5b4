#pragma once

#include "core/model/cancel.h"

#include <isl/cpp.h>

#include <functional>

namespace espalier {

/// The calling thread's isl context. No isl object may pass to another thread.
isl::ctx islContext();

/// Runs `work`, and stops its isl calls when asked to or after `seconds`, with Cancelled or
/// TimedOut. Any other failure of isl becomes an Error. Calls may nest.
void runLimited(const Cancel& cancel, double seconds, const std::function<void()>& work);

} // namespace espalier
