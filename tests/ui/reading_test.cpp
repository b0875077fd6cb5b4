#include "core/engine/node_fields.h"
#include "core/load/files.h"
#include "core/publish/source_file.h"
#include "tests/support/kernel.h"
#include "tests/ui/driver.h"
#include "ui/common/text.h"
#include "ui/figure/scene_view.h"

#include <filesystem>

using namespace espalier;
using namespace espalier::test;

namespace {

const char* const product = "void f(int n, double C[n][n], double A[n][n], double B[n][n]) {\n"
                            "  for (int i = 0; i < n; i++)\n"
                            "    for (int j = 0; j < n; j++)\n"
                            "      for (int k = 0; k < n; k++)\n"
                            "        C[i][j] += A[i][k] * B[k][j];\n}\n";
const char* const sweep = "void f(int n, double A[n][n]) {\n"
                          "  for (int i = 0; i < n; i++)\n"
                          "    for (int j = 0; j < n; j++)\n"
                          "      if (i > 0 && j > 0) A[i][j] = A[i - 1][j] * A[i][j - 1];\n}\n";
const char* const twoLoops = "void f(int n, double* A, double* B) {\n"
                             "  for (int i = 0; i < n; i++) A[i] = 1;\n"
                             "  for (int j = 0; j < n - 1; j++) B[j] = A[j + 1];\n}\n";

void addRoles(const std::vector<TreeRow>& rows, QStringList& roles) {
  for (const TreeRow& row : rows) {
    if (!row.role.empty())
      roles << ui::qs(row.name + ": " + row.role);
    addRoles(row.children, roles);
  }
}

const Scene& figureOf(const Driver& user) {
  return user.find<ui::SceneView>("Iteration space")->scene();
}

std::set<int> statementsDrawn(const Driver& user) {
  std::set<int> statements;
  for (const Dot& dot : figureOf(user).dots)
    statements.insert(dot.paint.series);
  return statements;
}

QStringList tileTips(const Driver& user) {
  QStringList tips;
  for (const Shape& shape : figureOf(user).shapes)
    tips << ui::qs(shape.tip);
  return tips;
}

QString visibleText(const ui::CodeView* view) {
  QString text;
  for (QTextBlock block = view->document()->begin(); block.isValid(); block = block.next())
    if (block.isVisible())
      text += block.text() + '\n';
  return text;
}

} // namespace

class ReadingTest : public QObject {
  Q_OBJECT
private Q_SLOTS:
  void initTestCase() { isolateUserFolders(); }

  void loopsAndStatementsHaveRoles_data() {
    QTest::addColumn<QString>("source");
    QTest::addColumn<QString>("steps");
    QTest::addColumn<QString>("roles");
    QTest::newRow("as written") << product << ""
                                << "i: rows of C; j: columns of C; k: sums into C";
    QTest::newRow("tiled") << product << "tile i 64 32; reverse k"
                           << "i_tile: tiles of 64 rows; j_tile: tiles of 32 columns; i: rows of "
                              "one tile; j: columns of one tile; k: sums into C, backwards";
    QTest::newRow("packed") << product << "pack B k"
                            << ": copies B to B_pack; k: sums into C; S0: reads B_pack";
    QTest::newRow("skewed")
        << sweep << "skew j i 1; tile i 8 8"
        << "j_tile: slanted tiles of 8; i: rows of one tile; j_new: skewed: i + j";
    QTest::newRow("by its new name") << sweep << "skew j i 1; interchange i j_new; parallel i"
                                     << "j_new: wavefronts i + j";
    QTest::newRow("wavefront") << sweep << "tile i 8 8; wavefront i_tile"
                               << "i_tile: wavefronts of tiles";
    QTest::newRow("cut") << twoLoops << "cut i 5" << "i: elements of A, steps call it i_2";
    QTest::newRow("shifted") << twoLoops << "shift j 1; fuse i j" << "S1: lags by 1";
  }

