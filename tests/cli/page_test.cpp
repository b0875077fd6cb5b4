// The HTML page as a reader uses it, and figures as files.

#include "core/export/report.h"
#include "tests/cli/browser.h"
#include "tests/support/cli.h"
#include "tests/support/kernel.h"
#include "tests/support/paths.h"

#include <QFile>
#include <QTest>

using namespace espalier;
using namespace espalier::test;

class PageTest : public QObject {
  Q_OBJECT
private Q_SLOTS:
  void cleanup();
  void figuresArePaintedWithNoDisplay();
  void theNameOfTheOutputGivesTheFormat();
  void onlyFiguresOfAnIllegalOrderNeedNoForce();
  void aPointTellsAllAboutItselfInEachState();
  void anIllegalOrderPlaysUpToItsStaleRead();
  void theKeyboardReachesStatesTimesAndPoints();
  void theSliceFollowsTheTimeAndEveryInstanceIsShown();
  void aStencilsWindowLeavesRoomForItsImage();
  void usersTextStaysText();
  void stagesTimingsAndStatesWithNoFigureAreListed();
  void sizesAtWhichNothingRunsSaySo();
  void codeIsWholeInBothThemesAndOnPaper();
  void manyStatesMakeASmallPage();
  void theReportNeedsNoScript();

private:
  /// Exports a page, and opens it. The test is to end if it returns false.
  bool show(const QString& input, const QStringList& options);
  bool open(const QString& page);

  Scratch scratch_;
  std::optional<Browser> browser_;
  QString page_;
};

namespace {

/// A[i][j] = A[i - 1][j + 1] + 1, for i from 1 to n - 1 and j from 0 to n - 2.
QString skewed() {
  return sourcePath("samples/skewed.c");
}

QByteArray bytesOf(const QString& path) {
  QFile file(path);
  return file.open(QIODevice::ReadOnly) ? file.readAll() : QByteArray();
}

constexpr int patienceMs = 60'000;

} // namespace

bool PageTest::show(const QString& input, const QStringList& options) {
  const QString page = scratch_.path(QTest::currentTestFunction() + QString(".html"));
  const Finished written = runEspalier(QStringList{"export", input, "-o", page} + options);
  [&] { QVERIFY2(written.exit == 0, qPrintable(written.err)); }();
  return written.exit == 0 && open(page);
}

bool PageTest::open(const QString& page) {
  page_ = page;
  [&] {
    if (Browser::program().isEmpty())
      QSKIP("this needs chromium on PATH");
    if (!browser_)
      browser_.emplace();
    browser_->emulate("screen", "light");
    browser_->open(page);
    QTRY_VERIFY_WITH_TIMEOUT(
        browser_->count("[aria-current]") == 1 || !browser_->complaints().empty(), patienceMs);
  }();
  return browser_ && !QTest::currentTestFailed();
}

void PageTest::cleanup() {
  if (browser_)
    QVERIFY2(browser_->complaints().empty(), qPrintable(browser_->complaints().join('\n')));
}

void PageTest::figuresArePaintedWithNoDisplay() {
  const auto paint = [&](const QString& name, const QStringList& options) {
    const Finished done = runProgram(
        "env", QStringList{"-u", "DISPLAY", "-u", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM=xcb",
                           programPath("espalier"), "export", skewed(), "-o", scratch_.path(name)} +
                   options);
    return done.err.isEmpty() ? bytesOf(scratch_.path(name)) : done.err.toUtf8();
  };
  const QByteArray pdf = paint("tree", {"--format", "pdf", "--figure", "tree"});
  QVERIFY2(pdf.startsWith("%PDF-") && pdf.contains("/FontFile"), pdf.left(200));

  // The PNG has three pixels for each of the SVG's. Its header has the width at byte 16.
  const QByteArray svg = paint("space.svg", {});
  const QByteArray png = paint("space.PNG", {});
  QVERIFY2(png.startsWith("\x89PNG"), png.left(200));
  const int width = svg.split('"').value(5).toInt();
  QVERIFY(width > 100 && std::abs(png.mid(16, 4).toHex().toInt(nullptr, 16) - 3 * width) <= 2);
}

void PageTest::theNameOfTheOutputGivesTheFormat() {
  const QString recipe = scratch_.path("steps.recipe");
  QCOMPARE(runEspalier({"export", skewed(), "-e", "skew j i 1", "-o", recipe}).exit, 0);
  QCOMPARE(bytesOf(recipe), "skew j i 1\n");

  for (const char* name : {"out.c", "out.txt", "out"}) {
    const Finished unclear = runEspalier({"export", skewed(), "-o", scratch_.path(name)});
    QCOMPARE(unclear.exit, 2);
    ESPALIER_CONTAINS(unclear.err, "choose one with --format");
    QVERIFY(!QFile::exists(scratch_.path(name)));
  }
  ESPALIER_CONTAINS(runEspalier({"export", skewed()}).err, "--format, or -o");
  ESPALIER_CONTAINS(runEspalier({"export", skewed(), "--format", "png", "--json"}).out,
                    "name a file with -o");
}

