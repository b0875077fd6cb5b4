#pragma once

// What to compile for a run: the driver, the region's glue, and each version as a shared library.

#include "core/emit/listing.h"
#include "core/load/input.h"
#include "core/measure/build_cache.h"
#include "core/measure/measurement.h"
#include "core/measure/places.h"

namespace espalier {

enum class Purpose {
  Verify, ///< Every operation is rounded as written, and integers wrap.
  Time,   ///< With the user's flags alone.
};

class BuildPlan {
public:
  /// The first two must outlive the plan. Throws Error if the compiler cannot build this input.
  BuildPlan(const Input& input, const RegionDescription& region, const RunSettings& settings);

  BuildJob driver() const;
  BuildJob glue(const std::vector<Place>& places) const;
  /// The user's own code. isl text has none: pass its original tree's code to `generated`.
  BuildJob original(Purpose purpose) const;
  BuildJob generated(const Listing& code, Purpose purpose) const;

  /// "clang 22.1.8 -O3 -march=native"
  std::string toolchain() const;

private:
  /// A library of `code`, placed where it sees all that the region sees.
  BuildJob library(const std::string& what, const std::string& code,
                   const std::vector<std::string>& flags) const;
  void addUserFiles(BuildJob& job, const std::string& code) const;
  std::vector<std::string> flagsFor(Purpose purpose) const;
  std::string callable(const std::string& body) const;

  const Input& input_;
  const RegionDescription& region_;
  Compiler compiler_;
  std::vector<std::string> flags_;
};

} // namespace espalier
