#include "ui/tree/schedule_model.h"

#include "ui/common/text.h"

namespace espalier::ui {
namespace {

bool isNamedBy(const TreeRow& row, const Witness& witness) {
  const auto holds = [&](const Instance& instance) {
    return std::ranges::find(row.statements, instance.statement) != row.statements.end();
  };
  if (row.kind == TreeRow::Kind::Statement)
    return holds(witness.source) || holds(witness.sink);
  return row.kind == TreeRow::Kind::Loop && !witness.loop.empty() && holds(witness.sink) &&
         (row.target == witness.loop || row.target.ends_with(':' + witness.loop));
}

/// Of loops that can be tiled together, only the first says so.
std::vector<Badge> badgesOf(const TreeRow& row, bool firstTileable, const Witness* witness) {
  std::vector<Badge> badges;
  if (witness && isNamedBy(row, *witness))
    badges.push_back({row.kind == TreeRow::Kind::Loop ? "breaks here" : "out of order",
                      "Part of the witness in the verdict bar.", theme().bad, true});
  for (const std::string& mark : row.marks)
    badges.push_back({mark == "parallel" ? "on threads" : qs(mark),
                      "Marked “" + qs(mark) + "” by a step.", theme().accent, true});
  if (row.canBeParallel && std::ranges::find(row.marks, "parallel") == row.marks.end())
    badges.push_back(
        {"parallel", "It carries no dependence, so it may run on threads.", theme().good});
  if (row.tileable > 0 && firstTileable)
    badges.push_back({"tileable " + QString::number(row.tileable),
                      counted(row.tileable, "loop") + " from here can be tiled together.",
                      theme().accent});
  if (!row.reduction.empty())
    badges.push_back({"reduction", "A reduction: " + qs(row.reduction) + '.', theme().keyword});
  return badges;
}

} // namespace

void ScheduleModel::setTree(std::shared_ptr<const TreeView> tree, bool raw) {
  beginResetModel();
  tree_ = std::move(tree);
  root_ = {};
  nodes_.clear();
  if (!raw)
    for (const TreeRow& row : tree_->loops)
      add(row, root_);
  else if (!tree_->raw.text.empty())
    add(tree_->raw, root_);
  endResetModel();
}

void ScheduleModel::add(const TreeRow& row, Node& parent) {
  Node& node = nodes_.emplace_back(Node{&row, &parent, static_cast<int>(parent.children.size())});
  parent.children.push_back(&node);
  for (const TreeRow& child : row.children)
    add(child, node);
}

void ScheduleModel::setWitness(const Witness* witness) {
  if (!witness && !witness_)
    return;
  witness_ = witness ? std::optional(*witness) : std::nullopt;
  for (const QModelIndex& index : indexes())
    Q_EMIT dataChanged(index, index);
}

std::vector<Badge> ScheduleModel::badgesAt(const QModelIndex& index) const {
  const Node& node = nodeAt(index);
  const bool continues = node.parent->row && node.parent->row->tileable > node.row->tileable;
  return badgesOf(*node.row, !continues, witness_ ? &*witness_ : nullptr);
}

QModelIndexList ScheduleModel::indexes() const {
  QModelIndexList all;
  for (const Node& node : nodes_)
    all << indexOf(node);
  return all;
}

const ScheduleModel::Node& ScheduleModel::nodeAt(const QModelIndex& index) const {
  return index.isValid() ? *static_cast<const Node*>(index.constInternalPointer()) : root_;
}

QModelIndex ScheduleModel::indexOf(const Node& node) const {
  return node.row ? createIndex(node.position, 0, &node) : QModelIndex();
}

QModelIndex ScheduleModel::index(int row, int column, const QModelIndex& parent) const {
  return hasIndex(row, column, parent) ? indexOf(*nodeAt(parent).children[row]) : QModelIndex();
}

QModelIndex ScheduleModel::parent(const QModelIndex& child) const {
  return child.isValid() ? indexOf(*nodeAt(child).parent) : QModelIndex();
}

int ScheduleModel::rowCount(const QModelIndex& parent) const {
  return static_cast<int>(nodeAt(parent).children.size());
}

QVariant ScheduleModel::data(const QModelIndex& index, int role) const {
  if (!index.isValid())
    return {};
  const TreeRow& row = rowAt(index);
  if (role == Qt::DisplayRole)
    return qs(row.text);
  if (role != Qt::ToolTipRole && role != Qt::AccessibleDescriptionRole)
    return {};
  QStringList lines;
  for (const Badge& badge : badgesAt(index))
    lines << badge.meaning;
  lines << "Steps call it " + qs(row.target);
  if (role == Qt::AccessibleDescriptionRole)
    return lines.join(' ');
  return plainTip((qs(row.text) + '\n' + lines.join('\n') + "\n\n" + qs(row.detail)).trimmed());
}

} // namespace espalier::ui
