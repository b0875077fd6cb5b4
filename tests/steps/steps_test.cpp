#include "core/engine/running.h"

#include "tests/support/kernels.h"
#include "tests/support/stepper.h"

#include <QTest>

using namespace espalier;
using namespace espalier::test;
using namespace espalier::test::kernels;

class StepsTest : public QObject {
  Q_OBJECT

private Q_SLOTS:
  void legalStepsGiveTheTreeThatTheyDescribe_data();
  void legalStepsGiveTheTreeThatTheyDescribe();
  void aStepThatDoesNotApplySaysWhy_data();
  void aStepThatDoesNotApplySaysWhy();
  void theCodeDoesWhatTheStepPromisesAndComputesTheSame_data();
  void theCodeDoesWhatTheStepPromisesAndComputesTheSame();
  void anchoredNodesFollowTheirLoopsOrAreNamed();
  void hoistingExtensionsKeepsTheOrderAndTheOptions();
  void everyOfferThatIsEnabledApplies();
};

namespace {

void addColumns() {
  QTest::addColumn<QString>("source");
  QTest::addColumn<QString>("steps");
  QTest::addColumn<QString>("expected");
}

void row(const char* source, const char* steps, const char* expected) {
  QTest::newRow(steps) << source << steps << expected;
}

constexpr const char* staged = "domain: \"[n] -> { S[i, j] : 0 <= i < n and 0 <= j < 4 }\"\n"
                               "reads: \"{ S[i, j] -> buffer[] }\"\n"
                               "writes: \"{ S[i, j] -> A[i, j]; Load[i] -> buffer[] }\"\n"
                               "child:\n"
                               "  schedule: \"[{ S[i, j] -> [(i)] }]\"\n"
                               "  child:\n"
                               "    extension: \"{ [i] -> Load[i] }\"\n"
                               "    child:\n"
                               "      sequence:\n"
                               "      - filter: \"{ Load[i] }\"\n"
                               "      - filter: \"{ S[i, j] }\"\n"
                               "        child:\n"
                               "          schedule: \"[{ S[i, j] -> [(j)] }]\"\n"
                               "          options: \"{ unroll[0] }\"\n";

} // namespace

void StepsTest::legalStepsGiveTheTreeThatTheyDescribe_data() {
  addColumns();
  row(sweep, "tile i 8 8", "i_tile { j_tile { i { j { S0 } } } }");
  row(sweep, "tile i 64 64; tile i 16 16; tile j 4",
      "i_tile { j_tile { i_tile2 { j_tile2 { i { j_tile3 { j { S0 } } } } } } }");
  row(sweep, "split j; merge i; interchange i j", "j { i { S0 } }");
  row(sweep, "cut i 5; cut i_2 n-3", "i { j { S0 } } i_2 { j { S0 } } i_2_2 { j { S0 } }");
  row(sweep, "peel j -1", "i { j { S0 } j_2 { S0 } }");
  row(sweep, "wavefront i", "i { j!parallel { S0 } }");
  row(sweep, "unroll-jam i 2", "i_tile!isolated { j { i!unroll { S0 } } }");
  row(sweep, "scale j 3; scale-down j 3; separate i; atomic j", "i!separate { j!atomic { S0 } }");
  row(product, "distribute j", "i { j { S0 } j { k { S1 } } }");
  row(product, "distribute i; fuse S0:i S1:i; fuse S0:1 S1:1", "i { j { S0 k { S1 } } }");

  row(product, "distribute i; permute k S1:j S1:i", "i { j { S0 } } k { j { i { S1 } } }");
  row(product, "embed S0 k 0; interchange j k", "i { k { j { S0 S1 } } }");
  row(product, "detach S1 k > j; distribute k", "i { j { S0 k { S1 } k { S1_2 } } }");
  row(invariant, "distribute j S0,S1 S2", "i { j { S0 S1 } j { S2 } }");
  row(product, "hoist k", "i { j { S0 } k { j { S1 } } }");
  row(product, "sink i", "j { i { S0 } k { i { S1 } } }");
  row(product, "parallel i; tile i 8; distribute i_tile",
      "i_tile!parallel { i { j { S0 } } } i_tile!parallel { i { j { k { S1 } } } }");
  row(product, "vectorize j; tile j 8", "i { j_tile { j!vector { S0 k { S1 } } } }");
  row(product, "distribute i; tile S0:i 4; tile S1:i 4",
      "i_tile { i { j { S0 } } } i_tile2 { i { j { k { S1 } } } }");
  row(chain, "swap S1 S2; fuse k j; reverse j", "i { S0 } k,j { S2 S1 }");
  row(chain, "mod i 2; shift j 3", "i { S0 } j { S1 } k { S2 }");
  row(relaxation, "scale t 2; shift t 1 S1; fuse i j; diamond t 16; wavefront t_tile",
      "t_tile { i_tile,j_tile!parallel { t { i,j { S0 S1 } } } }");
  row(invariant, "hoist S0", "i { S0 j { S1 S2 } }");
  row(invariant, "hoist-conditions i", "i { j { S0 S1 S2 } } i_2 { j { S0 S1 } }");
  row(sweep, "insert-mark /0 inner; tile i 4; delete /0", "i_tile { i { j { S0 } } }");
  row(sweep, "insert-band /0 [{ S0[i, j] -> [(i + j)] }]; set-coincident i",
      "c0 { i { j { S0 } } }");
  row(sweep,
      "set-schedule /0 [{ S0[i, j] -> [(j)] }, { S0[i, j] -> [(i + j)] }]; set-permutable /0; gist "
      "/",
      "i { j { S0 } }");
  row(chain, "insert-set /0/0/0 { S0[i] : i < 4 } { S0[i] : i >= 4 }",
      "set { i { S0 } i { S0 } } j { S1 } k { S2 }");
  row(chain,
      "insert-sequence /0/1/0 { S1[j] : j < 4 } { S1[j] : j >= 4 }; splice /0/1/0; swap /0/1 /0/3",
      "i { S0 } k { S2 } j { S1 } j { S1 }");
  row(product, "group /0/0 G; interchange i j", "j { i { expansion { S0 k { S1 } } } }");
  row(product,
      "insert-expansion /0/0 { G[i, j] -> S0[i, j] | G[i, j] -> S1[i, j, k] }; delete /0/0",
      "i { j { S0 k { S1 } } }");
  row(sweep, "split j; graft-after /0/0 { [i] -> wait[i] }", "i { extension { j { S0 } wait } }");
  row(sweep,
      "insert-context /0 { : n >= 0 }; insert-guard /0 { : n >= 2 }; insert-filter /0 { S0[i, j] }",
      "guard { context { i { j { S0 } } } }");
}

