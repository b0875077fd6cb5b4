#include "tests/ui/driver.h"
#include "ui/common/chart.h"
#include "ui/common/text.h"
#include "ui/common/widgets.h"

using namespace espalier;
using namespace espalier::test;

namespace {

QString stepsTaken(Driver& user) {
  return ui::joined(user.window.desk().document.steps(), "; ");
}

void clickPoint(Driver& user, const QString& name, int point) {
  auto* chart = dynamic_cast<ui::PointChart*>(user.find<QWidget>(name));
  QTest::mouseClick(chart, Qt::LeftButton, {}, chart->placeOf(point).center().toPoint());
  user.settle();
}

} // namespace

class SearchingTest : public QObject {
  Q_OBJECT

private Q_SLOTS:
  void initTestCase() { isolateUserFolders(); }

  void anAutomaticStepLandsAsPlainStepsWithItsNotes() {
    Driver user;
    user.drop(sample("matmul.c"));
    user.step("optimize");
    const ui::Document& document = user.window.desk().document;
    Engine engine(document.workspace().input, 0, 120);
    const Plan plan = engine.plan({}, "optimize", targetFor(document.settings()));
    QVERIFY(plan.steps.size() > 1);
    QCOMPARE(document.steps(), plan.steps);
    QCOMPARE(user.verdict(), QString("optimize is legal, in %1 steps").arg(plan.steps.size()));
    QVERIFY(user.label("verdictDetail").startsWith(ui::qs(plan.notes.at(0))));
    user.click("Undo all");
    QCOMPARE(user.loops(), "i j k");
  }

  void theEndOfAPlanIsNamedAfterThePlan() {
    Driver user;
    user.drop(sample("matmul.c"));
    user.step("optimize");
    const QString title = user.verdict();
    user.click("Dismiss");
    QCOMPARE(user.verdict(), title);
  }

  void aRunWaitsForStepsThatAreBeingJudged() {
    Driver user;
    user.drop(sample("matmul.c"));
    user.fill("Size n", "40");
    ui::Desk& desk = user.window.desk();
    user.perform([&] {
      desk.stepper.take({"interchange j k"});
      desk.stepper.take({"tile i 8"});
      desk.runner.run();
    });
    QCOMPARE(std::ssize(desk.document.steps()), 2);
    QVERIFY(desk.runner.measurement());
  }

  void anIdleWindowStopsPainting() {
    Driver user;
    user.drop(sample("matmul.c"));
    user.step("interchange j k");
    auto* detail = user.find<QLabel>("verdictDetail");
    const auto paintings = std::make_shared<int>();
    ui::watchEvents(detail, [paintings](QEvent* event) {
      *paintings += event->type() == QEvent::Paint ? 1 : 0;
      return false;
    });
    detail->update();
    for (int turn = 0; turn < 50; ++turn)
      QCoreApplication::processEvents();
    QVERIFY2(*paintings > 0 && *paintings < 5, qPrintable(QString::number(*paintings)));
  }

  void anAutomaticStepIsPreviewedAndTakenFromTheMenu() {
    const Scratch folder;
    Driver user;
    user.drop(folder.write("two.c", "void two(int n, double* A, double* B) {\n"
                                    "  for (int i = 0; i < n; i++) A[i] = 1;\n"
                                    "  for (int j = 0; j < n; j++) B[j] = A[j];\n}\n"));
    QMenu* menu = user.find<QToolButton>("Automatic")->menu();
    const QList<QAction*> entries = menu->actions();
    QAction* greedy = *std::ranges::find(entries, "Fuse greedy", &QAction::text);
    menu->popup({});
    menu->setActiveAction(greedy);
    EVENTUALLY_EQUAL(user.verdict(), "Preview: fuse-greedy would be legal, in 1 step");
    QTest::keyClick(menu, Qt::Key_Return);
    user.settle();
    QCOMPARE(stepsTaken(user), "fuse i j");
    user.choose("Fuse greedy");
    QCOMPARE(user.verdict(), "fuse-greedy finds nothing to change");
  }

  void anIllegalPragmaStopsAtItsPlainStep() {
    const Scratch folder;
    Driver user;
    user.drop(folder.write("race.c", "void sum(int n, double* A) {\n"
                                     "#pragma omp parallel for\n"
                                     "  for (int i = 1; i < n; i++) A[i] += A[i - 1];\n}\n"));
    user.step("pragmas");
    QCOMPARE(user.verdict(), "parallel i is illegal");
    QCOMPARE(stepsTaken(user), "");
  }

