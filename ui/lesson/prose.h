#pragma once

#include <QTextBrowser>

namespace espalier::ui {

/// Markdown that is as high as its text, so that controls can follow right below it. HTML in it
/// stays text, and it loads no pictures.
class Prose : public QTextBrowser {
public:
  explicit Prose(const QString& name);

  /// Hidden while that is empty. Returns whether the text changed.
  bool say(const QString& markdown);

protected:
  QVariant loadResource(int, const QUrl&) override { return QImage(); }

private:
  void render();

  QString markdown_;
};

} // namespace espalier::ui
