// A run sees which way each call takes through the guard, and makes the calls that it exists for.

#include "core/engine/engine.h"
#include "core/measure/bench.h"
#include "tests/support/cli.h"
#include "tests/support/kernel.h"

#include <QTest>

using namespace espalier;
using namespace espalier::test;

class GuardTest : public QObject {
  Q_OBJECT
private Q_SLOTS:
  void initTestCase() { qputenv("XDG_CACHE_HOME", home_.path("cache").toUtf8()); }

  void timedCallThatFallsBackIsNotVerified();
  void sizesThatFallBackAreNotCounted();
  void fallbackIsNotTimed();
  void guardThatExcludesOpenMpIsBuiltWithoutIt();
  void privateArrayIsNotCompared();
  void pragmaThatChangesTheOriginalIsTurnedOff();
  void unusualCallsAreCounted_data();
  void unusualCallsAreCounted();
  void faultInTheGuardIsCaught_data();
  void faultInTheGuardIsCaught();

private:
  Scratch home_;
};

namespace {

using Fault = void (*)(RegionDescription&);

const RunSettings quick{.sizes = {{"n", 23}}, .flags = {"-O1"}, .verifyOnly = true};

/// The fault is in the model of the transformed code alone.
Measurement run(const QString& code, const QString& steps, const RunSettings& settings = quick,
                const std::vector<std::string>& flags = {}, Fault fault = nullptr) {
  const auto input = load({.path = "k.c", .text = code.toStdString(), .flags = flags});
  const auto changed = std::make_shared<Input>(*input);
  if (fault)
    fault(changed->file.regions.front());
  Engine engine(input, 0, 60);
  Engine transforming(changed, 0, 60);
  const State state = transforming.state(stepsOf(steps));
  return Bench({*input, engine.state({}), state.program, settings, 60}).measure(state, {});
}

const char* const addition = "void f(int n, double *a, const double *b) {\n"
                             "  for (int i = 0; i < n; i++) a[i] += b[i];\n}\n";
const char* const limited = "void f(int n, long limit, double *a) {\n"
                            "  for (int i = 0; i < n && i < limit; i++) a[i] += 1;\n}\n";
const char* const optional =
    "struct G { int m; double *u; };\nvoid f(int n, struct G *g) {\n"
    "  for (int i = 0; i < n; i++) for (int j = 0; j < g->m; j++) g->u[j] += i;\n}\n";

} // namespace

void GuardTest::timedCallThatFallsBackIsNotVerified() {
  RunSettings settings = quick;
  settings.flags = {"-O1", "-DSTEP=2"};
  const Measurement result =
      run("void f(int n, double *a) {\n  for (int i = 0; i < n; i++) a[i] += STEP;\n}\n",
          "reverse i", settings, {"-DSTEP=1"});
  QVERIFY(!result.verified);
  QCOMPARE(asText(result.verification),
           "The new loops did not run at n = 23: the guard chose the original ones, because the "
           "macro STEP is not what it was when the file was loaded.");
}

void GuardTest::sizesThatFallBackAreNotCounted() {
  // The awkward sizes are 0, 1, 2, 5, 17 and 37.
  ESPALIER_CONTAINS(run(addition, "reverse i").verification, "at 6 other sizes");
  const Measurement result = run(addition, "reverse i", quick, {}, [](RegionDescription& region) {
    region.parameters.front().readable = "[n] -> { : n >= 5 }";
  });
  ESPALIER_CONTAINS(result.verification, "at 3 other sizes");
}

void GuardTest::fallbackIsNotTimed() {
  Engine engine(loadText("k.c", addition), 0, 60);
  const State original = engine.state({});
  Bench bench({engine.input(), original, original.program, quick, 60});
  QVERIFY(bench.quickTime(engine.state(stepsOf("assume n >= 23")), 1, 60));
  ESPALIER_CONTAINS(
      messageOf<RunError>([&] { bench.quickTime(engine.state(stepsOf("assume n >= 24")), 1, 60); }),
      "because its test n >= 24 failed");
}

void GuardTest::guardThatExcludesOpenMpIsBuiltWithoutIt() {
  const QString code = "void f(int n, double *a) {\n  for (int i = 0; i < n; i++) {\n"
                       "#ifdef _OPENMP\n    a[i] += 1;\n#else\n    a[i] += 2;\n#endif\n  }\n}\n";
  RunSettings settings = quick;
  settings.threads = 2;
  const Measurement without = run(code, "parallel i", settings);
  QVERIFY2(without.verified, without.verification.c_str());
  QCOMPARE(without.threads, 1);
  ESPALIER_CONTAINS(without.notes.at(0), "without OpenMP");
  const Measurement with = run(code, "parallel i", settings, {"-fopenmp"});
  QVERIFY2(with.verified, with.verification.c_str());
  QCOMPARE(with.threads, 2);
}