void PageTest::onlyFiguresOfAnIllegalOrderNeedNoForce() {
  const QStringList illegal = {"export", skewed(), "-e", "interchange i j", "--format"};
  const Finished figure = runEspalier(illegal + QStringList{"svg"});
  QCOMPARE(figure.exit, 0);
  ESPALIER_CONTAINS(figure.err, "interchange i j is illegal");
  ESPALIER_CONTAINS(figure.out, "witness: ");
  QVERIFY(!figure.out.contains("WARNING"));
  for (const char* format : {"source", "html"}) {
    const Finished refused = runEspalier(illegal + QStringList{format});
    QVERIFY(refused.exit == 1 && refused.out.isEmpty());
  }
}

void PageTest::aPointTellsAllAboutItselfInEachState() {
  if (!show(skewed(), {"-e", "skew j i 1; interchange i j; parallel j", "--param", "n=5"}))
    return;
  Browser& user = *browser_;
  QCOMPARE(user.count("#dots > *"), 16);
  user.hover("#dots > :nth-child(7)");
  QCOMPARE(user.text("#point"),
           "line 5 S0(i=2, j=2) A[i][j] = A[i - 1][j + 1] + 1; Time 7 of 16 Loops i=2, j=2 "
           "Reads A[1][3] Writes A[2][2] Must follow S0(i=1, j=3) flow on A[1][3], time 4 "
           "Must precede S0(i=3, j=1) flow on A[2][2], time 10");
  QCOMPARE(user.count("#links path"), 2);
  QCOMPARE(user.text("#code .marked"), "A[i][j] = A[i - 1][j + 1] + 1;");

  // The diagonals run at once, each from the top, and (2, 2) is the second on its own.
  user.click("#dots > :nth-child(7)");
  user.click("#states li:last-child button");
  QCOMPARE(user.text("#verdict"), "parallel j is legal.");
  ESPALIER_CONTAINS(user.text("#point"), "Time 2 of 4, in parallel with 4 others");
  ESPALIER_CONTAINS(user.text("#point"), "=4 (parallel), i=2");
  ESPALIER_CONTAINS(user.text("#code"), "omp parallel for");
  user.click("#point button");
  QCOMPARE(user.text("#point h2 span"), "S0(i=1, j=3)");
  user.click("#tab-source");
  QCOMPARE(user.value("$('#source .marked').dataset.number"), "5");
}

void PageTest::anIllegalOrderPlaysUpToItsStaleRead() {
  if (!show(skewed(), {"-e", "interchange i j", "--force", "--param", "n=5"}))
    return;
  Browser& user = *browser_;
  ESPALIER_CONTAINS(user.text(".warning"), "its export was forced");
  user.click("#next");
  ESPALIER_CONTAINS(user.text("#verdict"), "interchange i j is illegal: S0(i=2, j=0) would read");
  user.click("#play");
  QTRY_COMPARE_WITH_TIMEOUT(user.text("#play"), "Play", patienceMs);
  QCOMPARE(user.text("#clock"), "Time 2 of 16");
  ESPALIER_CONTAINS(user.text("#stale"),
                    "At time 2, S0(i=2, j=0) reads A[1][1] before "
                    "S0(i=1, j=1) has written it. On sample data, S0(i=2, j=0) writes ");
  ESPALIER_CONTAINS(user.text("#point"), "On sample data A[2][0] = ");
  ESPALIER_CONTAINS(user.text("#point"), "S0(i=1, j=1) broken: flow on A[1][1], time 5");
  QCOMPARE(user.count("#dots .later"), 14);

  user.click("#time", 0.5);
  QCOMPARE(user.text("#clock"), "Time 9 of 16");
  QCOMPARE(user.text("#point h2 span"), "S0(i=1, j=2)");
  user.click("#play");
  QTRY_COMPARE_WITH_TIMEOUT(user.text("#clock"), "All have run", patienceMs);
  QCOMPARE(user.count("#dots .done"), 16);
}

