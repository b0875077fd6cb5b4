#include "tests/ui/driver.h"
#include "ui/runtime/share_margin.h"

using namespace espalier::test;

class SteppingTest : public QObject {
  Q_OBJECT
private Q_SLOTS:
  void initTestCase() { isolateUserFolders(); }

  void planningShowsWhatItTries() {
    Driver user;
    user.click("Diagonal dependence");
    QStringList shown;
    const espalier::ui::Stepper& stepper = user.window.desk().stepper;
    connect(&stepper, &espalier::ui::Stepper::progressed, [&] { shown << stepper.activity(); });
    user.step("auto");
    QCOMPARE(shown, QStringList{"Running isl's scheduler"});
    QVERIFY(stepper.activity().isEmpty());
  }

  void loadsRefusesTilesUndoesAndRuns() {
    Driver user;
    const QAbstractItemModelTester tester(user.tree()->model());
    user.click("Diagonal dependence");
    QCOMPARE(user.loops(), "i j");

    user.select("for i");
    user.click("Tile");
    user.type("2 2");
    user.press(Qt::Key_Return);
    QCOMPARE(user.verdict(), "tile i 2 2 is illegal");
    QVERIFY(user.label("verdictDetail").contains(QRegularExpression(R"(S0\(i=.*read A\[)")));
    QCOMPARE(user.loops(), "i j");

    user.click("skew j i 1; tile i 2 2");
    QCOMPARE(user.verdict(), "tile i 2 2 is legal");
    QCOMPARE(user.loops(), "i_tile j_tile i j");
    QVERIFY(user.code()->toPlainText().contains("j_tile += 2"));

    user.click("Undo");
    QCOMPARE(user.verdict(), "skew j i 1 is legal");
    QVERIFY(!user.code()->toPlainText().contains("j_tile"));
    user.press(Qt::Key_Z, Qt::ControlModifier | Qt::ShiftModifier);
    QCOMPARE(user.loops(), "i_tile j_tile i j");

    QTest::keyClicks(user.find<QLineEdit>("Size n"), "150");
    user.press(Qt::Key_F5);
    QCOMPARE(user.label("verified"), "✓ Verified");
    QVERIFY(user.label("times").contains(QRegularExpression("s → .*s")));
    QVERIFY(user.label("verification").contains("n = 150"));

    user.choose("Report (HTML)");
    const QString report = QApplication::clipboard()->text();
    QVERIFY2(report.contains(user.label("times").section(" → ", 0, 0) + "<br>"),
             qPrintable(user.label("verdictDetail")));
  }

  void aRunCanBeCancelledAndStepsCanMeasureThemselves() {
    Driver user;
    user.drop(sample("matmul.c"));
    QTest::keyClicks(user.find<QLineEdit>("Size n"), "3000\r");
    QCOMPARE(user.label("speedup"), "Measuring…");
    user.press(Qt::Key_Period, Qt::ControlModifier);
    QCOMPARE(user.label("speedup"), "Not measured yet");

    QTest::keyClicks(user.find<QLineEdit>("Size n"), "\b\b");
    user.click("Run settings");
    auto* automatic = user.find<QCheckBox>("measureEachStep");
    QTest::keyClick(automatic, Qt::Key_Space);
    user.step("interchange j k");
    QTest::keyClick(automatic, Qt::Key_Space);
    QCOMPARE(user.label("verified"), "✓ Verified");
  }

