#include "core/explain/explanation.h"

#include "core/model/words.h"

#include <fmt/format.h>

#include <array>
#include <cmath>

namespace espalier {
namespace {

std::string formatFactor(double factor) {
  return fmt::format("{:.{}f}×", factor, factor < 10 ? 1 : 0);
}

std::string formatRate(double rate) {
  return rate < 100 ? fmt::format("{:.3g}", rate) : fmt::format("{:.0f}", rate);
}

} // namespace

const HotLoop* TimeAccount::decisive() const {
  const auto found = std::ranges::find(hotLoops, roofline.bound, &HotLoop::bound);
  return found == hotLoops.end() ? nullptr : &*found;
}

double Explanation::shareBefore(const std::vector<std::string>& statements) const {
  double sum = 0;
  for (const auto& [name, share] : before.shares.statements)
    sum += std::ranges::count(statements, name) > 0 ? share : 0;
  return sum;
}

std::string toString(Bound bound) {
  return bound == Bound::Compute ? "compute" : bound == Bound::Memory ? "memory" : "latency";
}

std::string formatShare(double share) {
  return fmt::format("{:.{}f}%", 100 * share, share >= 0.0005 && share < 0.0095 ? 1 : 0);
}

std::string describeBound(const TimeAccount& account) {
  constexpr double muchOutside = 0.1;
  std::string text = fmt::format("Bound by {}.", toString(account.roofline.bound));
  if (const HotLoop* loop = account.decisive())
    text += fmt::format(" Loop {} takes {} of the time. {}", loop->name, formatShare(loop->share),
                        loop->why);
  if (account.shares.outside >= muchOutside)
    text += fmt::format(" {} of the time is outside the loops, as in the guard.",
                        formatShare(account.shares.outside));
  return text;
}

std::string describeHeadroom(const Roofline& roofline) {
  const std::string threads = counted(roofline.threads, "thread");
  const double ofPeak = roofline.gflops / roofline.peakGflops;
  const double ofBandwidth = roofline.gbs / roofline.bandwidthGbs;
  std::string text =
      ofPeak >= ofBandwidth
          ? fmt::format("{} GFLOP/s is {} of the peak for {} on {}.", formatRate(roofline.gflops),
                        formatShare(std::min(ofPeak, 1.0)), roofline.type, threads)
          : fmt::format("{} GB/s from {} is {} of its bandwidth on {}.", formatRate(roofline.gbs),
                        roofline.level, formatShare(std::min(ofBandwidth, 1.0)), threads);
  constexpr double noticeable = 1.1;
  text += roofline.headroom < noticeable ? " It is at the roof"
          : roofline.bound == Bound::Latency
              ? fmt::format(" The roof is {} higher, but out of reach while it waits",
                            formatFactor(roofline.headroom))
              : fmt::format(" At most {} is left to gain", formatFactor(roofline.headroom));
  if (roofline.bound != Bound::Latency && roofline.utmost > noticeable * roofline.headroom)
    text += fmt::format("; with less traffic, up to {}", formatFactor(roofline.utmost));
  return text + '.';
}

std::string describeCycles(const HotLoop& loop) {
  std::string text =
      fmt::format("{}, {}.", counted(loop.instructions, "instruction"), loop.vectors);
  if (loop.estimate.cycles > 0)
    text += fmt::format(
        " llvm-mca expects {:.1f} cycles an iteration{}.", loop.estimate.cycles,
        loop.estimate.waits()
            ? fmt::format(", or {:.1f} if none waited for the one before", loop.estimate.throughput)
            : "");
  if (loop.measuredCycles > 0)
    text += fmt::format(" It takes about {:.1f}{}.", loop.measuredCycles,
                        loop.estimate.cycles > 0 ? "" : " cycles an iteration");
  return text;
}

} // namespace espalier
