#include "core/workspace/stored_explanation.h"

#include "core/model/json_fields.h"

namespace espalier {

// The names of these fields are keys of the format.
NLOHMANN_JSON_SERIALIZE_ENUM(Bound, {{Bound::Compute, "compute"},
                                     {Bound::Memory, "memory"},
                                     {Bound::Latency, "latency"}})
ESPALIER_JSON_FIELDS(LoopShare, path, name, statements, depth, share)
ESPALIER_JSON_FIELDS(Shares, samples, loops, statements, lines, inSource, outside)
ESPALIER_JSON_FIELDS(CycleEstimate, cycles, throughput)
ESPALIER_JSON_FIELDS(HotLoop, path, name, statements, share, bound, why, vectors, instructions,
                     estimate, measuredCycles)
ESPALIER_JSON_FIELDS(Traffic, level, bytes)
ESPALIER_JSON_FIELDS(Roofline, type, threads, peakGflops, level, bandwidthGbs, gflops, gbs, bound,
                     headroom, utmost, traffic)
ESPALIER_JSON_FIELDS(TimeAccount, shares, hotLoops, roofline)
ESPALIER_JSON_FIELDS(Explanation, before, after)
ESPALIER_JSON_FIELDS(PlanStage, steps, title, reason, seconds, whyUntimed)
ESPALIER_JSON_FIELDS(NamedPlan, name, notes, stages, baseline, conditions)

} // namespace espalier
