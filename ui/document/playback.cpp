#include "ui/document/playback.h"

#include "core/engine/figures.h"
#include "core/engine/small_tiles.h"

namespace espalier::ui {

Playback::Playback(Lanes& lanes, Document& document, Stepper& stepper)
    : document_(document), stepper_(stepper), job_(lanes.searches) {
  connect(&document, &Document::subjectChanged, this, [this] {
    std::erase_if(sizes_, [region = document_.region()](const auto& size) {
      return !region || std::ranges::count(region->parameters, size.first, &Parameter::name) == 0;
    });
    setTrace(std::make_shared<Trace>());
  });
  connect(&document, &Document::stateChanged, this, &Playback::outdate);
  connect(&stepper, &Stepper::refusalChanged, this, &Playback::outdate);
  connect(&clock_, &QTimer::timeout, this, &Playback::advance);
}

bool Playback::showsRefusal() const {
  const std::optional<Attempt::Stop>& refusal = stepper_.refusal();
  return refusal && refusal->verdict && refusal->verdict->kind == Verdict::Kind::Illegal;
}

Steps Playback::steps() const {
  return concatenated(document_.steps(),
                      showsRefusal() ? Steps{stepper_.refusal()->step} : Steps());
}

void Playback::setSizes(const Sizes& sizes) {
  if (std::exchange(sizes_, sizes) != sizes)
    outdate();
}

void Playback::outdate() {
  job_.cancel();
  wanted_ = false;
  seek(-1);
  Q_EMIT outdated();
}

void Playback::want() {
  if (std::exchange(wanted_, true))
    return;
  job_.ask(
      [steps = steps(), sizes = sizes_](Engine& engine, const Cancel& cancel) {
        // Whoever gives sizes sees the tiles as they are.
        return std::make_shared<const Trace>(sizes.empty()
                                                 ? traceWithSmallTiles(engine, steps, cancel)
                                                 : traceState(engine, steps, {sizes}, cancel));
      },
      [this](const std::shared_ptr<const Trace>& trace) { setTrace(trace); },
      [this](const QString& problem) { setTrace(std::make_shared<Trace>(), problem); });
}

void Playback::setTrace(std::shared_ptr<const Trace> trace, const QString& problem) {
  trace_ = std::move(trace);
  problem_ = problem;
  tick_ = -1;
  Q_EMIT traced();
  seek(-1);
}

std::optional<int> Playback::faultTick() const {
  return trace_->stale ? std::optional(trace_->points.at(trace_->stale->point).tick) : std::nullopt;
}

void Playback::toggle() {
  if (playing())
    return seek(tick_);
  // A whole walk takes about twelve seconds, in frames of 30 to 350 ms.
  const int interval = 12'000 / std::max(trace_->ticks, 1);
  stride_ = std::max(1, trace_->ticks / 400);
  clock_.start(std::clamp(interval, 30, 350));
  advance();
}

void Playback::seek(int tick) {
  clock_.stop();
  tick_ = tick;
  Q_EMIT ticked();
}

void Playback::advance() {
  const int next = tick_ + stride_;
  if (const std::optional<int> fault = faultTick(); fault && tick_ < *fault && *fault <= next)
    return seek(*fault);
  if (next >= trace_->ticks)
    return seek(-1);
  tick_ = next;
  Q_EMIT ticked();
}

} // namespace espalier::ui
