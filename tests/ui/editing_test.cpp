// Editing the source and changing files in the window loses nothing.

#include "tests/ui/driver.h"

using namespace espalier;
using namespace espalier::test;

namespace {

const QByteArray twoLoops = "void copy(int n, double A[n][n], double B[n][n]) {\n"
                            "  for (int i = 0; i < n; i++)\n"
                            "    for (int j = 0; j < n; j++)\n"
                            "      B[i][j] = A[j][i];\n"
                            "}\n";
const QByteArray oneLoop = "void copy(int n, double A[n][n], double B[n][n]) {\n"
                           "  for (int i = 0; i < n; i++)\n"
                           "    B[i][0] = A[0][i];\n"
                           "}\n";
const QByteArray zero = "void zero(int m, int* v) {\n  for (int z = 0; z < m; z++) v[z] = 0;\n}\n";

/// Replaces the text in the Source pane, as pasting does, and does not wait.
void paste(Driver& user, const QByteArray& text) {
  user.source()->selectAll();
  user.source()->insertPlainText(text);
}

/// The History pane's rows, each as "step|verdict|time".
QStringList historyRows(Driver& user) {
  user.choose("History");
  QStringList rows;
  for (QTreeWidgetItemIterator item(user.find<QTreeWidget>("History")); *item; ++item)
    rows << (*item)->text(0) + '|' + (*item)->text(1) + '|' + (*item)->text(2);
  return rows;
}

void addTiming(Driver& user) {
  ui::Document& document = user.window.desk().document;
  document.addMeasurement(document.history().current(), {.verified = true,
                                                         .transformed = {.median = 0.25},
                                                         .speedup = 2,
                                                         .speedupLow = 1.9,
                                                         .speedupHigh = 2.1});
}

} // namespace

class EditingTest : public QObject {
  Q_OBJECT
private Q_SLOTS:
  void initTestCase() { isolateUserFolders(); }

  void theSourcePaneShowsEachFileThatIsOpened() {
    const Scratch folder;
    Driver user;
    user.click("Matrix product");
    user.drop(folder.write("copy.c", twoLoops));
    QCOMPARE(user.source()->toPlainText(), twoLoops);
    user.choose("New Kernel");
    QVERIFY(user.source()->toPlainText().startsWith("// Edit this kernel"));
    const QString isl = "[n] -> { S[i] -> [i] : 0 <= i < n }";
    QApplication::clipboard()->setText(isl);
    user.choose("Paste isl Text");
    QCOMPARE(user.source()->toPlainText(), isl);
    user.choose("Close");
    user.drop(folder.path("copy.c"));
    QVERIFY(!user.window.isWindowModified());
    QTest::keyClicks(user.source(), " ");
    EVENTUALLY_EQUAL(QByteArray::fromStdString(user.window.desk().document.input()->text),
                     ' ' + twoLoops);
  }

  void thePaletteOffersWhatEachArgumentTakes() {
    Driver user;
    user.choose("New Kernel");
    const auto offered = [&](const QString& typed) {
      user.press(Qt::Key_K, Qt::ControlModifier);
      user.type(typed);
      QStringList words;
      if (auto* list = user.find<QTreeWidget>("Completions"))
        for (QTreeWidgetItemIterator item(list); *item; ++item)
          words << (*item)->text(0);
      user.press(Qt::Key_Escape);
      return words.join(' ');
    };
    QCOMPARE(offered("permute j "), "i j");
    QCOMPARE(offered("reassociate "), "S0");
    QCOMPARE(offered("loop-type i un"), "unroll");
    QCOMPARE(offered("tile i "), "");
  }

  void staleStatesAreShownSavedAndRevived() {
    const Scratch folder;
    {
      Driver user;
      user.drop(folder.write("copy.c", twoLoops));
      user.step("reverse i");
      user.choose("Undo");
      user.step("reverse j; parallel i");
      addTiming(user);
      paste(user, oneLoop);
      EVENTUALLY_EQUAL(user.verdict(), "reverse j no longer applies");
      QVERIFY(user.window.files().saveTo(folder.path("copy.espalier")));
    }
    Driver user;
    user.drop(folder.path("copy.espalier"));
    QCOMPARE(historyRows(user), (QStringList{"original||", "reverse i|legal|", "reverse j|stale|",
                                             "parallel i|stale|250 ms, stale"}));
    paste(user, twoLoops);
    EVENTUALLY_EQUAL(user.verdict(), "parallel i is legal");
    QCOMPARE(historyRows(user).back(), "parallel i|legal|250 ms, 2.0× faster");
  }

  void aVanishedRegionIsListedUntilItIsForgotten() {
    const Scratch folder;
    Driver user;
    user.drop(folder.write("two.c", twoLoops + zero));
    user.fill("Size n", "50");
    user.step("reverse j");
    paste(user, zero);
    EVENTUALLY_EQUAL(user.loops(), "z");
    QCOMPARE(historyRows(user), (QStringList{"original||", "vanished region of copy|stale|",
                                             "reverse j|stale|", "size n = 50|stale|"}));
    user.click("Forget what is stale…");
    user.click("Forget them");
    QCOMPARE(historyRows(user), QStringList{"original||"});
  }

