#pragma once

#include "tests/support/cli.h"
#include "tests/support/paths.h"
#include "ui/code/code_view.h"
#include "ui/window/main_window.h"

#include <QtTest>
#include <QtWidgets>

namespace espalier::test {

/// Generous, since a loaded machine is slow; it only bounds how long a failure takes.
constexpr int patience = 180'000;

#define EVENTUALLY(condition) QTRY_VERIFY_WITH_TIMEOUT(condition, patience)
#define EVENTUALLY_EQUAL(actual, expected) QTRY_COMPARE_WITH_TIMEOUT(actual, expected, patience)

/// Keeps settings, caches and copies of unsaved work out of the user's folders.
inline void isolateUserFolders() {
  static const Scratch home;
  for (const char* variable :
       {"XDG_CONFIG_HOME", "XDG_CACHE_HOME", "XDG_DATA_HOME", "XDG_STATE_HOME"})
    qputenv(variable, home.path(variable).toUtf8());
  ui::applyTheme(false, false);
}

/// The real window, used as a person would: by keys and clicks on controls found by their
/// accessible names, and read from what it shows.
class Driver {
public:
  Driver() {
    window.resize(1366, 768);
    window.show();
    window.activateWindow();
    if (!QTest::qWaitForWindowActive(&window, patience))
      qFatal("the window did not appear");
  }

  ui::MainWindow window;

  /// The control of that name that is not hidden, or null.
  template <typename Widget>
  Widget* find(const QString& name) const {
    for (Widget* widget : window.findChildren<Widget*>())
      if ((widget->accessibleName() == name || widget->objectName() == name) && !widget->isHidden())
        return widget;
    return nullptr;
  }

  /// Waits until no work is left.
  void settle() {
    // A pane that comes into view asks its question a turn or two of the event loop later.
    const auto idle = [this] {
      for (int turn = 0; turn < 3 && !window.desk().lanes.busy(); ++turn)
        QCoreApplication::processEvents();
      return !window.desk().lanes.busy();
    };
    if (!QTest::qWaitFor(idle, patience))
      qFatal("the window stayed busy");
  }

  void drop(const QString& path) {
    QMimeData data;
    data.setUrls({QUrl::fromLocalFile(path)});
    QDragEnterEvent enter({600, 400}, Qt::CopyAction, &data, Qt::LeftButton, {});
    QDropEvent drop({600, 400}, Qt::CopyAction, &data, Qt::LeftButton, {});
    QApplication::sendEvent(&window, &enter);
    QApplication::sendEvent(&window, &drop);
    QTest::qWait(1);
    settle();
  }

  void click(const QString& name) {
    QAbstractButton* button = find<QAbstractButton>(name);
    if (!button)
      qFatal("there is no button %s", qPrintable(name));
    QTest::mouseClick(button, Qt::LeftButton);
    settle();
  }

  void press(Qt::Key key, Qt::KeyboardModifiers modifiers = {}) {
    QTest::keyClick(focus(), key, modifiers);
    settle();
  }

  void type(const QString& text) { QTest::keyClicks(focus(), text); }

  /// Types over what a field holds, and does not wait.
  void fill(const QString& name, const QString& text) {
    QWidget* field = find<QWidget>(name);
    QTest::keyClick(field, Qt::Key_A, Qt::ControlModifier);
    QTest::keyClicks(field, text);
  }

  /// Through the palette.
  void step(const QString& steps) {
    press(Qt::Key_K, Qt::ControlModifier);
    type(steps);
    press(Qt::Key_Return);
  }

  /// Does `work` in an event of its own, and waits for all that it starts.
  void perform(const std::function<void()>& work) {
    QTimer::singleShot(0, &window, work);
    QTest::qWait(1);
    settle();
  }

  /// Chooses a menu entry, such as a pane of the View menu.
  void choose(const QString& entry) {
    for (QAction* action : window.findChildren<QAction*>())
      if (action->iconText() == entry && !qobject_cast<QDockWidget*>(action->parent()))
        return perform([action] { action->trigger(); });
    qFatal("there is no entry %s", qPrintable(entry));
  }

  QTreeView* tree() const { return find<QTreeView>("Schedule tree"); }

  QPoint placeOf(const QString& rowStart) const {
    const QAbstractItemModel* model = tree()->model();
    const QModelIndexList rows = model->match(model->index(0, 0), Qt::DisplayRole, rowStart, 1,
                                              Qt::MatchStartsWith | Qt::MatchRecursive);
    if (rows.isEmpty())
      qFatal("there is no row %s", qPrintable(rowStart));
    return tree()->visualRect(rows.front()).center();
  }

  void select(const QString& rowStart, Qt::KeyboardModifiers modifiers = {}) {
    QTest::mouseClick(tree()->viewport(), Qt::LeftButton, modifiers, placeOf(rowStart));
    settle();
  }

  /// The names of the tree's loops from the top: "i j k".
  QString loops() const {
    QStringList names;
    for (QModelIndex row = tree()->model()->index(0, 0); row.isValid();
         row = tree()->indexBelow(row))
      if (const QString text = row.data().toString(); text.startsWith("for "))
        names << text.mid(4).section(QRegularExpression("[^A-Za-z0-9_]|_new"), 0, 0);
    return names.join(' ');
  }

  QString label(const QString& name) const { return window.findChild<QLabel*>(name)->text(); }
  QString verdict() const { return label("verdictTitle"); }
  QString captions() const { return find<QWidget>("Figure captions")->accessibleDescription(); }
  ui::CodeView* code() const { return find<ui::CodeView>("Generated code"); }
  ui::CodeView* source() const { return find<ui::CodeView>("Source code"); }

private:
  QWidget* focus() { return window.focusWidget() ? window.focusWidget() : &window; }
};

/// The text of the lines that a view marks as selected.
inline QString markedText(const ui::CodeView* view) {
  QStringList lines;
  for (const int line : view->markedLines())
    lines << view->document()->findBlockByNumber(line).text().trimmed();
  return lines.join('\n');
}

inline QString sample(const QString& name) {
  return sourcePath("samples/" + name);
}

} // namespace espalier::test
