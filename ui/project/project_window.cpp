#include "ui/project/project_window.h"

#include "core/measure/capture.h"
#include "core/project/profile.h"
#include "ui/code/code_view.h"
#include "ui/common/text.h"
#include "ui/common/widgets.h"
#include "ui/window/files.h"

#include <QFileDialog>
#include <QFormLayout>
#include <QHeaderView>
#include <QMessageBox>
#include <QPushButton>
#include <QSettings>
#include <QSplitter>

namespace espalier::ui {
namespace {

enum Column { Share, Function, Place, Work, Action };

QPushButton* button(const QString& caption, const QString& tip) {
  auto* made = new QPushButton(caption);
  made->setAccessibleName(QString(caption).remove('&'));
  made->setToolTip(plainTip(tip));
  return made;
}

/// "2 steps, 3.1× faster"
QString workOn(const Nest& nest) {
  if (!nest.workspace)
    return "does not load";
  const History& history = nest.workspace->history();
  const std::vector<Measurement>& timings = history.at(history.current()).measurements;
  if (history.steps().empty())
    return {};
  return counted(std::ssize(history.steps()), "step") +
         (timings.empty() ? "" : ", " + speedupText(timings.back()));
}

QString detailOf(const Nest& nest) {
  QStringList lines = {qs(nest.place() + ' ' + describeLoading(nest))};
  if (const Capture* capture = nest.workspace ? nest.workspace->settings.capture.get() : nullptr)
    for (const CapturedCall& call : capture->calls)
      if (!call.sizes.empty())
        lines << counted(call.count, "call") + " with " + sizesText(call.sizes);
  return lines.join('\n');
}

} // namespace

ProjectWindow::ProjectWindow(Desk& desk, Files& files, QWidget* main)
    : QWidget(main, Qt::Window), files_(files), work_(desk),
      folder_(lineEdit("Folder", "The project's top folder")),
      build_(lineEdit("Build command", "make")),
      run_(lineEdit("Run command", "./program input.dat")),
      profile_(button("&Profile", "Build and run a copy of the folder, and rank its loop nests")),
      patch_(button("&Save Patch…", "Write one patch with the changes to all the nests")),
      status_(plainLabel()), output_(new QPlainTextEdit),
      nests_(outline("Loop nests", {"Time", "Function", "Place", "Work", ""})),
      detail_(plainLabel({}, true)), source_(new CodeView("Source of the nest")) {
  setObjectName("project");
  setWindowTitle("Project – Espalier");
  output_->setAccessibleName("Output of the command");
  output_->setReadOnly(true);
  output_->setFont(source_->font());
  source_->setReadOnly(true);
  QBoxLayout* actions = row({profile_, status_, patch_});
  actions->setStretch(1, 1);
  QBoxLayout* layout = column({makeForm(), holding(actions), output_, makeNests()}, 10, 8);
  layout->setStretch(2, 1);
  layout->setStretch(3, 2);
  setLayout(layout);
  resize(QSize(1150, 680).boundedTo(main->size()));

  connect(profile_, &QPushButton::clicked, this, &ProjectWindow::profileOrCancel);
  connect(patch_, &QPushButton::clicked, this, &ProjectWindow::choosePatch);
  connect(&work_, &ProjectWork::said, this, &ProjectWindow::say);
  connect(&work_, &ProjectWork::profiled, this, &ProjectWindow::showNests);
  connect(&work_, &ProjectWork::nestChanged, this, &ProjectWindow::showNest);
  folder_->setText(QSettings().value("project/last").toString());
  recallCommands();
  say(Tone::Neutral,
      "Nothing runs until you choose Profile, and then only in a copy of the folder.");
}

QWidget* ProjectWindow::makeForm() {
  QPushButton* choose = button("&Choose…", "Choose the project's folder");
  auto* form = new QFormLayout;
  form->setContentsMargins(0, 0, 0, 0);
  form->addRow("Folder", holding(row({folder_, choose})));
  form->addRow("&Build", build_);
  form->addRow("&Run", run_);
  connect(choose, &QPushButton::clicked, this, &ProjectWindow::chooseFolder);
  connect(folder_, &QLineEdit::editingFinished, this, &ProjectWindow::recallCommands);
  for (QLineEdit* field : {folder_, build_, run_})
    connect(field, &QLineEdit::textChanged, this, &ProjectWindow::showButtons);
  connect(run_, &QLineEdit::returnPressed, this, [this] {
    if (!work_.busy())
      profile_->click();
  });
  return holding(form);
}

QWidget* ProjectWindow::makeNests() {
  nests_->setRootIsDecorated(false);
  QBoxLayout* beside = column({detail_, source_}, 0, 6);
  beside->setStretch(1, 1);
  auto* both = new QSplitter;
  both->addWidget(nests_);
  both->addWidget(holding(beside));
  both->setSizes({1000, 1000});
  both->setHandleWidth(8);
  connect(nests_, &QTreeWidget::currentItemChanged, this, &ProjectWindow::showChosen);
  connect(nests_, &QTreeWidget::itemActivated, this,
          [this](QTreeWidgetItem* item) { explore(nests_->indexOfTopLevelItem(item)); });
  return both;
}

void ProjectWindow::chooseFolder() {
  const QString path = QFileDialog::getExistingDirectory(this, "Open Project", folder_->text());
  if (path.isEmpty())
    return;
  folder_->setText(path);
  recallCommands();
}

/// The commands come from the user's own settings, and never from a file in the folder.
void ProjectWindow::recallCommands() {
  const QStringList commands =
      QSettings().value("project/commands").toMap().value(folder_->text()).toStringList();
  if (commands.size() != 2 || std::exchange(recalled_, folder_->text()) == folder_->text())
    return;
  build_->setText(commands[0]);
  run_->setText(commands[1]);
}

void ProjectWindow::profileOrCancel() {
  if (work_.busy())
    return work_.cancel();
  if (!mayLeave())
    return;
  QSettings settings;
  QVariantMap commands = settings.value("project/commands").toMap();
  commands[recalled_ = folder_->text()] = QStringList{build_->text(), run_->text()};
  settings.setValue("project/commands", commands);
  settings.setValue("project/last", folder_->text());
  work_.profile(
      {folder_->text().toStdString(), build_->text().toStdString(), run_->text().toStdString()});
}

bool ProjectWindow::mayLeave() {
  return !work_.hasUnsavedChanges() ||
         QMessageBox::question(this, "Espalier",
                               "The changes to the project's nests are not all in a saved patch.",
                               QMessageBox::Discard | QMessageBox::Cancel) == QMessageBox::Discard;
}

void ProjectWindow::explore(int position) {
  if (!work_.nests().at(position).workspace)
    return;
  try {
    files_.open(work_.openingOf(position));
  } catch (const Error& failure) {
    return say(Tone::Bad, failure.what());
  }
  // A child window stays above its parent, where it would cover the nest.
  hide();
  parentWidget()->activateWindow();
}

void ProjectWindow::choosePatch() {
  const QString path = QFileDialog::getSaveFileName(this, "Save Patch", "espalier.patch",
                                                    "Patches (*.patch *.diff);;All files (*)");
  if (!path.isEmpty())
    work_.savePatch(path);
}

void ProjectWindow::showNests() {
  nests_->clear();
  for (int position = 0; const Nest& nest : work_.nests()) {
    QTreeWidgetItem* item =
        addRow(nests_->invisibleRootItem(), {QString::number(100 * nest.share, 'f', 1) + '%',
                                             qs(nest.function),
                                             qs(nest.place()),
                                             workOn(nest),
                                             {}});
    item->setTextAlignment(Share, Qt::AlignRight | Qt::AlignVCenter);
    if (nest.workspace) {
      QToolButton* open = toolButton("Explore", "Open this nest, with its captured calls");
      connect(open, &QToolButton::clicked, this, [this, item, position] {
        nests_->setCurrentItem(item);
        explore(position);
      });
      nests_->setItemWidget(item, Action, open);
    }
    ++position;
  }
  nests_->header()->setStretchLastSection(false);
  nests_->header()->setSectionResizeMode(QHeaderView::ResizeToContents);
  nests_->header()->setSectionResizeMode(Function, QHeaderView::Stretch);
  nests_->setCurrentItem(nests_->topLevelItem(0));
  nests_->setFocus();
}

void ProjectWindow::showNest(std::size_t position) {
  nests_->topLevelItem(static_cast<int>(position))->setText(Work, workOn(work_.nests()[position]));
  showButtons();
}

void ProjectWindow::showChosen() {
  const int position = nests_->indexOfTopLevelItem(nests_->currentItem());
  const bool chosen = position >= 0 && position < std::ssize(work_.nests());
  const Nest* nest = chosen ? &work_.nests()[position] : nullptr;
  detail_->setText(nest ? detailOf(*nest) : QString());
  source_->setCode(nest ? qs(work_.sourceOf(*nest)) : QString());
  if (!nest)
    return;
  std::set<int> lines;
  for (int line = nest->lines.first; line <= nest->lines.last; ++line)
    lines.insert(line - 1);
  source_->setMarkedLines(lines);
  source_->scrollTo(nest->lines.first - 1);
}

void ProjectWindow::showButtons() {
  const bool complete = std::ranges::none_of(QList{folder_, build_, run_}, [](QLineEdit* field) {
    return field->text().trimmed().isEmpty();
  });
  profile_->setText(work_.busy() ? "C&ancel" : "&Profile");
  profile_->setEnabled(work_.busy() || complete);
  patch_->setEnabled(!work_.busy() && !work_.changed().empty());
}

void ProjectWindow::say(Tone tone, const QString& text) {
  status_->setText(text.section('\n', 0, 0));
  setTextColour(status_, tone == Tone::Bad    ? theme().bad
                         : tone == Tone::Good ? theme().good
                                              : theme().muted);
  output_->setPlainText(text.section('\n', 1));
  output_->setVisible(text.contains('\n'));
  showButtons();
}

} // namespace espalier::ui
