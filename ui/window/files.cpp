#include "ui/window/files.h"

#include "core/publish/output.h"
#include "core/publish/sharing.h"
#include "core/session/opening.h"
#include "ui/common/text.h"
#include "ui/document/source_flags.h"
#include "ui/figure/scene_files.h"

#include <QApplication>
#include <QClipboard>
#include <QFileDialog>
#include <QMessageBox>
#include <QPushButton>
#include <QSettings>

namespace espalier::ui {
namespace {

constexpr const char* kernelTemplate = R"(// Edit this kernel: it is read again as you type.
void kernel(int n, double A[n][n], double B[n][n]) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      B[i][j] = A[j][i];
}
)";

} // namespace

Files::Files(Desk& desk, QWidget* window)
    : desk_(desk), window_(window), exporting_(desk.lanes.files), keeping_(desk.lanes.files) {
  connect(&desk.loader, &Loader::opened, this, &Files::opened);
  connect(&desk.loader, &Loader::closeWanted, this, &Files::close);
  connect(&desk.loader, &Loader::attempted, this, &Files::noteFlags);
  connect(&desk.loader, &Loader::saveAsWanted, this, &Files::saveSourceAs);
  connect(&desk.loader, &Loader::sourceSaved, this, &Files::sourceSaved);
  connect(&desk.loader, &Loader::leaving, this, &Files::keepScratchWork);
  connect(&desk.document, &Document::edited, this, &Files::keepCopy);
}

void Files::open(const Opening& opening) {
  if (mayLeave())
    desk_.loader.open(opening);
}

void Files::openPath(const QString& path) {
  open({{.path = path.toStdString(), .flags = rememberedFlags(path)}});
}

void Files::chooseAndOpen() {
  const QString path = QFileDialog::getOpenFileName(
      window_, "Open", QFileInfo(recent().value(0)).path(),
      "Loop nests (*.c *.cc *.cpp *.cxx *.f *.f90 *.F90 *.ll *.bc *.isl *.st *.sc "
      "*.yaml *.jscop *.espalier *.lesson);;"
      "All files (*)");
  if (!path.isEmpty())
    openPath(path);
}

void Files::newKernel() {
  open({{"untitled.c", kernelTemplate}});
}

void Files::pasteIsl() {
  const QString text = QApplication::clipboard()->text();
  if (text.trimmed().isEmpty())
    desk_.notices.show({Tone::Caution, "The clipboard holds no text",
                        "Copy an isl schedule tree, schedule constraints or a union map first."});
  else
    open({{"clipboard.isl", text.toStdString()}});
}

void Files::recover(const AbandonedWork& work) {
  recovering_ = work;
  openPath(qs(work.path));
}

void Files::close() {
  if (mayLeave())
    desk_.loader.close();
}

bool Files::unsaved() const {
  return desk_.document.modified() || desk_.stepper.pending();
}

bool Files::isScratch() const {
  return desk_.loader.opening().scratch && savedAs_.isEmpty();
}

Workspace Files::wholeWorkspace() const {
  Workspace workspace = desk_.document.workspace();
  workspace.pending = desk_.stepper.unjudged();
  return workspace;
}

void Files::keepScratchWork() {
  if (!unsaved() || !isScratch())
    return;
  try {
    keepForLater(wholeWorkspace());
    Q_EMIT done("The closed work is under File > Open Recent");
    Q_EMIT recentChanged();
  } catch (const Error& error) {
    Q_EMIT done("No copy of unsaved work: " + qs(error.what()));
  }
}

bool Files::mayLeave() {
  desk_.loader.collectText();
  if (!unsaved() || isScratch())
    return true;
  QMessageBox question(QMessageBox::Question, "Espalier",
                       "Save the work on " +
                           QFileInfo(qs(desk_.document.input()->path)).fileName() +
                           " as a workspace?",
                       QMessageBox::Save | QMessageBox::Discard | QMessageBox::Cancel, window_);
  question.setTextFormat(Qt::PlainText);
  const QPushButton* source = nullptr;
  if (desk_.loader.sourceEdited()) {
    question.setInformativeText("Its source has edits that the file lacks.");
    source = question.addButton("Save Source", QMessageBox::ActionRole);
  }
  const int answer = question.exec();
  if (source && question.clickedButton() == source)
    return desk_.loader.saveSource() && mayLeave();
  return answer == QMessageBox::Discard || (answer == QMessageBox::Save && save(false));
}

void Files::opened() {
  const Opening& opening = desk_.loader.opening();
  const QString path = qs(opening.request.path);
  const std::optional<AbandonedWork> work = std::exchange(recovering_, std::nullopt);
  savedAs_.clear();
  recovered_.reset();
  if (work && work->path == opening.request.path) {
    recovered_ = work;
    desk_.document.setModified(true);
  } else if (isWorkspacePath(opening.request.path) && !opening.scratch) {
    remember(savedAs_ = path);
  } else if (!opening.scratch && !opening.request.text) {
    remember(path);
  }
}

void Files::noteFlags() {
  const LoadRequest& request = desk_.loader.opening().request;
  if (desk_.document.input() && !isWorkspacePath(request.path) &&
      std::ranges::none_of(desk_.loader.findings().diagnostics, &Diagnostic::error))
    rememberFlags(qs(request.path), request.flags);
}

