#pragma once

// A run of C++ verifies and times the reader's translation into C. This then calls the exported
// file itself, on objects that are made from the same data.

#include "core/measure/verifier.h"

namespace espalier {

/// Two versions of a C++ file in which the driver can call the region. See runtime/staging.h.
struct StagedFiles {
  std::string prologue; ///< What both need before their first line.
  std::string original;
  std::string exported;
  std::vector<std::string> failures; ///< Of the export's guard, as from traceTests.
};

/// Adds to a verified `result` what became of the export. It is no longer verified if only the
/// export gives other results. Throws RunError if only the export fails to build, or crashes.
void checkStaged(const StagedFiles& files, const BenchSetup& setup, Builder& builder,
                 TestData& data, const State& state, Measurement& result);

} // namespace espalier
