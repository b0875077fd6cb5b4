#pragma once

#include "core/engine/code_views.h"
#include "ui/document/document.h"

namespace espalier::ui {

/// The current state's tree and code, which many panes share. Until a new one arrives, the one
/// before stays.
class Snapshots : public QObject {
  Q_OBJECT
public:
  Snapshots(Lanes& lanes, Document& document);

  const std::shared_ptr<const TreeView>& tree() const { return tree_; }
  /// Among the loops and statements, or else among the raw nodes.
  const TreeRow* find(const std::function<bool(const TreeRow&)>& matches) const;
  const Listing& code() const { return code_.listing; }
  const std::vector<Remainder>& remainders() const { return code_.remainders; }
  bool treePending() const { return treeJob_.pending(); }
  bool codePending() const { return codeJob_.pending(); }
  /// Why there is none, or empty.
  const QString& treeProblem() const { return treeProblem_; }
  const QString& codeProblem() const { return codeProblem_; }

Q_SIGNALS:
  void treeChanged();
  void codeChanged();

private:
  void ask(const Steps& steps);
  void askForCode(const Steps& steps);
  void setTree(TreeView tree, const QString& problem = {});
  void setCode(FoldedCode code, const QString& problem = {});

  Job treeJob_, codeJob_;
  std::shared_ptr<const TreeView> tree_ = std::make_shared<TreeView>();
  RunSettings settings_;
  FoldedCode code_;
  QString treeProblem_, codeProblem_;
};

/// The first row, parents before children, that `matches`; or null.
const TreeRow* findRow(const std::vector<TreeRow>& rows,
                       const std::function<bool(const TreeRow&)>& matches);

} // namespace espalier::ui
