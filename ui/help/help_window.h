#pragma once

#include "ui/help/manual.h"

#include <QWidget>

class QLineEdit;
class QToolButton;
class QTreeWidget;

namespace espalier::ui {

class PageView;

/// The manual: its contents or the results of a search on the left, and a page on the right.
class HelpWindow : public QWidget {
  Q_OBJECT
public:
  /// The page of keys lists the shortcuts of `mainWindow`. Closing deletes this window.
  explicit HelpWindow(QWidget* mainWindow);

  /// `place` is a page with any anchor: "steps.md#tile". Nothing happens if there is no such page.
  void open(const QString& place);

private:
  struct Visit {
    QString place;
    int scroll = 0; ///< Where it was left.
  };

  void addShortcuts();
  void listContents();
  void search();
  void follow(const QUrl& link);
  /// Goes back or forward in the list of visits.
  void travel(int distance);
  void showVisit();

  QList<ManualPage> pages_;
  QList<ManualHit> index_ = searchIndexOf(pages_);
  QList<Visit> visits_;
  qsizetype present_ = -1;
  QLineEdit* query_;
  QToolButton* back_;
  QToolButton* forward_;
  QTreeWidget* contents_;
  QTreeWidget* hits_;
  PageView* view_;
};

} // namespace espalier::ui
