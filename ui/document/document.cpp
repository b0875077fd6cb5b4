#include "ui/document/document.h"

#include <QThread>

namespace espalier::ui {

const RegionDescription* Document::region() const {
  if (!input() || input()->file.regions.empty())
    return nullptr;
  return &input()->file.regions.at(workspace_.region);
}

int Document::threads() const {
  return workspace_.settings.threads > 0 ? workspace_.settings.threads
                                         : QThread::idealThreadCount();
}

void Document::replace(Workspace workspace, bool modified) {
  workspace_ = std::move(workspace);
  modified_ = modified;
  announceSubject();
}

void Document::chooseRegion(int region) {
  if (region == workspace_.region)
    return;
  workspace_.region = region;
  // Sizes and contents name one region's parameters and arrays.
  workspace_.settings.sizes.clear();
  workspace_.settings.contents.clear();
  announceSubject();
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
  Q_EMIT edited();
}

void Document::setModified(bool modified) {
  modified_ = modified;
  Q_EMIT edited();
}

void Document::advance(int from, const std::vector<StepResult>& results) {
  if (results.empty() && from == history().current())
    return;
  workspace_.history().goTo(from);
  for (const StepResult& result : results)
    workspace_.history().add(result.step, result.verdict);
  modified_ = true;
  announceState();
}

void Document::goTo(int state) {
  if (state == history().current())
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
  Q_EMIT edited();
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
  Q_EMIT edited();
}

void Document::tellLanes() {
  for (Lane* lane : lanes_.all())
    lane->setSubject({region() ? workspace_.input : nullptr, workspace_.region, timeLimit_});
}

} // namespace espalier::ui
