#include "tests/support/cli.h"
#include "tests/support/kernel.h"
#include "tests/support/kernels.h"
#include "tests/support/paths.h"

#include <QTest>
#include <espalier/espalier.h>

#include <future>

using namespace espalier::api;
namespace test = espalier::test;
using Steps = std::vector<std::string>;

class ScheduleTest : public QObject {
  Q_OBJECT

private Q_SLOTS:
  void aRefusedStepIsNotTakenButItsRepairIs();
  void joinedStepsAreTakenUntilOneIsRefused();
  void aForcedStepIsExportedOnlyByForceAndFailsToVerify();
  void badInputThrowsThePublicErrorAndChangesNothing();
  void aWorkspaceOpensWithItsStepsAndSizes();
  void optimizePlansForTheThreadsAndRecordsPlainSteps();
  void stepsLeaveWithTheirLoopAndComeBack();
  void aCancelledTimingChangesNothing();
  void schedulesPassBetweenThreadsAndWorkInParallel();
  void theTreeAndTheWitnessNameTheSourcesLoops();
  void aCompiledRegionOutlivesItsScheduleAndChecksItsArrays();
};

namespace {

Schedule diagonal() {
  return Schedule("k.c", {.text = test::kernels::diagonal});
}

} // namespace

void ScheduleTest::aRefusedStepIsNotTakenButItsRepairIs() {
  Schedule schedule = diagonal();
  const Verdict refusal = schedule.apply("interchange i j");
  QVERIFY(refusal.kind == Verdict::Kind::Illegal);
  QCOMPARE(refusal.legalWhen, "n <= 2");
  QCOMPARE(schedule.steps(), Steps());
  for (const std::string& step : refusal.repairs.at(0))
    QVERIFY(schedule.apply(step).kind == Verdict::Kind::Legal);
  QCOMPARE(schedule.exportAs("recipe"), "skew j i 1\ninterchange i j\n");
  QVERIFY(schedule.code().starts_with("for (") && !schedule.code().starts_with("for (int i"));

  const Measurement result = schedule.measure({.sizes = {{"n", 40}}, .seconds = 0});
  QVERIFY2(result.verified, result.verification.c_str());
  QCOMPARE(result.sizes.at("n"), 40);
  QVERIFY(result.originalSeconds > 0 && result.transformedSeconds > 0);
}

void ScheduleTest::joinedStepsAreTakenUntilOneIsRefused() {
  Schedule schedule = diagonal();
  QVERIFY(!schedule.check("skew j i 1; interchange i j").refused());
  QVERIFY_THROWS_EXCEPTION(Error, schedule.apply("tile j 2; tile z 4"));
  QVERIFY(schedule.apply("tile j 4; parallel i; reverse j").refused());
  QCOMPARE(schedule.steps(), Steps{"tile j 4"});
}

void ScheduleTest::aForcedStepIsExportedOnlyByForceAndFailsToVerify() {
  Schedule schedule = diagonal();
  QVERIFY(schedule.apply("interchange i j", true).refused());
  QVERIFY(schedule.verdict().refused());
  QVERIFY_THROWS_EXCEPTION(Error, schedule.exportAs("c"));
  QVERIFY(schedule.exportAs("c", true).starts_with("// WARNING"));
  QVERIFY(schedule.exportAs("svg").starts_with("<svg"));
  ESPALIER_CONTAINS(test::messageOf<Error>([&] { return schedule.exportAs("pdf"); }),
                    "espalier export FILE --format pdf");
  QVERIFY(!schedule.measure({.sizes = {{"n", 40}}}).verified);
  schedule.undo();
  QVERIFY(schedule.verdict().kind == Verdict::Kind::Legal);
}

void ScheduleTest::badInputThrowsThePublicErrorAndChangesNothing() {
  ESPALIER_CONTAINS(test::messageOf<Error>([] { return Schedule("gone.c"); }),
                    "gone.c: cannot open");
  Schedule schedule = diagonal();
  ESPALIER_CONTAINS(test::messageOf<Error>([&] { schedule.apply("tile z 4"); }), "no loop z");
  ESPALIER_CONTAINS(test::messageOf<Error>([&] { schedule.exportAs("gif"); }), "no format 'gif'");
  ESPALIER_CONTAINS(test::messageOf<Error>([&] { schedule.measure({.sizes = {{"m", 4}}}); }),
                    "There are: n");
  ESPALIER_CONTAINS(test::messageOf<Error>([&] { schedule.measure({.compiler = "tcc"}); }),
                    "no compiler 'tcc'");
  QCOMPARE(schedule.steps(), Steps());
}

