#include "ui/memory/memory_pane.h"

#include "core/engine/figures.h"
#include "ui/common/text.h"
#include "ui/common/widgets.h"
#include "ui/figure/playback_bar.h"
#include "ui/figure/scene_view.h"
#include "ui/memory/working_set_view.h"

#include <QComboBox>

namespace espalier::ui {

constexpr int arraysFigure = 0;
constexpr int stridesFigure = 1;

MemoryPane::MemoryPane(Desk& desk)
    : Pane("memory", "Memory"), desk_(desk), drawing_(desk.lanes.drawing),
      simulating_(desk.lanes.searches), view_(new SceneView(desk, "Memory view")),
      subject_(new QComboBox), cache_(new QComboBox), sizes_(plainLabel({}, true)),
      playback_(playbackBar(desk.playback, "the accesses")), strides_(new WorkingSetView(desk)) {
  subject_->setAccessibleName("Memory figure");
  subject_->addItems({"Accesses", "Strides and working set", "Misses, before and after"});
  cache_->setAccessibleName("Size of the simulated cache");
  for (const int bytes : {128, 256, 512, 1024, 2048, 4096})
    cache_->addItem(QString("%1-byte cache").arg(bytes), bytes);
  cache_->setCurrentIndex(cache_->findData(static_cast<int>(CacheShape().bytes)));

  addTool(figureMenu_ = view_->menuButton());
  setBody(column({holding(row({subject_, cache_, nullptr})), sizes_, view_, strides_, playback_}, 5,
                 2));

  connect(subject_, &QComboBox::currentIndexChanged, this, &MemoryPane::invalidate);
  connect(cache_, &QComboBox::currentIndexChanged, this, &MemoryPane::invalidate);
  connect(&desk.playback, &Playback::outdated, this, &MemoryPane::invalidate);
  connect(&desk.playback, &Playback::ticked, this, [this] {
    if (subject_->currentIndex() == arraysFigure)
      invalidate();
  });
  const auto followLoop = [this] {
    if (subject_->currentIndex() == stridesFigure)
      invalidate();
  };
  connect(&desk.selection, &Selection::changed, this, followLoop);
  connect(&desk.snapshots, &Snapshots::treeChanged, this, followLoop);
  connect(&desk.document, &Document::settingsChanged, this, followLoop);
  connect(&desk.document, &Document::historyChanged, this, followLoop);
  // Who has timed the code wants its real sizes, until they choose another figure.
  const QMetaObject::Connection onRun = connect(&desk.runner, &Runner::changed, this, [this] {
    if (desk_.runner.explained() && !desk_.document.workspace().lesson)
      subject_->setCurrentIndex(stridesFigure);
  });
  connect(subject_, &QComboBox::currentIndexChanged, this, [onRun] { disconnect(onRun); });
}

void MemoryPane::refresh() {
  const bool arrays = subject_->currentIndex() == arraysFigure;
  cache_->setVisible(arrays);
  view_->looseLabels = arrays;
  sizes_->setText(qs(desk_.playback.trace()->note));
  sizes_->setVisible(arrays && desk_.playback.trace()->reduced);
  playback_->setVisible(arrays);
  (arrays ? simulating_ : drawing_).cancel();
  const bool strides = subject_->currentIndex() == stridesFigure;
  view_->setVisible(!strides);
  figureMenu_->setVisible(!strides);
  strides_->setVisible(strides);
  if (strides) {
    simulating_.cancel();
    return strides_->refresh();
  }
  if (arrays)
    drawArrays();
  else
    drawMisses();
}

void MemoryPane::drawArrays() {
  const std::shared_ptr<const Lesson>& lesson = desk_.loader.opening().lesson;
  const std::optional<CacheShape> taught = lesson ? lesson->cache : std::nullopt;
  cache_->setHidden(taught.has_value());
  desk_.playback.want();
  const std::shared_ptr<const Trace> trace = desk_.playback.trace();
  if (trace->arrays.empty()) {
    drawing_.cancel();
    return view_->setEmpty(trace->points.empty()
                               ? desk_.playback.problem()
                               : "The input gives no accesses. Add them in the Model pane.");
  }
  behind_ = drawing_.pending();
  if (behind_)
    return;
  drawing_.start(
      [this, trace, tick = desk_.playback.tick(),
       cache = taught.value_or(CacheShape{cache_->currentData().toInt()})](Engine*, const Cancel&) {
        return [this, trace, scene = std::make_shared<Scene>(memoryScene(*trace, tick, cache))] {
          view_->setScene(scene, std::exchange(drawn_, trace) == trace);
          if (behind_)
            drawArrays();
        };
      },
      [this](const QString& problem) { view_->setEmpty(problem); });
}

void MemoryPane::drawMisses() {
  drawn_.reset();
  view_->setEmpty("Simulating the cache…");
  simulating_.ask(
      [steps = desk_.playback.steps()](Engine& engine, const Cancel& cancel) {
        return std::make_shared<Scene>(cacheScene(compareCaches(engine, steps, cancel)));
      },
      [this](const std::shared_ptr<Scene>& scene) { view_->setScene(scene); },
      [this](const QString& problem) { view_->setEmpty(problem); });
}

} // namespace espalier::ui
