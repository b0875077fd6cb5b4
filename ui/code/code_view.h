#pragma once

#include "ui/code/highlighter.h"
#include "ui/common/theme.h"

#include <QPlainTextEdit>

#include <map>
#include <set>

namespace espalier::ui {

/// Highlighted text with line numbers, and notes beside lines. Lines count from 0.
class CodeView : public QPlainTextEdit {
  Q_OBJECT
public:
  struct Note {
    Tone tone = Tone::Neutral;
    QString text;
    QString tip;
  };

  explicit CodeView(const QString& name);

  /// Keeps the place in view, and leaves an equal text alone.
  void setCode(const QString& text, Language language = Language::C);
  /// Shows `after`, with the lines that it adds to `before` and those that it drops marked.
  void setDifference(const QString& before, const QString& after);
  void setNotes(std::map<int, Note> notes);
  void setMarkedLines(std::set<int> lines);
  /// Scrolls so that `line` is near the top.
  void scrollTo(int line);

  const std::map<int, Note>& notes() const { return notes_; }
  const std::set<int>& markedLines() const { return marked_; }

Q_SIGNALS:
  /// The user moved the cursor to this line.
  void linePicked(int line);

protected:
  void paintEvent(QPaintEvent* event) override;
  void resizeEvent(QResizeEvent* event) override;
  void mouseReleaseEvent(QMouseEvent* event) override;
  void keyPressEvent(QKeyEvent* event) override;
  bool viewportEvent(QEvent* event) override;

private:
  void forVisibleLines(const std::function<void(const QTextBlock&, const QRectF&)>& visit);
  void paintNote(QPainter& painter, const QTextBlock& block, const QRectF& rect);
  void paintGutter();
  void layOutGutter();

  QWidget* gutter_;
  class Highlighter;
  Highlighter* highlighter_;
  std::map<int, Note> notes_;
  std::set<int> marked_;
  std::map<int, QChar> signs_; ///< + or − for the lines of a difference.
};

} // namespace espalier::ui
