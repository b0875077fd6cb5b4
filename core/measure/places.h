#pragma once

// The storage that a run must provide.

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
  Expr element; ///< As in ArrayInfo.
  int rank = 0;
  int variable = 0; ///< A position in RegionDescription::variables.
  Role role = Role::Input;
  std::string parameter;       ///< Its name, if it is one.
  std::string array;           ///< Its name, if it is one.
  std::optional<double> value; ///< From the file's own call.
  std::string contents;        ///< The user's expression.
  std::vector<Expr> pointers;  ///< Those that the driver must set on the way to `element`.
};

/// Whether it is such as `end - begin`. The driver then keeps that number in the place of `end`.
bool isPointerDistance(const Parameter& parameter);

/// Parameters first. Throws Error if `contents` names no array.
std::vector<Place> placesOf(const Program& original,
                            const std::map<std::string, std::string>& contents);

/// Whether `place` can be compared after running `program`, whose steps may have moved a dead
/// array. What only threads' own copies hold cannot be compared either.
Place::Role roleIn(const Program& program, const Place& place);

} // namespace espalier
