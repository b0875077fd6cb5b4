#pragma once

#include "core/engine/views.h"
#include "core/legality/verdict.h"
#include "ui/common/badge.h"
#include "ui/common/theme.h"

#include <QAbstractItemModel>

#include <deque>

namespace espalier::ui {

/// A schedule tree, as loops and statements or as isl's nodes.
class ScheduleModel : public QAbstractItemModel {
public:
  using QAbstractItemModel::QAbstractItemModel;

  void setTree(std::shared_ptr<const TreeView> tree, bool raw);
  /// Whether loops are written with their bounds.
  void setBounds(bool shown);
  /// The rows that it names are marked.
  void setWitness(const Witness* witness);

  const TreeRow& rowAt(const QModelIndex& index) const { return *nodeAt(index).row; }
  /// Among isl's nodes, a band has a row for each of its fields; rowAt is then the band.
  bool isFieldRow(const QModelIndex& index) const { return nodeAt(index).field; }
  /// What can be edited in the row, or null.
  const NodeField* fieldAt(const QModelIndex& index) const;
  /// The row as isl text, for the clipboard.
  QString islTextAt(const QModelIndex& index) const;
  /// What the row is for; see TreeRow::role.
  QString roleAt(const QModelIndex& index) const;
  std::vector<Badge> badgesAt(const QModelIndex& index) const;
  /// Every row, parents before children.
  QModelIndexList indexes() const;

  QModelIndex index(int row, int column, const QModelIndex& parent = {}) const override;
  QModelIndex parent(const QModelIndex& child) const override;
  int rowCount(const QModelIndex& parent = {}) const override;
  int columnCount(const QModelIndex& = {}) const override { return 1; }
  QVariant data(const QModelIndex& index, int role) const override;

private:
  struct Node {
    const TreeRow* row = nullptr;
    const Node* parent = nullptr;
    int position = 0;
    const NodeField* field = nullptr;
    std::vector<const Node*> children;
  };

  Node& add(const TreeRow& row, Node& parent, const NodeField* field = nullptr);
  void addAll(const TreeRow& row, Node& parent);
  void announceAll();
  const Node& nodeAt(const QModelIndex& index) const;
  QModelIndex indexOf(const Node& node) const;

  std::shared_ptr<const TreeView> tree_;
  bool raw_ = false;
  bool bounds_ = false;
  Node root_;
  std::deque<Node> nodes_;
  std::optional<Witness> witness_;
};

} // namespace espalier::ui
