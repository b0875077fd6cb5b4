// Loops whose bounds come from data, that end early, or that call what cannot be seen.

#include "core/publish/exporting.h"
#include "tests/support/c_input.h"
#include "tests/support/cli.h"
#include "tests/support/kernel.h"
#include "tests/support/stepper.h"

#include <QTest>

using namespace espalier;
using namespace espalier::test;

class ControlFlowTest : public QObject {
  Q_OBJECT
private Q_SLOTS:
  void loopsLoadInTheirBestForm_data();
  void loopsLoadInTheirBestForm();
  void stepsAreJudgedForTheTrueReason_data();
  void stepsAreJudgedForTheTrueReason();
  void aLoopThatDoesNotCountSaysWhy_data();
  void aLoopThatDoesNotCountSaysWhy();
  void boundsAreReadOnceWhereTheSourceWould();
  void aNestKeepsItsOwnRegionWhereThatIsBetter();
  void exportsDoWhatTheSourceDid();
  void aGuardForecastsOnlyWhatItCan();
  void runsAreVerified_data();
  void runsAreVerified();
};

namespace {

const char* const declarations = R"(#include <assert.h>
#include <stddef.h>
#include <stdio.h>
typedef struct { double x, y[2]; } point;
extern double scale, table[8];
extern int calls, size;
extern point points[6];
void report(double *at);
static inline double scaled(int i) { return scale * table[i % 8]; }
static inline void count(void) { calls++; }
static inline int depth(int k) { return k ? depth(k - 1) + 1 : 0; }
static inline double ends(const double *v, int n) { return v[0] + v[n - 1]; }
)";

const char* const definitions = R"(double scale = 1.5, table[8] = {3, 1, 4, 1, 5, 9, 2, 6};
int calls, size = 4;
point points[6];
)";

QString function(const QString& name, const QString& body) {
  return QString("void %1(int n, int m, const int *start, const int *column, const double *x, "
                 "double *y,\n  double a[n][m]) {\n%2\n}\n")
      .arg(name, body);
}

QString kernel(const QString& body) {
  return declarations + function("k", body);
}

const QString eachRow = "for (int i = 0; i < n; i++) ";
const QString eachEntry = "for (int at = start[i]; at < start[i + 1]; at++) ";
const QString sparse =
    "for (int v = 0; v < m; v++) " + eachRow + eachEntry + "a[i][v] += x[at] * x[column[at] + v];";

struct Case {
  QString body;
  QString outline;
  QString steps; ///< Legal ones.
};

