#include "tests/ui/driver.h"
#include "ui/project/project_window.h"

using namespace espalier;
using namespace espalier::test;

namespace {

QByteArray copyKernel(const QByteArray& inner, const QByteArray& bound = "n") {
  return QByteArray("void copy(int n, double A[n][n], double B[n][n]) {\n"
                    "  for (int i = 0; i < BOUND; i++)\n"
                    "    for (int J = 0; J < n; J++)\n"
                    "      B[i][J] = A[J][i];\n"
                    "}\n")
      .replace("J", inner)
      .replace("BOUND", bound);
}

} // namespace

class FilesTest : public QObject {
  Q_OBJECT
private Q_SLOTS:
  void initTestCase() { isolateUserFolders(); }

  void badInputIsExplainedAndTheOpenWorkStays_data() {
    QTest::addColumn<QByteArray>("text");
    QTest::addColumn<QString>("cause");
    QTest::newRow("missing") << QByteArray() << "No such file";
    QTest::newRow("does not compile") << copyKernel("j", "rows") << "undeclared identifier 'rows'";
    QTest::newRow("no loops") << QByteArray("int one(void) { return 1; }\n") << "loop";
  }

  void badInputIsExplainedAndTheOpenWorkStays() {
    QFETCH(QByteArray, text);
    QFETCH(QString, cause);
    const Scratch folder;
    Driver user;
    user.click("Matrix product");
    user.step("interchange j k");
    user.drop(text.isEmpty() ? folder.path("bad.c") : folder.write("bad.c", text));
    QCOMPARE(user.verdict(), "bad.c cannot be opened");
    QVERIFY2(user.label("verdictDetail").contains(cause), qPrintable(user.label("verdictDetail")));
    QCOMPARE(user.loops(), "i k j");
  }

  void aTypedKernelShowsTheCompilersErrorOnItsLine() {
    Driver user;
    user.choose("New Kernel");
    QCOMPARE(user.loops(), "i j");
    QVERIFY(user.source()->find("B[i][j] = A"));
    QTest::keyClicks(user.source(), "B[i][j] = Q");
    EVENTUALLY(user.source()->notes().contains(4));
    QVERIFY(user.source()->notes().at(4).text.contains("'Q'"));
    QTest::keyClick(user.source(), Qt::Key_Backspace);
    QTest::keyClicks(user.source(), "2 * A");
    EVENTUALLY(user.code()->toPlainText().contains("2 * A[j][i]"));
    QVERIFY(user.source()->notes().empty());
  }

  void aLateEditOfTheOldFileDoesNotCancelAnOpening() {
    Driver user;
    user.drop(sample("skewed.c"));
    ui::Desk& desk = user.window.desk();
    desk.loader.open({.request = {sample("matmul.c").toStdString()}});
    desk.loader.setText(desk.document.input()->text + '\n');
    user.settle();
    QCOMPARE(user.loops(), "i j k");
  }

  void flagsCanBeSetForAFileThatNeedsThem() {
    const Scratch folder;
    Driver user;
    user.drop(folder.write("copy.c", copyKernel("j", "ROWS")));
    QCOMPARE(user.verdict(), "copy.c does not load");
    user.choose("Compiler Flags");
    user.type("-DROWS=7");
    user.press(Qt::Key_Return);
    QCOMPARE(user.loops(), "i j");
  }

  void theFlagsButtonTakesTheKeysAndNoKeyHidesTheError() {
    const Scratch folder;
    Driver user;
    user.drop(folder.write("copy.c", copyKernel("j", "ROWS")));
    QTest::keyClick(&user.window, Qt::Key_I);
    user.settle();
    QCOMPARE(user.verdict(), "copy.c does not load");
    user.click("Flags");
    user.type("-DROWS=7");
    user.press(Qt::Key_Return);
    QCOMPARE(user.loops(), "i j");
  }

  void theNavigatorListsRegionsAndLoopsLeftOut() {
    const Scratch folder;
    Driver user;
    user.drop(folder.write("two.c", copyKernel("j") +
                                        "int find(int n, int* a) {\n"
                                        "  for (int k = 0; k < n; k++)\n"
                                        "    if (a[k]) return k;\n"
                                        "  return 0;\n}\n"
                                        "void zero(int n, int* a) {\n"
                                        "  for (int z = 0; z < n; z++) a[z] = 0;\n}\n"));
    user.choose("Regions");
    auto* regions = user.find<QTextBrowser>("Regions and loops left out");
    QVERIFY(regions->toPlainText().contains("Line 7 is left out"));
    QTextCursor link = regions->document()->find("Lines 12");
    link.setPosition(link.selectionStart() + 2);
    QTest::mouseClick(regions->viewport(), Qt::LeftButton, {}, regions->cursorRect(link).center());
    user.settle();
    QCOMPARE(user.loops(), "z");
  }

  void pastedIslTextIsCheckedOnceItHasDependences() {
    Driver user;
    QApplication::clipboard()->setText("[n] -> { S[i] -> [i] : 0 <= i < n }");
    user.choose("Paste isl Text");
    user.step("reverse S:0");
    QCOMPARE(user.verdict(), "reverse S:0 is unchecked");
    user.choose("Model");
    QTest::keyClicks(user.find<QLineEdit>("Dependences"), "{ S[i] -> S[i + 1] }\r");
    user.settle();
    QCOMPARE(user.verdict(), "reverse S:0 is illegal");
  }

