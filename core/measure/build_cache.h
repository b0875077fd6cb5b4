#pragma once

// Compiles on an executor's machine, and keeps the results there for later runs of the program.

#include "core/measure/build_job.h"
#include "core/model/cancel.h"

namespace espalier {

class Executor;

/// Runs the jobs that are not in the cache, several at a time. A cached file is used only if it is
/// whole, and nothing that went into it has changed. Throws RunError with the compiler's message.
std::vector<Built> buildAll(const Executor& executor, const std::vector<BuildJob>& jobs,
                            const Cancel& cancel);

} // namespace espalier
