#include "ui/document/selection.h"

namespace espalier::ui {
namespace {

/// "j" of "S1:j"
std::string unqualified(const std::string& target) {
  return target.substr(target.find(':') + 1);
}

} // namespace

Selection::Selection(Snapshots& snapshots) : snapshots_(snapshots) {
  connect(&snapshots, &Snapshots::treeChanged, this, &Selection::follow);
}

std::vector<std::string> Selection::targets() const {
  std::vector<std::string> targets;
  for (const TreeRow& row : rows_)
    targets.push_back(row.target);
  return targets;
}

bool Selection::contains(const TreeRow& row) const {
  return std::ranges::any_of(rows_, [&](const TreeRow& selected) {
    return selected.path == row.path && selected.target == row.target;
  });
}

bool Selection::covers(const std::string& loop, const std::string& statement) const {
  return std::ranges::any_of(rows_, [&](const TreeRow& row) {
    if (row.kind == TreeRow::Kind::Loop)
      return row.path == loop;
    return std::ranges::find(row.statements, statement) != row.statements.end();
  });
}

std::set<int> Selection::sourceLines() const {
  std::set<int> lines;
  for (const TreeRow& row : rows_) {
    const int last = row.kind == TreeRow::Kind::Statement ? row.lines.last : 0;
    if (row.lines.first > 0)
      for (int line = row.lines.first; line <= std::max(last, row.lines.first); ++line)
        lines.insert(line - 1);
  }
  return lines;
}

void Selection::select(const std::vector<const TreeRow*>& rows) {
  dependence_.reset();
  rows_.clear();
  for (const TreeRow* row : rows) {
    if (!row || contains(*row))
      continue;
    if (rows_.size() == 2)
      rows_.erase(rows_.begin());
    rows_.push_back(*row);
    rows_.back().children.clear();
  }
  Q_EMIT changed();
}

void Selection::selectInCode(const std::string& loop, const std::string& statement) {
  const TreeRow* row = loop.empty()
                           ? statementRow(statement)
                           : snapshots_.find([&](const TreeRow& at) { return at.path == loop; });
  if (row)
    select({row});
}

void Selection::selectSourceLine(int line) {
  const auto onLine = [line = line + 1](const TreeRow& row) {
    return row.lines.first == line || (row.kind == TreeRow::Kind::Statement &&
                                       row.lines.first < line && line <= row.lines.last);
  };
  const TreeRow* row = snapshots_.find(onLine);
  // A loop's tile loops have its line too, and the loop itself is the innermost of them.
  while (const TreeRow* inner = row ? findRow(row->children, onLine) : nullptr)
    row = inner;
  if (row)
    select({row});
}

void Selection::selectDependence(const DependenceRow& dependence) {
  {
    const QSignalBlocker blocker(this);
    select({statementRow(dependence.source), statementRow(dependence.sink)});
  }
  dependence_ = dependence;
  Q_EMIT changed();
}

const TreeRow* Selection::statementRow(const std::string& name) const {
  return snapshots_.find([&](const TreeRow& row) {
    return row.kind == TreeRow::Kind::Statement && row.statements == std::vector{name};
  });
}

void Selection::follow() {
  const TreeRow* same = nullptr;
  if (!rows_.empty()) {
    const TreeRow& old = rows_.front();
    const auto exact = [&](const TreeRow& row) { return row.target == old.target; };
    const auto alike = [&](const TreeRow& row) {
      return row.kind == old.kind && unqualified(row.target) == unqualified(old.target);
    };
    // Of the copies of a distributed loop, that around its deepest statement does the work.
    const auto working = [&](const TreeRow& row) {
      return alike(row) && row.depth >= old.depth &&
             std::ranges::find_first_of(row.statements, old.statements) != row.statements.end();
    };
    using Test = std::function<bool(const TreeRow&)>;
    for (const Test& test : {Test([&](const TreeRow& row) { return exact(row) && working(row); }),
                             Test(working), Test(exact), Test(alike)})
      same = same ? same : snapshots_.find(test);
  }
  const int deepest = snapshots_.tree()->raw.depth;
  select({same ? same : snapshots_.find([&](const TreeRow& row) {
    return row.kind == TreeRow::Kind::Loop && row.depth == deepest;
  })});
}

} // namespace espalier::ui
