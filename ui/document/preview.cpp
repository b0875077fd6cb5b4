#include "ui/document/preview.h"

#include "ui/common/text.h"

namespace espalier::ui {

Preview::Preview(Lanes& lanes, Document& document, Notices& notices)
    : document_(document), notices_(notices), job_(lanes.searches) {
  pause_.setSingleShot(true);
  pause_.setInterval(140);
  connect(&pause_, &QTimer::timeout, this, &Preview::judge);
  connect(&document, &Document::stateChanged, this, &Preview::clear);
}

void Preview::show(const Steps& steps, bool withVerdict) {
  if (steps.empty() ||
      (!document_.workspace().offersRepairs() && std::ranges::any_of(steps, isAutomatic)))
    return clear();
  if (steps == steps_)
    return;
  steps_ = steps;
  withVerdict_ = withVerdict;
  tone_.reset();
  job_.cancel();
  pause_.start();
}

void Preview::clear() {
  pause_.stop();
  job_.cancel();
  if (std::exchange(steps_, {}).empty())
    return;
  tone_.reset();
  code_.reset();
  state_.clear();
  notices_.preview(std::nullopt);
  Q_EMIT changed();
}

void Preview::judge() {
  job_.ask([before = document_.steps(), steps = steps_, settings = document_.settings()](
               Engine& engine,
               const Cancel& cancel) { return attempt(engine, before, {steps}, settings, cancel); },
           [this](const Attempt& outcome) { conclude(outcome); },
           [this](const QString&) { clear(); });
}

void Preview::conclude(const Attempt& outcome) {
  const std::optional<Attempt::Stop>& stop = outcome.stop;
  const bool applies = !stop || stop->verdict;
  Notice notice;
  if (!applies)
    notice = {Tone::Neutral, briefSteps({stop->step}) + " does not apply", qs(stop->whyNot)};
  else if (stop)
    notice = describe(stop->step, *stop->verdict, "would be");
  else if (!outcome.plans.empty())
    notice = describePlan(outcome, "would be");
  else
    notice = describe(joined(steps_, "; ").toStdString(), outcome.taken.back().verdict, "would be");
  tone_ = applies ? notice.tone : Tone::Bad;
  notice.title.prepend("Preview: ");
  notices_.preview(withVerdict_ ? std::optional(notice) : std::nullopt);

  state_ = applies ? concatenated(document_.steps(), outcome.judged()) : Steps();
  if (applies)
    job_.ask(
        [steps = state_, settings = document_.settings()](Engine& engine, const Cancel& cancel) {
          return engine.code(steps, cancel, settings);
        },
        [this](const Listing& code) {
          code_ = code;
          Q_EMIT changed();
        });
  else
    code_.reset();
  Q_EMIT changed();
}

} // namespace espalier::ui
