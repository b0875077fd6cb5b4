#pragma once

// The storage that a run must provide, and the C code through which the driver reaches it.

#include "core/measure/measurement.h"
#include "core/model/program.h"

namespace espalier {

/// A parameter, a scalar or an array, reached through one of the region's variables.
struct Place {
  enum class Role {
    Input,   ///< Must not change.
    Result,  ///< Must end up as the original leaves it.
    Scratch, ///< May end up as anything.
  };
  std::string label;
  std::string element; ///< As in ArrayInfo.
  int rank = 0;
  int variable = 0; ///< A position in RegionDescription::variables.
  Role role = Role::Input;
  std::string parameter;       ///< Its name, if it is one.
  std::string array;           ///< Its name, if it is one.
  std::optional<double> value; ///< From the file's own call.
  std::string contents;        ///< The user's expression.
  /// The starts of `element` that may be pointers, shortest first, and how many subscripts each
  /// has.
  std::vector<std::pair<std::string, int>> steps;
};

/// Parameters first. Throws Error if `contents` names no array.
std::vector<Place> placesOf(const Program& original,
                            const std::map<std::string, std::string>& contents);

/// Whether `place` can be compared after running `program`, whose steps may have moved a dead
/// array.
Place::Role roleIn(const Program& program, const Place& place);

/// Defines `espalier_glue` of runtime/glue.h, for these places.
std::string glueCode(const RegionDescription& region, const std::vector<Place>& places);

/// Defines `espalier_call`, which passes the driver's variables to `function`.
std::string entryCode(const RegionDescription& region, const std::string& function);

} // namespace espalier
