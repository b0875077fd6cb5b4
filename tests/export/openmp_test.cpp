// OpenMP as the user wrote it: its directives become marks, and exports keep its sharing of work.
// The expected output of an export is that of the source, on three threads and without OpenMP.

#include "core/measure/bench.h"
#include "core/publish/exporting.h"
#include "tests/support/c_input.h"
#include "tests/support/cli.h"
#include "tests/support/kernel.h"
#include "tests/support/stepper.h"

#include <QRegularExpression>
#include <QTest>

using namespace espalier;
using namespace espalier::test;

class OpenMpTest : public QObject {
  Q_OBJECT
private Q_SLOTS:
  void initTestCase();

  void directivesBecomeCheckedMarks_data();
  void directivesBecomeCheckedMarks();
  void marksAreCheckedAfterSteps_data();
  void marksAreCheckedAfterSteps();
  void automaticStepsKeepTheThreads();
  void theSourcesOwnThreadsAreNoGain();
  void whatDependsOnTheTeamIsLeftOut_data();
  void whatDependsOnTheTeamIsLeftOut();
  void exportDoesWhatTheTeamDid_data();
  void exportDoesWhatTheTeamDid();
  void statusOfOtherThreadsReachesTheCaller();
  void runsAreVerified_data();
  void runsAreVerified();

private:
  /// What a program of these files prints. gcc must build it without a warning.
  QString outputOf(const QStringList& files, const QString& flag) const;

  Scratch scratch_;
};

namespace {

const QString rows = "for (int i = 0; i < n; i++)\n";
const QString square = rows + "for (int j = 0; j < n; j++)\n";

/// `@` at the start of a line stands for `#pragma omp `.
QString withPragmas(QString text) {
  return text.replace('@', "#pragma omp ");
}

QString kernelOf(const QString& body) {
  return withPragmas("long total;\nvoid k(int n, long a[n][n], long *b, const int *at) {\n"
                     "(void)a, (void)b, (void)at;\n" +
                     body + "\n}\n");
}

QString exported(Stepper& kernel) {
  return asText(exportText(kernel.engine(), kernel.steps(), {"source"}));
}

/// Through a private row, each row of `a` is mirrored.
const QString mirror = rows + "{\nfor (int j = 0; j < 8; j++) row[j] = a[i][j];\n"
                              "for (int p = 0; p < 8; p++) a[i][p] = row[7 - p];\n}";

} // namespace

void OpenMpTest::initTestCase() {
  qputenv("XDG_CACHE_HOME", scratch_.path("cache").toUtf8());
  qputenv("OMP_NUM_THREADS", "3");
  qputenv("OMP_WAIT_POLICY", "passive");
}

QString OpenMpTest::outputOf(const QStringList& files, const QString& flag) const {
  QStringList arguments = {"-O1",
                           "-Wall",
                           "-Wextra",
                           "-Werror",
                           "-Wno-unknown-pragmas",
                           "-Wno-misleading-indentation",
                           flag,
                           "-o",
                           scratch_.path("program")};
  for (const QString& text : files)
    arguments.append(scratch_.write(QString("part%1.c").arg(arguments.size()), text.toUtf8()));
  const Finished built = runProgram("gcc", arguments << "-lm");
  const Finished ran = built.exit == 0 ? runProgram(scratch_.path("program"), {}) : built;
  if (ran.exit != 0)
    QTest::qFail(qPrintable(ran.err + files.front()), __FILE__, __LINE__);
  return ran.out;
}

