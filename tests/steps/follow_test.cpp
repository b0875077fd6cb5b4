#include "core/search/step_table.h"
#include "core/steps/follow/follower.h"

#include "tests/support/kernel.h"
#include "tests/support/stepper.h"

#include <QTest>

using namespace espalier;
using namespace espalier::test;

class FollowTest : public QObject {
  Q_OBJECT

private Q_SLOTS:
  void stepsNameTheSameThingsAfterAnEdit_data();
  void stepsNameTheSameThingsAfterAnEdit();
  void theStatementsOfIslInputKeepTheirNames();
};

namespace {

QString function(const QString& body) {
  return "void f(int n, int m, double A[restrict 99][99], double B[restrict 99][99], double "
         "Z[restrict "
         "99][99], double x[restrict 99], double y[restrict 99]) {\n#pragma scop\n" +
         body + "\n#pragma endscop\n}\n";
}

QString loop(const char* name, const QString& body, const char* end = "n") {
  return QString("for (int %1 = 0; %1 < %2; %1++) {\n%3\n}\n").arg(name, end, body);
}

const QString copy = loop("i", loop("j", "A[i][j] = B[j][i];"));
const QString clear = loop("i", "x[i] = 0;");
const QString scale = loop("i", "y[i] *= 2;");
const QString sum = loop("i", "x[i] = 0;" + loop("j", "x[i] += A[i][j];"));

/// The steps, separated by semicolons, with "lost" for each that no longer applies.
QString followed(Stepper& before, Stepper& after, const QString& steps) {
  Follower follower(before.engine().state({}), after.engine().state({}));
  QStringList results;
  for (const QString& step : steps.split(';')) {
    const FollowedStep result = follower.follow(parseStep(step.toStdString()));
    results << (result.call ? asText(toString(*result.call)) : "lost");
    follower = result.next;
  }
  return results.join("; ");
}

} // namespace

void FollowTest::stepsNameTheSameThingsAfterAnEdit_data() {
  QTest::addColumn<QString>("before");
  QTest::addColumn<QString>("after");
  QTest::addColumn<QString>("steps");
  QTest::addColumn<QString>("expected");
  const auto row = [](const char* name, const QString& before, const QString& after,
                      const char* steps, const char* expected) {
    QTest::newRow(name) << before << after << steps << expected;
  };
  row("no change", sum, "\n\n" + sum, "distribute i; tile S1:0 4 4; parallel /0/0/0:0",
      "distribute i; tile S1:0 4 4; parallel /0/0/0:0");
  row("a statement above", sum, "y[0] = 1;\n" + sum,
      "reassociate S1; distribute i S0 S1; tile S1:i 4 4; swap /0/0 /0/1; insert-mark S0 note",
      "reassociate S2; distribute i S1 S2; tile S2:i 4 4; swap /0/1 /0/2; insert-mark S1 note");
  row("a path", copy, "y[0] = 1;\n" + copy, "set-permutable /0; insert-mark /0/0 a b; delete /0/0",
      "set-permutable /0/1/0; insert-mark /0/1/0/0 a b; delete /0/1/0/0");
  row("a loop renamed", copy, loop("r", loop("j", "A[r][j] = B[j][r];")),
      "tile i 8 8; parallel i_tile; detach S0 j > i_tile + i; distribute j S0_2",
      "tile r 8 8; parallel r_tile; detach S0 j > r_tile + r; distribute j S0_2");
  row("two names exchanged", copy, loop("j", loop("i", "A[j][i] = B[i][j];")),
      "parallel i; vectorize j", "parallel j; vectorize i");
  row("two loops exchanged", copy, loop("j", loop("i", "A[i][j] = B[j][i];")),
      "parallel S0:0; tile i 4 4; reverse i_tile; insert-filter S0 { S0[a, b] }",
      "parallel i; lost; lost; lost");
  row("a nest before", copy, clear + copy, "tile i 8 8; parallel i_tile; cut i 4; reverse i_2",
      "tile S1:i 8 8; parallel i_tile; cut S1:i 4; reverse i_2");
  row("nests exchanged", clear + scale, scale + clear, "tile S0:i 4; tile S1:i 8; reverse i_tile2",
      "tile S1:i 4; tile S0:i 8; reverse i_tile2");
  row("a nest removed", clear + scale, scale,
      "tile S0:i 4; tile S1:i 8; reverse i_tile; reverse i_tile2",
      "lost; tile i 8; lost; reverse i_tile");
  row("a nest replaced", clear, loop("i", "y[i] = B[i][0];"), "parallel i", "lost");
  row("a nest typed twice", clear, clear + clear, "parallel i", "lost");
  row("a loop split", loop("i", "x[i] = 0; y[i] *= 2;"), clear + scale, "parallel i", "lost");
  row("loops joined", clear + scale, loop("i", "x[i] = 0; y[i] *= 2;"), "tile S0:i 4", "lost");
  row("a loop around", clear, loop("t", clear), "vectorize S0:0", "vectorize i");
  row("a loop between", copy, loop("i", loop("t", loop("j", "A[i][j] = B[j][i];"))),
      "tile i 4 4; interchange i j", "lost; interchange i j");
  row("a statement rewritten", copy, loop("i", loop("j", "A[i][j] += 2 * B[i][j] + x[j];")),
      "tile i 4 4", "tile i 4 4");
  row("an array renamed", copy, loop("i", loop("j", "A[i][j] = Z[j][i];")),
      "pack B j; reverse pack_B_0; expand B_pack", "pack Z j; reverse pack_Z_0; expand Z_pack");
  row("an array removed", copy, loop("i", loop("j", "A[i][j] = 1;")), "pack B j; reverse j",
      "lost; reverse j");
  row("a parameter renamed", clear, "y[0] = 1;" + loop("i", "x[i] = 0;", "m"),
      "assume n >= 4; shift i n-1; insert-filter S0 { S0[k] : k < n }",
      "assume m >= 4; shift i m-1; insert-filter S1 { S1[k] : k < m }");
  row("a parameter removed", clear, loop("i", "x[i] = 0;", "99"), "cut i n-1; reverse i_2",
      "lost; lost");
  row("a fused loop", clear + loop("k", "y[k] *= 2;"), clear + loop("q", "y[q] *= 2;"),
      "fuse i k; vectorize k; parallel i", "fuse i q; vectorize i; parallel i");
  row("the parts of a cut", copy, "y[0] = 1;" + copy, "cut i 4; reverse /0/1/0:1",
      "cut i 4; reverse /0/2/0:1");
}

void FollowTest::stepsNameTheSameThingsAfterAnEdit() {
  QFETCH(QString, before);
  QFETCH(QString, after);
  QFETCH(QString, steps);
  Stepper old(function(before));
  Stepper now(function(after));
  QTEST(followed(old, now, steps), "expected");
}

void FollowTest::theStatementsOfIslInputKeepTheirNames() {
  const QString tree = "domain: \"{ S[i, j] : 0 <= i, j < 9 }\"\n"
                       "child: { schedule: \"[{ S[i, j] -> [(%1)] }, { S[i, j] -> [(%2)] }]\" }\n";
  Stepper before(tree.arg("i", "j"), "tree.isl");
  Stepper after(tree.arg("j", "i"), "tree.isl");
  QCOMPARE(followed(before, after, "reverse S:0; shift j 1 S"), "reverse i; shift j 1 S");
}

QTEST_GUILESS_MAIN(FollowTest)
#include "follow_test.moc"
