#pragma once

#include "ui/document/snapshots.h"

#include <set>

namespace espalier::ui {

/// What is selected, in every pane at once: up to two rows of the tree, or a dependence. It follows
/// its rows from state to state.
class Selection : public QObject {
  Q_OBJECT
public:
  explicit Selection(Snapshots& snapshots);

  /// In the order of selecting, and without their children.
  const std::vector<TreeRow>& rows() const { return rows_; }
  const std::optional<DependenceRow>& dependence() const { return dependence_; }
  std::vector<std::string> targets() const;
  bool contains(const TreeRow& row) const;
  /// Whether generated code that opens `loop` or runs `statement` is selected.
  bool covers(const std::string& loop, const std::string& statement) const;
  /// Counted from 0.
  std::set<int> sourceLines() const;

  /// Keeps the last two.
  void select(const std::vector<const TreeRow*>& rows);
  void selectInCode(const std::string& loop, const std::string& statement);
  /// The statement on that line, or the loop that starts there.
  void selectSourceLine(int line);
  void selectDependence(const DependenceRow& dependence);

Q_SIGNALS:
  void changed();
  /// A pane asks that this line of the source, counted from 0, be brought into view.
  void lineWanted(int line);

private:
  const TreeRow* statementRow(const std::string& name) const;
  void follow();

  Snapshots& snapshots_;
  std::vector<TreeRow> rows_;
  std::optional<DependenceRow> dependence_;
};

} // namespace espalier::ui
