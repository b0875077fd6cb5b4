#include "ui/space/space_picture.h"

#include "ui/common/text.h"
#include "ui/figure/scene_captions.h"
#include "ui/figure/scene_painter.h"

#include <QMouseEvent>
#include <QPainter>

#include <unordered_map>

namespace espalier::ui {

SpacePicture::SpacePicture(Desk& desk, SceneCaptions* captions)
    : SceneView(desk, "Iteration space"), desk_(desk), captions_(captions),
      job_(desk.lanes.drawing) {
  looseLabels = true;
  glide_.setStartValue(0.0);
  glide_.setEndValue(1.0);
  glide_.setDuration(550);
  glide_.setEasingCurve(QEasingCurve::InOutCubic);
  tipOf = [this](const Dot& dot) { return qs(drawing_.trace->describe(dot.point)); };
  pressed = [this](const QMouseEvent& event) {
    if (const Dot* dot = dotAt(event.pos())) {
      const Trace& trace = *drawing_.trace;
      desk_.selection.selectInCode({}, trace.statements[trace.points[dot->point].statement].name);
    }
    return false;
  };
  overlay = [this](QPainter& painter) {
    if (glide_.state() == QAbstractAnimation::Running)
      paintGlide(painter);
    else if (showsMoment())
      paintMoment(painter);
    else if (showsDependence())
      paintDependence(painter, *desk_.selection.dependence());
  };
  connect(&glide_, &QVariantAnimation::valueChanged, this, &SpacePicture::updateStrength);
  connect(&glide_, &QVariantAnimation::finished, this, &SpacePicture::updateStrength);
  connect(&glide_, &QVariantAnimation::finished, this, &SpacePicture::refit);
  connect(&desk.playback, &Playback::ticked, this, &SpacePicture::updateStrength);
  connect(&desk.selection, &Selection::changed, this, &SpacePicture::updateStrength);
}

void SpacePicture::draw(const std::shared_ptr<const Trace>& trace, const SpaceView& view) {
  const bool sameLayout = trace == drawing_.trace && view.across == view_.across &&
                          view.down == view_.down && view.transformed == view_.transformed;
  trace_ = trace;
  view_ = view;
  view_.room = room();
  if (trace->points.empty()) {
    job_.cancel();
    present({}, {}, false);
    return setEmpty(desk_.playback.problem().isEmpty() && !trace->statements.empty()
                        ? "No instance runs at these sizes. Type larger ones above."
                        : desk_.playback.problem());
  }
  job_.start(
      [=, this, before = drawing_, fitted = view_](Engine*, const Cancel&) {
        SpaceFigure figure = spaceFigure(*trace, fitted);
        const Drawing now{trace, std::make_shared<Scene>(std::move(figure.picture)),
                          std::move(figure.captions)};
        return [=, this, origins = sameLayout ? Origins() : originsOf(now, before)] {
          present(now, origins, sameLayout);
        };
      },
      [this](const QString& problem) { setEmpty(problem); });
}

Position SpacePicture::room() const {
  const double unit = fontMetrics().height() / 15.0 * std::max(1.0, height() / 560.0);
  return {width() / unit, height() / unit};
}

void SpacePicture::resizeEvent(QResizeEvent*) {
  refit();
}

void SpacePicture::refit() {
  const bool fits = room().x == view_.room.x && room().y == view_.room.y;
  if (trace_ && !fits && glide_.state() != QAbstractAnimation::Running)
    draw(trace_, view_);
}

SpacePicture::Origins SpacePicture::originsOf(const Drawing& now, const Drawing& before) {
  std::unordered_map<std::string, Position> places;
  for (const Dot& dot : before.scene->dots)
    if (dot.point >= 0)
      places[before.trace->name(dot.point)] = dot.centre;
  Origins origins;
  for (const Dot& dot : now.scene->dots) {
    const auto found = dot.point < 0 ? places.end() : places.find(now.trace->name(dot.point));
    origins.push_back(found == places.end() ? std::nullopt : std::optional(found->second));
  }
  return places.empty() ? Origins() : origins;
}

void SpacePicture::present(const Drawing& drawing, const Origins& origins, bool sameLayout) {
  const QTransform before = transform();
  glide_.stop();
  drawing_ = drawing;
  origins_ = origins;
  setScene(drawing.scene, sameLayout);
  fromBefore_ = before * transform().inverted();
  if (std::ranges::any_of(origins, [](const auto& origin) { return origin.has_value(); }))
    glide_.start();
  setCaptions(drawing.captions);
  captions_->setCaptions(drawing.captions);
  updateStrength();
}

bool SpacePicture::showsMoment() const {
  return desk_.playback.tick() >= 0 && desk_.preview.state().empty() && !scene().dots.empty();
}

bool SpacePicture::showsDependence() const {
  return desk_.selection.dependence() && !desk_.playback.showsRefusal() && !scene().dots.empty();
}

void SpacePicture::updateStrength() {
  if (glide_.state() == QAbstractAnimation::Running)
    setStrength(std::pow(glide_.currentValue().toDouble(), 12));
  else
    setStrength(showsMoment() || showsDependence() ? 0.4 : 1);
}

void SpacePicture::paintGlide(QPainter& painter) const {
  const double progress = glide_.currentValue().toDouble();
  std::vector<Dot> dots;
  for (size_t index = 0; index < origins_.size(); ++index) {
    if (!origins_[index])
      continue;
    Dot& dot = dots.emplace_back(drawing_.scene->dots[index]);
    const QPointF from = fromBefore_.map(toPoint(*origins_[index]));
    dot.centre = {std::lerp(from.x(), dot.centre.x, progress),
                  std::lerp(from.y(), dot.centre.y, progress)};
  }
  stampDots(painter, dots, theme().dark);
}

void SpacePicture::paintMoment(QPainter& painter) const {
  const Trace& trace = *drawing_.trace;
  const bool fault = desk_.playback.atFault() && trace.stale;
  std::vector<Dot> done, rings;
  for (const Dot& dot : scene().dots) {
    const int ahead = dot.point < 0 ? 1 : trace.points[dot.point].tick - desk_.playback.tick();
    if (ahead <= 0)
      done.push_back(dot);
    if (ahead == 0)
      rings.push_back({dot.centre,
                       dot.radius * 2.3,
                       Dot::Form::Circle,
                       {fault ? Role::Broken : Role::Accent, 0, 0.4}});
  }
  stampDots(painter, rings, theme().dark);
  stampDots(painter, done, theme().dark);
  if (fault)
    for (const Arrow& arrow : scene().arrows)
      if (arrow.arrow == trace.stale->arrow)
        paintArrow(painter, arrow, theme().dark);
}

void SpacePicture::paintDependence(QPainter& painter, const DependenceRow& row) const {
  const Trace& trace = *drawing_.trace;
  const auto statementAt = [&](int point) {
    return trace.statements[trace.points[point].statement].name;
  };
  // One arrow stands for all the dependences between its two points.
  std::set<std::pair<int, int>> pairs;
  for (const TraceArrow& traced : trace.arrows)
    if (traced.kind == row.kind && statementAt(traced.source) == row.source &&
        statementAt(traced.sink) == row.sink &&
        (traced.array < 0 || trace.arrays[traced.array].label == row.array))
      pairs.emplace(traced.source, traced.sink);
  const QRectF visible = transform().inverted().mapRect(QRectF(rect()));
  int budget = 1200; // More cannot be told apart, and take long to paint.
  for (Arrow arrow : scene().arrows) {
    if (arrow.arrow < 0 || !visible.contains(toPoint(arrow.to)))
      continue;
    const TraceArrow& traced = trace.arrows[arrow.arrow];
    arrow.paint = {traced.broken ? Role::Broken : Role::Text};
    if (pairs.contains({traced.source, traced.sink}) && budget-- > 0)
      paintArrow(painter, arrow, theme().dark);
  }
}

} // namespace espalier::ui
