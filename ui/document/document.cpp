#include "ui/document/document.h"

namespace espalier::ui {

const RegionDescription* Document::region() const {
  if (!input() || input()->file.regions.empty())
    return nullptr;
  return &input()->file.regions.at(workspace_.region);
}

void Document::replace(Workspace workspace, bool modified) {
  workspace_ = std::move(workspace);
  modified_ = modified;
  announceCode();
}

void Document::follow(Reloaded reloaded) {
  workspace_ = std::move(reloaded.workspace);
  if (reloaded.change == Reloaded::Change::None)
    announceSubject();
  else
    announceCode();
}

void Document::setDraft(const std::string& text, bool unsaved) {
  workspace_.draft = text == input()->text ? std::nullopt : std::optional(text);
  modified_ |= unsaved;
  announceEdit();
}

void Document::setLessonProgress(const LessonProgress& progress) {
  modified_ |= std::exchange(workspace_.lesson, progress)->answers != progress.answers;
  announceEdit();
}

void Document::forgetStale() {
  workspace_.forgetStale();
  modified_ = true;
  announceCode();
}

void Document::chooseRegion(int region) {
  if (region == workspace_.region)
    return;
  workspace_.stopAwaiting();
  workspace_.choose(region);
  announceCode();
}

void Document::setTimeLimit(double seconds) {
  timeLimit_ = seconds;
  tellLanes();
  if (region())
    announceState(); // Views that ran out of time try again.
}

void Document::setSettings(const RunSettings& settings) {
  workspace_.settings = settings;
  Q_EMIT settingsChanged();
  announceEdit();
}

void Document::setModified(bool modified) {
  modified_ = modified;
  announceEdit();
}

void Document::advance(int from, const Attempt& outcome) {
  if (outcome.taken.empty() && from == history().current())
    return;
  workspace_.stopAwaiting();
  record(workspace_.history(), from, outcome);
  modified_ = true;
  announceState();
}

void Document::goTo(int state) {
  if (state == history().current() || history().at(state).stale())
    return;
  workspace_.history().goTo(state);
  announceState();
}

void Document::undo() {
  workspace_.history().undo();
  announceState();
}

void Document::redo() {
  workspace_.history().redo();
  announceState();
}

void Document::addMeasurement(int state, const Measurement& measurement) {
  workspace_.history().addMeasurement(state, measurement);
  modified_ |= state != History::original;
  Q_EMIT historyChanged();
  announceEdit();
}

void Document::setPlan(int last, const NamedPlan& plan) {
  workspace_.history().setPlan(last, plan);
  modified_ = true;
  Q_EMIT historyChanged();
  announceEdit();
}

void Document::announceCode() {
  Q_EMIT codeChanged();
  announceSubject();
}

void Document::announceSubject() {
  tellLanes();
  Q_EMIT subjectChanged();
  Q_EMIT settingsChanged();
  announceState();
}

void Document::announceState() {
  Q_EMIT stateChanged();
  Q_EMIT historyChanged();
  announceEdit();
}

void Document::announceEdit() {
  ++revision_;
  Q_EMIT edited();
}

void Document::tellLanes() {
  for (Lane* lane : lanes_.all())
    lane->setSubject({region() ? workspace_.input : nullptr, workspace_.region, timeLimit_});
}

} // namespace espalier::ui
