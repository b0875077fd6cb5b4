#include "ui/tree/loop_drag.h"

#include "core/steps/call.h"
#include "ui/common/text.h"

#include <QApplication>
#include <QMouseEvent>

namespace espalier::ui {
namespace {

const TreeRow* loopOrNull(const TreeRow* row) {
  return row && row->kind == TreeRow::Kind::Loop ? row : nullptr;
}

bool encloses(const TreeRow& outer, const TreeRow& inner) {
  const std::string band = outer.path.substr(0, outer.path.find(':'));
  return inner.path.starts_with(band + ':') || inner.path.starts_with(band + '/');
}

} // namespace

LoopDrag::LoopDrag(Desk& desk, QWidget* surface, Locate locate, Mark mark)
    : QObject(surface), desk_(desk), surface_(surface), locate_(std::move(locate)),
      mark_(std::move(mark)) {
  surface->installEventFilter(this);
  connect(&desk.snapshots, &Snapshots::treeChanged, this, &LoopDrag::end);
  connect(&desk.preview, &Preview::changed, this, &LoopDrag::showTarget);
}

bool LoopDrag::eventFilter(QObject*, QEvent* event) {
  const auto* mouse = dynamic_cast<QMouseEvent*>(event);
  if (!mouse)
    return false;
  if (event->type() == QEvent::MouseButtonPress) {
    end();
    pressed_ = mouse->pos();
    if (mouse->button() == Qt::LeftButton && mouse->modifiers() == Qt::NoModifier)
      source_ = loopOrNull(locate_(pressed_));
  } else if (event->type() == QEvent::MouseMove && source_) {
    dragging_ |= (mouse->pos() - pressed_).manhattanLength() >= QApplication::startDragDistance();
    if (dragging_) {
      surface_->setCursor(Qt::ClosedHandCursor);
      hover(loopOrNull(locate_(mouse->pos())));
    }
    return true;
  } else if (event->type() == QEvent::MouseButtonRelease) {
    const Steps steps = target_ ? Steps{step()} : Steps();
    end();
    desk_.stepper.take(steps);
  }
  return false;
}

void LoopDrag::hover(const TreeRow* row) {
  target_ = row == source_ ? nullptr : row;
  desk_.preview.show(target_ ? Steps{step()} : Steps());
  showTarget();
}

void LoopDrag::showTarget() {
  if (!target_)
    return mark_(nullptr, Tone::Neutral, {});
  const Tone tone = desk_.preview.tone().value_or(Tone::Neutral);
  const char* sign = tone == Tone::Good ? "✓ " : tone == Tone::Bad ? "✗ " : "";
  mark_(target_, tone, sign + qs(step()));
}

void LoopDrag::end() {
  source_ = nullptr;
  if (!std::exchange(dragging_, false))
    return;
  surface_->unsetCursor();
  hover(nullptr);
}

std::string LoopDrag::step() const {
  const bool nested = encloses(*source_, *target_) || encloses(*target_, *source_);
  return toString(makeCall(nested ? "interchange" : "fuse", {target_->target, source_->target}));
}

} // namespace espalier::ui
