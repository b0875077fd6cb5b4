#pragma once

#include "core/figure/legend.h"

#include <QTextDocument>
#include <QWidget>

namespace espalier::ui {

/// A figure's captions in the window's type. They wrap to the width that there is, and take the
/// height that they need, so they neither shrink with the picture nor are cut off.
class SceneCaptions : public QWidget {
public:
  explicit SceneCaptions(const QString& name);

  void setCaptions(std::vector<Caption> captions);

protected:
  void paintEvent(QPaintEvent* event) override;
  void resizeEvent(QResizeEvent* event) override;

private:
  void write();
  void fit();

  std::vector<Caption> captions_;
  QTextDocument text_;
};

} // namespace espalier::ui
