#include "core/search/tuner/track.h"

#include "core/model/isl_context.h"

#include <QElapsedTimer>

namespace espalier::tuner {

Track::Track(const Bench::Setup& setup) : setup_(setup), main_(setup), full_(main_.timedSizes()) {
  instances_ = std::max(shareAt(full_), 1.0);
}

Sizes Track::reduced(double share) const {
  Sizes sizes;
  runLimited(setup_.cancel, setup_.timeLimit,
             [&] { sizes = main_.sizer().reduced(full_, share * instances_); });
  return sizes;
}

double Track::shareAt(const Sizes& sizes) const {
  double instances = 0;
  runLimited(setup_.cancel, setup_.timeLimit,
             [&] { instances = main_.sizer().workload().instances(sizes); });
  return std::max(instances, 1.0) / instances_;
}

std::optional<double> Track::time(const Bench::Runnable& code, const Sizes& sizes, double limit,
                                  double effort) {
  constexpr int mostRuns = 40;
  // A first run may be slow only because the code is new to the processor.
  constexpr double coldStart = 0.01;
  Bench& bench = benchAt(sizes);
  std::optional<double> best = bench.quickTime(code, 1, limit + coldStart);
  QElapsedTimer clock;
  clock.start();
  for (int run = 1; best && run < mostRuns && (run < 3 || *best <= limit) &&
                    1e-3 * static_cast<double>(clock.elapsed()) + 2 * *best < effort;
       ++run)
    best = std::min(*best, bench.quickTime(code, 1, 4 * *best + 1).value_or(*best));
  return best && *best <= limit ? best : std::nullopt;
}

Bench& Track::benchAt(const Sizes& sizes) {
  if (sizes == full_)
    return main_;
  if (!smaller_ || setup_.settings.sizes != sizes) {
    setup_.settings.sizes = sizes;
    smaller_.emplace(setup_);
  }
  return *smaller_;
}

} // namespace espalier::tuner
