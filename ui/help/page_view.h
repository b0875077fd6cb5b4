#pragma once

#include "ui/help/manual.h"

#include <QTextBrowser>

namespace espalier::ui {

/// Shows one page of the manual, in the theme's colours, with pictures that fit its width.
class PageView : public QTextBrowser {
public:
  /// Links to any other file than one of `pages` are shown as plain text.
  explicit PageView(const QList<ManualPage>& pages);

  /// Scrolls to the section with that anchor, if there is one, and marks each use of `words`.
  void showPage(const ManualPage& page, const QString& anchor, const QStringList& words);

protected:
  void resizeEvent(QResizeEvent* event) override;

private:
  void styleBlocks();
  void styleLinksAndCode();
  void styleTables();
  void fitPictures();
  void mark(const QString& anchor, const QStringList& words);

  const QList<ManualPage>& pages_;
  ManualPage page_;
};

} // namespace espalier::ui