  void loopsAndStatementsHaveRoles() {
    QFETCH(QString, source);
    QFETCH(QString, steps);
    QFETCH(QString, roles);
    Engine engine(loadText("f.c", source.toStdString()), 0, 120);
    QStringList found;
    addRoles(engine.tree(ui::parseSteps(steps)).loops, found);
    QVERIFY2(found.join("; ").contains(roles), qPrintable(found.join("; ")));
  }

  void aRefusalSaysOnlyWhatWeighs_data() {
    const QString diagonal = QString(sweep).replace("A[i][j - 1]", "A[i - 1][j + 1]");
    const QString apart = "void f(int n, int k, double* A) {\n"
                          "  for (int i = 0; i < n; i++) A[i + k] = A[i] + 1;\n}\n";
    QTest::addColumn<QString>("source");
    QTest::addColumn<QString>("step");
    QTest::addColumn<QString>("remarks");
    QTest::newRow("short loops") << diagonal << "interchange i j" << "";
    QTest::newRow("one tile") << diagonal << "tile i 64 64" << "";
    QTest::newRow("far apart") << QString(apart).replace("i + k", "i + 1000") << "parallel i"
                               << "It is legal when n <= 1000\\.";
    QTest::newRow("a relation") << apart << "parallel i" << "It is legal when .*k >= n.*";
    QTest::newRow("rounding") << product << "parallel k"
                              << "Only rounding is at stake: S0 [^.]*\\.";
    QTest::newRow("more than rounding")
        << QString(product).replace("A[i][k] *", "C[i][k] *") << "parallel k" << "";
  }

  void aRefusalSaysOnlyWhatWeighs() {
    QFETCH(QString, source);
    QFETCH(QString, step);
    QFETCH(QString, remarks);
    Engine engine(loadText("f.c", source.toStdString()), 0, 120);
    const Verdict verdict = engine.apply({}, step.toStdString()).verdict;
    QVERIFY(verdict.kind == Verdict::Kind::Illegal);
    const QString said = ui::joined(remarksOn(verdict), " ");
    QVERIFY2(
        QRegularExpression(QRegularExpression::anchoredPattern(remarks)).match(said).hasMatch(),
        qPrintable(said));
  }

  void anEditedFieldHasTheTypedValue_data() {
    QTest::addColumn<QString>("key");
    QTest::addColumn<QString>("value");
    QTest::newRow("schedule") << "schedule"
                              << "[{ S0[i, j, k] -> [(j)] }, { S0[i, j, k] -> [(i)] }]";
    QTest::newRow("permutable") << "permutable" << "1";
    QTest::newRow("coincident") << "coincident" << "[0, 1]";
    QTest::newRow("options") << "options" << "{ separate[0]; atomic[1] }";
  }

  void anEditedFieldHasTheTypedValue() {
    QFETCH(QString, key);
    QFETCH(QString, value);
    Engine engine(loadText("f.c", product), 0, 120);
    const Steps before = {"split k"};
    const auto fieldOf = [&](const TreeRow& band) {
      return *std::ranges::find(band.fields, key.toStdString(), &NodeField::key);
    };
    const TreeRow band = engine.tree(before).raw.children.front();
    const Steps steps = concatenated(before, stepsToSet(band, fieldOf(band), value.toStdString()));
    QCOMPARE(ui::qs(fieldOf(engine.tree(steps).raw.children.front()).value), value);
    if (key != "schedule")
      QVERIFY_THROWS_EXCEPTION(NotApplicable, stepsToSet(band, fieldOf(band), "unroll[7]"));
  }

  void aBandIsCopiedAndEditedInTheTree() {
    Driver user;
    user.drop(sample("matmul.c"));
    user.click("isl nodes");
    user.select("permutable");
    user.press(Qt::Key_C, Qt::ControlModifier);
    QCOMPARE(QApplication::clipboard()->text(), "0");
    user.press(Qt::Key_F2);
    user.type("1");
    user.press(Qt::Key_Return);
    QCOMPARE(user.verdict(), "set-permutable /0 on is legal");
  }

