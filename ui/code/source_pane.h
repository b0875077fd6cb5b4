#pragma once

#include "ui/common/pane.h"
#include "ui/document/desk.h"

class QLineEdit;
class QToolButton;

namespace espalier::ui {

class CodeView;

/// The user's file, to read and to edit, with the compiler's messages and its flags.
class SourcePane : public Pane {
public:
  explicit SourcePane(Desk& desk);

  void editFlags();

private:
  void showFile();
  void showNotes();
  void showSelection();
  void showSaving();
  void submitText();
  /// Whether the rows of the tree have their lines in the text that is shown.
  bool linesMatch() const;

  Desk& desk_;
  CodeView* view_;
  QToolButton* showIr_;
  QToolButton* showFlags_;
  QToolButton* save_;
  QLineEdit* flags_;
  QTimer typing_;
  std::string shown_; ///< The bytes that the view was last given, or last gave.
  std::string given_; ///< Those that it was last given, to which its edits apply.
};

} // namespace espalier::ui
