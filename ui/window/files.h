#pragma once

#include "core/publish/exporting.h"
#include "core/workspace/recovery.h"
#include "ui/document/desk.h"

#include <QStringList>

namespace espalier::ui {

/// Opening, saving and exporting as the user asks for them, the list of recent files, and the copy
/// of unsaved work.
class Files : public QObject {
  Q_OBJECT
public:
  Files(Desk& desk, QWidget* window);

  /// These first ask about unsaved work.
  void open(const Opening& opening);
  /// With the flags that the file last had.
  void openPath(const QString& path);
  void chooseAndOpen();
  void newKernel();
  void pasteIsl();
  void recover(const AbandonedWork& work);
  void close();
  /// Whether the open work is saved, or may be given up.
  bool mayLeave();
  /// A sample or lesson closes without a question, so its steps go among the unsaved work.
  void keepScratchWork();

  /// Returns whether the workspace was saved.
  bool save(bool askWhere);
  bool saveTo(const QString& path);
  void saveSourceAs();
  void chooseAndExport(const FormatInfo& format);
  /// To the clipboard if `path` is empty.
  void exportTo(const FormatInfo& format, const QString& path, bool force = false);

  QStringList recent() const;

Q_SIGNALS:
  void recentChanged();
  /// For the status bar.
  void done(const QString& what);

private:
  bool unsaved() const;
  /// Whether it is a sample or lesson that was never saved.
  bool isScratch() const;
  /// With the steps that are still being judged.
  Workspace wholeWorkspace() const;
  void opened();
  void noteFlags();
  void sourceSaved(const QString& path);
  void remember(const QString& path);
  void keepCopy();
  QString suggestedPath(const QString& ending) const;

  Desk& desk_;
  QWidget* window_;
  Job exporting_, keeping_;
  QString savedAs_;
  std::optional<AbandonedWork> recovering_, recovered_;
  std::shared_ptr<RecoveryFile> copy_ = std::make_shared<RecoveryFile>();
};

} // namespace espalier::ui
