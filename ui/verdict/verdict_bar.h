#pragma once

#include "ui/document/desk.h"

#include <QFrame>

class QLabel;
class QLayout;

namespace espalier::ui {

/// The strip that gives each verdict or error, with its ways on as buttons.
class VerdictBar : public QFrame {
public:
  explicit VerdictBar(Desk& desk);

protected:
  void paintEvent(QPaintEvent* event) override;

private:
  void showNotice();
  void addChoice(const Choice& choice, int number);

  Desk& desk_;
  QLabel* icon_;
  QLabel* title_;
  QLabel* detail_;
  QLabel* aside_;
  QLayout* choices_;
};

} // namespace espalier::ui
