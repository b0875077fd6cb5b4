#pragma once

#include "ui/document/desk.h"

#include <QWidget>

class QLabel;
class QProgressBar;

namespace espalier::ui {

/// For the status bar: says what is taking long, and lets the user cancel it.
class Activity : public QWidget {
public:
  explicit Activity(Desk& desk);

  void cancel();

private:
  void showWork();

  Desk& desk_;
  QLabel* label_;
  QProgressBar* bar_;
  QTimer patience_;
};

} // namespace espalier::ui