const std::vector<Case> cases = {
    {sparse, "v { i { at { S0 } } }", "interchange v i; interchange v at; parallel i"},
    {sparse, "v { i { at { S0 } } }", "tile at 2; unroll v 2"},
    {"for (int i = 0; i < n; i++) { int s = 0; for (int u = 0; u < 3; u++) s += start[u];"
     "if (s < start[i]) y[i] = s; }",
     "i { S0 u { S1 } S2 }", "reverse u"},
    {"int b, e; double t;" + eachRow +
         "{ b = start[i]; e = start[i + 1];"
         "for (int at = b; at < e; at++) { t = table[at % 8]; y[i] += t * t; } }",
     "i { S0 S1 at { S2 S3 } }", "privatize b i; privatize e i; privatize t i; parallel i"},
    {eachRow + "for (int at = start[i + 1] - 1, low = start[i]; at >= low; at -= 2)"
               "y[i] = y[i] / 2 + x[at];",
     "i { S0 at { S1 } }", "reverse i"},
    {eachRow + "for (int p = 0; p < m && p < column[i]; p++) for (size_t q = 0;"
               "q < (size_t)column[p]; q++) a[i][p] += x[q];",
     "i { p { q { S0 } } }", "tile i 2"},
    {eachRow + "{ int at = start[i]; while (at < start[i + 1]) { y[i] += x[at]; at++; } }",
     "i { at { S0 } }", "parallel i"},
    {eachRow + "{ int j = 0; while (j < m) { if (x[i * m + j] > 9) break; j++; } y[i] = j; }",
     "i { S0 S1 S2 }", "parallel i"},
    {"int i, j; for (i = 0; i < n; i++) { for (j = 0; j < m; j++) a[i][j] *= 2;"
     "for (j = 0; j < m; j++) { if (a[i][j] > 9) break; y[i] += a[i][j]; } }",
     "i { j { S0 } S1 }", "parallel i"},
    {eachRow + "{ double s = x[i]; if (s > 5) goto keep; s = -s; keep: y[i] = s; a[i][0] = s; }",
     "i { S0 S1 S2 }", "unroll i 2"},
    {eachRow + "{ double s = x[i]; while (s < 90) { for (int j = 0; j < m; j++) a[i][j] += s;"
               "s = 2 * s + 1; } }",
     "i { S0 pass { S1 j { S2 } S3 } }", "parallel i; reverse j"},
    {eachRow + "{ for (int j = 0; j < m; j++) a[i][j] += 1; if (x[i] > 11) break; y[i] = 1; }",
     "i { j { S0 } S1 S2 }", "reverse j"},
    {eachRow + "{ y[i] = 2; if (x[i] < 3) continue; if (x[i] > 11) break; y[i] = 1; }",
     "i { S0 S1 }", "peel i 1; unroll i_2 2"},
    {"for (int span = 8; span; span >>= 1) for (int j = 0; j < m; j++) y[j] += span;",
     "S0 pass { S1 j { S2 } S3 }", "reverse j"},
    {"int i = 0; do { y[i] += x[i]; i++; a[i - 1][0] = i; } while (i < n);", "i { S0 S1 }",
     "distribute i"},
    {"unsigned char i = 5; while (i--) y[i] += x[i];", "i { S0 }", "reverse i"},
    {"size_t left = n; y[0] = 1; (void)printf(\"-\"); while (left--) y[left] += x[left];",
     "left { S0 }", "tile left 4"},
    {"size_t i; for (i = n; i-- > 0;) y[i] += x[i]; y[9] = i / 2; calls = i == (size_t)-1;",
     "i { S0 } S1 S2", "reverse i"},
    {"for (int j = m; j-- > 1;) for (int i = 0; (i < n) & (i < 5); i++) a[i][j] += x[j];",
     "j { i { S0 } }", "interchange j i"},
    {"while (size > 0) { size--; table[size] += 1; }", "pass { S0 S1 S2 }", "unroll pass 2"},
    {eachRow + "{ const double w[4] = {x[i], 2}; point p = points[i]; p.x += ends(w, 4);"
               "point q[2] = {p, {1, {x[i], 3}}}; points[i] = q[i % 2]; }",
     "i { S0 S1 S2 S3 S4 }", "parallel i"},
    {eachRow + "{ table[i] += x[i]; y[i] = scaled(i) + depth(i); count(); }", "i { S0 S1 S2 }",
     "distribute i"},
    {eachRow + "{ assert(column[i] >= 0); y[i] = x[column[i]]; }", "i { S0 S1 }", "parallel i"},
    {eachRow + "{ y[i] += 1; fprintf(stdout, \"%g\\n\", y[i]); }", "i { S0 S1 }", "distribute i"},
    {eachRow + "{ double own = x[i]; for (int j = 0; j < m; j++) a[i][j] += scale; report(&own);"
               "y[i] = own; }",
     "i { S0 j { S1 } S2 S3 }", "reverse j"},
    {eachRow + "for (int p = 1; p < m; p++) { double key = y[i * m + p]; int j = p - 1;"
               "while (j >= 0 && y[i * m + j] > key) { y[i * m + j + 1] = y[i * m + j]; j--; }"
               "y[i * m + j + 1] = key; }",
     "i { p { S0 S1 S2 S3 } }", "parallel i"},
    {eachRow + "{ int j = column[i] - 1; if (j < 0) continue; double d = x[j]; y[i] += d; }",
     "i { S0 S1 }", "parallel i"},
    {eachRow + "{ if (x[i] < 3) continue; calls++; }", "i { S0 }", "parallel i"},
    {eachRow + "if (x[i] > 3) { y[i] = -0.5; calls += column[i]; }", "i { S0 }", "parallel i"},
};

/// Calls each function on the same data, and prints what it leaves.
QString driver() {
  QString text = definitions + QString(R"(
void report(double *at) { *at += scale; scale *= 2; }
static void call(void (*k)(int n, int m, const int *, const int *, const double *, double *,
                           double[n][m])) {
  static const int start[] = {0, 3, 3, 8, 9, 14, 14}, column[14] = {2, 0, 5, 1, 1, 3, 4, 0, 2, 5};
  double x[40], y[40], a[6][5], sum = 0;
  for (int i = 0; i < 40; i++) x[i] = i * 7 % 13, y[i] = a[i % 6][i % 5] = i % 11;
  k(6, 5, start, column, x, y, a);
  for (int i = 0; i < 40; i++)
    sum += (y[i] + 3 * a[i % 6][i % 5] + points[i % 6].x + points[i % 6].y[i % 2]) * (i + 1);
  printf("%a %a %a %d\n", sum, y[0], scale, calls);
}
)");
  QString calls;
  for (std::size_t at = 0; at < cases.size(); ++at) {
    text += function(QString("k%1").arg(at), "").section('{', 0, 0) + ";\n";
    calls += QString("call(k%1);\n").arg(at);
  }
  return declarations + text + "int main(void) {\n" + calls + "}\n";
}