void OpenMpTest::directivesBecomeCheckedMarks_data() {
  QTest::addColumn<QString>("body");
  QTest::addColumn<QString>("pragmas");
  const auto row = [](const char* name, const QString& body, const char* pragmas) {
    QTest::newRow(name) << body << pragmas;
  };
  row("clauses",
      "@parallel for collapse(2) schedule(dynamic, 4) if(n > 9)\n" + square + "a[i][j]++;",
      "parallel for collapse(2) schedule(dynamic, 4) if(n>9)");
  row("private and reduction",
      "double t, s = 0;\n@parallel for private(t) reduction(+ : s)\n" + rows +
          "{ t = b[i]; if (t > 0) s = s + t * t; }\ntotal = s;",
      "parallel for private(t) reduction(+ : s)");
  row("lastprivate",
      "long t = 0;\n@parallel for lastprivate(t)\n" + rows +
          "{ t = b[i]; b[i] = t * t; }\ntotal = t;",
      "parallel for lastprivate(t)");
  row("for the caller's team",
      "@for nowait\n" + rows + "b[i]++;\n@for schedule(static)\n" + rows + "a[i][0]++;",
      "for nowait; for schedule(static)");
  row("under _OPENMP", "#ifdef _OPENMP\n@for\n#endif\n" + rows + "b[i]++;", "for");
  row("a team in a time loop",
      "for (int t = 0; t < 3; t++) {\n@parallel num_threads(2)\n{\nlong row[8];\n@for\n" + mirror +
          "\n}\n}",
      "parallel for private(row) num_threads(2)");
  row("a private sum under bounds from data",
      "long s;\n@for private(s) nowait\n" + rows +
          "{ s = 0; for (int p = at[i]; p < at[i + 1]; p++) s += b[p]; a[i][0] = s; }",
      "for private(s) nowait");
  row("taken at its word", "@parallel for\n" + rows + "b[at[i]] += i;", "parallel for");
  row("a race", "@parallel for\n" + rows + "b[i + 1] = b[i];", "");
  row("a shared scalar", "long t;\n@parallel for\n" + rows + "{ t = b[i]; b[i] = t * t; }", "");
  row("a race in a team", "@for\n" + rows + "b[i + 1] = b[i];", "master; barrier");
}

void OpenMpTest::directivesBecomeCheckedMarks() {
  QFETCH(QString, body);
  QFETCH(QString, pragmas);
  Stepper kernel(kernelOf(body));
  QCOMPARE(asText(toString(kernel.engine().verdict({}).kind)), "legal");
  QStringList found;
  for (const auto& match : QRegularExpression("#pragma omp (.*)").globalMatch(kernel.code()))
    found.append(match.captured(1));
  QCOMPARE(found.join("; "), pragmas);
}

void OpenMpTest::marksAreCheckedAfterSteps_data() {
  QTest::addColumn<QString>("body");
  QTest::addColumn<QString>("steps");
  QTest::addColumn<QString>("verdict");
  const QString shifted =
      "@for\n" + rows + "b[i] = i;\n@for\nfor (int p = 1; p < n; p++) a[p][0] = b[p - 1];";
  QTest::newRow("fusing across the barrier") << shifted << "fuse i p" << "illegal";
  QTest::newRow("the same on one thread")
      << shifted << "sequential i; sequential p; fuse i p" << "legal";
  QTest::newRow("lanes are a mark too")
      << "@simd\n" + rows + "b[i]++;" << "sequential i" << "legal";
  const QString scatter = "@parallel for\n" + rows + "b[at[i]] = i;";
  QTest::newRow("tiles of promised iterations") << scatter << "tile i 4" << "legal";
  QTest::newRow("a build without OpenMP has an order") << scatter << "reverse i" << "illegal";
  QTest::newRow("no promise for an outer loop")
      << "for (int t = 0; t < n; t++)\n@parallel for\n" + rows + "b[at[i]] = t;" << "parallel t"
      << "illegal";
  const QString own = "long row[64];\n@for\n" + rows + "{ row[i] = b[i]; a[i][0] = row[i]; }";
  QTest::newRow("a thread's own value stays with it") << own << "distribute i" << "illegal";
  QTest::newRow("what each thread runs")
      << "for (int t = 0; t < n; t++) {\nlong s = b[t];\n@for\n" + rows + "a[t][i] = s;\n}"
      << "parallel t" << "inapplicable";
}

void OpenMpTest::marksAreCheckedAfterSteps() {
  QFETCH(QString, body);
  QFETCH(QString, steps);
  QFETCH(QString, verdict);
  QCOMPARE(Stepper(kernelOf(body)).take(steps).left(verdict.size()), verdict);
}

void OpenMpTest::automaticStepsKeepTheThreads() {
  Stepper kernel(kernelOf("@parallel for\n" + square + "a[j][i] += b[j];"));
  for (const char* step : {"auto", "optimize"}) {
    const Plan plan = kernel.engine().plan({}, step);
    QVERIFY(!plan.steps.empty());
    const QString code = asText(kernel.engine().code(plan.steps).text());
    QVERIFY2(code.startsWith("#pragma omp parallel for"), qPrintable(code));
  }
}

void OpenMpTest::theSourcesOwnThreadsAreNoGain() {
  Stepper kernel(kernelOf("@parallel for\n" + square + "a[i][j] += b[at[j]];"));
  QCOMPARE(kernel.engine().plan({}, "optimize", targetFor({.threads = 2})).steps, Steps());
}