void PageTest::theKeyboardReachesStatesTimesAndPoints() {
  if (!show(skewed(), {"-e", "reverse j; skew j i 1", "--param", "n=5"}))
    return;
  Browser& user = *browser_;
  user.press({"n", "n", "n", "p", ".", ".", ".", ","});
  QCOMPARE(user.text("[aria-current] code"), "reverse j");
  ESPALIER_CONTAINS(user.text("#point"), "Time 2 of 16 Loops i=1, j=2");
  user.press({"f", "ArrowRight", "ArrowRight", "ArrowDown", "ArrowDown", "Enter"});
  QCOMPARE(user.text("#point h2 span"), "S0(i=3, j=2)");
  QCOMPARE(user.text("#clock"), "Time 10 of 16");
  user.press({"Escape", "Tab", "Tab", "Enter", "Tab", "Tab", "ArrowRight", "ArrowRight"});
  QCOMPARE(user.text("#point h2 span"), "S0(i=3, j=1)");
  user.press({" "});
  QTRY_COMPARE_WITH_TIMEOUT(user.text("#clock"), "All have run", patienceMs);
}

void PageTest::theSliceFollowsTheTimeAndEveryInstanceIsShown() {
  const QString input = scratch_.write("nests.isl", R"(
    { S[i, j, k] -> [0, i, j, k] : 0 <= i, j < 2 and 0 <= k < 3; T[i] -> [1, i, 0, 0] : 0 <= i < 2 })");
  if (!show(input, {}))
    return;
  Browser& user = *browser_;
  QCOMPARE(user.count("[role=tab]"), 2);
  QStringList seen;
  for (int moment = 0; moment < 14; ++moment) {
    user.press({"."});
    QCOMPARE(user.count("#dots .now"), 1);
    seen << user.text("#point h2 span") + " at " + user.text("#slice-name");
  }
  QCOMPARE(seen[5], "S(i=0, j=1, k=2) at k = 2");
  QCOMPARE(seen[6], "S(i=1, j=0, k=0) at k = 0");
  QVERIFY(seen[13].startsWith("T(i=1)"));
}

void PageTest::aStencilsWindowLeavesRoomForItsImage() {
  const QString input = scratch_.write("window.isl", R"([n] -> {
    S[y, x, v, u] -> [y, x, 0, v, u] : 2 <= y, x < n - 2 and -1 <= v, u <= 1;
    T[y, x, v, u] -> [y, x, 1, v, u] : 2 <= y, x < n - 2 and -1 <= v, u <= 1 })");
  if (!show(input, {}))
    return;
  QCOMPARE(browser_->text("#sizes"), "n = 8");
  QCOMPARE(browser_->count("#dots > *"), 2 * 4 * 4);
  QCOMPARE(browser_->text("#slice-name"), "v = -1, u = -1");
}

void PageTest::usersTextStaysText() {
  const QString hostile = "</script><i id=x>&amp;{{data}}<!--'";
  const QString input = scratch_.write("<i id=x>{{title}}.c", ("void f(int n, long A[n]) {\n"
                                                               "  for (int i = 0; i < n; i++) // " +
                                                               hostile +
                                                               "\n"
                                                               "    A[i] = sizeof(\"" +
                                                               hostile + "\") /* caf")
                                                                      .toUtf8() +
                                                                  "\xE9 */ + i;\n}\n");
  if (!show(input, {"-e", "reverse i"}))
    return;
  Browser& user = *browser_;
  user.press({"n", "."});
  QCOMPARE(user.value("document.title"), "f in <i id=x>{{title}}.c");
  QCOMPARE(user.text("h1"), "f in <i id=x>{{title}}.c");
  QCOMPARE(user.text("#point .string"), '"' + hostile + '"');
  QCOMPARE(user.text("#report .comment"), "// " + hostile);
  user.click("#tab-source");
  ESPALIER_CONTAINS(user.text("#source"), hostile + "\") /* caf\uFFFD */");
  QCOMPARE(user.count("i, #x"), 0);
  QCOMPARE(user.count("script"), 2);
}

