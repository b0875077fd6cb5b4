#pragma once

#include "ui/common/pane.h"
#include "ui/document/desk.h"

class QLabel;
class QLineEdit;
class QToolButton;

namespace espalier::ui {

class AxisControls;
class SceneCaptions;
class SpacePicture;

/// The iteration space of the selected nest: in the current schedule, in the one that was just
/// refused, or in the one that is previewed.
class SpacePane : public Pane {
public:
  explicit SpacePane(Desk& desk);

private:
  using Names = std::set<std::string>;

  /// What a trace other than the playback's is of.
  struct Subject {
    Steps steps;
    bool previewed = false;
    bool manyTiles = false;

    bool operator==(const Subject&) const = default;
  };

  void followDesk();
  void refresh() override;
  /// The statements to draw; none stands for all.
  Names wantedStatements() const;
  void followPlayback();
  void showStatements(const Names& names);
  void showControls(const Trace& trace);
  void showRemark();
  void draw();
  void submitSizes();

  Desk& desk_;
  SceneCaptions* captions_;
  SpacePicture* picture_;
  QLineEdit* sizes_;
  QToolButton* wholeTiles_;
  AxisControls* axes_;
  QWidget* playback_;
  QLabel* remark_;
  QAction* allNests_;
  QAction* original_;
  QAction* dependences_;
  QAction* order_;
  Job tracing_, narrowing_;
  QTimer lingering_; ///< A preview that has ended stays a moment, in case its step is being taken.
  bool playbackTraced_ = false;
  bool sizesAreOptions_ = false; ///< From --param, and so dropped if the figure cannot hold them.
  std::optional<Subject> subject_;
  std::shared_ptr<const Trace> whole_ = std::make_shared<Trace>();
  Names names_;                                 ///< Those that are drawn; none for all.
  std::shared_ptr<const Trace> drawn_ = whole_; ///< Their part of `whole_`.
};

} // namespace espalier::ui
