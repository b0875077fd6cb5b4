#include "core/explain/bound.h"

#include <fmt/format.h>

namespace espalier {
namespace {

/// A resource that accounts for this much of the time is what the loop waits for.
constexpr double saturated = 0.5;
/// llvm-mca's latencies are often a cycle too long, so its estimate must account for more.
constexpr double accounted = 0.6;
/// Below this, not even a slow stream explains the time.
constexpr double noticeableTraffic = 0.25;

std::string jumpSentence(const BoundEvidence& loop) {
  return fmt::format("{} jumps {} in each iteration, so it uses little of each cache line.",
                     loop.jumper, loop.jump);
}

std::string trafficSentence(const BoundEvidence& loop) {
  return fmt::format("Its traffic, mostly from {}, needs {} of its time.{}", loop.level,
                     formatShare(std::min(loop.ofBandwidth, 1.0)),
                     loop.jumper.empty() ? "" : ' ' + jumpSentence(loop));
}

std::string chainSentence(const BoundEvidence& loop) {
  return fmt::format(
      "Each iteration waits for a result of the one before it.{}",
      loop.jumper.empty() ? "" : fmt::format(" Also, {} jumps {}.", loop.jumper, loop.jump));
}

/// For a loop that keeps the processor busy, but far from its peak.
std::string busySentence(const BoundEvidence& loop) {
  const InstructionMix& mix = loop.mix;
  if (!mix.callee.empty())
    return fmt::format("It calls {} in each iteration.", mix.callee);
  if (mix.divisions > 0)
    return "It divides or takes roots, which is slow.";
  if (mix.instructions == 0)
    return "It waits neither for data nor for results.";
  if (loop.leftOver)
    return "Most of that goes to partial tiles or iterations left over, which run without vectors.";
  if (!mix.vectorised())
    return "It works on one number at a time, and not on vectors.";
  if (2 * (mix.packed + mix.scalar) > mix.instructions) {
    // A fused instruction does two operations in each lane.
    if (2 * mix.flops > 3 * mix.packed * mix.lanes)
      return fmt::format("It is busy with fused multiply-adds on vectors of {} lanes.", mix.lanes);
    return fmt::format("It is busy with arithmetic on vectors of {} lanes.{}", mix.lanes,
                       mix.flops > 0 ? " Only fused multiply-adds reach the peak." : "");
  }
  if (mix.packed == 0)
    return "It copies as fast as its instructions can.";
  return fmt::format("It works on vectors of {} lanes, but only {} of its {} instructions are "
                     "arithmetic.",
                     mix.lanes, mix.packed + mix.scalar, mix.instructions);
}

} // namespace

std::pair<Bound, std::string> judgeBound(const BoundEvidence& loop) {
  const bool busy = loop.ofCycles >= accounted;
  const bool chained = loop.carries && loop.estimate.waits();
  if (loop.ofPeak >= saturated && loop.ofPeak >= loop.ofBandwidth)
    return {Bound::Compute, fmt::format("Its arithmetic runs at {} of the peak.",
                                        formatShare(std::min(loop.ofPeak, 1.0)))};
  if (chained && busy && loop.ofCycles >= loop.ofBandwidth)
    return {Bound::Latency, chainSentence(loop)};
  if (loop.ofBandwidth >= saturated && loop.ofBandwidth >= std::min(loop.ofCycles, 1.0) * accounted)
    return {Bound::Memory, trafficSentence(loop)};
  if (loop.idle >= saturated - 0.1)
    return {Bound::Latency, fmt::format("Its threads have no work for {} of that time: they wait "
                                        "to start, or for each other.",
                                        formatShare(loop.idle))};
  const bool calls = !loop.mix.callee.empty() && !loop.mix.vectorised();
  if (busy || calls)
    return {Bound::Compute, busySentence(loop)};
  // From here on, the instructions do not account for the time, or there is no telling.
  if (!loop.jumper.empty() && !loop.level.empty())
    return {loop.jumpsByData ? Bound::Latency : Bound::Memory, jumpSentence(loop)};
  if (chained ? loop.ofCycles == 0 || loop.ofCycles >= loop.ofBandwidth
              : loop.carries && !loop.mix.vectorised())
    return {Bound::Latency, chainSentence(loop)};
  if (loop.ofBandwidth >= std::max(loop.ofCycles, noticeableTraffic))
    return {Bound::Memory,
            trafficSentence(loop) + " No other cause is as large; the rest is stalls."};
  if (loop.ofCycles > 0 && loop.ofCycles < noticeableTraffic)
    return {Bound::Latency,
            "Its instructions and its traffic need only a part of its time, so it stalls: on short "
            "loops, unaligned vectors or conflicts in a cache, for example."};
  return {Bound::Compute, busySentence(loop)};
}

} // namespace espalier
