#pragma once

#include "ui/document/desk.h"

#include <QWidget>

class QComboBox;
class QFormLayout;
class QGridLayout;
class QLineEdit;
class QSpinBox;

namespace espalier::ui {

/// A field for each parameter. One that is left empty shows the value that is chosen for it.
class SizeFields : public QWidget {
public:
  explicit SizeFields(Desk& desk);

private:
  void rebuild();
  void propose();
  void showChosen(const Sizes& sizes);

  Desk& desk_;
  Job job_;
  QGridLayout* grid_;
  std::map<std::string, QLineEdit*> fields_;
};

/// How to build and time: the compiler, its flags, threads, and the arrays' contents and extents.
class RunSettingsForm : public QWidget {
public:
  explicit RunSettingsForm(Desk& desk);

private:
  void showSettings();
  QLineEdit* contentsField(const ArrayDescription& array);
  QLineEdit* extentField(const ArrayDescription& array);
  void change(const std::function<void(RunSettings&)>& edit);

  Document& document_;
  QFormLayout* form_;
  int fixedRows_ = 0;
  QComboBox* compiler_;
  QLineEdit* flags_;
  QSpinBox* threads_;
  QSpinBox* seconds_;
};

} // namespace espalier::ui