void StepsTest::legalStepsGiveTheTreeThatTheyDescribe() {
  QFETCH(QString, source);
  QFETCH(QString, steps);
  Stepper kernel(source);
  QCOMPARE(kernel.take(steps), "legal");
  QTEST(kernel.outline(), "expected");
  QVERIFY(kernel.code().contains("for ("));
}

void StepsTest::aStepThatDoesNotApplySaysWhy_data() {
  addColumns();
  row(product, "tyle i 4", "Did you mean tile LOOP SIZE...?");
  row(product, "tile q 4", "there is no loop q. The loops are: i, j, k");
  row(product, "distribute i; reverse j", "2 loops answer to j. Write one of: S0:j, S1:j");
  row(product, "tile i 0", "a tile size must be a whole number from 1");
  row(product, "tile i 99999999999999999999", "a tile size must be a whole number from 1");
  row(product, "skew j i", "an argument is missing. Write: skew LOOP OUTER F");
  row(product, "reverse i j", "\"j\" is one argument too many");
  row(product, "tile i 4 4 4", "S0 and S1 are not in one perfect nest");
  row(product, "interchange j k", "S0 and S1 are not in one perfect nest");
  row(product, "skew i j 1", "j is not a loop around i");
  row(product, "shift i q", "q is no parameter. The parameters are: n");
  row(product, "shift i n*n", "is not an affine expression");
  row(product, "assume n < 0", "no statement would ever run");
  row(product, "hoist i", "there is no loop around it");
  row(product, "hoist S1", "it reads another element of A in each iteration of k");
  row(product, "unroll k", "it may have more than 256 iterations");
  row(product, "unroll i 4; interchange i_tile i",
      "i would be unrolled, but have no small constant");
  row(product, "reassociate S0", "it is no reduction");
  row(product, "delete /7", "there is no node /7");
  row(product, "insert-band /0 [{ S0[i, j] -> [(i)] }]", "gives no value to { S1[");
  row(sweep, "privatize A i", "S0 may read a value of it from before the iteration of i");
  row(product, "detach S1 k > n", "the condition holds for none of its instances");
  row(product, "permute k j", "S0 and S1 are not in one perfect nest");
  row(product, "pack B i k", "it has no read that only those loops move");
  row(sweep, "pack A i i j", "so a copy would be stale");
  row("void f(int n, double A[n]) { for (int i = 0; i < n; i++) A[i] += 1; }", "pack A i i",
      "it has no read that only those loops move");
  row("void f(int n, double A[n], double B[n]) { for (int j = 0; j < n; j++) B[j] = (A[j] = j, "
      "A[j] + 1); }",
      "pack A j j", "so a copy would be stale");
  row(sweep, "distribute i", "its body is a single nest");
  row(localSum, "privatize s i", "each iteration of i has its own already");
  row(diagonal, "interchange i j; pack A i", "while the order is illegal");
  row(invariant, "hoist S2", "it reads another element of A");
}

void StepsTest::aStepThatDoesNotApplySaysWhy() {
  QFETCH(QString, source);
  QFETCH(QString, steps);
  QFETCH(QString, expected);
  const QString outcome = Stepper(source).take(steps);
  QVERIFY2(outcome.startsWith("inapplicable") && outcome.contains(expected), qPrintable(outcome));
}