void ScheduleTest::aWorkspaceOpensWithItsStepsAndSizes() {
  const Schedule schedule(test::sourcePath("tests/workspace/format1.espalier").toStdString());
  QCOMPARE(schedule.steps(), (Steps{"skew j i 1", "tile i 4 4"}));
  ESPALIER_CONTAINS(schedule.exportAs("svg"), "n = 50");
}

void ScheduleTest::optimizePlansForTheThreadsAndRecordsPlainSteps() {
  Schedule schedule(test::sourcePath("samples/matmul.c").toStdString());
  for (const int threads : {1, 4}) {
    schedule.configure({.threads = threads});
    QVERIFY(!schedule.apply("optimize").notes.empty());
    const QString recipe = QString::fromStdString(schedule.exportAs("recipe"));
    QVERIFY2(recipe.contains("tile ") && !recipe.contains("optimize"), qPrintable(recipe));
    QCOMPARE(recipe.count('\n'), std::ssize(schedule.steps()));
    QCOMPARE(recipe.contains("parallel "), threads > 1);
    schedule.undo();
    QCOMPARE(schedule.steps(), Steps());
  }
}

void ScheduleTest::stepsLeaveWithTheirLoopAndComeBack() {
  Schedule schedule = diagonal();
  schedule.apply("reverse j");
  schedule.reload("void f(int n, double A[n][n]) { for (int i = 1; i < n; i++) A[i][0] = 1; }");
  QCOMPARE(schedule.steps(), Steps());
  QVERIFY_THROWS_EXCEPTION(Error, schedule.reload("void f("));
  schedule.reload(test::kernels::diagonal);
  QCOMPARE(schedule.steps(), Steps{"reverse j"});
}

void ScheduleTest::aCancelledTimingChangesNothing() {
  Schedule schedule = diagonal();
  RunOptions options{.sizes = {{"n", 40}}, .seconds = 0};
  options.progress = [&](const std::string&, double) { schedule.cancel(); };
  QVERIFY_THROWS_EXCEPTION(Cancelled, schedule.measure(options));
  ESPALIER_CONTAINS(schedule.exportAs("html"), "Nothing has been measured");
  options.progress = nullptr;
  QVERIFY(schedule.measure(options).verified);
  ESPALIER_CONTAINS(schedule.exportAs("html"), "n = 40; threads");
}

void ScheduleTest::schedulesPassBetweenThreadsAndWorkInParallel() {
  const auto tiled = [](const std::string& sizes) {
    Schedule schedule = diagonal();
    schedule.apply("skew j i 1");
    schedule.apply("tile i " + sizes);
    return schedule;
  };
  auto small = std::async(std::launch::async, tiled, "3 3");
  auto large = std::async(std::launch::async, tiled, "77 77");
  ESPALIER_CONTAINS(small.get().code(), "i_tile += 3");
  ESPALIER_CONTAINS(large.get().code(), "i_tile += 77");
}

void ScheduleTest::theTreeAndTheWitnessNameTheSourcesLoops() {
  const Schedule schedule = diagonal();
  const TreeNode outer = schedule.tree().children.at(0);
  QCOMPARE(outer.name + outer.children.at(0).name, "ij");
  QCOMPARE(schedule.dependences().at(0).distance, (Steps{"1", "-1"}));
  const Witness witness = schedule.check("parallel i").witness.value();
  QCOMPARE(witness.cause + ' ' + witness.loop, "unordered i");
  QCOMPARE(witness.sink.iteration.at(0), witness.source.iteration.at(0) + 1);
}

void ScheduleTest::aCompiledRegionOutlivesItsScheduleAndChecksItsArrays() {
  const char* const text = "float sum(int n, const float* x, float s) {"
                           "  for (int i = 0; i < n; i++) s += x[i];"
                           "  return s; }";
  const Kernel sum = Schedule("k.c", {.text = text}).compile();
  const float x[] = {1, 2, 4};
  QCOMPARE(std::get<double>(sum({3, buffer(x, {3}), 0.5}).at("s")), 7.5);
  ESPALIER_CONTAINS(test::messageOf<Error>([&] { sum({4, buffer(x, {3}), 0}); }), "its index 3");
}

// As in most programs that use the library, there is no QCoreApplication.
QTEST_APPLESS_MAIN(ScheduleTest)
#include "schedule_test.moc"
