#pragma once

// Code that stands before a nest in the project's own file, and shows each call to
// runtime/capturing.c.

#include "core/load/input.h"
#include "core/measure/places.h"

namespace espalier {

/// An array or scalar that a probe can record.
struct ProbedPlace : Place {
  bool read = true;    ///< If not, what it holds before a call makes no difference.
  bool traced = false; ///< The range of its first subscript is found by running the nest.
  bool mayOverlap =
      false; ///< A call can make it share memory with another, and a run can repeat that.
};

struct Probe {
  int number = 0;                     ///< Tells the nests of one run apart.
  std::shared_ptr<const Input> input; ///< Its first region is the nest.
  std::vector<ProbedPlace>
      places; ///< In the order in which they use up the cap. Job k + 1 has the k-th.
};

/// The parameters whose values are the shape of a call, in the probe's order.
std::vector<Parameter> shapeParameters(const RegionDescription& region);

/// The places of a probe. Without `tracing`, it leaves out the arrays whose size only a trace could
/// tell. Works with isl, so it belongs under a time limit.
std::vector<ProbedPlace> probedPlaces(const Program& program, bool tracing);

/// The text that all the probes' inputs have, with the probes in it. Throws Error if C++ does not
/// let one name what it needs.
std::string withProbes(const std::vector<Probe>& probes);

} // namespace espalier
