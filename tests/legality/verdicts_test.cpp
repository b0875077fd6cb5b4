#include "tests/support/cli.h"

#include "tests/support/kernels.h"
#include "tests/support/paths.h"
#include "tests/support/stepper.h"

#include <QFile>
#include <QTest>

using namespace espalier;
using namespace espalier::test;
using namespace espalier::test::kernels;

class VerdictsTest : public QObject {
  Q_OBJECT

private Q_SLOTS:
  void aRefusalNamesTheSmallestPair_data();
  void aRefusalNamesTheSmallestPair();
  void legalWhenGivesTheParametersWithoutAViolation();
  void theFirstRepairReachesTheAim_data();
  void theFirstRepairReachesTheAim();
  void aLaterStepMendsAForcedOne();
  void onlyUpdatesThatCommuteAreReductions_data();
  void onlyUpdatesThatCommuteAreReductions();
  void badgesAreComputedAndNotRead();
  void pastTheTimeLimitTheVerdictIsUnknown();
  void theSharedCasesPass();
};

namespace {

constexpr const char* claimed = "domain: \"[n] -> { S[i, j] : 1 <= i < n and 0 <= j < n }\"\n"
                                "dependences: \"{ S[i, j] -> S[i + 1, j - 1] }\"\n"
                                "child:\n"
                                "  schedule: \"[{ S[i, j] -> [(i)] }, { S[i, j] -> [(j)] }]\"\n"
                                "  permutable: 1\n"
                                "  coincident: [1, 0]\n";

constexpr const char* scatter = "void f(int n, int *at, double *A, double *B) {\n"
                                "  for (int i = 0; i < n; i++) A[at[i]] = B[i];\n}";

/// Up to n = 2 nothing reads s, so threads could each keep their own.
constexpr const char* shortRows =
    "void f(int n, double A[n][n]) {\n"
    "  for (int i = 0; i < n; i++) { double s = i; for (int j = 2; j < n; j++) A[i][j] = s; }\n}";

void addColumns() {
  QTest::addColumn<QString>("source");
  QTest::addColumn<QString>("steps");
  QTest::addColumn<QString>("expected");
}

void row(const char* source, const char* steps, const char* expected) {
  QTest::addRow("%s: %s", steps, expected) << source << steps << expected;
}

} // namespace

void VerdictsTest::aRefusalNamesTheSmallestPair_data() {
  addColumns();
  row(diagonal, "interchange i j", "S0(i=2, j=0) would read A[1][1] before S0(i=1, j=1) writes it");
  row(diagonal, "tile i 32 32", "S0(i=2, j=31) would read A[1][32] before S0(i=1, j=32) writes it");
  row(offset, "assume k < 0; reverse i", "S0(i=1) would write A[0] before S0(i=0) reads it");
  row(offset, "parallel i",
      "S0(i=1) could read A[1] before S0(i=0) writes it, as the iterations of i run on different "
      "threads");
  row(sweep, "vectorize j",
      "S0(i=1, j=2) could read A[1][1] before S0(i=1, j=1) writes it, as the iterations of j run "
      "in different vector lanes");
  row(scatter, "reverse i", "S0(i=1) could write A[0] before S0(i=0) writes it");
  row(product, "reverse k",
      "S1(i=0, j=0, k=1) would read C[0][0] before S1(i=0, j=0, k=0) writes it");
  row(product, "insert-set /0/0 { S0[i, j] } { S1[i, j, k] }",
      "S1(i=0, j=0, k=0) could read C[0][0] before S0(i=0, j=0) writes it, as the tree gives them "
      "no order");
  row(localSum, "distribute i",
      "two lifetimes of s would overlap: S0(i=1) could write it before S1(i=0, j=0), of an earlier "
      "one, reads it");
  row(shortRows, "parallel i; distribute i",
      "two lifetimes of s would overlap: S0(i=1) could write it before S1(i=0, j=2), of an earlier "
      "one, reads it");
  row(sweep, "insert-filter /0 { S0[i, j] : j != 3 }", "S0(i=1, j=3) would never run");
  row(sweep, "insert-guard /0 { : n < 9 }", "S0(i=1, j=1) would never run");
  row(sweep, "insert-sequence /0 { S0[i, j] : i <= 2 } { S0[i, j] : i >= 2 }",
      "S0(i=2, j=1) would run more often than in the original");
  row(chain, "graft-before /0/1/0/0 { [j] -> S0[j] : j = 1 }",
      "S0(i=1) would run more often than in the original");
  row(diagonal, "set-permutable /0",
      "the band of j is not permutable: if it were, S0(i=2, j=0) could read A[1][1] before S0(i=1, "
      "j=1) writes it");
  row(product,
      "parallel i; distribute i; skew S1:k S1:i 1; interchange S1:i k; interchange S1:j k; skew "
      "S1:i S1:j 1; reverse k",
      "S1(i=0, j=0, k=1) would read C[0][0] before S1(i=0, j=0, k=0) writes it");
  row(product, "pack B k; swap pack_B S1",
      "S1(i=0, j=0, k=0) would read B_pack[0] before pack_B(i=0, j=0, pack_B_0=0, pack_B_1=0) "
      "writes it");
}

