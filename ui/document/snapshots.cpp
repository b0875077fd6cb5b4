#include "ui/document/snapshots.h"

#include "ui/document/notices.h"

namespace espalier::ui {
namespace {

QString withWayOn(const QString& problem) {
  return isCancellation(problem) ? "Cancelled. File > Reload tries again." : problem;
}

} // namespace

Snapshots::Snapshots(Lanes& lanes, Document& document)
    : treeJob_(lanes.views), codeJob_(lanes.views) {
  connect(&document, &Document::subjectChanged, this, [this] {
    setTree({});
    setCode({});
  });
  connect(&document, &Document::stateChanged, this, [this, &document] {
    settings_ = document.settings();
    ask(document.steps());
  });
  // The compiler and its flags decide how wide the code's vectors are.
  connect(&document, &Document::settingsChanged, this, [this, &document] {
    const RunSettings before = std::exchange(settings_, document.settings());
    if (!code().lines.empty() &&
        (before.compiler != settings_.compiler || before.flags != settings_.flags))
      askForCode(document.steps());
  });
}

void Snapshots::ask(const Steps& steps) {
  codeJob_.cancel();
  treeJob_.ask([steps](Engine& engine, const Cancel& cancel) { return engine.tree(steps, cancel); },
               [this](const TreeView& tree) { setTree(tree); },
               [this](const QString& problem) { setTree({}, problem); });
  askForCode(steps);
}

void Snapshots::askForCode(const Steps& steps) {
  codeJob_.ask(
      [steps, settings = settings_](Engine& engine, const Cancel& cancel) {
        return foldedCode(engine, steps, settings, cancel);
      },
      [this](const FoldedCode& code) { setCode(code); },
      [this](const QString& problem) { setCode({}, problem); });
}

void Snapshots::setTree(TreeView tree, const QString& problem) {
  tree_ = std::make_shared<TreeView>(std::move(tree));
  treeProblem_ = withWayOn(problem);
  Q_EMIT treeChanged();
}

void Snapshots::setCode(FoldedCode code, const QString& problem) {
  code_ = std::move(code);
  codeProblem_ = withWayOn(problem);
  Q_EMIT codeChanged();
}

const TreeRow* Snapshots::find(const std::function<bool(const TreeRow&)>& matches) const {
  if (const TreeRow* row = findRow(tree_->loops, matches))
    return row;
  return !tree_->raw.text.empty() && matches(tree_->raw) ? &tree_->raw
                                                         : findRow(tree_->raw.children, matches);
}

const TreeRow* findRow(const std::vector<TreeRow>& rows,
                       const std::function<bool(const TreeRow&)>& matches) {
  for (const TreeRow& row : rows) {
    if (matches(row))
      return &row;
    if (const TreeRow* below = findRow(row.children, matches))
      return below;
  }
  return nullptr;
}

} // namespace espalier::ui
