#pragma once

#include "core/workspace/workspace.h"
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
  /// How many threads parallel loops get.
  int threads() const;
  /// Whether it holds work that no file has.
  bool modified() const { return modified_; }

  void replace(Workspace workspace, bool modified);
  void chooseRegion(int region);
  void setTimeLimit(double seconds);
  void setSettings(const RunSettings& settings);
  void setModified(bool modified);

  /// Takes judged steps, starting at the state `from`.
  void advance(int from, const std::vector<StepResult>& results);
  void goTo(int state);
  void undo();
  void redo();
  void addMeasurement(int state, const Measurement& measurement);

Q_SIGNALS:
  /// Another input or region. stateChanged follows.
  void subjectChanged();
  /// Another current state. historyChanged follows.
  void stateChanged();
  void historyChanged();
  void settingsChanged();
  /// Any change to what would be saved, or to whether it is.
  void edited();

private:
  void announceSubject();
  void announceState();
  void tellLanes();

  Lanes& lanes_;
  Workspace workspace_;
  double timeLimit_ = 10;
  bool modified_ = false;
};

} // namespace espalier::ui
