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

Badge badgeOfMark(const std::string& mark) {
  static const std::map<std::string, QString> meanings = {
      {"parallel", "Its iterations run on threads."},
      {"vector", "Its iterations run in the lanes of vectors."},
      {"isolated", "Its full tiles have code of their own, apart from the partial ones."}};
  return {qs(mark),
          meanings.contains(mark) ? meanings.at(mark) : "Marked “" + qs(mark) + "” by a step.",
          theme().accent, true};
}

/// What is possible is said only where it is still worth doing, unless `all` is wanted. Of loops
/// that can be tiled together, only the first says so.
std::vector<Badge> badgesOf(const TreeRow& row, bool firstTileable, const Witness* witness,
                            bool all) {
  std::vector<Badge> badges;
  if (witness && isNamedBy(row, *witness))
    badges.push_back({row.kind == TreeRow::Kind::Loop ? "breaks here" : "out of order",
                      "Part of the witness in the verdict bar.", theme().bad, true});
  std::ranges::transform(row.marks, std::back_inserter(badges), badgeOfMark);
  const auto marked = [&](const char* mark) { return std::ranges::count(row.marks, mark) > 0; };
  if (row.canBeParallel && !marked("parallel") && (all || !(row.onThreads || marked("vector"))))
    badges.push_back(
        {"can be parallel", "It carries no dependence, so it may run on threads.", theme().good});
  if (row.tileable > 0 && firstTileable && (all || !row.inTiles))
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
  raw_ = raw;
  if (!raw)
    for (const TreeRow& row : tree_->loops)
      addAll(row, root_);
  else if (!tree_->raw.text.empty())
    addAll(tree_->raw, root_);
  endResetModel();
}

ScheduleModel::Node& ScheduleModel::add(const TreeRow& row, Node& parent, const NodeField* field) {
  Node& node =
      nodes_.emplace_back(Node{&row, &parent, static_cast<int>(parent.children.size()), field});
  parent.children.push_back(&node);
  return node;
}

void ScheduleModel::addAll(const TreeRow& row, Node& parent) {
  Node& node = add(row, parent);
  if (row.fields.size() > 1)
    for (const NodeField& field : row.fields)
      add(row, node, &field);
  for (const TreeRow& child : row.children)
    addAll(child, node);
}

void ScheduleModel::setBounds(bool shown) {
  bounds_ = shown;
  announceAll();
}

void ScheduleModel::setWitness(const Witness* witness) {
  if (!witness && !witness_)
    return;
  witness_ = witness ? std::optional(*witness) : std::nullopt;
  announceAll();
}

void ScheduleModel::announceAll() {
  for (const QModelIndex& index : indexes())
    Q_EMIT dataChanged(index, index);
}

const NodeField* ScheduleModel::fieldAt(const QModelIndex& index) const {
  const Node& node = nodeAt(index);
  return node.row && node.row->fields.size() == 1 ? &node.row->fields.front() : node.field;
}

QString ScheduleModel::islTextAt(const QModelIndex& index) const {
  const TreeRow& row = rowAt(index);
  if (const NodeField* field = fieldAt(index))
    return qs(field->value);
  QStringList lines;
  for (const auto& [key, value] : row.fields)
    lines << qs(key + ": " + (key == "schedule" || key == "options" ? '"' + value + '"' : value));
  return lines.isEmpty() ? qs(row.detail.empty() ? row.text : row.detail) : lines.join('\n');
}

QString ScheduleModel::roleAt(const QModelIndex& index) const {
  const TreeRow& row = rowAt(index);
  // A loop with no other role has its bounds for one.
  return isFieldRow(index) || (bounds_ && row.text.ends_with(row.role)) ? QString() : qs(row.role);
}

std::vector<Badge> ScheduleModel::badgesAt(const QModelIndex& index) const {
  const Node& node = nodeAt(index);
  if (node.field)
    return {};
  const bool continues = node.parent->row && node.parent->row->tileable > node.row->tileable;
  return badgesOf(*node.row, !continues, witness_ ? &*witness_ : nullptr, raw_);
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
  const NodeField* field = nodeAt(index).field;
  const QString whole = qs(field ? field->key + ": " + field->value : row.text);
  if (role == Qt::DisplayRole)
    return field || bounds_ ? whole : qs(row.title());
  if (role != Qt::ToolTipRole && role != Qt::AccessibleDescriptionRole)
    return {};
  QStringList lines;
  if (!field && !row.role.empty())
    lines << qs(row.role);
  if (!field)
    for (const Badge& badge : badgesOf(row, true, witness_ ? &*witness_ : nullptr, true))
      lines << badge.meaning;
  lines << (fieldAt(index) ? "Double-click or F2 edits it, and Ctrl+C copies it."
                           : "Steps call it " + qs(row.target));
  if (role == Qt::AccessibleDescriptionRole)
    return lines.join(' ');
  return plainTip(
      (whole + '\n' + lines.join('\n') + (raw_ && !field ? "\n\n" + qs(row.detail) : ""))
          .trimmed());
}

} // namespace espalier::ui