  void aRunExplainsItselfAndAPlanItsStages() {
    Driver user;
    const Scratch folder;
    user.drop(folder.write("columns.c", "void f(double A[1024][1024], double B[1024][1024]) {\n"
                                        "  for (int j = 0; j < 1024; j++)\n"
                                        "    for (int i = 0; i < 1024; i++)\n"
                                        "      A[i][j] += B[i][j];\n}\n"));
    espalier::RunSettings settings = user.window.desk().document.settings();
    settings.threads = 1;
    settings.seconds = 0;
    user.window.desk().document.setSettings(settings);
    user.step("optimize");
    user.press(Qt::Key_F5);
    QVERIFY(user.label("bound").startsWith("Bound by "));
    const auto* margin =
        static_cast<espalier::ui::ShareMargin*>(user.find<QWidget>("Shares of the loops"));
    const auto outermost = margin->cells().at(0);
    QVERIFY(outermost.share > 0.8 && outermost.before > 0.8);

    user.click("Assembly");
    auto* instructions = user.find<QTableView>("Instructions");
    const QAbstractItemModel* rows = instructions->model();
    instructions->setCurrentIndex(
        rows->match(rows->index(0, 0), Qt::DisplayRole, "addpd", 1, Qt::MatchContains).at(0));
    QVERIFY2(markedText(user.code()).contains("+="), qPrintable(markedText(user.code())));

    user.choose("Memory");
    QCOMPARE(user.find<QTreeWidget>("Strides")->topLevelItem(0)->text(2), "64 B");
    QVERIFY(user.label("workingSetOf").startsWith("j has 1024 iterations"));

    user.choose("History");
    auto* history = user.find<QTreeWidget>("History");
    QTreeWidgetItem* plan = history->topLevelItem(1);
    QCOMPARE(history->topLevelItemCount(), 2);
    QCOMPARE(history->currentItem(), plan);
    QVERIFY(plan->text(0).startsWith("optimize, "));
    QCOMPARE(plan->child(0)->text(0), "Loop order for S0");
    user.click("Time each stage");
    const espalier::History& states = user.window.desk().document.history();
    QVERIFY(states.at(states.current()).plan->gainOf(0) > 0);
    user.click("Delete step");
    QCOMPARE(user.loops(), "j i");
  }

  void aForcedStepStaysRedUntilMendedAndFailsItsRun() {
    Driver user;
    user.drop(sample("skewed.c"));
    user.step("interchange i j");
    user.click("Apply anyway");
    QCOMPARE(user.loops(), "j i");
    QCOMPARE(user.verdict(), "interchange i j is illegal, and was applied anyway");
    user.press(Qt::Key_F5);
    QCOMPARE(user.label("speedup"), "Not verified");
    user.step("reverse j");
    QCOMPARE(user.verdict(), "reverse j is legal");
  }

  void aStepThatDoesNotApplyIsDisabledAndSaysWhy() {
    Driver user;
    user.drop(sample("matmul.c"));
    user.select("for i");
    QVERIFY(!user.find<QToolButton>("Fuse")->isEnabled());
    QVERIFY(user.find<QToolButton>("Fuse")->toolTip().contains("Does not apply: "));
    user.press(Qt::Key_F);
    QCOMPARE(user.verdict(), "fuse does not apply here");
    user.select("for k");
    user.press(Qt::Key_H);
    QCOMPARE(user.loops(), "i k j");
  }

  void twoSelectedRowsAreTwoTargets() {
    Driver user;
    user.drop(sample("matmul.c"));
    user.select("for i");
    user.select("for k", Qt::ControlModifier);
    user.press(Qt::Key_I);
    QCOMPARE(user.loops(), "k j i");
  }

  void selectingInOnePaneSelectsInTheOthers() {
    Driver user;
    user.drop(sample("matmul.c"));
    user.select("for j");
    QVERIFY(markedText(user.source()).startsWith("for (int j = 0;"));
    QVERIFY(markedText(user.code()).startsWith("for (int j = 0;"));

    const QTextCursor statement = user.code()->document()->find("C[i][j]");
    QTest::mouseClick(user.code()->viewport(), Qt::LeftButton, {},
                      user.code()->cursorRect(statement).center());
    QVERIFY(user.tree()->currentIndex().data().toString().startsWith("S0"));
    QCOMPARE(markedText(user.source()), "C[i][j] += A[i][k] * B[k][j];");
    user.choose("AST");
    QVERIFY(user.find<QTreeWidget>("Syntax tree")
                ->selectedItems()
                .value(0)
                ->text(0)
                .contains("C[i][j]"));
  }

  void rawNodesAreOneToggleAway() {
    Driver user;
    const QAbstractItemModelTester tester(user.tree()->model());
    user.drop(sample("gemm.c"));
    user.click("isl nodes");
    QVERIFY(user.tree()->model()->index(0, 0).data().toString().startsWith("domain"));
  }

