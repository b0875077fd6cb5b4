#include "ui/space/axis_controls.h"

#include "core/figure/axes.h"
#include "ui/common/text.h"
#include "ui/common/widgets.h"

#include <QComboBox>
#include <QSlider>

namespace espalier::ui {
namespace {

int positionOf(long value, const Axis& axis) {
  return static_cast<int>(std::ranges::find(axis.values, value) - axis.values.begin());
}

} // namespace

AxisControls::AxisControls(std::function<void()> changed, QWidget* more)
    : changed_(std::move(changed)), down_(new QComboBox), across_(new QComboBox),
      sliders_(new QGridLayout) {
  down_->setAccessibleName("Axis downward");
  across_->setAccessibleName("Axis across");
  for (QComboBox* box : {down_, across_}) {
    box->setToolTip(box->accessibleName());
    box->setSizeAdjustPolicy(QComboBox::AdjustToContents);
    connect(box, &QComboBox::activated, this, &AxisControls::choose);
  }
  sliders_->setContentsMargins({});
  sliders_->setVerticalSpacing(0);
  sliders_->setHorizontalSpacing(12);
  QBoxLayout* layout = column({holding(row({down_, across_, more}))}, 0, 2);
  layout->addLayout(sliders_);
  setLayout(layout);
}

void AxisControls::setAxes(std::vector<Axis> axes, const SpaceView& fallback, bool keepChoice) {
  axes_ = std::move(axes);
  const auto exists = [this](const std::string& name) {
    return name.empty() || std::ranges::count(axes_, name, &Axis::name) > 0;
  };
  chosen_ = chosen_ && keepChoice && exists(view_.across) && exists(view_.down);
  if (!chosen_)
    view_ = fallback;
  view_.transformed = fallback.transformed;
  showAxes();
}

void AxisControls::follow(const Trace& trace, const TracePoint& point) {
  for (const Axis& axis : axes_) {
    const std::optional<long> value = Coordinate(trace, view_.transformed, axis.name).of(point);
    if (value && view_.slice.contains(axis.name))
      sliderOf_.at(axis.name)->setValue(positionOf(*value, axis));
  }
}

void AxisControls::choose() {
  const SpaceView old = view_;
  view_.down = down_->currentData().toString().toStdString();
  view_.across = across_->currentData().toString().toStdString();
  if (view_.down == view_.across && !old.down.empty()) {
    view_.down = old.across;
    view_.across = old.down;
  }
  chosen_ = true;
  showAxes();
  changed_();
}

void AxisControls::showAxes() {
  down_->clear();
  across_->clear();
  clear(sliders_);
  sliderOf_.clear();
  const auto old = std::exchange(view_.slice, {});
  for (const Axis& axis : axes_) {
    down_->addItem("↓ " + qs(axis.name), qs(axis.name));
    across_->addItem("→ " + qs(axis.name), qs(axis.name));
    if (axis.name == view_.down || axis.name == view_.across)
      continue;
    const auto kept = old.find(axis.name);
    if (kept != old.end() && std::ranges::binary_search(axis.values, kept->second))
      view_.slice.insert(*kept);
    // Tiles are outlined, which says more than a slice through them.
    if (!axis.tile || view_.slice.contains(axis.name))
      addSlider(axis);
  }
  down_->addItem("↓ statement", QString(""));
  down_->setCurrentIndex(down_->findData(qs(view_.down)));
  across_->setCurrentIndex(across_->findData(qs(view_.across)));
}

void AxisControls::addSlider(const Axis& axis) {
  auto* slider = sliderOf_[axis.name] = new QSlider(Qt::Horizontal);
  slider->setAccessibleName("Slice along " + qs(axis.name));
  slider->setRange(-1, static_cast<int>(axis.values.size()) - 1);
  const auto sliced = view_.slice.find(axis.name);
  slider->setValue(sliced == view_.slice.end() ? -1 : positionOf(sliced->second, axis));
  QLabel* label = plainLabel({}, true);
  label->setWordWrap(false);
  label->setMinimumWidth(fontMetrics().horizontalAdvance(qs(axis.name) + " = 000"));
  const auto describe = [label, axis](int index) {
    label->setText(index < 0 ? "all " + qs(axis.name)
                             : qs(axis.name) + " = " + QString::number(axis.values[index]));
  };
  describe(slider->value());
  connect(slider, &QSlider::valueChanged, this, [=, this](int index) {
    describe(index);
    view_.slice.erase(axis.name);
    if (index >= 0)
      view_.slice[axis.name] = axis.values[index];
    changed_();
  });
  constexpr int perRow = 3;
  const int place = sliders_->count();
  sliders_->addWidget(holding(row({label, slider}, 0, 2)), place / perRow, place % perRow);
}

} // namespace espalier::ui