  void aSavedWorkspaceOpensWithoutItsSource() {
    const Scratch folder;
    {
      Driver user;
      user.drop(folder.write("copy.c", copyKernel("j")));
      user.step("tile i 4 4");
      QVERIFY(user.window.isWindowModified());
      QVERIFY(user.window.files().saveTo(folder.path("copy.espalier")));
      QVERIFY(!user.window.isWindowModified());
    }
    QVERIFY(QFile::remove(folder.path("copy.c")));
    Driver user;
    user.click("copy.espalier");
    QCOMPARE(user.loops(), "i_tile j_tile i j");
  }

  void neitherSaveNorExportReplacesTheSource() {
    const Scratch folder;
    const QString source = folder.write("copy.c", copyKernel("j"));
    QVERIFY(QFile::link(source, folder.path("link.espalier")));
    Driver user;
    user.drop(source);
    user.step("tile i 4 4");
    QVERIFY(!user.window.files().saveTo(folder.path("link.espalier")));
    user.window.files().exportTo({.name = "recipe"}, source);
    user.settle();
    QCOMPARE(QFileInfo(source).size(), copyKernel("j").size());
  }

  void unsavedWorkIsOfferedAfterAKill() {
    const Scratch folder;
    const QDir copies(QString::fromStdString(recoveryFolder()));
    {
      Driver user;
      user.drop(folder.write("lost.c", copyKernel("j")));
      user.step("interchange i j");
      // What a killed process leaves: its copy, which no living process holds.
      QVERIFY(QFile::copy(copies.filePath(copies.entryList({"*.espalier"}).value(0)),
                          copies.filePath("killed.espalier")));
    }
    Driver user;
    user.click("lost.c");
    QCOMPARE(user.loops(), "j i");
    QVERIFY(user.window.isWindowModified());
    QVERIFY(!copies.exists("killed.espalier"));
  }

  void theStepsInAProjectsNestsMakeOnePatch() {
    const Scratch folder;
    Driver user;
    user.choose("Open Project…");
    auto* project = user.window.findChild<QWidget*>("project");
    ui::ProjectWork& work = static_cast<ui::ProjectWindow*>(project)->work();
    const auto profileWith = [&](const QString& build) {
      user.fill("Build command", build);
      user.click("Profile");
      EVENTUALLY(!work.busy());
    };
    folder.write("p/copy.c", copyKernel("j"));
    folder.write("p/main.c", "static double A[600][600], B[600][600];\n"
                             "void copy(int n, double A[n][n], double B[n][n]);\n"
                             "int main(void) {\n"
                             "  for (int round = 0; round < 100; round++) {\n"
                             "    copy(600, A, B);\n"
                             "    for (int i = 0; i < 600; i++)\n"
                             "      for (int j = 0; j < 600; j++)\n"
                             "        A[i][j] = B[i][j] + j;\n"
                             "  }\n"
                             "}\n");
    user.fill("Folder", folder.path("p"));
    user.fill("Run command", "./a.out");
    profileWith("cc missing.c");
    QVERIFY(
        user.find<QPlainTextEdit>("Output of the command")->toPlainText().contains("missing.c"));
    profileWith("cc *.c");

    auto* nests = user.find<QTreeWidget>("Loop nests");
    const auto explore = [&](const QString& place) {
      user.choose("Open Project…");
      QTreeWidgetItem* row = nests->findItems(place, Qt::MatchExactly, 2).at(0);
      nests->setCurrentItem(row);
      QVERIFY(markedText(user.find<ui::CodeView>("Source of the nest")).startsWith("for (int i"));
      QTest::mouseClick(nests->itemWidget(row, 4), Qt::LeftButton);
      user.settle();
      QVERIFY(QTest::qWaitForWindowActive(&user.window, patience));
    };
    explore("copy.c:2");
    QCOMPARE(user.window.desk().document.settings().sizes.at("n"), 600);
    QVERIFY(user.window.desk().document.settings().capture);
    user.step("interchange i j");
    explore("main.c:6");
    user.step("tile i 8");
    explore("copy.c:2");
    QCOMPARE(user.loops(), "j i");

    QVERIFY(work.hasUnsavedChanges());
    work.savePatch(folder.path("all.patch"));
    EVENTUALLY(!work.busy());
    QVERIFY(!work.hasUnsavedChanges());
    const QString script =
        "patch -p1 <../all.patch && cc *.c && grep interchange copy.c && grep 'tile i 8' main.c";
    const Finished patched = runProgram("env", {"-C", folder.path("p"), "sh", "-c", script});
    QVERIFY2(patched.exit == 0, qPrintable(patched.out + patched.err));
  }

  void anIllegalStateIsExportedOnlyWhenAskedTwice() {
    Driver user;
    user.click("Diagonal dependence");
    user.step("interchange i j");
    user.click("Apply anyway");
    // A figure holds no code, so it is not asked about.
    const Scratch folder;
    user.window.files().exportTo(formatInfo("pdf"), folder.path("broken.pdf"));
    user.settle();
    QFile figure(folder.path("broken.pdf"));
    QVERIFY(figure.open(QIODevice::ReadOnly) && figure.read(5) == "%PDF-");

    QApplication::clipboard()->clear();
    user.window.files().exportTo({"recipe"}, {});
    user.settle();
    QVERIFY(QApplication::clipboard()->text().isEmpty());
    user.click("Export anyway");
    QVERIFY(QApplication::clipboard()->text().contains("\ninterchange i j\n"));
  }
};

QTEST_MAIN(FilesTest)
#include "files_test.moc"