  void aSuggestionHasItsReasonAndIsPreviewedAndTaken() {
    Driver user;
    user.drop(sample("matmul.c"));
    user.choose("Suggestions");
    user.select("for k");
    auto* first = user.find<QPushButton>("suggestion 1");
    const QString steps = first->accessibleName();
    QVERIFY(first->accessibleDescription().contains("walks B by columns"));
    first->setFocus();
    EVENTUALLY_EQUAL(user.verdict(), "Preview: " + steps + " would be legal");
    user.click(steps);
    QCOMPARE(user.loops(), "i k j");
    user.select("S0");
    QVERIFY(user.label("noSuggestions").startsWith("Select a loop"));
  }

  void aSweepOfAnEarlierStepReplaysTheLaterOnes() {
    Driver user;
    user.drop(sample("skewed.c"));
    QTest::keyClicks(user.find<QLineEdit>("Size n"), "40");
    user.step("skew j i 1; interchange i j");
    user.choose("Sweep");
    QCOMPARE(user.find<QLineEdit>("Step with ranges")->text(), "skew j i -1..3");
    user.click("Start or stop the sweep");
    QVERIFY(user.label("sweepStatus").contains("at n = 40"));

    clickPoint(user, "Points of the sweep", 3);
    QCOMPARE(stepsTaken(user), "skew j i 2; interchange i j");
    QCOMPARE(user.find<QLineEdit>("Step with ranges")->text(), "skew j i -1..3");
    clickPoint(user, "Points of the sweep", 0);
    QCOMPARE(user.verdict(), "interchange i j is illegal");
  }

  void aStepUndoneBehindTheSweepPaneIsNotSwept() {
    Driver user;
    user.drop(sample("skewed.c"));
    user.step("skew j i 1");
    user.choose("Sweep");
    auto* ranges = user.find<QLineEdit>("Step with ranges");
    user.choose("Runtime");
    user.choose("Undo");
    QTest::keyClick(ranges, Qt::Key_Return);
    QVERIFY2(ranges->text().startsWith("tile i"), qPrintable(ranges->text()));
  }

  void aHeatMapIsWalkedAndAdoptedByKeys() {
    Driver user;
    user.drop(sample("skewed.c"));
    QTest::keyClicks(user.find<QLineEdit>("Size n"), "40");
    user.choose("Sweep");
    user.fill("Step with ranges", "tile i 4\r");
    user.settle();
    QVERIFY(user.label("sweepStatus").startsWith("There is nothing to sweep"));
    user.fill("Step with ranges", "skew j i -1,1; tile i 4 4,8\r");
    user.settle();
    QWidget* chart = user.find<QWidget>("Points of the sweep");
    chart->setFocus();
    user.press(Qt::Key_Right);
    QVERIFY(chart->accessibleDescription().contains("Illegal: S0("));
    for (const Qt::Key key : {Qt::Key_Right, Qt::Key_Down, Qt::Key_Return})
      user.press(key);
    QCOMPARE(stepsTaken(user), "skew j i 1; tile i 4 8");
  }

  void aStoppedTunerKeepsItsBestForTheHistory() {
    const Scratch folder;
    Driver user;
    // By columns, with a stride that is a power of two: many times slower than by rows.
    user.drop(folder.write("sums.c", "void sums(int n, float S[n], float A[n][n]) {\n"
                                     "  for (int i = 0; i < n; i++)\n"
                                     "    for (int j = 0; j < n; j++) S[i] += A[j][i];\n}\n"));
    QTest::keyClicks(user.find<QLineEdit>("Size n"), "1024");
    user.choose("Tune");
    user.fill("Budget", "600\t");
    QTest::mouseClick(user.find<QPushButton>("Start or stop tuning"), Qt::LeftButton);
    const ui::Tuner& tuner = user.window.desk().tuner;
    QCOMPARE(tuner.budget(), 600);
    EVENTUALLY(!tuner.running() || std::ranges::any_of(tuner.trials(), [](const TuneTrial& trial) {
      return trial.speedup > 2;
    }));
    QVERIFY(user.label("tuneHeadline").contains("the best"));
    QTest::keyClick(&user.window, Qt::Key_F5);
    QVERIFY(user.window.desk().runner.problem().startsWith("Wait for the tuner"));

    user.click("Start or stop tuning");
    QVERIFY2(user.label("tuneHeadline").endsWith(", verified"),
             qPrintable(user.label("tuneStatus")));
    QCOMPARE(stepsTaken(user), "");
    user.click("Adopt the recipe");
    QCOMPARE(stepsTaken(user),
             user.find<QPlainTextEdit>("Recipe")->toPlainText().replace('\n', "; "));
    user.choose("Runtime");
    QCOMPARE(user.label("verified"), "✓ Verified");

    user.click("Undo");
    user.choose("Tune");
    clickPoint(user, "Trials of the tuner", 0);
    QCOMPARE(user.window.desk().document.steps(), tuner.trials().front().steps);
  }
};

QTEST_MAIN(SearchingTest)
#include "searching_test.moc"