void StepsTest::theCodeDoesWhatTheStepPromisesAndComputesTheSame_data() {
  addColumns();
  row(diagonal, "skew j i 1", "const long j = j_new - i;");
  row(diagonal, "reverse j", "for (long j = n - 2L; j >= 0; j--)");
  row(sweep, "tile i 8 8; isolate i_tile", "j < j_tile + 8; j++)");
  row(product, "distribute i; tile S1:i 8 8 8; pack B S1:i; parallel i_tile",
      "double B_pack[8][8];");
  row(product, "distribute i; pack B S1:i S1:j k", "B_pack[j][k]");
  row(product, "distribute i; tile S1:i 2 4; permute k S1:i S1:j; isolate i_tile",
      "C_held_j0_i1 += A[i + 1][k] * B_for_i1");
  row(scratchRow, "tile i 4; expand row i; contract row_all i_tile; distribute i",
      "[i - i_tile][j]");
  row(product, "pack C k", "C_pack += A[i][k] * B[k][j];");
  row(product, "reassociate S1; vectorize k", "C_total += C_total_k0[lane];");
  row(localSum, "parallel i", "  double s = 0;");
  row(localSum, "reassociate S1; parallel j", "#pragma omp parallel for reduction(+ : s)");
  row(localSum, "expand s; hoist j", "s_all[i] += A[i][j];");
  row(sharedSum, "privatize s i; parallel i", "s = s_own;");
  row(scratchRow, "privatize row i; parallel i",
      "#pragma omp parallel for\nfor (int i = 0; i < n; i++) {\n  double *restrict row_own =");
  row(scratchRow, "expand row i; distribute i", "row_all[i][j] = A[i][j] * 2;");
  row(invariant, "hoist-loads j", "y[i] = x_value * 3;");
  row(counts, "parallel i", "reduction(max : most_total)");
  row(counts, "parallel j", "reduction(+ : rows_total)");
}

void StepsTest::theCodeDoesWhatTheStepPromisesAndComputesTheSame() {
  QFETCH(QString, source);
  QFETCH(QString, steps);
  QFETCH(QString, expected);
  Stepper kernel(source);
  QCOMPARE(kernel.take(steps), "legal");
  QVERIFY2(kernel.code().contains(expected), qPrintable(kernel.code()));
  const Measurement measured =
      measureState(kernel.engine(), kernel.steps(),
                   {.sizes = {{"n", 37}}, .flags = {"-O1"}, .threads = 3, .seconds = 0.01});
  QVERIFY2(measured.verified, measured.verification.c_str());
}

void StepsTest::anchoredNodesFollowTheirLoopsOrAreNamed() {
  Stepper guarded(sweep);
  QCOMPARE(
      guarded.take("insert-guard /0/0 { [i, j] : i >= 1 and j < n }; tile i 4 4; interchange i j"),
      "legal");
  QCOMPARE(guarded.outline(), "i_tile { j_tile { j { i { guard { S0 } } } } }");

  Stepper between(sweep);
  const QString outcome =
      between.take("split j; insert-guard /0/0 { [i] : i >= 1 }; interchange i j");
  QVERIFY2(outcome.endsWith("the guard node at /0/0 is in the way"), qPrintable(outcome));
  QCOMPARE(between.repairs(), QStringList{"delete /0/0; interchange i j"});
}

void StepsTest::hoistingExtensionsKeepsTheOrderAndTheOptions() {
  Stepper kernel(staged, "staged.isl");
  const QString before = kernel.code();
  QVERIFY(Stepper(staged, "staged.isl")
              .take("distribute i")
              .contains("the extension node at /0/0 is in the way"));
  QCOMPARE(Stepper(staged, "staged.isl").take("parallel i"), "illegal");
  QCOMPARE(kernel.take("hoist-extensions"), "legal");
  QCOMPARE(kernel.outline(), "i { Load j!unroll { S } }");
  QCOMPARE(kernel.code(), before);
  QCOMPARE(kernel.take("distribute i"), "illegal");
}

void StepsTest::everyOfferThatIsEnabledApplies() {
  Stepper kernel(product);
  QStringList enabled;
  for (const std::vector<std::string>& selection :
       {std::vector<std::string>{}, {"i"}, {"k"}, {"S0"}, {"/0/0"}, {"i", "j"}, {"S0", "S1"}}) {
    for (const StepOffer& offer : kernel.engine().offers({}, selection)) {
      if (!offer.whyNot.empty() || offer.step->group == "Storage")
        continue;
      QVERIFY_THROWS_NO_EXCEPTION(kernel.engine().apply({}, offer.fixed + " " + offer.editable));
      enabled << QString::fromStdString(offer.fixed + " " + offer.editable).trimmed();
    }
  }
  for (const char* step :
       {"tile i 32 32", "hoist k", "interchange i j", "skew j i 1", "swap S0 S1", "distribute i"})
    QVERIFY2(enabled.contains(step), step);
  QVERIFY(!enabled.contains("hoist i"));
}

QTEST_GUILESS_MAIN(StepsTest)
#include "steps_test.moc"
