#include "core/engine/figures.h"
#include "core/publish/exporting.h"

#include <QTest>
#include <QXmlStreamReader>

#include <set>

using namespace espalier;

class FiguresTest : public QObject {
  Q_OBJECT
private Q_SLOTS:
  void pointsRunTileByTile();
  void parallelIterationsShareTicks();
  void lanesShareTicks();
  void anIllegalOrderStopsAtItsStaleRead();
  void theWitnessShowsEvenPastLargeTiles();
  void largeSpacesAreReducedAndSaySo();
  void theCacheMissesAsCountedByHand();
  void aSliceHasADotForEachOfItsPoints();
  void usersTextStaysTextInSvg();
  void aLoopThatCountsDownShowsItsOwnValuesInOrder();
  void sizesComeFromTheAllowedPartOfAUnion();
  void aShortTimeLimitDoesNotStopATrace();
};

namespace {

/// S[i, j] reads `read` and writes A[i, j].
std::shared_ptr<const Input> kernel(const std::string& domain, const std::string& read,
                                    const std::string& more = {}) {
  return load(
      {"<k&>.isl", "domain: \"[n] -> { S[i, j] : " + domain + " }\"\nreads: \"{ S[i, j] -> " +
                       read + " }\"\nwrites: \"{ S[i, j] -> A[i, j] }\"\n" + more +
                       "child: { schedule: \"[{ S[i, j] -> [(i)] }, { S[i, j] -> [(j)] }]\" }"});
}

Trace traced(const std::shared_ptr<const Input>& input, const Steps& steps,
             const Sizes& sizes = {}) {
  Engine engine(input, 0, 120);
  return traceState(engine, steps, {sizes});
}

const std::string square = "0 <= i, j < n";

} // namespace

void FiguresTest::pointsRunTileByTile() {
  const Trace trace = traced(kernel("-1 <= i, j < n", "B[j, i]"), {"tile i 2 2"}, {{"n", 3}});
  std::vector<std::vector<long>> expected;
  for (long top = -2; top < 3; top += 2)
    for (long left = -2; left < 3; left += 2)
      for (long i = std::max(top, -1L); i < std::min(top + 2, 3L); ++i)
        for (long j = std::max(left, -1L); j < std::min(left + 2, 3L); ++j)
          expected.push_back({top, left, i, j});
  std::vector<std::vector<long>> values;
  for (const TracePoint& point : trace.points)
    values.push_back(point.values);
  QCOMPARE(values, expected);
  QCOMPARE(trace.points.back().tile, 8);
  QCOMPARE(trace.describe(1), "S(i=-1, j=0)\nreads B[0][-1]\nwrites A[-1][0]");
  QVERIFY(trace.arrows.empty() && !trace.reduced);
}

void FiguresTest::parallelIterationsShareTicks() {
  const Trace trace = traced(kernel(square, "A[i - 1, j]; S[i, j] -> A[i, j - 1]"),
                             {"skew j i 1", "interchange i j", "parallel i"}, {{"n", 5}});
  for (const TracePoint& point : trace.points)
    QCOMPARE(point.tick, point.iteration[0] + point.iteration[1]);
  QCOMPARE(trace.ticks, 9);
  QCOMPARE(trace.arrows.size(), 2 * 5 * 4);
  QVERIFY(!trace.stale);
}

void FiguresTest::lanesShareTicks() {
  const Trace trace = traced(kernel(square, "A[i - 1, j]"), {"vectorize j"}, {{"n", 10}});
  for (const TracePoint& point : trace.points) {
    const long column = point.iteration[1];
    QCOMPARE(point.tick, 4 * point.iteration[0] + (column < 8 ? column / 4 : column - 6));
  }
  QCOMPARE(trace.ticks, 40);
}

void FiguresTest::anIllegalOrderStopsAtItsStaleRead() {
  const Trace trace = traced(kernel(square, "A[i - 1, j + 1]"), {"tile i 2 2"}, {{"n", 4}});
  // Only arrows from column 2 to column 1 within a row of tiles run backward.
  std::set<std::string> broken;
  for (const TraceArrow& arrow : trace.arrows)
    if (arrow.broken)
      broken.insert(trace.name(arrow.sink) + (arrow.witness ? "!" : ""));
  QCOMPARE(broken, (std::set<std::string>{"S(i=1, j=1)!", "S(i=3, j=1)"}));
  QCOMPARE(trace.stale->point, 3);
  QCOMPARE(trace.stale->text, "S(i=1, j=1) reads A[0][2] before S(i=0, j=2) has written it.");
}

