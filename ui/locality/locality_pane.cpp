#include "ui/locality/locality_pane.h"

#include "core/engine/locality.h"
#include "core/figure/locality_scene.h"
#include "ui/common/text.h"
#include "ui/common/widgets.h"
#include "ui/figure/scene_view.h"

#include <QComboBox>
#include <QSlider>

namespace espalier::ui {

LocalityPane::LocalityPane(Desk& desk)
    : Pane("locality", "Locality"), desk_(desk), simulating_(desk.lanes.searches),
      drawing_(desk.lanes.drawing), view_(new SceneView(desk, "Locality view")),
      caches_(new QComboBox),
      play_(toolButton("Play both orders", "Play the original and this order through the cache")),
      moment_(new QSlider(Qt::Horizontal)) {
  caches_->setAccessibleName("Cache of both orders");
  moment_->setAccessibleName("Moment of both orders");
  addTool(view_->menuButton());
  setBody(column({view_, holding(row({play_, moment_, caches_}))}, 5, 2));
  listCaches();
  setLocality(nullptr);

  connect(caches_, &QComboBox::activated, this, &LocalityPane::invalidate);
  connect(play_, &QToolButton::clicked, this, [this] { setPlaying(!clock_.isActive()); });
  connect(moment_, &QSlider::valueChanged, this, &LocalityPane::draw);
  connect(moment_, &QSlider::actionTriggered, this, [this] { setPlaying(false); });
  connect(&clock_, &QTimer::timeout, this, &LocalityPane::advance);
  connect(&desk.playback, &Playback::outdated, this, &LocalityPane::invalidate);
  connect(&desk.loader, &Loader::opened, this, [this] {
    listCaches();
    invalidate();
  });
}

/// A lesson's text and goals speak of its own cache, so there is then no other.
void LocalityPane::listCaches() {
  const std::shared_ptr<const Lesson>& lesson = desk_.loader.opening().lesson;
  if (lesson && lesson->cache)
    shapes_ = {*lesson->cache};
  else
    shapes_ = {CacheShape(), {1024, 64}, {2048, 64}, {4096, 64}, {8192, 64}, {16384, 64}};
  caches_->clear();
  for (const CacheShape& shape : shapes_)
    caches_->addItem(qs(shape.toString()));
  caches_->setVisible(shapes_.size() > 1);
}

void LocalityPane::refresh() {
  setLocality(nullptr);
  if (!desk_.document.region())
    return simulating_.cancel();
  view_->setEmpty("Simulating the cache…");
  simulating_.ask(
      [steps = desk_.playback.steps(), sizes = desk_.playback.sizes(),
       cache = shapes_.at(caches_->currentIndex())](Engine& engine, const Cancel& cancel) {
        return std::make_shared<const Locality>(playLocality(engine, steps, sizes, cache, cancel));
      },
      [this](const std::shared_ptr<const Locality>& locality) {
        if (locality->before.misses.empty())
          view_->setEmpty("There are no accesses to arrays to simulate.");
        else
          setLocality(locality);
      },
      [this](const QString& problem) { view_->setEmpty(problem); });
}

void LocalityPane::setLocality(std::shared_ptr<const Locality> locality) {
  drawing_.cancel();
  setPlaying(false);
  locality_ = std::move(locality);
  play_->setEnabled(locality_ != nullptr);
  moment_->setEnabled(locality_ != nullptr);
  const QSignalBlocker blocker(moment_);
  moment_->setRange(0, locality_ ? locality_->instances() : 0);
  moment_->setValue(0);
  draw();
}

void LocalityPane::setPlaying(bool playing) {
  play_->setIcon(icon(playing ? "pause" : "run", &Theme::accent));
  if (!playing) {
    stride_ = 1;
    return clock_.stop();
  }
  if (moment_->value() == moment_->maximum())
    moment_->setValue(0);
  // A whole walk takes about twenty seconds, in frames that are long enough to see a flash.
  constexpr int mostFrames = 300;
  stride_ = 1 + (moment_->maximum() - 1) / mostFrames;
  clock_.start(std::clamp(20'000 * stride_ / moment_->maximum(), 60, 350));
}

void LocalityPane::advance() {
  moment_->setValue(moment_->value() + stride_);
  if (moment_->value() == moment_->maximum() || !inView())
    setPlaying(false);
}

void LocalityPane::draw() {
  behind_ = drawing_.pending();
  if (!locality_ || behind_)
    return;
  drawing_.start(
      [this, locality = locality_, done = moment_->value(), flash = stride_](Engine*,
                                                                             const Cancel&) {
        return [this, locality,
                scene = std::make_shared<Scene>(localityScene(*locality, done, flash))] {
          view_->setScene(scene, std::exchange(drawn_, locality) == locality);
          if (behind_)
            draw();
        };
      },
      [this](const QString& problem) { view_->setEmpty(problem); });
}

} // namespace espalier::ui
