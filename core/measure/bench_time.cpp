// The part of Bench that chooses the timed sizes, and times.

#include "core/measure/bench.h"

#include "core/measure/statistics.h"

#include <QElapsedTimer>
#include <fmt/format.h>

#include <cmath>

namespace espalier {
namespace {

constexpr double wantedSeconds = 0.2;
/// About what a statement takes in a loop that is not vectorised.
constexpr double typicalInstanceSeconds = 1e-9;
/// A shorter run is repeated, and the mean counts as one sample.
constexpr double sampleSeconds = 0.005;

double secondsOn(const QElapsedTimer& clock) {
  return 1e-9 * static_cast<double>(clock.nsecsElapsed());
}

} // namespace

Sizes Bench::proposedSizes() const {
  Sizes sizes;
  analyse(
      [&] { sizes = sizer_->atScale(sizer_->scaleFor(wantedSeconds / typicalInstanceSeconds)); });
  return sizes;
}

Bench::Trial& Bench::timedTrial() {
  if (timed_)
    return *timed_;
  long scale = 1;
  if (sizer_->adjustable()) {
    // Remembered, so that every state of the region is timed at the same sizes.
    const std::string key = fastOriginal_.library + toString(setup_.settings.sizes);
    scale = QString::fromStdString(recall(key)).toLong();
    if (scale <= 0)
      remember(key, std::to_string(scale = calibrate()));
  }
  Sizes sizes;
  analyse([&] { sizes = sizer_->atScale(scale); });
  return timed_.emplace(trialAt(sizes, 0));
}

/// Grows the sizes in a few steps, since an instance costs more as the data leaves the caches.
long Bench::calibrate() {
  constexpr int rounds = 5;
  constexpr double growth = 16;
  report("Choosing sizes", 0.3);
  double wanted = 1e6;
  long scale = 0;
  for (int round = 0; round < rounds; ++round) {
    const long previous = scale;
    Sizes sizes;
    double instances = 0;
    analyse([&] {
      sizes = sizer_->atScale(scale = sizer_->scaleFor(wanted));
      instances = std::max(sizer_->workload().instances(sizes), 1.0);
    });
    if (scale == previous || instances < wanted / 2)
      break;
    Trial trial = trialAt(sizes, 0);
    trial.flavour = likelyFlavour_;
    prepare(trial);
    double factor = 0;
    try {
      factor = wantedSeconds / driver_->run(fastOriginal_, 1, 1, trial.limit);
    } catch (const Crashed&) {
      break; // Verification looks for data that suits it, and reports the crash if there is none.
    }
    wanted = instances * std::min(factor, std::max(growth, factor / 8));
    if (factor > 0.25 && factor < 4) {
      analyse([&] { scale = sizer_->scaleFor(wanted); });
      break;
    }
  }
  return scale;
}

std::string Bench::firstTiming(const Version& version, int threads) {
  constexpr double instances = 4e6;
  Sizes sizes;
  analyse([&] { sizes = sizer_->atScale(sizer_->scaleFor(instances)); });
  Trial trial = trialAt(sizes, 0);
  trial.flavour = likelyFlavour_;
  prepare(trial);
  try {
    driver_->run(fastOriginal_, threads, 1, trial.limit);
    driver_->keep(); // From now on, each run starts from the input.
    const double before = driver_->run(fastOriginal_, threads, 1, trial.limit);
    const double after = driver_->run(version, threads, 1, trial.limit);
    return fmt::format("{} before, {} after{}", formatSeconds(before), formatSeconds(after),
                       atSizes(sizes));
  } catch (const Crashed&) {
    return {}; // Verification reports it.
  }
}

void Bench::time(const Version& version, Measurement& result) {
  const Trial& trial = timedTrial();
  const double budget = setup_.settings.seconds;
  const std::array<const Version*, 2> versions = {&fastOriginal_, &version};
  std::array<std::vector<double>, 2> times;
  std::array<long, 2> repeats = {1, 1};
  holdsTimedData_ = false;
  QElapsedTimer clock;
  clock.start();
  const auto sample = [&](size_t side) {
    return driver_->run(*versions.at(side), result.threads, repeats.at(side), trial.limit);
  };

  report("Warming up", 0.6);
  for (const size_t side : {0, 1}) {
    const double first = sample(side);
    // In a run this long, a cold start is lost in the noise.
    if (first > 1)
      times.at(side).push_back(first);
    const double cost = std::max(first, trial.footprints.bytes / 1e10);
    repeats.at(side) = std::clamp(std::lround(sampleSeconds / cost), 1L, 2000L);
  }
  if (times[0].size() != times[1].size())
    times.at(times[0].empty() ? 0 : 1).push_back(sample(times[0].empty() ? 0 : 1));

  shownTiming_.clear();
  Speedup speedup;
  for (size_t pairs = times[0].size() + 1;; ++pairs) {
    // Taking turns to go first cancels a drift in the machine's speed.
    for (const size_t side : {pairs % 2, 1 - pairs % 2})
      times.at(side).push_back(sample(side));
    result.original = summarise(times[0]);
    result.transformed = summarise(times[1]);
    const double spent = secondsOn(clock);
    report(fmt::format("Timing: {} before, {} after", formatSeconds(result.original.median),
                       formatSeconds(result.transformed.median)),
           0.6 + 0.4 * std::min(spent / std::max(budget, 1e-3), 1.0));
    if (pairs < 2)
      continue;
    speedup = compareTimes(times[0], times[1]);
    const double perPair = spent / static_cast<double>(pairs + 1);
    const bool settled = speedup.tight && pairs >= 4 && spent > budget / 8;
    if (settled || (spent + perPair / 2 > budget && (pairs >= 3 || perPair > 5)))
      break;
  }
  holdsTimedData_ = true;

  double flops = 0;
  analyse([&] { flops = sizer_->workload().flops(trial.sizes); });
  result.original.gflops = 1e-9 * flops / result.original.median;
  result.transformed.gflops = 1e-9 * flops / result.transformed.median;
  result.speedup = speedup.value;
  result.speedupLow = speedup.low;
  result.speedupHigh = speedup.high;
}

} // namespace espalier
