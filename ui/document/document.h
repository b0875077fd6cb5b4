#pragma once

#include "core/session/attempt.h"
#include "core/session/reloading.h"
#include "ui/document/lane.h"

#include <array>

namespace espalier::ui {

/// The window's threads. A slow answer on one never delays another's.
struct Lanes {
  Lane verdicts;
  Lane views;    ///< The tree, the code and the tables.
  Lane searches; ///< Repairs, previews and figures.
  Lane measuring;
  Lane files;
  Lane drawing; ///< Scenes and their images; it needs no engine.

  std::array<Lane*, 6> all() {
    return {&measuring, &files, &verdicts, &views, &searches, &drawing};
  }
  bool busy() { return std::ranges::any_of(all(), &Lane::busy); }
};

/// The open workspace. Every change to it goes through here, and is announced.
class Document : public QObject {
  Q_OBJECT
public:
  explicit Document(Lanes& lanes) : lanes_(lanes) {}

  const Workspace& workspace() const { return workspace_; }
  const History& history() const { return workspace_.history(); }
  Steps steps() const { return history().steps(); }
  /// Null if no file is open.
  const Input* input() const { return workspace_.input.get(); }
  /// Null if no file is open, or it has no region.
  const RegionDescription* region() const;
  /// That of the current state; the original has none.
  const std::optional<Verdict>& verdict() const {
    return history().at(history().current()).verdict;
  }
  double timeLimit() const { return timeLimit_; }
  const RunSettings& settings() const { return workspace_.settings; }
  /// Whether it holds work that no file has.
  bool modified() const { return modified_; }
  /// Counts the changes to the workspace, so that work on a copy can tell if that is out of date.
  long revision() const { return revision_; }

  void replace(Workspace workspace, bool modified);
  /// Takes the same work on a newer reading of the source.
  void follow(Reloaded reloaded);
  /// Keeps text that has not loaded, or not yet. `unsaved` is whether no file has it.
  void setDraft(const std::string& text, bool unsaved);
  /// Only an answer is work that could be lost.
  void setLessonProgress(const LessonProgress& progress);
  void forgetStale();
  void chooseRegion(int region);
  void setTimeLimit(double seconds);
  void setSettings(const RunSettings& settings);
  void setModified(bool modified);

  /// Takes judged steps, starting at the state `from`.
  void advance(int from, const Attempt& outcome);
  void goTo(int state);
  void undo();
  void redo();
  void addMeasurement(int state, const Measurement& measurement);
  void setPlan(int last, const NamedPlan& plan);

Q_SIGNALS:
  /// What was found out about the chosen region's code, or noted by the numbers of its states, no
  /// longer holds. subjectChanged follows.
  void codeChanged();
  /// Another input or region, if only with a comment more. stateChanged follows.
  void subjectChanged();
  /// Another current state. historyChanged follows.
  void stateChanged();
  void historyChanged();
  void settingsChanged();
  /// Any change to what would be saved, or to whether it is.
  void edited();

private:
  void announceCode();
  void announceSubject();
  void announceState();
  void announceEdit();
  void tellLanes();

  Lanes& lanes_;
  Workspace workspace_;
  double timeLimit_ = 10;
  bool modified_ = false;
  long revision_ = 0;
};

} // namespace espalier::ui
