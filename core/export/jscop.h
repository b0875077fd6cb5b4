#pragma once

#include "core/load/input.h"
#include "core/model/state.h"

namespace espalier {

struct JscopFiles {
  StoredFile schedule; ///< Under the name that Polly's importer looks for.
  StoredFile module;   ///< The IR that it fits.
  StoredFile command;  ///< The opt command that applies it, from their folder.
};

/// Throws Error, which names the step, if it did more between the two states than reorder.
void requireReordering(const State& before, const std::string& step, const State& after);

/// The order of `state` for Polly's importer. `description` is one of the input's regions. With a
/// `warning`, the schedule is written even if Polly finds it illegal.
JscopFiles exportJscop(const Input& input, const RegionDescription& description, const State& state,
                       const std::string& warning, const Cancel& cancel);

} // namespace espalier