  void splitSuitsTheSelection() {
    Driver user;
    user.drop(sample("gemm.c"));
    user.click("Split");
    QCOMPARE(user.verdict(), "distribute i is legal");
    user.select("for k");
    user.click("Split");
    user.press(Qt::Key_Return);
    QVERIFY2(user.verdict().startsWith("cut k"), qPrintable(user.verdict()));
  }

  void remaindersAreFoldedUntilTheyAreSearched() {
    const Scratch folder;
    Driver user;
    user.drop(folder.write("two.c", twoLoops));
    user.step("vectorize i");
    QVERIFY(user.code()->toPlainText().contains(" A[i] = 1;"));
    QVERIFY(!visibleText(user.code()).contains(" A[i] = 1;"));
    QVERIFY(visibleText(user.code()).contains("*)&A[i] ="));
    QVERIFY(visibleText(user.code()).contains("B[j] ="));
    user.code()->setFocus();
    user.press(Qt::Key_F, Qt::ControlModifier);
    user.type(" a[i] = 1");
    QCOMPARE(user.code()->textCursor().selectedText(), " A[i] = 1");
    QVERIFY(visibleText(user.code()).contains(" A[i] = 1;"));
  }

  void partialTilesAreFoldedAndFullOnesAreNot() {
    Engine engine(loadText("f.c", product), 0, 120);
    const FoldedCode code = foldedCode(engine, {"tile i 4 4", "isolate i_tile"}, {});
    QStringList open;
    for (int line = 0; line < std::ssize(code.listing.lines); ++line)
      if (std::ranges::none_of(code.remainders, [&](const Remainder& part) {
            return part.first <= line && line <= part.last;
          }))
        open << ui::qs(code.listing.lines[line].text);
    QCOMPARE(open.filter("C[i][j]").size(), 1);
    QCOMPARE(open.filter("i < i_tile + 4;").size(), 1);
    QCOMPARE(open.filter("j < j_tile + 4;").size(), 1);
  }

  void theSyntaxTreeHasKindsAndExpressions() {
    Engine engine(loadText("f.c", twoLoops), 0, 120);
    const SyntaxRow loop = syntaxTree(engine, {}, {}).front();
    QStringList kinds;
    for (const SyntaxRow& row : loop.children)
      kinds << ui::qs(row.part + " " + row.kind);
    QCOMPARE(kinds.join(','), "init int,cond lt,inc int, user");
    QCOMPARE(loop.children[1].children[1].text, "n");
  }

  void theFigureFollowsTheSelectionAndThePreview() {
    const Scratch folder;
    Driver user;
    user.drop(folder.write("two.c", twoLoops));
    QCOMPARE(statementsDrawn(user), std::set{0});
    user.select("for j");
    QCOMPARE(statementsDrawn(user), std::set{1});
    user.press(Qt::Key_T);
    EVENTUALLY_EQUAL(tileTips(user), QStringList({"Tile 1", "Tile 2"}));
    QCOMPARE(user.label("figureRemark"), "Preview");
    user.press(Qt::Key_Escape);
    EVENTUALLY(tileTips(user).isEmpty());
  }

  void wholeTilesHaveTheirOrderAndWavefronts() {
    const Scratch folder;
    Driver user;
    user.drop(folder.write("sweep.c", sweep));
    user.step("tile i 32 32");
    user.click("Whole tiles");
    // In 5 × 5 tiles, each waits for the one above it and the one at its left.
    QVERIFY2(user.captions().contains("9 wavefronts, each of up to 5 tiles"),
             qPrintable(user.captions()));
    QCOMPARE(figureOf(user).arrows.size(), 2 * 5 * 4);
    QCOMPARE(tileTips(user).at(7), "Tile 8, in wavefront 4");
    user.step("wavefront i_tile");
    QCOMPARE(tileTips(user).filter("Tile 4, in wavefront 4").size(), 4);
  }

