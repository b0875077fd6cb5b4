#include "ui/document/runner.h"

#include "core/engine/running.h"
#include "core/explain/explain.h"
#include "core/target/target.h"
#include "ui/common/text.h"

namespace espalier::ui {

Runner::Runner(Lanes& lanes, Document& document, Stepper& stepper)
    : lanes_(lanes), document_(document), stepper_(stepper), job_(lanes.measuring) {
  connect(&document, &Document::codeChanged, this, [this] { sweeps_ = {}; });
  connect(&document, &Document::stateChanged, this, [this] {
    if (const int state = document_.history().current(); std::exchange(sweptState_, state) != state)
      sweeps_ = {};
    stop();
  });
  connect(&stepper, &Stepper::stepped, this, [this] {
    if (automatic_ && !measurement() && borrower_.isEmpty())
      run();
  });
}

const Measurement* Runner::measurement() const {
  const History& history = document_.history();
  const std::vector<Measurement>& all = history.at(history.current()).measurements;
  return all.empty() ? nullptr : &all.back();
}

const Measurement* Runner::explained() const {
  const Measurement* own = measurement();
  if (own && own->explanation)
    return own;
  const History& history = document_.history();
  for (int state = history.size(); history.current() == History::original && state-- > 0;)
    if (const std::vector<Measurement>& all = history.at(state).measurements;
        !all.empty() && all.back().explanation)
      return &all.back();
  return nullptr;
}

void Runner::run() {
  if (stepper_.pending())
    return stepper_.whenTaken([this] { run(); });
  explain([this] { finish(); });
}

void Runner::explain(const std::function<void()>& then) {
  start([=, this, steps = document_.steps(), settings = document_.settings()](
            Engine& engine, const Progress& progress, const Cancel& cancel) {
    return [=, this, result = explainState(engine, steps, settings, progress, cancel)] {
      document_.addMeasurement(document_.history().current(), result);
      then();
    };
  });
}

void Runner::timeStages(int last) {
  const History& history = document_.history();
  start([=, this, steps = history.stepsTo(last), plan = *history.at(last).plan,
         settings = document_.settings()](Engine& engine, const Progress& progress,
                                          const Cancel& cancel) {
    return
        [=, this, timed = espalier::timeStages(engine, steps, plan, settings, progress, cancel)] {
          document_.setPlan(last, timed);
          finish();
        };
  });
}

void Runner::sweep(Axis axis) {
  RunSettings settings = document_.workspace().settings;
  const Measurement* known = measurement();
  if (!known)
    return explain([this, axis] { sweep(axis); });
  if (!known->verified)
    return finish();
  for (const auto& [name, value] : known->sizes)
    settings.sizes.try_emplace(name, value);
  settings.seconds = 1;

  std::vector<Point> points;
  Sweep& sweep = sweeps_[static_cast<int>(axis)];
  if (axis == Axis::Threads) {
    sweep = {"threads"};
    const int most = std::max({2, settings.threads, targetFor(settings).cores});
    for (int threads = 1; threads < 2 * most; threads *= 2) {
      settings.threads = std::min(threads, most);
      points.push_back({settings.threads, settings});
    }
  } else {
    if (settings.sizes.empty())
      return finish("This region has no size to vary: all its bounds are constants.");
    const auto [name, largest] =
        *std::ranges::max_element(settings.sizes, {}, [](const auto& size) { return size.second; });
    sweep = {qs(name)};
    constexpr int count = 6;
    for (int point = 1; point <= count; ++point) {
      settings.sizes[name] = std::max(1L, largest * point / count);
      points.push_back({settings.sizes[name], settings});
    }
  }
  sweepOver(axis, points);
}

void Runner::sweepOver(Axis axis, const std::vector<Point>& points) {
  Sweep& sweep = sweeps_[static_cast<int>(axis)];
  const size_t next = sweep.points.size();
  if (next == points.size())
    return finish();
  const double share = 1.0 / points.size();
  const auto done = [=, this, &sweep](const Measurement& result) {
    if (!result.verified)
      return finish(qs(result.verification));
    sweep.points.emplace_back(points[next].at, result);
    sweepOver(axis, points);
  };
  start(
      [done, steps = document_.steps(), settings = points[next].settings](
          Engine& engine, const Progress& progress, const Cancel& cancel) {
        return std::bind_front(done, measureState(engine, steps, settings, progress, cancel));
      },
      next * share, share);
}

void Runner::start(const Work& work, double from, double share) {
  if (!borrower_.isEmpty())
    return finish(whyLent());
  job_.ask(
      [=, this, lane = &lanes_.measuring](Engine& engine, const Cancel& cancel) {
        const Progress progress = [&](const std::string& activity, double fraction) {
          lane->send(
              [=, this] {
                activity_ = capitalised(qs(activity));
                fraction_ = from + share * fraction;
                Q_EMIT progressed();
              },
              cancel);
        };
        return work(engine, progress, cancel);
      },
      [](const Lane::Reply& reply) { reply(); },
      [this](const QString& message) { finish(isCancellation(message) ? "" : message); });
  lanes_.views.setResting(true);
  lanes_.searches.setResting(true);
  problem_.clear();
  activity_ = "Preparing";
  fraction_ = from;
  Q_EMIT progressed();
  Q_EMIT changed();
}

bool Runner::lendTo(const QString& search) {
  if (!borrower_.isEmpty() && borrower_ != search)
    return false;
  stop();
  borrower_ = search;
  return true;
}

void Runner::takeBackFrom(const QString& search) {
  if (borrower_ != search)
    return;
  borrower_.clear();
  finish();
}

QString Runner::whyLent() const {
  return "Wait for " + borrower_ + ", or stop it: two timings would disturb each other.";
}

void Runner::stop() {
  job_.cancel();
  finish();
}

void Runner::finish(const QString& problem) {
  problem_ = problem;
  lanes_.views.setResting(false);
  lanes_.searches.setResting(false);
  Q_EMIT changed();
}

} // namespace espalier::ui
