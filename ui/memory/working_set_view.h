#pragma once

#include "ui/document/desk.h"

#include <QWidget>

class QLabel;
class QTreeWidget;

namespace espalier {
struct WorkingSet;
}

namespace espalier::ui {

class EmptyNote;

/// The strides of the selected loop, or else of the hottest, and what it touches against the
/// machine's caches, at the sizes of a run.
class WorkingSetView : public QWidget {
public:
  explicit WorkingSetView(Desk& desk);

  void refresh();

private:
  class CacheScale;

  /// As steps name it; empty if there is none.
  std::string subject() const;
  void showSet(const WorkingSet& set);
  void showProblem(const QString& text);
  void showTraffic();

  Desk& desk_;
  Job job_;
  QLabel* heading_;
  QTreeWidget* table_;
  EmptyNote* note_;
  CacheScale* scale_;
  QLabel* traffic_;
};

} // namespace espalier::ui
