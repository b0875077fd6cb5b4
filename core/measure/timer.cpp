#include "core/measure/timer.h"

#include "core/measure/statistics.h"

#include <QElapsedTimer>
#include <fmt/format.h>

#include <cmath>

namespace espalier {
namespace {

/// A shorter run is repeated, and the mean counts as one sample.
constexpr double sampleSeconds = 0.005;

double secondsOn(const QElapsedTimer& clock) {
  return 1e-9 * static_cast<double>(clock.nsecsElapsed());
}

} // namespace

double Timer::time(const Version& version, int threads, long repeats, double limit) {
  const double seconds = data_.driver().run(version, threads, repeats, limit);
  if (const std::optional<std::string>& fallback = data_.driver().fallback())
    throw RunError(*fallback);
  return seconds;
}

void Timer::compare(const Runnable& code, Measurement& result) {
  const Trial& trial = data_.timedTrial();
  const double budget = setup_.settings.seconds;
  const std::array<const Version*, 2> versions = {&builder_.timedOriginal(), &code.version};
  std::array<std::vector<double>, 2> times;
  std::array<long, 2> repeats = {1, 1};
  readyAt_.reset();
  QElapsedTimer clock;
  clock.start();
  const auto sample = [&](size_t side) {
    return time(*versions.at(side), side == 0 ? builder_.threadsOfOriginal() : code.threads,
                repeats.at(side), trial.limit);
  };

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

  Speedup speedup;
  for (size_t pairs = times[0].size() + 1;; ++pairs) {
    // Taking turns to go first cancels a drift in the machine's speed.
    for (const size_t side : {pairs % 2, 1 - pairs % 2})
      times.at(side).push_back(sample(side));
    result.original = summarise(times[0]);
    result.transformed = summarise(times[1]);
    const double spent = secondsOn(clock);
    setup_.progress(fmt::format("Timing: {} before, {} after",
                                formatSeconds(result.original.median),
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
  readyAt_ = data_.loads();

  double flops = 0;
  setup_.analyse([&] { flops = data_.sizer().workload().flops(trial.sizes); });
  result.original.gflops = 1e-9 * flops / result.original.median;
  result.transformed.gflops = 1e-9 * flops / result.transformed.median;
  result.speedup = speedup.value;
  result.speedupLow = speedup.low;
  result.speedupHigh = speedup.high;
}

std::optional<double> Timer::shortest(const Runnable& code, int runs, double limit) {
  // The limit is for the run alone, and the driver first restores the input.
  const double patience = limit + 0.05 + data_.timedTrial().footprints.bytes / 1e9;
  double best = HUGE_VAL;
  try {
    const bool loaded = std::exchange(readyAt_, std::nullopt) == data_.loads();
    for (int run = 0; run < runs && (run == 0 || best <= limit); ++run)
      best = std::min(best, run == 0 && !loaded ? loadTimedData(code, patience)
                                                : time(code.version, code.threads, 1, patience));
  } catch (const Hung&) {
    return {};
  }
  readyAt_ = data_.loads();
  return best <= limit ? std::optional(best) : std::nullopt;
}

std::vector<StackSample> Timer::sample(const Runnable& code) {
  // About 1,500 samples of each thread, which gives a share to within two or three points. The
  // interval is no round number, so that it does not keep step with the kernel's ticks.
  constexpr double wantedSeconds = 0.4;
  constexpr double shortestInterval = 263e-6;
  constexpr double mostSamples = 60000;
  constexpr double samplesOfLongRun = 3000;
  const Trial& trial = data_.timedTrial();
  // The first run starts the threads, which the sampler must find.
  const double seconds = time(code.version, code.threads, 1, trial.limit);
  const long repeats = std::clamp(
      std::lround(sampleSeconds / std::max(seconds, trial.footprints.bytes / 1e10)), 1L, 2000L);
  data_.driver().startSampling(
      std::max({shortestInterval, seconds / samplesOfLongRun,
                std::max(seconds, wantedSeconds) * code.threads / mostSamples}));
  QElapsedTimer clock;
  clock.start();
  // Restoring the input may take far longer than a run.
  constexpr double patience = 4 * wantedSeconds;
  for (double spent = 0; spent < wantedSeconds && secondsOn(clock) < patience;)
    spent += static_cast<double>(repeats) * time(code.version, code.threads, repeats, trial.limit);
  return data_.driver().stopSampling();
}

/// The original may be far slower than `code`, so it only tries the kinds of data at a small size.
double Timer::loadTimedData(const Runnable& code, double limit) {
  constexpr double fewInstances = 2e6;
  Trial& trial = data_.timedTrial();
  if (!timedDataSuits_ && data_.sizer().workload().dependsOnData()) {
    data_.loadSuitable(trial);
    timedDataSuits_ = true;
  }
  if (!timedDataSuits_) {
    Sizes sizes;
    setup_.analyse([&] { sizes = data_.sizer().reduced(trial.sizes, fewInstances); });
    if (sizes != trial.sizes) {
      Trial small = data_.trialAt(sizes, 0);
      data_.loadSuitable(small);
      trial.flavour = std::max(trial.flavour, small.flavour);
    }
  }
  for (;; trial.flavour = static_cast<Flavour>(static_cast<int>(trial.flavour) + 1)) {
    const bool last = timedDataSuits_ || trial.flavour == Flavour::Small;
    data_.load(trial);
    try {
      const double seconds = time(code.version, code.threads, 1, limit);
      if (unsuitable(data_.driver().keep()) == 0 || last) {
        timedDataSuits_ = true;
        return seconds;
      }
    } catch (const Crashed&) {
      if (last)
        throw;
    }
  }
}

std::string Timer::preview(const Runnable& code) {
  constexpr double instances = 4e6;
  const Trial trial = data_.trialOf(instances);
  const auto run = [&](const Version& version) {
    return data_.driver().run(
        version, &version == &code.version ? code.threads : builder_.threadsOfOriginal(), 1,
        trial.limit);
  };
  data_.load(trial);
  try {
    run(builder_.timedOriginal());
    data_.driver().keep(); // From now on, each run starts from the input.
    const double before = run(builder_.timedOriginal());
    const double after = run(code.version);
    if (data_.driver().fallback())
      return {};
    return fmt::format("{} before, {} after{}", formatSeconds(before), formatSeconds(after),
                       atSizes(trial.sizes));
  } catch (const Crashed&) {
    return {}; // Verification reports it.
  }
}

} // namespace espalier
