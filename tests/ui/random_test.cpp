// Random actions in the real window. ESPALIER_ACTIONS and ESPALIER_SEED make a longer or another
// run. The seed fixes the choices, but not how far the lanes are when each is made.

#include "tests/ui/driver.h"
#include "ui/common/text.h"
#include "ui/start/samples.h"

#include <malloc.h>
#include <random>

using namespace espalier;
using namespace espalier::test;

namespace {

class RandomUser {
public:
  explicit RandomUser(unsigned seed) : random_(seed) {
    // Dialogs and menus have event loops of their own. No dialog is accepted, so no file is
    // written.
    QObject::connect(&dismisser_, &QTimer::timeout, [] {
      if (QWidget* popup = QApplication::activePopupWidget())
        popup->close();
      auto* question = qobject_cast<QMessageBox*>(QApplication::activeModalWidget());
      if (question && question->button(QMessageBox::Discard))
        question->button(QMessageBox::Discard)->click();
      else if (QWidget* dialog = QApplication::activeModalWidget())
        dialog->close();
    });
    dismisser_.start(30);
  }

  /// Mostly without waiting for the last action's work.
  void act() {
    using Action = void (RandomUser::*)();
    static const std::vector<std::pair<int, Action>> actions = {
        {20, &RandomUser::pressKey},    {14, &RandomUser::typeStep},
        {14, &RandomUser::clickButton}, {22, &RandomUser::usePointer},
        {20, &RandomUser::chooseEntry}, {4, &RandomUser::chooseItem},
        {2, &RandomUser::editSource},   {2, &RandomUser::resize},
        {2, &RandomUser::open}};
    int lot = below(100);
    const auto chosen = std::ranges::find_if(
        actions, [&](const auto& action) { return (lot -= action.first) < 0; });
    (this->*(desk().document.region() || below(3) > 0 ? chosen->second : &RandomUser::open))();
    QTest::qWait(below(8));
    if (below(3) == 0)
      std::ignore = QTest::qWaitFor(
          [this] { return !desk().lanes.files.busy() && !desk().lanes.verdicts.busy(); }, 1000);
    mostStates_ = std::max(mostStates_, desk().document.history().size());
  }

  /// Brings the window to one and the same state, in which memory can be compared.
  void rest() {
    QTest::qWait(700); // Typed text is read after a pause.
    desk().loader.open({.request = {sample("matmul.c").toStdString()}, .scratch = true});
    EVENTUALLY(!desk().lanes.files.busy());
    user.choose("Reset Layout");
    delete user.find<QWidget>("Manual");
    user.window.resize(1366, 768);
    QApplication::clipboard()->clear();
    QTest::qWait(700);
    user.settle();
    QPixmapCache::clear();
    QCOMPARE(user.loops(), "i j k");
  }

  int mostStates() const { return mostStates_; }

  Driver user;

private:
  ui::Desk& desk() { return user.window.desk(); }
  int below(qsizetype end) { return static_cast<int>(random_() % end); }

  template <typename List>
  auto oneOf(const List& list) {
    return list[below(std::ssize(list))];
  }

  template <typename Widget>
  Widget* anyInView() {
    QList<Widget*> widgets = user.window.findChildren<Widget*>();
    widgets.removeIf([](const Widget* widget) {
      return !widget->isEnabled() || widget->visibleRegion().isEmpty();
    });
    return widgets.isEmpty() ? nullptr : oneOf(widgets);
  }

  void open() {
    if (below(4) == 0)
      return user.window.files().open(ui::openingOf(oneOf(builtInLessons())));
    user.window.files().open(
        {.request = {ui::samplePath(oneOf(ui::samples()).name).toStdString()}, .scratch = true});
  }

  void pressKey() {
    static const QStringList keys =
        QString("T S M D C F H I W K R P V U A X N Up Down Left Right Return Return Return Esc Tab "
                "Space Del F2 F5 + - Ctrl+Z Ctrl+Y Ctrl+K Ctrl+. Alt+1 Alt+2")
            .split(' ');
    QWidget* focus = user.window.focusWidget();
    QTest::keySequence(focus ? focus : &user.window, QKeySequence(oneOf(keys)));
  }

