#pragma once

// Records that are slow to find again, kept in the executor's cache folder between runs.

#include "core/target/executor.h"

namespace espalier {

/// A short name, fit for a file, that differs whenever one of the parts does.
std::string digest(const std::vector<std::string>& parts);

/// What `remember` was last given for the key. Empty if that is gone, or was damaged in any way.
std::optional<std::vector<std::string>> recall(const Executor& executor, const std::string& key);
void remember(const Executor& executor, const std::string& key,
              const std::vector<std::string>& record);

} // namespace espalier
