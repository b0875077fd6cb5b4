#pragma once

// What a build depends on besides its own files and arguments.

#include "core/measure/build_job.h"
#include "core/target/executor.h"

namespace espalier {

/// Makes the compiler print the job's code with every header included, and its own setup: its
/// version, and the flags after reading response files and resolving -march=native. The compiler
/// itself searches the headers each time, so a header counts by whatever way it is found, and so
/// does one that newly hides another.
std::vector<std::string> preprocessorArguments(const BuildJob& job);

/// Identifies all that is known to go into the job's output before it is linked. `preprocessed` is
/// from a call with preprocessorArguments in `folder`.
std::string buildKey(const Executor& executor, const BuildJob& job, const Ending& preprocessed,
                     const std::string& folder);

/// Makes the linker list the files that it reads on standard output.
inline constexpr const char* traceLinker = "-Wl,--trace";

/// The files outside `folder` that the linker listed in `trace`, and the paths at which a new
/// library would be found in place of one of them.
std::vector<std::string> linkerInputs(const Executor& executor, const BuildJob& job,
                                      const std::string& trace, const std::string& folder);

} // namespace espalier
