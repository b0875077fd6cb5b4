#include "ui/runtime/explanation_view.h"

#include "ui/common/text.h"
#include "ui/common/widgets.h"
#include "ui/runtime/roofline_plot.h"

namespace espalier::ui {

ExplanationView::ExplanationView(Desk& desk)
    : now_(plainLabel()), left_(plainLabel()), before_(plainLabel({}, true)),
      roofline_(new RooflinePlot(desk.document)) {
  now_->setObjectName("bound");
  left_->setObjectName("headroom");
  before_->setObjectName("boundBefore");
  QBoxLayout* layout = column({now_, left_, before_, roofline_}, 0, 5);
  layout->setStretchFactor(roofline_, 1);
  setLayout(layout);
}

void ExplanationView::setRun(const Measurement* run) {
  const Explanation* explanation = run ? run->explanation.get() : nullptr;
  setVisible(explanation != nullptr);
  roofline_->setRun(explanation ? run : nullptr);
  if (!explanation)
    return;
  now_->setText(qs(describeBound(explanation->after)));
  left_->setText(qs(describeHeadroom(explanation->after.roofline)));
  const TimeAccount& before = explanation->before;
  before_->setText("The original is bound by " + qs(toString(before.roofline.bound)) + ". " +
                   (before.decisive() ? qs(before.decisive()->why) : QString()));
  before_->setToolTip(
      plainTip(qs(describeBound(before) + '\n' + describeHeadroom(before.roofline))));
}

} // namespace espalier::ui
