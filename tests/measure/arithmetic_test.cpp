#include "core/measure/counting.h"
#include "core/measure/statistics.h"
#include "core/model/isl_context.h"

#include <QTest>

#include <random>

using namespace espalier;

class ArithmeticTest : public QObject {
  Q_OBJECT
private Q_SLOTS:
  void countsPoints_data();
  void countsPoints();
  void summaryHasMedianAndQuartiles();
  void intervalCoversTheTrueRatio();
  void equalTimesAreNoMeasurableDifference();
  void timesReadInTheirOwnUnit();
};

void ArithmeticTest::countsPoints_data() {
  QTest::addColumn<QString>("set");
  QTest::addColumn<double>("count");
  QTest::newRow("one point") << "{ [] }" << 1.0;
  QTest::newRow("empty") << "{ [i] : 0 <= i < 0 }" << 0.0;
  QTest::newRow("box") << "{ [i, j] : 0 <= i < 1000 and -5 <= j < 25 }" << 30000.0;
  QTest::newRow("strides") << "{ [i, j] : 0 <= i, j < 900 and i mod 3 = 0 and j mod 2 = 1 }"
                           << 300.0 * 450;
  QTest::newRow("triangle") << "{ [i, j] : 0 <= j < i < 1000 }" << 1000.0 * 999 / 2;
  QTest::newRow("tetrahedron") << "{ [i, j, k] : 0 <= k < j < i < 1000 }" << 1000.0 * 999 * 998 / 6;
}

void ArithmeticTest::countsPoints() {
  QFETCH(QString, set);
  QFETCH(double, count);
  const double found = countPoints(isl::set(islContext(), set.toStdString()), 12);
  QVERIFY2(std::abs(found - count) <= 0.01 * count, qPrintable(QString::number(found)));
}

void ArithmeticTest::summaryHasMedianAndQuartiles() {
  const Timing timing = summarise({9, 1, 3, 100, 5});
  QCOMPARE(timing.median, 5.0);
  QCOMPARE(timing.low, 3.0);
  QCOMPARE(timing.high, 9.0);
  QCOMPARE(timing.runs, 5);
}

void ArithmeticTest::intervalCoversTheTrueRatio() {
  std::mt19937 random(1); // NOLINT(bugprone-random-generator-seed): must repeat
  std::lognormal_distribution<double> noise(0, 0.1);
  for (const int pairs : {3, 6, 10, 40}) {
    int covered = 0;
    double width = 0;
    for (int round = 0; round < 1000; ++round) {
      std::vector<double> original;
      std::vector<double> transformed;
      for (int pair = 0; pair < pairs; ++pair) {
        original.push_back(3 * noise(random));
        transformed.push_back(noise(random));
      }
      const Speedup speedup = compareTimes(original, transformed);
      covered += speedup.low <= 3 && 3 <= speedup.high;
      width += std::log(speedup.high / speedup.low) / 1000;
    }
    QVERIFY2(covered >= 930, qPrintable(QString("%1 pairs: %2").arg(pairs).arg(covered)));
    QVERIFY(width < 2 / std::sqrt(pairs));
  }
}

void ArithmeticTest::equalTimesAreNoMeasurableDifference() {
  const auto describe = [](double transformed) {
    const Speedup speedup = compareTimes({1, 1, 1}, {transformed, transformed, transformed});
    return QString::fromStdString(describeSpeedup(
        {.speedup = speedup.value, .speedupLow = speedup.low, .speedupHigh = speedup.high}));
  };
  QVERIFY(describe(1.005).startsWith("no measurable difference"));
  QVERIFY(describe(0.5).startsWith("2.00 times faster"));
  QVERIFY(describe(4).startsWith("4.00 times slower"));
}

void ArithmeticTest::timesReadInTheirOwnUnit() {
  QCOMPARE(formatSeconds(12.34), "12.3 s");
  QCOMPARE(formatSeconds(0.8123), "812 ms");
  QCOMPARE(formatSeconds(0.0009999), "1.00 ms");
  QCOMPARE(formatSeconds(4.2e-8), "42 ns");
}

QTEST_GUILESS_MAIN(ArithmeticTest)
#include "arithmetic_test.moc"