  void eachRegionKeepsItsSizes() {
    const Scratch folder;
    Driver user;
    user.drop(folder.write("two.c", twoLoops + zero));
    user.fill("Size n", "50");
    for (const int region : {1, 0})
      user.perform([&] { user.window.desk().document.chooseRegion(region); });
    QCOMPARE(user.find<QLineEdit>("Size n")->text(), "50");
  }

  void anOpenExtentCanBeSet() {
    const Scratch folder;
    Driver user;
    user.drop(folder.write("gather.c", "void f(int n, double y[n], double *x, int at[n]) {\n"
                                       "  for (int i = 0; i < n; i++) y[i] = x[at[i]];\n}\n"));
    user.click("Run settings");
    user.fill("Extent of x", "50");
    QCOMPARE(user.window.desk().document.workspace().settings.extents, (Sizes{{"x", 50}}));
  }

  void savingTakesTextAndStepsThatAreStillOnTheirWay() {
    const Scratch folder;
    const QByteArray broken = twoLoops + "void unfinished(";
    {
      Driver user;
      user.drop(folder.write("copy.c", twoLoops));
      user.step("reverse i");
      paste(user, broken);
      user.window.desk().stepper.take({"interchange i j"});
      user.window.desk().stepper.take({"tile j 4"});
      QVERIFY(user.window.files().saveTo(folder.path("copy.espalier")));
    }
    Driver user;
    user.drop(folder.path("copy.espalier"));
    QCOMPARE(user.source()->toPlainText(), broken);
    QCOMPARE(user.window.desk().document.steps(),
             (Steps{"reverse i", "interchange i j", "tile j 4"}));
    QVERIFY(user.source()->notes().contains(5));
  }

  void workDoneDuringAReloadIsCarriedOverToo() {
    const Scratch folder;
    Driver user;
    user.drop(folder.write("copy.c", twoLoops));
    ui::Desk& desk = user.window.desk();
    // The reload reads the text, and then works on a copy of the workspace. Add a timing and a step
    // at each turn of the event loop, so that some fall into each phase.
    desk.loader.setText(("// A note.\n" + twoLoops).toStdString());
    std::size_t turns = 0;
    for (; turns < 6; ++turns) {
      addTiming(user);
      desk.stepper.take({"reverse i"});
      QTest::qSleep(100);
      QCoreApplication::processEvents();
    }
    user.settle();
    QVERIFY(!desk.loader.outOfStep());
    QCOMPARE(desk.document.steps().size(), turns);
    std::size_t timings = 0;
    for (const HistoryState& state : desk.document.history().states())
      timings += state.measurements.size();
    QCOMPARE(timings, turns);
  }

  void aFileThatIsBrokenOrGoneForAWhileLosesNothing() {
    const Scratch folder;
    Driver user;
    user.drop(folder.write("copy.c", twoLoops));
    user.step("interchange i j");
    addTiming(user);
    folder.write("copy.c", "void copy(");
    EVENTUALLY_EQUAL(user.verdict(), "copy.c does not load");
    QVERIFY(QFile::remove(folder.path("copy.c")));
    QTest::qWait(400); // Longer than the loader waits for an editor to finish.
    folder.write("copy.c", zero + twoLoops);
    EVENTUALLY_EQUAL(user.verdict(), "interchange i j is legal");
    QCOMPARE(historyRows(user).back(), "interchange i j|legal|250 ms, 2.0× faster");
  }

  void stepsOnASampleCanBeRecovered_data() {
    QTest::addColumn<QString>("how");
    for (const char* how : {"Close", "New Kernel", "Quit"})
      QTest::newRow(how) << how;
  }
  void stepsOnASampleCanBeRecovered() {
    QFETCH(QString, how);
    QDir(QString::fromStdString(recoveryFolder())).removeRecursively();
    {
      Driver user;
      user.click("Matrix product");
      user.step("interchange j k");
      user.choose(how);
    }
    Driver user;
    user.click("matmul.c");
    QCOMPARE(user.loops(), "i k j");
  }

  void aLessonIsRecoveredAtItsTask() {
    const Lesson lesson = *std::ranges::find(builtInLessons(), "Distribution", &Lesson::title);
    const QString title = QString::fromStdString(lesson.title);
    Driver user;
    user.click(title);
    const Steps& solution = lesson.tasks.front().solution;
    user.perform([&] { user.window.desk().stepper.take(solution, solution); });
    user.click("Next");
    user.choose("Close");
    user.perform([&] { user.window.files().recover(abandonedWork().at(0)); });
    QCOMPARE(user.window.desk().document.steps(), solution);
    QVERIFY(user.find<QTextBrowser>("Lesson text")->toPlainText().startsWith(title + " (2 of"));
  }
};

QTEST_MAIN(EditingTest)
#include "editing_test.moc"
