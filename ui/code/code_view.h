#pragma once

#include "ui/code/highlighter.h"
#include "ui/common/theme.h"

#include <QPlainTextEdit>

#include <map>
#include <set>

namespace espalier::ui {

class FindBar;

/// Highlighted text with line numbers, notes beside lines, and folds. It can be searched, wrapped
/// and zoomed. Lines count from 0, whether they are folded away or not.
class CodeView : public QPlainTextEdit {
  Q_OBJECT
public:
  struct Note {
    Tone tone = Tone::Neutral;
    QString text;
    QString tip;
  };

  /// Lines that can be folded into one, which then says `summary`.
  struct Fold {
    int first = 0;
    int last = 0;
    QString summary;

    bool operator==(const Fold&) const = default;
  };

  /// `wrap` holds until the user chooses otherwise.
  explicit CodeView(const QString& name, LineWrapMode wrap = NoWrap);

  /// Keeps the place in view, and leaves an equal text alone.
  void setCode(const QString& text, Language language = Language::C);
  /// Shows `after`, with the lines that it adds to `before` and those that it drops marked.
  void setDifference(const QString& before, const QString& after);
  void setNotes(std::map<int, Note> notes);
  /// They belong to the present text, and none is inside another.
  void setFolds(std::vector<Fold> folds);
  void setMarkedLines(std::set<int> lines);
  /// Scrolls so that `line` is near the top.
  void scrollTo(int line);
  /// Opens the fold that hides the line, if one does.
  void reveal(int line);
  /// Has the options of the context menu, for a pane's title.
  QWidget* menuButton();

  const std::map<int, Note>& notes() const { return notes_; }
  const std::set<int>& markedLines() const { return marked_; }

Q_SIGNALS:
  /// The user moved the cursor to this line.
  void linePicked(int line);

protected:
  void paintEvent(QPaintEvent* event) override;
  void contextMenuEvent(QContextMenuEvent* event) override;
  void wheelEvent(QWheelEvent* event) override;
  void resizeEvent(QResizeEvent* event) override;
  void mouseReleaseEvent(QMouseEvent* event) override;
  void keyPressEvent(QKeyEvent* event) override;
  bool viewportEvent(QEvent* event) override;

private:
  void forVisibleLines(const std::function<void(const QTextBlock&, const QRectF&)>& visit);
  void paintNote(QPainter& painter, const QTextBlock& block, const QRectF& rect);
  void paintGutter();
  void layOutGutter();
  void addOptions();
  void setZoom(int zoom);
  void applyFont();
  /// The fold that starts at the line, or null.
  const Fold* foldAt(int line) const;
  void setClosed(const Fold& fold, bool closed);
  /// Returns whether a fold starts there. Beside the gutter, only a closed one counts.
  bool toggleFoldAt(int y, bool inGutter);
  void paintFold(QPainter& painter, const QTextBlock& block, const QRectF& rect);

  QWidget* gutter_;
  class Highlighter;
  Highlighter* highlighter_;
  FindBar* find_;
  QAction* folding_ = nullptr;
  int zoom_ = 0;   ///< In steps of a tenth.
  int turned_ = 0; ///< Of the wheel, toward the next step of zoom.
  std::vector<Fold> folds_;
  std::set<int> closed_; ///< The first lines of the folds that are closed.
  std::map<int, Note> notes_;
  std::set<int> marked_;
  std::map<int, QChar> signs_; ///< + or − for the lines of a difference.
};

} // namespace espalier::ui
