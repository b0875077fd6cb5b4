#pragma once

#include "ui/common/pane.h"
#include "ui/document/desk.h"

class QTextBrowser;
class QToolButton;

namespace espalier::ui {

/// The file's functions with their regions, and every loop that was left out, with cause and
/// advice.
class RegionsPane : public Pane {
public:
  explicit RegionsPane(Desk& desk);

private:
  void refresh() override;
  QString regionEntry(int index) const;
  void follow(const QUrl& link);

  Desk& desk_;
  QTextBrowser* view_;
  QToolButton* viaIr_;
};

} // namespace espalier::ui