QString outputOf(const Scratch& scratch, const QStringList& files) {
  const QString program = scratch.path("program");
  const Finished built =
      runProgram("gcc", QStringList{"-Wall", "-Wno-misleading-indentation", "-Werror", "-fopenmp",
                                    "-fsanitize=address,undefined", "-fno-sanitize-recover=all",
                                    "-o", program} +
                            files);
  const Finished ran = built.exit == 0 ? runProgram(program, {}) : built;
  if (ran.exit != 0)
    QTest::qFail(qPrintable(ran.err), __FILE__, __LINE__);
  return ran.out;
}

} // namespace

void ControlFlowTest::loopsLoadInTheirBestForm_data() {
  QTest::addColumn<QString>("body");
  QTest::addColumn<QString>("outline");
  for (int at = 0; const Case& one : cases)
    QTest::addRow("%d", at++) << one.body << one.outline;
}

void ControlFlowTest::loopsLoadInTheirBestForm() {
  QFETCH(QString, body);
  QFETCH(QString, outline);
  Stepper stepper(kernel(body));
  QCOMPARE(stepper.outline(), outline);
}

void ControlFlowTest::stepsAreJudgedForTheTrueReason_data() {
  QTest::addColumn<QString>("body");
  QTest::addColumn<QString>("steps");
  QTest::addColumn<QString>("reason");
  const auto row = [](const QString& body, const char* steps, const char* reason) {
    QTest::newRow(reason) << body << steps << reason;
  };
  row(eachRow + eachEntry + "y[column[at]] = x[at];", "parallel i", "on different threads");
  row(eachRow + eachEntry + "y[i] += x[at];", "interchange i at",
      "the bound start[i] of at depends on i");
  row(eachRow + "{ int end = start[i]; for (int at = 0; at < end; at++) y[at] += 1; }",
      "distribute i", "two lifetimes of end");
  row(eachRow + eachEntry + "for (int v = 0; v < m; v++) a[i][v] += x[at];", "hoist-loads v",
      "it reads no array element");
  row(eachRow + "for (int at = 0; at < start[i]; at++) y[i] = 1;", "hoist S0",
      "whether it runs depends on data");
  row(eachRow + "{ y[i] = 1; if (x[i] > 0) break; }", "parallel i", "S1 can end the loop");
  row("for (int t = 0; t < m; t++)" + eachRow +
          "{ for (int j = 0; j < 2; j++) a[i][t] += j; if (x[i] > 0) break; }",
      "interchange t i", "i can end early");
  row(eachRow + eachEntry + "y[i] += x[at];", "peel at 1", "its first iteration is not known");
  row(eachRow + "printf(\"%d\", i);", "reverse i", "calls printf, whose effects are not known");
  row(eachRow + "{ y[i] = 1; report(0); }", "distribute i", "S1 calls report");
  row(eachRow + "{ double s = scale; y[i] = s; report(0); }", "pack y i", "S2 may touch y");
  row(eachRow + "{ table[i] = 1; y[i] = scaled(i + 1); }", "distribute i", "table[1]");
  row(eachRow + "count();", "parallel i", "calls before");
  row(eachRow + "points[i] = points[i + 1];", "reverse i", "points.x[1]");
  row(eachRow + "{ int j = 0; while (x[j] > 0 && j < m) { y[i + j] = 0; j++; } }", "parallel i",
      "y[1]");
  row(eachRow + "{ int j = 0; while (j < 2 && x[j] > 0) j++; y[2 * i + j] = i; }", "parallel i",
      "write y[2]");
  row(eachRow + "{ int j = 0; while (x[j] > 0) j++; y[j] = i; }", "parallel i",
      "is counted by the loop");
}

void ControlFlowTest::stepsAreJudgedForTheTrueReason() {
  QFETCH(QString, body);
  QFETCH(QString, steps);
  QFETCH(QString, reason);
  Stepper stepper(kernel(body));
  const QString outcome =
      stepper.take(steps) + " " + QString::fromStdString(stepper.verdict().reason);
  QVERIFY2(!outcome.startsWith("legal") && outcome.contains(reason), qPrintable(outcome));
}

void ControlFlowTest::aLoopThatDoesNotCountSaysWhy_data() {
  QTest::addColumn<QString>("body");
  QTest::addColumn<QString>("cause");
  const auto row = [](const QString& body, const char* cause) {
    QTest::newRow(qPrintable(body)) << body << cause;
  };
  row(eachRow + "y[i] = n--;", "may be changed by the loop");
  row("for (int i = 0; i < size; i++) report(y + i);", "may be changed by the loop");
  row(eachRow + "if (x[i] > 0) i++;", "iterator i is changed");
  row("for (int i = 0; i * i < n; i++) y[i] = 0;", "multiplies two variables");
  row("for (signed char i = 0; i < 200; i++) y[i] = 0;", "wraps around");
  row("for (unsigned char i = 0; i < start[n]; i++) y[i] = 0;", "wraps around");
}

