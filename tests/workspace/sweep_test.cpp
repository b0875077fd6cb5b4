#include "core/sweep/sweep.h"
#include "tests/support/cli.h"
#include "tests/support/kernel.h"
#include "tests/support/paths.h"

#include <QTest>

using namespace espalier;
using namespace espalier::test;
using Outcome = SweepPoint::Outcome;

class SweepTest : public QObject {
  Q_OBJECT
private Q_SLOTS:
  void rangesCountAsWritten_data() {
    QTest::addColumn<QString>("pattern");
    QTest::addColumn<std::vector<long>>("values");
    QTest::newRow("by one") << "skew j i -1..2" << std::vector<long>{-1, 0, 1, 2};
    QTest::newRow("plus") << "tile i 8..30+8 4" << std::vector<long>{8, 16, 24};
    QTest::newRow("times") << "reverse j; tile i 3..27*3" << std::vector<long>{3, 9, 27};
    QTest::newRow("list") << "unroll i 6,2" << std::vector<long>{6, 2};
    QTest::newRow("option") << "auto max-coefficient=1..2" << std::vector<long>{1, 2};
    QTest::newRow("beside isl text")
        << "insert-filter / { S[ 1,2 ] }; peel i 4,5" << std::vector<long>{4, 5};
  }

  void rangesCountAsWritten() {
    QFETCH(QString, pattern);
    QFETCH(std::vector<long>, values);
    const SweepPattern parsed(stepsOf(pattern));
    QCOMPARE(parsed.axes().size(), 1U);
    QCOMPARE(parsed.axes().front().values, values);
  }

  void twoRangesMakeAGrid() {
    const SweepPattern pattern({"tile i 8..16*2 4 1,20,300", "parallel i_tile"});
    QCOMPARE(pattern.points().size(), 6U);
    QCOMPARE(pattern.stepsAt(pattern.points()[2]), (Steps{"tile i 8 4 300", "parallel i_tile"}));
    QCOMPARE(pattern.axes().back().name, "tile i … 4");
  }

  void aBadPatternSaysWhatToWrite_data() {
    QTest::addColumn<QString>("pattern");
    QTest::addColumn<QString>("message");
    QTest::newRow("none") << "tile i 8" << "nothing to sweep";
    QTest::newRow("three") << "tile i 1,2 3,4 5,6" << "5,6 is a third";
    QTest::newRow("misspelt") << "tile i 8..x" << "8..x is not a range";
    QTest::newRow("downward") << "tile i 8..4" << "does not count up";
    QTest::newRow("stuck") << "tile i 0..8*2" << "does not count up";
    QTest::newRow("no stride") << "tile i 1..8+0" << "does not count up";
    QTest::newRow("huge") << "tile i 1..999999999 1..999999999" << "at most 400 points";
  }

  void aBadPatternSaysWhatToWrite() {
    QFETCH(QString, pattern);
    QFETCH(QString, message);
    ESPALIER_CONTAINS(messageOf<Error>([&] { return SweepPattern(stepsOf(pattern)); }), message);
  }

  void proposedRangesHoldTheStepsOwnNumbers() {
    QCOMPARE(withRanges("tile S1:0 32 6 256"), "tile S1:0 8..128*2 3..48*2 256");
    QCOMPARE(withRanges("skew j i 1"), "skew j i -1..3");
    QCOMPARE(withRanges("interchange i j"), "");
  }

  void refusedPointsAreMarkedBeforeAnyIsTimed() {
    Engine engine(loadSample("skewed.c"), 0, 120);
    std::vector<Outcome> beforeTiming;
    const SweepResult result =
        sweepSteps(engine, {}, SweepPattern({"skew j i -1,1", "tile i 0,4 4"}),
                   {.sizes = {{"n", 40}}, .seconds = 0},
                   [&](const SweepResult& soFar, const std::string&, double) {
                     if (soFar.baseline > 0)
                       for (const SweepPoint& point : soFar.points)
                         beforeTiming.push_back(point.outcome);
                   });
    // The dependence (1, -1) is kept by tiles only after a skew of 1 or more.
    QCOMPARE(beforeTiming, (std::vector{Outcome::NotApplicable, Outcome::Illegal,
                                        Outcome::NotApplicable, Outcome::Waiting}));
    ESPALIER_CONTAINS(result.points[1].reason, "would read A[");
    QCOMPARE(result.best(), &result.points[3]);
    QVERIFY(result.best()->seconds > 0);
    QCOMPARE(result.sizes, (Sizes{{"n", 40}}));
  }

  void theCommandVerifiesItsFastestPoint() {
    const Finished swept =
        runEspalier({"sweep", sourcePath("samples/skewed.c"), "-e", "skew j i 1", "--over",
                     "tile i 4,8 4", "--param", "n=40", "--seconds", "0", "--json"});
    QVERIFY2(swept.exit == 0, qPrintable(swept.err));
    const nlohmann::json all = swept.json();
    const nlohmann::json& points = all["sweep"]["points"];
    QVERIFY(all["verified"] == true);
    QVERIFY(points[1]["steps"][0] == "tile i 8 4");
    QVERIFY(all["recipe"] == points[points[1]["seconds"] < points[0]["seconds"] ? 1 : 0]["steps"]);
  }

  void withNoPointToTimeTheExitCodeSaysWhy() {
    const QString file = sourcePath("samples/skewed.c");
    const Finished illegal = runEspalier({"sweep", file, "--over", "tile i 4,8 4"});
    QCOMPARE(illegal.exit, 1);
    ESPALIER_CONTAINS(illegal.err, "tile i 4 4: illegal");
    QCOMPARE(runEspalier({"sweep", file, "--over", "tile q 4,8"}).exit, 2);
  }
};

QTEST_GUILESS_MAIN(SweepTest)
#include "sweep_test.moc"