void GuardTest::privateArrayIsNotCompared() {
  const Measurement result = run("void f(int n, double a[n][8]) {\n  double row[8];\n"
                                 "#pragma omp parallel for private(row)\n"
                                 "  for (int i = 0; i < n; i++) {\n"
                                 "    for (int j = 0; j < 8; j++) row[j] = a[i][j];\n"
                                 "    for (int j = 0; j < 8; j++) a[i][j] = row[7 - j];\n  }\n}\n",
                                 "", quick, {"-fopenmp"});
  QVERIFY2(result.verified, result.verification.c_str());
  ESPALIER_CONTAINS(result.verification, "184 results match");
}

void GuardTest::pragmaThatChangesTheOriginalIsTurnedOff() {
  const QString code = "void f(int n, int o[n][n]) {\n#pragma omp tile sizes(2, 2)\n"
                       "  for (int y = 1; y < n; y++)\n"
                       "    for (int x = 0; x < n - 1; x++) o[y][x] = o[y - 1][x + 1] + 1;\n}\n";
  QVERIFY(run(code, "").verified);
  const Measurement tiled = run(code, "", quick, {"-fopenmp"});
  QVERIFY2(tiled.verified, tiled.verification.c_str());
  ESPALIER_CONTAINS(tiled.notes.at(0), "The loops ran without OpenMP");
}

void GuardTest::unusualCallsAreCounted_data() {
  QTest::addColumn<QString>("code");
  QTest::addColumn<QString>("steps");
  QTest::addColumn<QString>("counts");
  QTest::newRow("two pointers") << addition << "reverse i"
                                << "7 unusual calls match too: 5 with overlapping arrays, 1 with "
                                   "null pointers, 1 with an extreme value.";
  QTest::newRow("a promise") << addition << "assume distinct a b; reverse i"
                             << "too: 1 with null pointers";
  QTest::newRow("rows") << "void f(int n, double **a) {\n  for (int i = 0; i < n; i++)\n"
                           "    for (int j = 0; j < n; j++) a[i][j] = a[i][j] * i + j;\n}\n"
                        << "reverse i" << "3 with overlapping arrays";
  // Both parameters can be the greatest and the least of their types.
  QTest::newRow("no limit") << limited << "reverse i" << "4 with an extreme value";
  QTest::newRow("no unsigned limit")
      << "void f(int n, unsigned long limit, double *a) {\n  for (int i = 0; i < n; i++)\n"
         "    if (i < limit) a[i] += 1;\n}\n"
      << "reverse i" << "3 with an extreme value";
  // The new loops compute limit + 1 without the overflow that makes this call invalid.
  QTest::newRow("the original overflows")
      << "void f(int n, int limit, double *a) {\n  for (int i = 0; i < n; i++)\n"
         "    if (i < limit + 1) a[i] += 1;\n}\n"
      << "reverse i" << "with an extreme value";
  QTest::newRow("an optional struct") << optional << "reverse j" << "with null pointers";
}

void GuardTest::unusualCallsAreCounted() {
  QFETCH(QString, code);
  QFETCH(QString, steps);
  QFETCH(QString, counts);
  const Measurement result = run(code, steps);
  QVERIFY2(result.verified, result.verification.c_str());
  ESPALIER_CONTAINS(result.verification, counts);
}

void GuardTest::faultInTheGuardIsCaught_data() {
  QTest::addColumn<QString>("code");
  QTest::addColumn<QString>("steps");
  QTest::addColumn<Fault>("fault");
  QTest::addColumn<QString>("message");
  QTest::newRow("no test of overlap") << addition << "reverse i" << Fault([](auto& region) {
    for (ArrayDescription& array : region.arrays)
      array.pointer = false;
  }) << "after the transformed code at n = 5, in a call where ";
  QTest::newRow("follows a null pointer")
      << optional << "assume g_m <= 100000" << Fault([](auto& region) {
           for (Parameter& parameter : region.parameters)
             parameter.readable.clear();
         })
      << ", in a call where null pointers stand for ";
  QTest::newRow("narrows a limit") << limited << "reverse i" << Fault([](auto& region) {
    Expr& limit = std::ranges::find(region.parameters, "limit", &Parameter::name)->code;
    limit = build::cast(intType(), limit);
  }) << ", in a call where limit is 9223372036854775807.";
}

void GuardTest::faultInTheGuardIsCaught() {
  QFETCH(QString, code);
  QFETCH(QString, steps);
  QFETCH(Fault, fault);
  QFETCH(QString, message);
  const Measurement result = run(code, steps, quick, {}, fault);
  QVERIFY(!result.verified);
  ESPALIER_CONTAINS(result.verification, message);
}

QTEST_GUILESS_MAIN(GuardTest)
#include "guard_test.moc"