  void aSkewedNestThatAssumesLargeSizesStillFillsItsFigure() {
    const Scratch folder;
    Driver user;
    user.drop(folder.write("f.c", product));
    user.step("skew k i 4; assume n >= 100");
    std::set<std::pair<double, double>> places;
    for (const Dot& dot : figureOf(user).dots)
      places.emplace(dot.centre.x, dot.centre.y);
    QCOMPARE(places.size(), 8 * 8);
  }

  void editsLeaveAllOtherBytesAlone_data() {
    QTest::addColumn<QByteArray>("before");
    QTest::addColumn<QByteArray>("after");
    const auto row = [](const char* name, const QByteArray& before) {
      QTest::newRow(name) << before << QByteArray(before).replace("old", "new");
    };
    row("mixed line ends", "a\r\nold\nb\r\nold\r\nc");
    row("old Mac line ends", "a\rold\r");
    row("Latin-1", "// \xE9t\xE9\nold // \xFC \xEF\xBF\xBD \xDF\n");
    row("a byte order mark", "\xEF\xBB\xBFold \xC2\xA0\n");
    row("a paragraph separator", "a\xE2\x80\xA9old\n");
  }

  void editsLeaveAllOtherBytesAlone() {
    QFETCH(QByteArray, before);
    const QString edited = editableText(before.toStdString()).replace("old", "new");
    QTEST(QByteArray::fromStdString(withEdits(before.toStdString(), edited)), "after");
  }

  void theSourceIsSavedInPlaceUnlessItChangedOnDisk() {
    namespace fs = std::filesystem;
    const Scratch folder;
    const std::string text = QString(twoLoops).replace("\n", "\r\n").toStdString() + "// \xE9\r\n";
    const std::string path = folder.path("two.c").toStdString();
    writeAtomically(path, text);
    fs::permissions(path, fs::perms(0640));
    fs::create_hard_link(path, path + ".hard");
    fs::create_symlink(path, path + ".soft.c");
    Driver user;
    user.drop(ui::qs(path + ".soft.c"));
    user.source()->setFocus();
    user.type("// a\r");
    user.press(Qt::Key_S, Qt::ControlModifier);
    QCOMPARE(readFile(path + ".hard"), "// a\r\n" + text);
    QVERIFY(fs::is_symlink(path + ".soft.c") && fs::status(path).permissions() == fs::perms(0640));
    QVERIFY(!user.window.isWindowModified());

    user.type("// b\r");
    overwrite(path, text + "// theirs\r\n");
    QVERIFY(!user.window.desk().loader.saveSource());
    QCOMPARE(readFile(path), text + "// theirs\r\n");
    QVERIFY(user.window.desk().loader.saveSource(true));
    QCOMPARE(readFile(path), "// a\r\n// b\r\n" + text);
  }

  void aMissingHeaderIsFoundAndRemembered_data() {
    QTest::addColumn<bool>("typed");
    QTest::newRow("typed as the hint says") << true;
    QTest::newRow("picked") << false;
  }

  void aMissingHeaderIsFoundAndRemembered() {
    QFETCH(bool, typed);
    const Scratch folder;
    QDir().mkpath(folder.path("include/lib"));
    folder.write("include/lib/real.h", "typedef double real;\n");
    const QString path = folder.write("two.c", QByteArray("#include <lib/real.h>\n") + twoLoops);
    Driver user;
    user.drop(path);
    if (typed) {
      user.choose("Compiler Flags");
      user.type("-- -I include");
      user.press(Qt::Key_Return);
    } else {
      QTimer::singleShot(0, [&] {
        auto* picker = qobject_cast<QFileDialog*>(QApplication::activeModalWidget());
        picker->setDirectory(folder.path("include/lib"));
        static_cast<QDialog*>(picker)->accept();
      });
      user.click("Find lib/real.h…");
    }
    QCOMPARE(user.loops(), "i j");
    user.drop(sample("matmul.c"));
    user.drop(path);
    QCOMPARE(user.loops(), "i j");
  }
};

QTEST_MAIN(ReadingTest)
#include "reading_test.moc"