void VerdictsTest::aRefusalNamesTheSmallestPair() {
  QFETCH(QString, source);
  QFETCH(QString, steps);
  Stepper kernel(source);
  QCOMPARE(kernel.take(steps), "illegal");
  QTEST(QString::fromStdString(kernel.verdict().reason), "expected");
}

void VerdictsTest::legalWhenGivesTheParametersWithoutAViolation() {
  Stepper kernel(diagonal);
  QCOMPARE(kernel.take("interchange i j"), "illegal");
  QCOMPARE(kernel.verdict().legalWhen, "n <= 2");
  QCOMPARE(kernel.verdict().witness->params, (std::vector<std::pair<std::string, long>>{{"n", 3}}));
  QCOMPARE(kernel.verdict().witness->source.line, 4);
  QCOMPARE(kernel.take("assume n <= 3"), "illegal");
  QCOMPARE(kernel.take("assume n <= 2"), "legal");
}

void VerdictsTest::theFirstRepairReachesTheAim_data() {
  addColumns();
  row(diagonal, "tile i 32 32", "skew j i 1; tile i 32 32");
  row(diagonal, "interchange i j", "skew j i 1; interchange i j");
  row(steep, "tile i 8 8 8", "skew j i 5; skew k j 3; tile i 8 8 8");
  row(chain, "fuse i j", "shift j 3; fuse i j");
  row(chain, "fuse i k", "reverse k; shift k n-1; fuse i k");
  row(product, "tile i 8 8 8", "distribute i; tile S1:i 8 8 8");
  row(relaxation, "tile t 8 8", "shift j 1; fuse i j; skew i t 2; tile t 8 8");
  row(sweep, "parallel j", "wavefront i");
  row(sweep, "parallel i", "interchange i j; wavefront j");
  row(sharedSum, "parallel i", "privatize s i; parallel i");
  row(scratchRow, "parallel i", "privatize row i; parallel i");
  row(localSum, "parallel j", "reassociate S1; parallel j");
  row(localSum, "distribute i", "expand s; distribute i");
  row(sharedSum, "hoist j", "privatize s i; expand s_own; hoist j");
  row(invariant, "parallel j", "hoist S0; parallel j");
  row(offset, "parallel i", "assume k >= n; parallel i");
  row(chain, "shift j 5; fuse i j; parallel i", "shift i -2 S1; parallel i");
}

void VerdictsTest::theFirstRepairReachesTheAim() {
  QFETCH(QString, source);
  QFETCH(QString, steps);
  Stepper kernel(source);
  QVERIFY(kernel.take(steps) != "legal");
  const QStringList repairs = kernel.repairs();
  QVERIFY(repairs.size() <= 3);
  QTEST(repairs.value(0), "expected");
  for (const QString& repair : repairs) {
    Stepper again(source);
    again.take(steps.section(';', 0, -2));
    for (const QString& step : repair.split(';'))
      QCOMPARE(again.take(step), "legal");
  }
}

