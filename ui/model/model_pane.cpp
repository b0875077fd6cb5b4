#include "ui/model/model_pane.h"

#include "core/engine/isl_editing.h"
#include "ui/common/text.h"
#include "ui/common/widgets.h"

#include <QFormLayout>
#include <QHeaderView>

namespace espalier::ui {
namespace {

QTreeWidgetItem* addSection(QTreeWidget* view, const QString& title, const QString& remark = {}) {
  QTreeWidgetItem* section = addRow(view->invisibleRootItem(), {title, remark});
  section->setFont(0, scaled(view->font(), 1, true));
  section->setForeground(1, theme().muted);
  return section;
}

void addStatistics(QTreeWidgetItem* section, const TreeStatistics& before,
                   const TreeStatistics& after) {
  const std::pair<const char*, int TreeStatistics::*> figures[] = {
      {"bands", &TreeStatistics::bands},
      {"members", &TreeStatistics::members},
      {"permutable", &TreeStatistics::permutable},
      {"coincident", &TreeStatistics::coincident},
      {"depth", &TreeStatistics::depth}};
  for (const auto& [name, figure] : figures)
    addRow(section, {name, QString("%1 → %2").arg(before.*figure).arg(after.*figure)});
}

void addStatement(QTreeWidgetItem* section, const ModelView::StatementRow& statement) {
  QTreeWidgetItem* item = addRow(section, {qs(statement.name), qs(statement.text).simplified()});
  addRow(item, {"domain", qs(statement.domain)});
  for (const std::string& access : statement.reads)
    addRow(item, {"reads", qs(access)});
  for (const std::string& access : statement.writes)
    addRow(item, {"writes", qs(access)});
  if (!statement.reduction.empty())
    addRow(item, {"reduction", qs(statement.reduction)});
}

} // namespace

struct ModelPane::Facts {
  ModelView model;
  TreeStatistics before, after;
};

ModelPane::ModelPane(Desk& desk)
    : Pane("model", "Model"), desk_(desk), job_(desk.lanes.views), view_(outline("Model")),
      edit_(toolButton("Relations", "Add accesses or dependences, so that steps can be checked")),
      reads_(lineEdit("Reads", "{ S[i, j] -> A[i - 1, j] }")),
      writes_(lineEdit("Writes", "{ S[i, j] -> A[i, j] }")),
      dependences_(lineEdit("Dependences", "or { S[i, j] -> S[i + 1, j] }; Enter applies")) {
  auto* form = new QFormLayout;
  form->setVerticalSpacing(3);
  form->setContentsMargins(4, 2, 4, 4);
  for (QLineEdit* field : {reads_, writes_, dependences_}) {
    form->addRow(field->accessibleName(), field);
    connect(field, &QLineEdit::returnPressed, this, &ModelPane::submitRelations);
  }
  QWidget* relations = holding(form);
  view_->setColumnCount(2);
  view_->header()->setStretchLastSection(false);
  edit_->setCheckable(true);
  addTool(edit_);
  setBody(column({relations, view_}, 4));
  relations->hide();

  connect(edit_, &QToolButton::toggled, relations, &QWidget::setVisible);
  connect(&desk.document, &Document::subjectChanged, this, &ModelPane::showRelations);
  connect(&desk.document, &Document::stateChanged, this, &ModelPane::invalidate);
  followTheme(this, [this] { invalidate(); });
}

void ModelPane::refresh() {
  job_.ask(
      [steps = desk_.document.steps()](Engine& engine, const Cancel& cancel) {
        return Facts{engine.model(steps, cancel), engine.statistics({}, cancel),
                     engine.statistics(steps, cancel)};
      },
      [this](const Facts& facts) { showFacts(facts); },
      [this](const QString& problem) {
        view_->clear();
        addSection(view_, "No model", problem);
        fitColumns(view_);
      });
}

void ModelPane::showFacts(const Facts& facts) {
  const ModelView& model = facts.model;
  view_->clear();
  addStatistics(addSection(view_, "Tree", "original → now"), facts.before, facts.after);
  QTreeWidgetItem* section =
      addSection(view_, "Assumptions", model.assumptions.empty() ? "none" : "");
  for (const std::string& assumption : model.assumptions)
    addRow(section, {{}, qs(assumption)});
  addSection(view_, "Parameters",
             model.parameters.empty() ? "none" : joined(model.parameters, ", "));
  section = addSection(view_, "Arrays");
  for (const ModelView::ArrayRow& array : model.arrays)
    addRow(section,
           {qs(array.name), qs(array.shape + (array.note.empty() ? "" : ", " + array.note))});
  section = addSection(view_, "Statements");
  for (const ModelView::StatementRow& statement : model.statements)
    addStatement(section, statement);
  view_->expandAll();
  fitColumns(view_);
}

void ModelPane::showRelations() {
  const RegionDescription* region = desk_.document.region();
  const bool isl = region && !desk_.document.input()->frontEnd().hasOriginalCode();
  edit_->setVisible(isl);
  edit_->setChecked(isl && (edit_->isChecked() || (!region->hasAccesses && !region->dependences)));
  IslRelations relations;
  try {
    if (isl)
      relations = islRelations(desk_.document.input()->text);
  } catch (const InputError&) { // A format, such as jscop, that has no such keys.
    edit_->setChecked(false);
    edit_->hide();
  }
  reads_->setText(qs(relations.reads));
  writes_->setText(qs(relations.writes));
  dependences_->setText(qs(relations.dependences));
}

void ModelPane::submitRelations() {
  const auto text = [](const QLineEdit* field) { return field->text().trimmed().toStdString(); };
  try {
    desk_.loader.setText(withIslRelations(desk_.document.input()->text,
                                          {text(reads_), text(writes_), text(dependences_)}));
  } catch (const Error& error) {
    desk_.notices.show({Tone::Bad, "The relations cannot be added", error.what()});
  }
}

} // namespace espalier::ui
