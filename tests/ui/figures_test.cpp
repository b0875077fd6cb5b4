#include "core/lesson/handout.h"
#include "tests/ui/driver.h"
#include "ui/common/pane.h"
#include "ui/common/text.h"
#include "ui/figure/scene_painter.h"
#include "ui/figure/scene_view.h"

using namespace espalier;
using namespace espalier::test;

namespace {

qsizetype instancesIn(const Scene& scene) {
  return std::ranges::count_if(scene.dots, [](const Dot& dot) { return dot.point >= 0; });
}

QPoint placeOfNode(const ui::SceneView* view, const std::string& target) {
  const auto node = std::ranges::find(view->scene().shapes, target, &Shape::target);
  return view->transform().map(ui::outlineOf(*node).boundingRect().center()).toPoint();
}

} // namespace

class FiguresTest : public QObject {
  Q_OBJECT
private Q_SLOTS:
  void initTestCase() { isolateUserFolders(); }

  void theSpaceHasAPointForEachInstanceAtTheTypedSize() {
    Driver user;
    user.drop(sample("skewed.c"));
    QTest::keyClicks(user.find<QLineEdit>("Sizes of the figure"), "n = 5\r");
    user.settle();
    QCOMPARE(instancesIn(user.find<ui::SceneView>("Iteration space")->scene()), 4 * 4);
  }

  void sizesForTimingThatTheFigureCannotHoldAreLeftOut() {
    Driver user;
    user.perform([&] {
      user.window.files().open(
          {.request = {sample("matmul.c").toStdString()}, .sizes = {{"n", 100}}});
    });
    QCOMPARE(instancesIn(user.find<ui::SceneView>("Iteration space")->scene()), 8 * 8);
  }

  void tilesTooLargeToSeeAreDrawnSmallAndSaySo() {
    Driver user;
    user.drop(sample("matmul.c"));
    user.step("tile i 64 64 64");
    const Scene& scene = user.find<ui::SceneView>("Iteration space")->scene();
    QCOMPARE(std::ranges::count_if(
                 scene.shapes, [](const Shape& shape) { return shape.fill.role == Role::Tile; }),
             4);
    QVERIFY(user.captions().contains("tiles of 64 drawn as 4"));
  }

  void playbackOfARefusedOrderStopsAtTheStaleRead() {
    Driver user;
    user.drop(sample("skewed.c"));
    user.step("interchange i j");
    user.click("Play the iterations");
    EVENTUALLY(user.label("fault in the iterations").contains("A[1][1]"));
    QVERIFY(!user.window.desk().playback.playing());
  }

  void aLoopDraggedOntoItsSiblingInTheDiagramIsFused() {
    const Scratch folder;
    Driver user;
    user.drop(folder.write("two.c", "void two(int n, double* A, double* B) {\n"
                                    "  for (int i = 0; i < n; i++) A[i] = 1;\n"
                                    "  for (int j = 0; j < n; j++) B[j] = A[j];\n}\n"));
    user.choose("Diagram");
    auto* diagram = user.find<ui::SceneView>("Tree diagram");
    QTest::mousePress(diagram, Qt::LeftButton, {}, placeOfNode(diagram, "j"));
    QTest::mouseMove(diagram, placeOfNode(diagram, "i"));
    QTest::mouseRelease(diagram, Qt::LeftButton, {}, placeOfNode(diagram, "i"));
    user.settle();
    QCOMPARE(user.verdict(), "fuse i j is legal");
  }

  void aFigureIsSavedInTheFormatOfItsName_data() {
    QTest::addColumn<QString>("name");
    QTest::addColumn<QByteArray>("signature");
    QTest::newRow("svg") << "figure.svg" << QByteArray("<svg");
    QTest::newRow("png") << "figure.PNG" << QByteArray("\x89PNG");
    QTest::newRow("pdf") << "figure.pdf" << QByteArray("%PDF");
  }

  void aFigureIsSavedInTheFormatOfItsName() {
    QFETCH(QString, name);
    QFETCH(QByteArray, signature);
    const Scratch folder;
    Scene scene{
        .width = 40, .height = 30, .dots = {{{20, 15}, 5, Dot::Form::Square, {Role::Accent}}}};
    ui::saveScene(scene, folder.path(name), false);
    QFile file(folder.path(name));
    QVERIFY(file.open(QIODevice::ReadOnly));
    QCOMPARE(file.read(4), signature);
  }

  void theThemeAndLargeTypeReachPanesThatAreOutOfView() {
    Driver user;
    user.drop(sample("matmul.c"));
    const auto* tree = user.window.findChild<ui::Pane*>("ast")->findChild<QTreeWidget*>();
    const double size = ui::codeFont().pointSizeF();
    user.choose("Dark");
    user.choose("Present in Full Screen");
    EVENTUALLY(tree->font().pointSizeF() > 1.4 * size);
    user.choose("AST");
    EVENTUALLY_EQUAL(tree->font(), ui::codeFont());
    EVENTUALLY(tree->palette().base().color().lightness() < 64);
    user.choose("Present in Full Screen");
    user.choose("Dark");
    EVENTUALLY_EQUAL(tree->font().pointSizeF(), size);
    EVENTUALLY(tree->palette().base().color().lightness() > 192);
  }

