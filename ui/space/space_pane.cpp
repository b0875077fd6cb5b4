#include "ui/space/space_pane.h"

#include "ui/common/text.h"
#include "ui/common/widgets.h"
#include "ui/figure/playback_bar.h"
#include "ui/space/axis_controls.h"
#include "ui/space/space_picture.h"

#include <QMenu>
#include <QRegularExpression>

namespace espalier::ui {

SpacePane::SpacePane(Desk& desk)
    : Pane("space", "Iterations"), desk_(desk), picture_(new SpacePicture(desk)),
      sizes_(lineEdit("Sizes of the figure", {})),
      axes_(new AxisControls([this] { draw(); }, sizes_)), remark_(plainLabel()),
      original_(picture_->menu()->addAction("Original Coordinates")),
      dependences_(picture_->menu()->addAction("Dependences")),
      order_(picture_->menu()->addAction("Line of Execution")) {
  for (QAction* option : {original_, dependences_, order_})
    option->setCheckable(true);
  dependences_->setChecked(true);
  sizes_->setToolTip("Sizes to draw, such as n = 12; then Enter. Left empty, they are chosen.");
  remark_->setWordWrap(false);

  addTool(remark_);
  addTool(picture_->menuButton());

  setBody(column({axes_, picture_, playbackBar(desk.playback, "the iterations")}, 5, 2));
  followTheme(this, [this] { showRemark(); });

  connect(original_, &QAction::toggled, this, &SpacePane::showTrace);
  connect(dependences_, &QAction::toggled, this, &SpacePane::draw);
  connect(order_, &QAction::toggled, this, &SpacePane::draw);
  connect(sizes_, &QLineEdit::returnPressed, this, &SpacePane::submitSizes);
  connect(&desk.playback, &Playback::outdated, this, &SpacePane::invalidate);
  connect(&desk.playback, &Playback::traced, this, &SpacePane::showTrace);
  connect(&desk.playback, &Playback::ticked, this, [this] {
    const Trace& trace = *desk_.playback.trace();
    const auto now =
        std::ranges::equal_range(trace.points, desk_.playback.tick(), {}, &TracePoint::tick);
    if (inView() && !now.empty())
      axes_->follow(trace,
                    desk_.playback.atFault() ? trace.points[trace.stale->point] : now.front());
  });
  connect(&desk.loader, &Loader::opened, this, [this] {
    const Opening& opening = desk_.loader.opening();
    Sizes sizes = opening.lesson ? opening.lesson->sizes : opening.sizes;
    // Sizes that were meant for timing would fill the figure with points too small to tell apart.
    if (!opening.lesson)
      std::erase_if(sizes, [](const auto& size) { return size.second > 100; });
    desk_.playback.setSizes(sizes);
  });
}

void SpacePane::showTrace() {
  const Trace& trace = *desk_.playback.trace();
  const bool transformed = !original_->isChecked();
  if (trace.points.empty())
    axes_->setAxes({}, {}, false);
  else
    axes_->setAxes(axesOf(trace, transformed), defaultView(trace, transformed), !trace.stale);
  sizes_->setText(desk_.playback.sizes().empty() ? QString() : sizesText(trace.sizes));
  axes_->setHidden(trace.statements.empty() && desk_.playback.sizes().empty());
  sizes_->setPlaceholderText(sizesText(trace.sizes));
  showRemark();
  draw();
}

void SpacePane::showRemark() {
  const Trace& trace = *desk_.playback.trace();
  const bool refused = desk_.playback.showsRefusal();
  remark_->setText(refused ? "as refused" : trace.reduced ? "drawn smaller" : "");
  remark_->setToolTip(
      plainTip(refused ? "The figure shows the schedule that was refused" : qs(trace.note)));
  setTextColour(remark_, refused ? theme().bad : theme().muted);
}

void SpacePane::draw() {
  SpaceView view = axes_->view();
  view.dependences = dependences_->isChecked();
  view.order = order_->isChecked();
  picture_->draw(desk_.playback.trace(), view);
}

void SpacePane::submitSizes() {
  static const QRegularExpression setting(R"((?:([^\s=,]+)\s*=\s*)?(-?\d{1,9}))");
  Sizes sizes;
  for (const QRegularExpressionMatch& match : setting.globalMatch(sizes_->text()))
    for (const Parameter& parameter :
         desk_.document.region() ? desk_.document.region()->parameters : std::vector<Parameter>())
      if (match.captured(1).isEmpty() ||
          match.captured(1) == qs(parameter.name)) // A bare number sets all.
        sizes[parameter.name] = match.captured(2).toLong();
  sizes_->setText(sizesText(sizes));
  desk_.playback.setSizes(sizes);
}

} // namespace espalier::ui
