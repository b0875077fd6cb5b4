#pragma once

#include "core/session/attempt.h"
#include "ui/document/document.h"
#include "ui/document/notices.h"

namespace espalier::ui {

/// Has steps judged, takes those that pass, and explains the others: the verdict first, and the
/// repairs when they are found.
class Stepper : public QObject {
  Q_OBJECT
public:
  Stepper(Lanes& lanes, Document& document, Notices& notices);

  /// Takes the steps from the current state, after any that are still being judged.
  void take(const Steps& steps, const Steps& forced = {});
  /// Takes them from another state, in place of any that are still being judged.
  void takeFrom(int state, const Steps& steps, const Steps& forced = {});
  /// Replaces the step that led to `state`, and replays those after it on a new branch.
  void rewrite(int state, const Steps& replacement);
  /// Calls `next` once the pending steps have all been taken; never, if one is refused or dropped.
  void whenTaken(std::function<void()> next) { whenTaken_ = std::move(next); }
  /// Forgets the refusal, and shows the current state's own verdict.
  void describeState();
  /// If an edit of the source put the user's state out of reach, says which step is in the way.
  void explainInterruption();
  /// Says why a state of this or a vanished region's history is stale.
  void explainStale(const History& history, int state);
  /// Says why something else is stale, with the same ways on.
  void explainStale(const QString& title, const QString& detail);

  bool pending() const { return judging_.pending(); }
  /// What an automatic step that is being planned is doing; else empty.
  QString activity() const { return pending() ? activity_ : QString(); }
  /// The steps that were asked for and are still being judged.
  Replay unjudged() const;
  /// The step that was just refused from the current state.
  const std::optional<Attempt::Stop>& refusal() const { return refusal_; }
  /// What is wrong with the refused step, or else with the current state; null if nothing is.
  const Witness* witness() const;

Q_SIGNALS:
  void refusalChanged();
  void progressed();
  /// Steps were judged, and at least one was taken.
  void stepped();

private:
  void judge(int from, const StepRequest& request);
  void conclude(int from, const Attempt& outcome);
  void refuse(const Attempt::Stop& stop);
  void showRefusal(const std::optional<std::vector<Steps>>& repairs);

  Lane& lane_; ///< Of `judging_`.
  Document& document_;
  Notices& notices_;
  Job preparing_, judging_, repairing_;
  std::deque<StepRequest> waiting_;
  std::function<void()> whenTaken_;
  int from_ = History::original; ///< Where the request that was judged last starts.
  StepRequest request_;
  std::optional<Attempt::Stop> refusal_;
  QString activity_;
  QString notes_; ///< Of the plans that led to the refusal.
};

} // namespace espalier::ui