void OpenMpTest::whatDependsOnTheTeamIsLeftOut_data() {
  QTest::addColumn<QString>("body");
  QTest::addColumn<QString>("reason");
  const auto row = [](const char* name, const QString& inside, const char* reason) {
    QTest::newRow(name) << "for (int t = 0; t < n; t++) {\n@for\n" + rows + "b[i]++;\n" + inside +
                               "\n}"
                        << reason;
  };
  row("critical", "@critical\ntotal++;", "guards code that every thread runs");
  row("a shared store", "total = t;", "every thread of the team runs line");
  row("a task", "@task\ntotal = t;", "changes what the code does");
  row("a call that shares work", "wait();", "calls a function with OpenMP directives");
}

void OpenMpTest::whatDependsOnTheTeamIsLeftOut() {
  QFETCH(QString, body);
  QFETCH(QString, reason);
  const FileDescription file =
      loadC((withPragmas("static void wait(void) {\n@barrier\n}\n") +
             kernelOf(body + "\nwait();").replace("wait();", "b[0] = (wait(), 0);"))
                .toStdString());
  QCOMPARE(file.rejected.size(), 1U);
  ESPALIER_CONTAINS(file.rejected.front().reason, reason);
  QCOMPARE(file.regions.size(), 1U);
  QVERIFY(file.regions.front().threading.team);
}

void OpenMpTest::exportDoesWhatTheTeamDid_data() {
  QTest::addColumn<QString>("body");
  QTest::addColumn<QString>("steps");
  QTest::addColumn<QString>("calls");
  QTest::addColumn<QString>("kept");
  const QString alone = "k(12, a, b, at);";
  const QString team = "@parallel\n" + alone;
  const auto row = [](const char* name, const QString& body, const char* steps,
                      const QString& calls,
                      const char* kept) { QTest::newRow(name) << body << steps << calls << kept; };
  row("tiles, and arrays that overlap", "@for\n" + square + "a[j][i] += b[i];", "tile i 4 4",
      team + "\n@parallel\nk(12, a, a[0] + 200, at);\n@parallel\nk(1, a, a[0], at);", "omp for\n");
  row("each thread has its own argument", "@for schedule(static)\n" + square + "a[j][i] += b[j];",
      "interchange i j", "@parallel\nk(12, a, b + omp_get_thread_num(), at);",
      "espalier_team_agrees");
  row("a buffer for the team", "@for\n" + square + "a[i][j] += b[j];", "interchange i j; pack b j",
      team, "espalier_team_pointer");
  row("a buffer for each thread", "@for\n" + square + "a[i][j] += b[j];", "pack b i", team,
      "b_pack");
  row("single, and what each thread repeats",
      "for (int t = 0; t < 3; t++) {\nlong s = b[t] + total;\n@for nowait\n" + rows +
          "a[i][t] += s;\n@barrier\n@single\ntotal += a[t][t];\n}",
      "tile i 5", team, "omp master");
  row("one thread calls what shares nothing",
      "for (int t = 12; t < n; t++)\n@for\n" + rows + "b[i] += t;", "tile i 4",
      "@parallel\n@master\n" + alone + "\n@parallel\nk(14, a, b, at);", "omp for\n");
  row("partial sums",
      "@parallel\n{\nlong mine = 0;\n@for nowait\n" + square +
          "mine += a[j][i];\n@atomic\ntotal += mine;\n}",
      "tile i 4 4", alone, "omp for schedule(dynamic)");
  row("a static schedule that the threads rely on",
      "@parallel\n{\nlong own[12] = {0};\n@for schedule(static)\n" + rows +
          "own[i] = b[i];\n@critical\n" +
          "for (int p = 0; p < 12; p++) total += own[p] * (omp_get_thread_num() + 1);\n}",
      "tile i 5", alone, "!defined(_OPENMP)");
  row("a private array", "long row[8];\n@parallel for private(row)\n" + mirror,
      "tile i 2; reverse p", alone, "private(row)");
  row("atomic under a condition",
      "@parallel for\n" + square + "if (a[i][j] > 9) {\n@atomic\nb[j % 3] += a[i][j];\n}",
      "tile i 2", alone, "_Pragma(\"omp atomic\")");
  row("the last iteration alone",
      "long t;\n@parallel for private(t)\n" + rows +
          "{ t = b[i] + 1; b[i] = t * t; if (i == n - 1) total = t; }",
      "shift i 1", alone, "private(t)");
  row("the block of a parallel",
      "@parallel\nfor (int t = 0; t < 3; t++)\n@for\n" + rows + "b[i] += t;", "tile i 4", alone,
      "omp for\n");
}

