#pragma once

#include <QDockWidget>

#include <functional>

class QBoxLayout;
class QTabBar;

namespace espalier::ui {

/// A dockable pane. Its title bar holds the tabs of all panes that share its place, and its tools.
class Pane : public QDockWidget {
public:
  /// `name` identifies the pane in the remembered layout.
  Pane(const QString& name, const QString& title);

  /// Shows the pane and puts it before the others in its place.
  void bringForward();
  /// The same, and gives it the keyboard.
  void enter();
  void setEnlarger(std::function<void()> toggle) { enlarge_ = std::move(toggle); }
  /// The panes in its place, itself among them.
  void setGroup(const QList<Pane*>& group);

protected:
  void setBody(QLayout* layout);
  void addTool(QWidget* tool);

  bool inView() const { return inView_; }
  /// Asks for a call of refresh(): now if the pane is in view, else when it next is.
  void invalidate();
  virtual void refresh() {}

private:
  void refreshIfNeeded();

  QTabBar* tabs_;
  QBoxLayout* tools_;
  std::function<void()> enlarge_;
  QList<Pane*> group_;
  bool inView_ = false;
  bool stale_ = false;
};

} // namespace espalier::ui
