#include "core/engine/locality.h"

#include "core/model/isl_context.h"
#include "core/trace/tracer.h"

#include <algorithm>

namespace espalier {

Locality playLocality(Engine& engine, const Steps& steps, const Sizes& sizes, CacheShape cache,
                      const Cancel& cancel) {
  // The number of instances is bounded, so a short time limit or a busy machine must not stop it.
  constexpr double leastSeconds = 120;
  const State before = engine.state({}, cancel);
  const State after = engine.state(steps, cancel);
  Locality locality;
  runLimited(cancel, std::max(engine.timeLimit(), leastSeconds),
             [&] { locality = localityOf(before, after, sizes, cache); });
  return locality;
}

} // namespace espalier