void OpenMpTest::exportDoesWhatTheTeamDid() {
  QFETCH(QString, body);
  QFETCH(QString, steps);
  QFETCH(QString, calls);
  QFETCH(QString, kept);
  const QString threads =
      "#ifdef _OPENMP\n#include <omp.h>\n#else\n#define omp_get_thread_num() 0\n#endif\n";
  const QString main = withPragmas(
      "int printf(const char *, ...);\nint main(void) {\nstatic long m[400], b[30];\nint at[30];\n"
      "long (*a)[12] = (long (*)[12])m;\n"
      "for (int i = 0; i < 400; i++) m[i] = i * 37 % 101, b[i % 30] = i % 17, at[i % 30] = i % "
      "3;\n" +
      calls +
      "\nfor (int i = 0; i < 400; i++) printf(\"%ld %ld \", m[i], b[i % 30]);\n"
      "printf(\"%ld\", total);\n}\n");
  const QString source = threads + kernelOf(body);
  Stepper kernel(source);
  QCOMPARE(kernel.take(steps), "legal");
  const QString text = exported(kernel);
  ESPALIER_CONTAINS(text, kept);
  for (const char* flag : {"-fopenmp", "-fno-openmp"})
    QCOMPARE(outputOf({text + main}, flag), outputOf({source + main}, flag));
}

void OpenMpTest::statusOfOtherThreadsReachesTheCaller() {
  Stepper kernel("double sqrt(double);\nvoid k(int n, double *x) {\n" + rows +
                 "x[i] = 1 / sqrt(x[i]);\n}\n");
  QCOMPARE(kernel.take("parallel i"), "legal");
  const QString caller = R"(#include <errno.h>
#include <fenv.h>
#include <stdio.h>
void k(int n, double *x);
static void call(double last, int error) {
  double x[6] = {1, 4, 16, 1, 4, last};
  errno = error;
  feclearexcept(FE_ALL_EXCEPT);
  k(6, x);
  const int now = errno, raised = fetestexcept(FE_ALL_EXCEPT);
  printf("%s%s%s%s;", now == EDOM ? "domain " : now == EINTR ? "kept " : now ? "other " : "",
         raised & FE_INVALID ? "invalid" : "", raised & FE_DIVBYZERO ? "pole" : "",
         raised & FE_INEXACT ? "inexact" : "");
}
int main(void) { call(-1, 0), call(0, EINTR), call(4, 0); }
)";
  QCOMPARE(outputOf({exported(kernel), caller}, "-fopenmp"), "domain invalid;kept pole;;");
}

void OpenMpTest::runsAreVerified_data() {
  QTest::addColumn<QString>("body");
  QTest::addColumn<QString>("steps");
  QTest::newRow("a team with its own rows") << "long row[8];\n@for\n" + mirror << "tile i 4";
  QTest::newRow("clauses that name other variables")
      << "long row[8];\nint unused, chunk = 3;\n(void)at[0];\n#pragma scop\n@parallel for "
         "private(row, unused) schedule(dynamic, chunk)\n" +
             mirror + "\n#pragma endscop"
      << "reverse p";
  QTest::newRow("a clause that the original does not survive at size 0")
      << "if (n == 0) return;\n@parallel for reduction(+ : b[:n])\n"
         "for (int i = 0; i < 20; i++) for (int j = 0; j < n; j++) b[j] += at[i];"
      << "tile i 8";
}

void OpenMpTest::runsAreVerified() {
  QFETCH(QString, body);
  QFETCH(QString, steps);
  Stepper kernel(kernelOf(body));
  QCOMPARE(kernel.take(steps), "legal");
  Engine& engine = kernel.engine();
  const State state = engine.state(kernel.steps());
  const RunSettings settings{.sizes = {{"n", 23}}, .flags = {"-O1"}, .threads = 2, .seconds = 0.01};
  const Measurement result =
      Bench({engine.input(), engine.state({}), state.program, settings, 60}).measure(state, {});
  QVERIFY2(result.verified, result.verification.c_str());
  QCOMPARE(result.threads, 2);
}

QTEST_GUILESS_MAIN(OpenMpTest)
#include "openmp_test.moc"