void PageTest::stagesTimingsAndStatesWithNoFigureAreListed() {
  const Measurement run{.verified = true,
                        .transformed = {.runs = 5},
                        .speedup = 3,
                        .speedupLow = 2.9,
                        .speedupHigh = 3.1};
  const Report report{
      .states = {{},
                 {"mark i </script><i>", Verdict(), {}, "optimize", "<i>Tiles", "Since <i>."},
                 {"tile i 4", Verdict(), {run}, "optimize", "<i>Tiles", "Since <i>."},
                 {"reverse i", Verdict{.kind = Verdict::Kind::Unknown, .reason = "too slow"}}},
      .views = std::vector(4, Report::View{.whyNoCode = "No code", .whyNoFigure = "No figure"})};
  if (!open(scratch_.write("made.html", QByteArray::fromStdString(exportReport(report)))))
    return;
  Browser& user = *browser_;
  QCOMPARE(user.text("#states"),
           "Original order optimize: <i>Tiles ✓ mark i </script><i> ✓ tile i 4 "
           "3.00 times faster (2.90 to 3.10) ? reverse i");
  ESPALIER_CONTAINS(user.text("#report"),
                    "optimize: <i>Tiles Since <i>. mark i </script><i> legal tile i 4 legal");
  user.press({"n", " ", ".", "f", "ArrowDown", "Escape"});
  QCOMPARE(user.text("#stage"), "mark i </script><i> is legal. Since <i>. No figure");
  QCOMPARE(user.text("#code"), "No code");
  user.press({"n", "n"});
  QCOMPARE(user.text("#verdict"), "reverse i is not known to be legal: too slow.");
  QCOMPARE(user.count("i"), 0);
}

void PageTest::sizesAtWhichNothingRunsSaySo() {
  if (!show(skewed(), {"--param", "n=1"}))
    return;
  browser_->press({" ", ".", "f", "ArrowDown", "Enter"});
  QCOMPARE(browser_->text("#legend"), "No instance runs. n = 1");
}

void PageTest::codeIsWholeInBothThemesAndOnPaper() {
  const QString sum = "B[i]" + QString("+B[i]*2").repeated(40);
  const QString input = scratch_.write(
      "long.c",
      ("void f(int n, double A[n], double B[n]) {\n  for (int i = 0; i < n; i++)\n    A[i] = " +
       sum + ";\n}\n")
          .toUtf8());
  if (!show(input, {}))
    return;
  Browser& user = *browser_;
  const QString cutOff = "$$('html, pre').filter(box => box.scrollWidth > box.clientWidth).length";
  const QString colours = "[[$('body'), 'backgroundColor'], [$('#report svg rect'), 'fill'], "
                          "[$('#report .keyword'), 'color']]"
                          ".map(([part, name]) => getComputedStyle(part)[name]).join(' ')";
  const QString light = "rgb(255, 255, 255) rgb(255, 255, 255) rgb(123, 61, 184)";
  const QString dark = "rgb(30, 33, 38) rgb(30, 33, 38) rgb(201, 162, 247)";
  ESPALIER_CONTAINS(user.text("#code").remove(' '), sum);
  QCOMPARE(user.text("#code .keyword"), "for");
  QCOMPARE(user.value(cutOff), "0");
  QCOMPARE(user.value("$('#explorer').getBoundingClientRect().bottom <= innerHeight"), "true");
  user.click("#widen");
  QVERIFY(user.value("$('#code').clientWidth").toInt() > 1000);
  QCOMPARE(user.value(colours), light);
  user.emulate("screen", "dark");
  QCOMPARE(user.value(colours), dark);
  user.click("#theme");
  QCOMPARE(user.value(colours), light);
  user.click("#theme");
  QCOMPARE(user.value(colours), dark);

  user.emulate("print", "dark");
  QCOMPARE(user.value(colours), light);
  QCOMPARE(user.value(cutOff), "0");
  QVERIFY(user.text("body").startsWith("f in long.c Steps None"));
}

void PageTest::manyStatesMakeASmallPage() {
  // Each of the states has about 4,000 points, and as many arrows.
  if (!show(skewed(), {"-e", "skew j i 1; tile i 32 32; interchange i j", "--param", "n=64"}))
    return;
  QCOMPARE(browser_->count("#dots > *"), 63 * 63);
  QVERIFY(browser_->count("#report circle") > 2 * 63 * 63);
  QCOMPARE_LT(bytesOf(page_).size(), 500'000);
}

void PageTest::theReportNeedsNoScript() {
  if (!show(skewed(), {"-e", "skew j i 1"}))
    return;
  Browser& user = *browser_;
  user.call("Emulation.setScriptExecutionDisabled", {{"value", true}});
  user.open(page_);
  QCOMPARE(user.count("#explorer[hidden]"), 1);
  QCOMPARE(user.value("$$('#report h2').map(heading => heading.innerText)"),
           "Steps,Timings,Code,Schedule tree,Iteration space,Simulated cache");
  ESPALIER_CONTAINS(user.text("#report"), "skew j i 1 legal");
  ESPALIER_CONTAINS(user.text("#report pre"), "A[i][j] = A[i - 1][j + 1] + 1;");
  QCOMPARE(user.count("#report svg"), 5);
  user.call("Emulation.setScriptExecutionDisabled", {{"value", false}});
}

QTEST_GUILESS_MAIN(PageTest)
#include "page_test.moc"