void FiguresTest::theWitnessShowsEvenPastLargeTiles() {
  for (const char* domain : {"0 <= i, j < n", "0 <= i, j < 5000"}) {
    const Trace trace = traced(kernel(domain, "A[i - 1, j + 1]"), {"tile i 1024 1024"});
    QCOMPARE(std::ranges::count_if(trace.arrows, &TraceArrow::witness), 1);
    QVERIFY(trace.points.size() <= 10000);
  }
}

void FiguresTest::largeSpacesAreReducedAndSaySo() {
  const Trace asked = traced(kernel(square, "B[i]"), {}, {{"n", 1000}});
  QCOMPARE(asked.points.size(), 10000);
  QCOMPARE(asked.note, "Reduced to n = 100, from n = 1000");
  const Trace endless = traced(kernel("i >= 0 and j <= 0", "B[i]"), {});
  QVERIFY(endless.reduced && !endless.points.empty());
  QVERIFY(QString::fromStdString(endless.note).contains("corner"));
}

void FiguresTest::theCacheMissesAsCountedByHand() {
  // Four lines of four doubles: A misses once a line by rows, and always by columns.
  const auto input = kernel(square, "x[]");
  const CacheShape cache{128, 32};
  QCOMPARE(simulateCache(traced(input, {}, {{"n", 8}}), cache).misses, 16);
  const Trace columns = traced(input, {"interchange i j"}, {{"n", 8}});
  QCOMPARE(simulateCache(columns, cache).misses, 64);
  QCOMPARE(simulateCache(columns, cache, 9).accesses, 10);
  QCOMPARE(
      simulateCache(traced(input, {"interchange i j", "tile j 4 4"}, {{"n", 8}}), cache).misses,
      16);
}

void FiguresTest::aSliceHasADotForEachOfItsPoints() {
  const Trace trace =
      traced(load({"t.isl", "{ S[i, j, k] -> [i, j, k] : 0 <= k <= j <= i < 4 }"}), {});
  SpaceView view = defaultView(trace);
  view.captions = false;
  QCOMPARE(view.down + view.across, "ij");
  QCOMPARE(spaceScene(trace, view).dots.size(), 10);
  view.slice["k"] = 2;
  QCOMPARE(spaceScene(trace, view).dots.size(), 3);

  const Trace growing =
      traced(load({"t.isl", "{ S[i, j, k] -> [i, j, k] : 0 <= i <= j <= k < 4 }"}), {});
  QCOMPARE(defaultView(growing).slice.at("k"), 3);
}

void FiguresTest::usersTextStaysTextInSvg() {
  Engine engine(
      kernel(square, "A[i - 1, j + 1]", "statements:\n  S: \"A[i][j] = 1; /* <b>&\xE9 */\"\n"), 0,
      120);
  for (const ExportRequest& request : {ExportRequest{"svg"}, {.format = "svg", .figure = "tree"}}) {
    QXmlStreamReader reader(
        QByteArray::fromStdString(exportText(engine, {"interchange i j"}, request)));
    QString text;
    while (!reader.atEnd()) {
      reader.readNext();
      QVERIFY(reader.name() != u"b");
      text += reader.text();
    }
    QVERIFY2(!reader.hasError(), qPrintable(reader.errorString()));
    QVERIFY(text.contains("/* <b>&"));
  }
}

void FiguresTest::aLoopThatCountsDownShowsItsOwnValuesInOrder() {
  const Trace trace = traced(kernel("i = 0 and 1 <= j <= n", "B[j]"), {"reverse j"}, {{"n", 3}});
  const Scene scene = spaceScene(trace, {.across = "j", .down = "i", .captions = false});
  QStringList above;
  for (const Dot& dot : scene.dots)
    for (const Label& label : scene.labels)
      if (label.at.x == dot.centre.x)
        above << QString::fromStdString(label.text);
  QCOMPARE(above.join(' '), "3 2 1");
  QVERIFY(scene.dots.front().centre.x < scene.dots.back().centre.x);
}

void FiguresTest::sizesComeFromTheAllowedPartOfAUnion() {
  // From 8 up the first part is empty, though not plainly so.
  const auto input =
      kernel(square + " and ((n mod 7 = 0 and n < 14) or (n mod 5 = 0 and n > 18))", "B[j]");
  QCOMPARE(traced(input, {}).sizes.at("n"), 20);
}

void FiguresTest::aShortTimeLimitDoesNotStopATrace() {
  Engine engine(kernel(square, "B[j]"), 0, 1e-6);
  QCOMPARE(traceState(engine, {}, {{{"n", 100}}}).points.size(), 10000);
}

QTEST_GUILESS_MAIN(FiguresTest)
#include "figures_test.moc"