void Files::sourceSaved(const QString& path) {
  const Workspace& workspace = desk_.document.workspace();
  const bool steps = !workspace.vanished.empty() ||
                     std::ranges::any_of(workspace.histories,
                                         [](const auto& entry) { return !entry.second.empty(); });
  if (!steps && savedAs_.isEmpty())
    desk_.document.setModified(false);
  Q_EMIT done("Saved " + path);
}

QString Files::suggestedPath(const QString& ending) const {
  const QFileInfo input(savedAs_.isEmpty() ? qs(desk_.document.input()->path) : savedAs_);
  const QDir folder = isScratch() ? QDir::current() : input.absoluteDir();
  return folder.filePath(input.completeBaseName() + ending);
}

bool Files::save(bool askWhere) {
  if (!askWhere && !savedAs_.isEmpty())
    return saveTo(savedAs_);
  QFileDialog dialog(window_, "Save Workspace", suggestedPath(".espalier"),
                     "Workspaces (*.espalier)");
  dialog.setAcceptMode(QFileDialog::AcceptSave);
  dialog.setDefaultSuffix("espalier");
  return dialog.exec() == QDialog::Accepted && saveTo(dialog.selectedFiles().front());
}

bool Files::saveTo(const QString& path) {
  desk_.loader.collectText();
  std::string contents;
  try {
    contents =
        saveForSharing(wholeWorkspace(), path.toStdString(), {desk_.loader.opening().request.path});
  } catch (const Error& error) {
    desk_.notices.show({Tone::Bad, "The workspace was not saved", error.what()});
    return false;
  }
  remember(savedAs_ = path);
  desk_.document.setModified(false);
  Q_EMIT done("Saved " + path + ". " + qs(contents));
  return true;
}

void Files::saveSourceAs() {
  const QString path = QFileDialog::getSaveFileName(
      window_, "Save Source",
      suggestedPath('.' + QFileInfo(qs(desk_.document.input()->path)).suffix()));
  if (path.isEmpty())
    return;
  desk_.loader.collectText();
  try {
    espalier::saveSource(desk_.loader.text(), *desk_.document.input(), path.toStdString(),
                         {desk_.loader.opening().request.path});
    Q_EMIT done("Saved " + path);
  } catch (const Error& failure) {
    desk_.notices.show({Tone::Bad, "The source was not saved", failure.what()});
  }
}

void Files::chooseAndExport(const FormatInfo& format) {
  // Polly finds a jscop by its name, so that goes into a folder, with the IR that it fits.
  const QString path =
      format.name == "jscop"
          ? QFileDialog::getExistingDirectory(window_, "Export into a Folder")
          : QFileDialog::getSaveFileName(window_, "Export " + qs(format.title),
                                         suggestedPath("-scheduled." + qs(format.extension)));
  if (!path.isEmpty())
    exportTo(format, path);
}

void Files::exportTo(const FormatInfo& format, const QString& path, bool force) {
  const Workspace& workspace = desk_.document.workspace();
  ExportRequest request = withWorkspace({.format = format.name, .force = force}, workspace);
  request.sizes = desk_.playback.sizes();
  request.paint = paintedFile;
  request.alsoRead = {desk_.loader.opening().request.path};
  const auto notes = std::make_shared<std::string>();
  request.tell = [notes](const std::string& note) { *notes += ". " + note; };
  const bool refused = std::ranges::any_of(workspace.histories, [&](const auto& entry) {
    const auto& [region, history] = entry;
    return (region == workspace.region || format.name == "source" || format.name == "patch") &&
           history.at(history.current()).refused();
  });
  if (refused && !force && !format.figure)
    return desk_.notices.show({Tone::Bad,
                               "This schedule is not known to be legal",
                               "Its code may compute other results. If you export it anyway, it "
                               "says so at its top.",
                               {{"Export anyway", [=, this] { exportTo(format, path, true); }},
                                {"Dismiss", [this] { desk_.stepper.describeState(); }}}});
  if (force)
    desk_.stepper.describeState();
  exporting_.ask(
      [request, path, steps = desk_.document.steps()](Engine& engine, const Cancel& cancel) {
        if (path.isEmpty())
          return exportText(engine, steps, request, cancel);
        exportFile(engine, steps, request, path.toStdString(), cancel);
        return std::string();
      },
      [this, path, notes](const std::string& text) {
        if (path.isEmpty())
          QApplication::clipboard()->setText(qs(text));
        Q_EMIT done((path.isEmpty() ? "Copied to the clipboard" : "Exported " + path) + qs(*notes));
      },
      desk_.notices.failure("Nothing was exported"));
}

QStringList Files::recent() const {
  return QSettings().value("recent").toStringList();
}

void Files::remember(const QString& path) {
  constexpr int most = 8;
  QStringList paths = recent();
  paths.prepend(QFileInfo(path).absoluteFilePath());
  paths.removeDuplicates();
  QSettings().setValue("recent", paths.mid(0, most));
  Q_EMIT recentChanged();
}

void Files::keepCopy() {
  keeping_.start(
      [this, copy = copy_, wanted = desk_.document.modified(),
       workspace = wholeWorkspace()](Engine*, const Cancel&) {
        if (wanted)
          copy->keep(workspace);
        else
          copy->clear();
        // Only now does this window's copy, or a saved file, stand in for the recovered one.
        return [this] {
          if (recovered_) {
            discard(*std::exchange(recovered_, std::nullopt));
            Q_EMIT recentChanged();
          }
        };
      },
      [this](const QString& problem) { Q_EMIT done("No copy of unsaved work: " + problem); });
}

} // namespace espalier::ui
