#pragma once

#include "ui/project/project_work.h"

#include <QWidget>

class QLabel;
class QLineEdit;
class QPlainTextEdit;
class QPushButton;
class QTreeWidget;

namespace espalier::ui {

class CodeView;
class Files;

/// A project's commands, its ranked nests beside their source, and the patch of all that was
/// changed in them. The nests themselves open in the main window.
class ProjectWindow : public QWidget {
public:
  ProjectWindow(Desk& desk, Files& files, QWidget* main);

  ProjectWork& work() { return work_; }
  /// Whether all changes are in a patch, or may be given up.
  bool mayLeave();

private:
  QWidget* makeForm();
  QWidget* makeNests();
  void chooseFolder();
  void recallCommands();
  void profileOrCancel();
  void explore(int position);
  void choosePatch();

  void showNests();
  void showNest(std::size_t position);
  void showChosen();
  void showButtons();
  void say(Tone tone, const QString& text);

  Files& files_;
  ProjectWork work_;
  QString recalled_; ///< The folder whose commands were last put in the form.
  QLineEdit* folder_;
  QLineEdit* build_;
  QLineEdit* run_;
  QPushButton* profile_;
  QPushButton* patch_;
  QLabel* status_;
  QPlainTextEdit* output_; ///< Of a command that failed.
  QTreeWidget* nests_;
  QLabel* detail_;
  CodeView* source_;
};

} // namespace espalier::ui