void ControlFlowTest::aLoopThatDoesNotCountSaysWhy() {
  QFETCH(QString, body);
  QFETCH(QString, cause);
  const RegionDescription region = loadC(kernel(body).toStdString()).regions.at(0);
  QVERIFY2(QString::fromStdString(region.note).contains(cause), region.note.c_str());
  QCOMPARE(region.statements.back().bounds.at(0).kind, DataBound::Kind::Exit);
}

void ControlFlowTest::boundsAreReadOnceWhereTheSourceWould() {
  Stepper stepper(kernel(sparse));
  QCOMPARE(stepper.engine().tree({}).loops.at(0).children.at(0).children.at(0).text,
           "for at: start[i] ≤ at < start[i + 1]");
  QCOMPARE(stepper.take("interchange v i; interchange v at"), "legal");
  QCOMPARE(stepper.code().simplified(),
           "if (m >= 1) { for (int i = 0; i < n; i++) { int at_first = start[i]; "
           "int at_end = start[i + 1]; for (int at = at_first; at < at_end; at++) "
           "for (int v = 0; v < m; v++) a[i][v] += x[at] * x[column[at] + v]; } }");
}

void ControlFlowTest::aNestKeepsItsOwnRegionWhereThatIsBetter() {
  const QString nest = eachRow + "for (int j = 0; j < m; j++) a[i][j] /= 2;";
  const auto only = [](const QString& body) {
    const FileDescription file = loadC(kernel(body).toStdString());
    return file.regions.at(file.regions.size() - 1);
  };
  QCOMPARE(only("while (a[0][0] > 1) " + nest).depth, 2);
  QCOMPARE(only("for (int t = 0; t < 9; t++) { report(0);"
                "for (int i = 0; i < size; i++) y[i] += 1; }")
               .depth,
           1);
  const RegionDescription later =
      only("int w = column[0]; y[0] = w; w = column[1]; for (int i = 0; i < w; i++) y[i] += 1;");
  QVERIFY(later.statements.back().bounds.empty());
}

void ControlFlowTest::exportsDoWhatTheSourceDid() {
  const Scratch scratch;
  const QString main = scratch.write("main.c", driver().toUtf8());
  QString originals = declarations;
  QStringList exports = {main};
  for (int at = 0; const Case& one : cases) {
    const QString name = QString("k%1").arg(at++);
    originals += function(name, one.body);
    const auto input = load({"kernel.c", (declarations + function(name, one.body)).toStdString()});
    Engine engine(input, static_cast<int>(input->file.regions.size()) - 1, 60);
    exports << scratch.write(name + ".c",
                             asText(exportText(engine, stepsOf(one.steps), {"source"})).toUtf8());
  }
  qputenv("OMP_NUM_THREADS", "2");
  QCOMPARE(outputOf(scratch, exports),
           outputOf(scratch, {main, scratch.write("originals.c", originals.toUtf8())}));
}

void ControlFlowTest::aGuardForecastsOnlyWhatItCan() {
  const auto exported = [](const QString& rest) {
    Stepper stepper(
        kernel("#pragma omp parallel for\n" + eachRow + "{ int j = column[i] / 2;" + rest + "}"));
    return asText(exportText(stepper.engine(), stepsOf("tile i 4"), {"source"}));
  };
  QVERIFY(exported("\n#pragma omp atomic\ny[j]++;").contains("&y[column[(int)i] / 2]"));
  QVERIFY_THROWS_EXCEPTION(Error, exported("if (j < 0) continue; j *= 2; y[i] += x[j];"));
  QVERIFY_THROWS_EXCEPTION(Error, exported("if (j > 0) { j *= 2; y[i] += x[j]; }"));
}

void ControlFlowTest::runsAreVerified_data() {
  QTest::addColumn<int>("number");
  for (const int number : {0, 19, 20})
    QTest::addRow("%d", number) << number;
}

void ControlFlowTest::runsAreVerified() {
  QFETCH(int, number);
  const Scratch scratch;
  const Case& one = cases.at(number);
  const Finished run =
      runEspalier({"run", scratch.write("k.c", (kernel(one.body) + definitions).toUtf8()),
                   "--function", "k", "-e", one.steps, "--verify-only", "--json"});
  QVERIFY2(run.exit == 0, qPrintable(run.err + run.out));
  QVERIFY(run.json().at("verified") == true);
}

QTEST_GUILESS_MAIN(ControlFlowTest)
#include "control_flow_test.moc"