void VerdictsTest::aLaterStepMendsAForcedOne() {
  Stepper kernel(chain);
  QCOMPARE(kernel.take("fuse i j"), "illegal");
  QCOMPARE(kernel.take("reverse k"), "illegal");
  QCOMPARE(kernel.take("shift i 2 S1"), "illegal");
  QCOMPARE(kernel.take("shift i 1 S1"), "legal");
}

void VerdictsTest::onlyUpdatesThatCommuteAreReductions_data() {
  QTest::addColumn<QString>("statement");
  QTest::addColumn<QString>("verdict");
  for (const char* statement :
       {"*s += a[i];", "*s -= a[i] * 2;", "s[0] = a[i] + s[0] - 1;", "*s = (*s * a[i]) * 3;",
        "*s ^= a[i];", "(*s)++;", "s[a[i] & 3] += 1;", "if (a[i] < *s) *s = a[i];",
        "{ if (a[i]) continue; (*s)++; }", "if (a[i]) { c[i]++; *s += a[i]; }"})
    QTest::newRow(statement) << statement << "legal";
  for (const char* statement :
       {"*s = a[i] - *s;", "*s = *s * 2 + a[i];", "*s += *s * a[i];", "*s += d[i];",
        "*s += a[i] * 0.5;", "*s /= a[i];", "*s = *s * a[i] / 2;", "*s = *s + a[i] > 3;",
        "*s += s[i];", "*s = a[i] > *s ? *s + 1 : a[i];", "*d += a[i];", "a[i] = (*s += a[i]);",
        "*c = *c < a[i] ? a[i] : *c;", "{ if (*s > 9) continue; (*s)++; }",
        "if (a[i]) { c[i] = *s; (*s)++; }", "if (a[i] > *s) { *s = a[i]; c[i] = 1; }",
        "if (a[i]) { *s += 1; *s *= 2; }"})
    QTest::newRow(statement) << statement << "illegal";
}

void VerdictsTest::onlyUpdatesThatCommuteAreReductions() {
  QFETCH(QString, statement);
  Stepper kernel(
      QString(
          "void f(int n, int *s, int *a, double *d, char *c) { for (int i = 0; i < n; i++) %1 }")
          .arg(statement));
  QTEST(kernel.take("reverse i"), "verdict");
}

void VerdictsTest::badgesAreComputedAndNotRead() {
  Stepper kernel(claimed, "claimed.isl");
  const TreeRow outer = kernel.engine().tree({}).loops.at(0);
  QVERIFY(!outer.canBeParallel);
  QCOMPARE(outer.tileable, 0);
  QVERIFY(outer.children.at(0).canBeParallel);
  QCOMPARE(kernel.engine().tree({"skew j i 1"}).loops.at(0).tileable, 2);
  QCOMPARE(kernel.take("tile i 4 4"), "illegal");
}

void VerdictsTest::pastTheTimeLimitTheVerdictIsUnknown() {
  // Many divisions make isl's emptiness test take minutes.
  QString value = "0";
  for (const int prime : {101, 103, 107, 109, 113, 127, 131, 137, 139, 149, 151, 157})
    value += QString(" + floor((%1i + %2j + n) / %3)")
                 .arg(prime * 7 % 53)
                 .arg(prime * 11 % 47)
                 .arg(prime) +
             (prime % 3 == 1 ? " * -1" : "");
  Engine engine(load({.path = "sweep.c", .text = sweep}), 0, 0.05);
  const StepResult result =
      engine.apply({}, QString("insert-band /0 [{ S0[i, j] -> [(%1)] }]").arg(value).toStdString());
  QCOMPARE(toString(result.verdict.kind), "unknown");
  QVERIFY(result.verdict.refused());
  QCOMPARE(engine.tree({"interchange i j"}).loops.at(0).target, "j");
}

void VerdictsTest::theSharedCasesPass() {
  if (!QFile::exists(sharedPath("check-cases")))
    QSKIP("the shared cases are not beside the repository");
  const Finished checked = runProgram(
      "python3", {sharedPath("check-cases"), programPath("espalier"), sharedPath("cases")});
  QVERIFY2(checked.exit == 0, qPrintable(checked.out + checked.err));
}

QTEST_GUILESS_MAIN(VerdictsTest)
#include "verdicts_test.moc"
