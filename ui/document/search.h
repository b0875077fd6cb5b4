#pragma once

#include "ui/document/runner.h"

namespace espalier::ui {

/// A long series of timings that starts at one state: a sweep, or the tuner. It goes on while the
/// user looks at other states, and ends, with its findings, when the region's code changes.
class Search : public QObject {
  Q_OBJECT
public:
  bool running() const { return job_.pending(); }
  const QString& activity() const { return activity_; }
  double fraction() const { return fraction_; }
  /// Why the last one failed, or empty.
  const QString& problem() const { return problem_; }

  /// Ends it at once. What it has reported stays.
  void cancel();
  /// The steps to the state at which the findings start.
  Steps before() const { return document_.history().stepsTo(from_); }

Q_SIGNALS:
  void changed();

protected:
  /// From the lane: runs `keep` on the window's thread, and shows the activity.
  using Report =
      std::function<void(const std::string& activity, double fraction, Lane::Reply keep)>;
  /// Runs on the lane, and returns what keeps its result.
  using Work =
      std::function<Lane::Reply(Engine&, const Steps& before, const Report&, const Cancel&)>;

  /// `name` is as in "the sweep".
  Search(QString name, Lanes& lanes, Document& document, Stepper& stepper, Runner& runner);

  void begin(int from, const Work& work);
  /// Takes steps from the state at which the search started.
  void take(const Steps& steps, const Steps& forced = {});
  virtual void forget() = 0;

  Document& document() const { return document_; }

private:
  void end(const QString& problem = {});

  QString name_;
  Lane& lane_;
  Document& document_;
  Stepper& stepper_;
  Runner& runner_;
  Job job_;
  int from_ = History::original;
  QString activity_, problem_;
  double fraction_ = 0;
};

} // namespace espalier::ui
