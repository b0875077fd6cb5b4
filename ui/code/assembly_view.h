#pragma once

#include "core/explain/explanation.h"

#include <QWidget>

#include <functional>
#include <memory>
#include <set>

class QLabel;
class QTableView;

namespace espalier::ui {

class EmptyNote;

/// The instructions of the timed build with their shares, under llvm-mca's estimate for a hot loop.
class AssemblyView : public QWidget {
public:
  AssemblyView();

  /// The user chose an instruction that was made from this line of the code.
  std::function<void(int line)> picked;

  /// It may be null.
  void setExplanation(const std::shared_ptr<const Explanation>& explanation);
  /// Marks the instructions of these lines of the code, and goes to the hottest of them.
  void showLines(const std::set<int>& lines);
  /// Goes to a hot loop among these lines, or else to the hottest. Returns the line of its hottest
  /// instruction, or -1.
  int showHotLoop(const std::set<int>& lines);

private:
  class Rows;

  int hottestRow(const std::function<bool(const AssemblyLine&)>& among) const;
  void goTo(int row);
  void describeLoop(int hotLoop);

  std::shared_ptr<const Explanation> explanation_;
  Rows* rows_;
  QLabel* estimate_;
  QTableView* table_;
  EmptyNote* note_;
};

} // namespace espalier::ui