  void closingAnEnlargedPaneGivesTheWindowBack() {
    Driver user;
    user.drop(sample("matmul.c"));
    const auto* code = user.window.findChild<ui::Pane*>("code");
    user.click("Enlarge Schedule");
    EVENTUALLY(code->isHidden());
    user.click("Close Schedule");
    EVENTUALLY(!code->isHidden());
  }

  void aLessonGoesOnOnlyWhenItsGoalsAreMet() {
    const std::vector<Lesson>& lessons = builtInLessons();
    const Lesson& lesson = *std::ranges::find(lessons, "Distribution", &Lesson::title);
    const auto line = [](const Steps& steps) { return ui::joined(steps, "; "); };
    Driver user;
    user.click(QString::fromStdString(lesson.title));
    QVERIFY(!user.find<QPushButton>("Next")->isEnabled());
    user.click("Hint");
    QVERIFY(user.find<QTextBrowser>("Lesson text")->toPlainText().contains("Hint."));
    user.step(line(lesson.tasks.front().wrong));
    user.click("Apply anyway");
    QVERIFY(!user.find<QPushButton>("Next")->isEnabled());
    user.click("Start over");
    user.step(line(lesson.tasks.front().solution));
    QVERIFY(user.find<QPushButton>("Next")->isEnabled());
    QVERIFY(!user.label("goals").contains("○"));
    user.click("Start over");
    QVERIFY(user.find<QTextBrowser>("Closing remark")->toPlainText().startsWith("Done."));

    // As during a timing.
    user.window.desk().lanes.views.setResting(true);
    user.find<QPushButton>("Skip")->click();
    QCOMPARE(user.window.findChild<QLabel*>("goals")->text().count("○"), 1);
    user.window.desk().lanes.views.setResting(false);
  }

  void longLinesOfCodeWrapAndKeepTheirIndent() {
    Driver user;
    user.click("Tiling");
    user.step("tile i 8 8; tile i 2 2");
    const QTextBlock block = user.code()->document()->find("for (long j =").block();
    const QRectF bounds = user.code()->document()->documentLayout()->blockBoundingRect(block);
    QVERIFY(bounds.width() <= user.code()->viewport()->width());
    QVERIFY(block.layout()->lineCount() > 1);
    QVERIFY(block.layout()->lineAt(1).x() >
            block.layout()->lineAt(0).cursorToX(static_cast<int>(block.text().indexOf("for"))));
  }

  void aLessonChoosesItsPanesAndStepsAndKeepsItsProgress() {
    const Scratch folder;
    Driver user;
    const auto openPanes = [&] {
      QStringList titles;
      for (const QDockWidget* pane : user.window.findChildren<QDockWidget*>())
        if (!pane->isHidden())
          titles << pane->windowTitle();
      titles.sort();
      return titles.join(' ');
    };
    const auto text = [&] { return user.find<QTextBrowser>("Lesson text")->toPlainText(); };
    user.click("Tiling");
    QCOMPARE(openPanes(), "Code Iterations Lesson Locality Schedule");
    QVERIFY(user.label("goals").contains("100%, 648 of 648"));
    user.select("for i");
    user.click("Taught step tile");
    user.press(Qt::Key_Return);
    QCOMPARE(user.window.desk().document.steps(), Steps{"tile i 4 4"});
    user.click("Next");
    user.step("tile i 8 8");
    user.click("Next");
    user.fill("Your answer", "16");

    QVERIFY(user.window.files().saveTo(folder.path("mine.espalier")));
    user.drop(sample("matmul.c"));
    QCOMPARE(openPanes(), "Code Dependences History Iterations Memory Runtime Schedule Source "
                          "Suggestions Tune");
    user.drop(folder.path("mine.espalier"));
    QVERIFY(text().startsWith("Tiling (3 of 3)"));
    user.click("Next");
    QVERIFY(text().contains("You have done every task."));
    user.click("Next");
    QVERIFY(text().startsWith("Skewing (1 of"));
    user.choose("Close");
    QVERIFY(user.find<QAbstractButton>("Tiling")->accessibleDescription().endsWith("Done."));
    QVERIFY(!user.find<QAbstractButton>("Skewing")->accessibleDescription().endsWith("Done."));
  }

  void aLessonCanTurnRepairsOffAndNameEveryPane() {
    const Scratch folder;
    Lesson lesson = *std::ranges::find(builtInLessons(), "Skewing", &Lesson::title);
    lesson.panes = lessonPanes();
    Driver user;
    user.drop(folder.write("s.lesson", makeHandout(lesson, {.repairs = false}).text.c_str()));
    user.step("tile i 3 3");
    QVERIFY(user.find<QPushButton>("Apply anyway"));
    QVERIFY(!user.find<QPushButton>("skew j i 1; tile i 3 3"));
    user.choose("Tune");
    QVERIFY(!user.find<QPushButton>("Start or stop tuning")->isEnabled());
    user.step("auto");
    QCOMPARE(user.verdict(), "This lesson offers no automatic steps");
  }
};

QTEST_MAIN(FiguresTest)
#include "figures_test.moc"