  void typeStep() {
    static const QStringList patterns = {
        "tile @ 4",    "tile @ 3 5", "interchange @ @", "reverse @",   "skew @ @ 1",
        "parallel @",  "fuse @ @",   "distribute @",    "unroll @ 2",  "cut @ 3",
        "shift @ 1",   "hoist @",    "vectorize @",     "wavefront @", "auto",
        "fuse-greedy", "optimize",   "tile @ x; {"};
    std::vector<std::string> loops{"q"};
    ui::findRow(desk().snapshots.tree()->loops, [&](const TreeRow& row) {
      if (row.kind == TreeRow::Kind::Loop)
        loops.push_back(row.target);
      return false;
    });
    QString step = oneOf(patterns);
    while (step.contains('@'))
      step.replace(step.indexOf('@'), 1, ui::qs(oneOf(loops)));
    if (user.find<QLineEdit>("Step palette"))
      user.fill("Step palette", step + '\r');
  }

  void clickButton() {
    if (auto* button = anyInView<QAbstractButton>())
      QTest::mouseClick(button, Qt::LeftButton);
  }

  /// Clicks, drags, scrolls or rests on whatever is at a point.
  void usePointer() {
    const QPoint point(below(user.window.width()), below(user.window.height()));
    const QPointer<QWidget> widget = user.window.childAt(point);
    if (!widget)
      return;
    const QPoint from = widget->mapFrom(&user.window, point);
    const QPoint to = from + QPoint(below(120) - 60, below(120) - 60);
    const int kind = below(5);
    if (kind == 0) {
      QWheelEvent wheel(from, widget->mapToGlobal(from), {}, {0, below(2) == 0 ? 120 : -120}, {},
                        {}, Qt::NoScrollPhase, false);
      QApplication::sendEvent(widget, &wheel);
    } else if (kind == 1) {
      QHelpEvent help(QEvent::ToolTip, from, widget->mapToGlobal(from));
      QApplication::sendEvent(widget, &help);
    } else {
      QTest::mousePress(widget, Qt::LeftButton, {}, from);
      if (widget && kind == 2)
        QTest::mouseMove(widget, to);
      if (widget)
        QTest::mouseRelease(widget, Qt::LeftButton, {}, kind == 2 ? to : from);
    }
  }

  /// A menu, and then an entry of it or of its submenus.
  void chooseEntry() {
    QAction* entry = oneOf(user.window.menuBar()->actions());
    while (entry->isEnabled() && entry->menu() && !entry->menu()->isEmpty())
      entry = oneOf(entry->menu()->actions());
    // A project's window would take random keys for shell commands.
    if (entry->isEnabled() && entry->iconText() != "Quit" && entry->iconText() != "Open Project…")
      entry->trigger();
  }

  void chooseItem() {
    if (auto* box = anyInView<QComboBox>())
      QTest::keyClick(box, below(2) == 0 ? Qt::Key_Down : Qt::Key_Up);
  }

  void editSource() {
    QTextCursor cursor(user.source()->document());
    cursor.setPosition(below(user.source()->document()->characterCount()));
    user.source()->setTextCursor(cursor);
    QTest::keyClicks(user.source(), oneOf(QStringList{" ", "\r", "\b", "+1", "}"}));
  }

  void resize() { user.window.resize(700 + below(900), 450 + below(500)); }

  std::mt19937 random_;
  QTimer dismisser_;
  int mostStates_ = 0;
};

double heapMegabytes() {
  const struct mallinfo2 heap = mallinfo2();
  return static_cast<double>(heap.uordblks + heap.hblkhd) / 1e6;
}

int setting(const char* variable, int otherwise) {
  return qEnvironmentVariableIsSet(variable) ? qEnvironmentVariableIntValue(variable) : otherwise;
}

} // namespace

class RandomTest : public QObject {
  Q_OBJECT

private Q_SLOTS:
  void initTestCase() { isolateUserFolders(); }

  void randomActionsNeitherCrashNorGrowTheHeap() {
    const int actions = setting("ESPALIER_ACTIONS", 600);
    const int rounds = std::max(3, actions / 1000);
    RandomUser random(setting("ESPALIER_SEED", 1));
    std::vector<std::pair<double, qsizetype>> atRest;
    for (int round = 1; round <= rounds; ++round) {
      for (int action = 0; action < actions / rounds; ++action)
        random.act();
      random.rest();
      atRest.emplace_back(heapMegabytes(), random.user.window.findChildren<QObject*>().size());
      qInfo("%d actions: %.1f MB on the heap, %lld objects", round * (actions / rounds),
            atRest.back().first, atRest.back().second);
    }
    QVERIFY(random.mostStates() > 2);
    // Qt fills its caches of glyphs and makes some widgets only when they are first used.
    QCOMPARE_LT(atRest.back().first, atRest.front().first + 12);
    QCOMPARE_LT(atRest.back().second, atRest.front().second * 5 / 4);
  }
};

QTEST_MAIN(RandomTest)
#include "random_test.moc"