  void typedNumbersArePreviewedAndEscapeLeavesAllAsItWas() {
    Driver user;
    user.drop(sample("matmul.c"));
    const QString before = user.code()->toPlainText();
    user.press(Qt::Key_T);
    user.type("8 8");
    user.press(Qt::Key_Up);
    EVENTUALLY_EQUAL(user.verdict(), "Preview: tile i 8 16 would be legal");
    EVENTUALLY(user.code()->toPlainText().contains("j_tile += 16"));
    user.press(Qt::Key_Escape);
    QCOMPARE(user.code()->toPlainText(), before);
    QCOMPARE(user.loops(), "i j k");
  }

  void thePaletteCompletesVerbsAndLoops() {
    Driver user;
    user.drop(sample("matmul.c"));
    user.step("tile i 4 4");
    user.press(Qt::Key_K, Qt::ControlModifier);
    user.type("interc\ti_\tj_\t");
    QCOMPARE(user.find<QLineEdit>("Step palette")->text(), "interchange i_tile j_tile ");
    user.press(Qt::Key_Return);
    QCOMPARE(user.loops(), "j_tile i_tile i j k");
  }

  void thePaletteStaysInReachInANarrowWindow() {
    Driver user;
    user.drop(sample("matmul.c"));
    user.perform([&] { user.window.resize(640, 480); });
    user.step("interchange j k");
    QCOMPARE(user.window.desk().document.steps(), espalier::Steps{"interchange j k"});
  }

  void aDraggedLoopShowsItsVerdictBeforeTheDrop_data() {
    QTest::addColumn<QString>("file");
    QTest::addColumn<QString>("verdict");
    QTest::addColumn<QString>("loops");
    QTest::newRow("legal") << "matmul.c" << "legal" << "j i k";
    QTest::newRow("illegal") << "skewed.c" << "illegal" << "i j";
  }

  void aDraggedLoopShowsItsVerdictBeforeTheDrop() {
    QFETCH(QString, file);
    QFETCH(QString, verdict);
    Driver user;
    user.drop(sample(file));
    QWidget* surface = user.tree()->viewport();
    const QPoint target = user.placeOf("for i");
    QTest::mousePress(surface, Qt::LeftButton, {}, user.placeOf("for j"));
    QTest::mouseMove(surface, target);
    EVENTUALLY_EQUAL(user.verdict(), "Preview: interchange i j would be " + verdict);
    QTest::mouseRelease(surface, Qt::LeftButton, {}, target);
    user.settle();
    QTEST(user.loops(), "loops");
  }

  void historyKeepsBranchesAndReplaysAfterAnEdit() {
    Driver user;
    user.drop(sample("matmul.c"));
    user.step("reverse i");
    user.click("Undo");
    user.step("interchange j k; tile i 4");
    user.choose("History");
    auto* history = user.find<QTreeWidget>("History");
    const auto clickState = [&](const QString& step) {
      const auto items = history->findItems(step, Qt::MatchRecursive | Qt::MatchExactly);
      QTest::mouseClick(history->viewport(), Qt::LeftButton, {},
                        history->visualItemRect(items.at(0)).center());
      user.settle();
    };
    clickState("reverse i");
    QCOMPARE(user.verdict(), "reverse i is legal");

    clickState("interchange j k");
    user.press(Qt::Key_F2);
    user.type("interchange i j");
    user.press(Qt::Key_Return);
    EVENTUALLY_EQUAL(user.loops(), "j i_tile i k");

    user.choose("Compare");
    QVERIFY(!user.find<espalier::ui::CodeView>("Left code")->toPlainText().contains("i_tile"));
    QVERIFY(user.find<espalier::ui::CodeView>("Right code")->toPlainText().contains("i_tile"));
  }

  void theDependenceTableFollowsTheLoops() {
    Driver user;
    user.drop(sample("skewed.c"));
    user.choose("Dependences");
    const auto* table = user.find<QTreeWidget>("Dependences");
    QCOMPARE(table->topLevelItemCount(), 1);
    QCOMPARE(table->topLevelItem(0)->text(5), "(1, -1)");
    user.step("skew j i 1");
    QCOMPARE(table->topLevelItem(0)->text(5), "(1, 0)");
  }
};

QTEST_MAIN(SteppingTest)
#include "stepping_test.moc"
