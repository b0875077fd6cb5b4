#pragma once

#include "ui/document/document.h"
#include "ui/document/stepper.h"

namespace espalier::ui {

/// Verifies and times the current state, once or along a range. The other lanes rest meanwhile, and
/// leaving the state stops the timing, since the work for a new state would disturb it.
class Runner : public QObject {
  Q_OBJECT
public:
  enum class Axis { Size, Threads };

  /// The current state's times along an axis.
  struct Sweep {
    QString variable; ///< "n", "threads"
    std::vector<std::pair<long, Measurement>> points;
  };

  Runner(Lanes& lanes, Document& document, Stepper& stepper);

  /// Also explains the times. Waits for steps that are being judged, which would stop it.
  void run();
  /// Times the state after each stage of the plan that ends at the state `last`.
  void timeStages(int last);
  void sweep(Axis axis);
  void stop();
  void setAutomatic(bool automatic) { automatic_ = automatic; }

  /// Timings disturb each other, so a search borrows the machine, and nothing else is timed
  /// meanwhile. Returns false if another has it.
  bool lendTo(const QString& search);
  void takeBackFrom(const QString& search);
  QString whyLent() const;

  bool running() const { return job_.pending(); }
  const QString& activity() const { return activity_; }
  double fraction() const { return fraction_; }
  /// Why the last run of this state failed, or empty.
  const QString& problem() const { return problem_; }
  const Sweep& swept(Axis axis) const { return sweeps_[static_cast<int>(axis)]; }
  /// The current state's latest, or null.
  const Measurement* measurement() const;
  /// The latest that explains the current state, or null. Any run explains the original too.
  const Measurement* explained() const;

Q_SIGNALS:
  void changed();
  void progressed();

private:
  struct Point {
    long at = 0;
    RunSettings settings;
  };

  /// Runs on the lane, and returns what the window's thread is to do next.
  using Work = std::function<Lane::Reply(Engine&, const Progress&, const Cancel&)>;

  /// The work makes up `share` of the progress, which stands at `from`.
  void start(const Work& work, double from = 0, double share = 1);
  void explain(const std::function<void()>& then);
  void sweepOver(Axis axis, const std::vector<Point>& points);
  void finish(const QString& problem = {});

  Lanes& lanes_;
  Document& document_;
  Stepper& stepper_;
  Job job_;
  bool automatic_ = false;
  QString activity_, problem_, borrower_;
  double fraction_ = 0;
  std::array<Sweep, 2> sweeps_;
  int sweptState_ = History::original;
};

} // namespace espalier::ui
