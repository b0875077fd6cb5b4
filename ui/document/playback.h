#pragma once

#include "core/trace/trace.h"
#include "ui/document/stepper.h"

#include <QTimer>

namespace espalier::ui {

/// The trace that the figures share, and the moment in it. After a refusal it is that of the
/// refused schedule, so that one sees what would go wrong.
class Playback : public QObject {
  Q_OBJECT
public:
  Playback(Lanes& lanes, Document& document, Stepper& stepper);

  /// Brings the trace up to date. Only a figure in view asks for it.
  void want();
  /// Never null; empty if there is a problem.
  const std::shared_ptr<const Trace>& trace() const { return trace_; }
  const QString& problem() const { return problem_; }
  /// The steps that the figures are about.
  Steps steps() const;
  bool showsRefusal() const;
  const Sizes& sizes() const { return sizes_; }
  void setSizes(const Sizes& sizes);

  /// -1 before the start.
  int tick() const { return tick_; }
  bool playing() const { return clock_.isActive(); }
  /// Whether this is the moment at which an illegal order goes wrong.
  bool atFault() const { return tick_ == faultTick(); }
  void toggle();
  void seek(int tick);

Q_SIGNALS:
  /// The trace is no longer that of steps().
  void outdated();
  void traced();
  void ticked();

private:
  void outdate();
  void setTrace(std::shared_ptr<const Trace> trace, const QString& problem = {});
  std::optional<int> faultTick() const;
  void advance();

  Document& document_;
  Stepper& stepper_;
  Job job_;
  Sizes sizes_;
  bool wanted_ = false;
  std::shared_ptr<const Trace> trace_ = std::make_shared<Trace>();
  QString problem_;
  int tick_ = -1;
  int stride_ = 1;
  QTimer clock_;
};

} // namespace espalier::ui
