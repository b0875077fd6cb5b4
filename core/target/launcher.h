#pragma once

#include "core/model/cancel.h"
#include "core/target/executor.h"
#include "core/target/run_settings.h"

namespace espalier {

/// The machine that a launcher such as `ssh node7` or `srun -N1` runs programs on, or with an empty
/// launcher this one. It needs Linux and a C compiler. All its files, the cache folder included,
/// and all its processes end with the executor, even if Espalier is killed. Throws Error, or
/// Cancelled; later calls may throw ConnectionLost.
std::shared_ptr<const Executor> launchExecutor(const std::string& launcher,
                                               const Cancel& cancel = {});

/// `settings` for the machines of these launchers. If `anyCompiler`, and the first machine lacks
/// the settings' compiler, they get the one that it has.
RunSettings withLaunchers(RunSettings settings, const std::vector<std::string>& launchers,
                          bool anyCompiler, const Cancel& cancel = {});

} // namespace espalier
