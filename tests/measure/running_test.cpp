#include "core/engine/running.h"
#include "core/measure/bench.h"
#include "core/measure/build_plan.h"
#include "tests/support/cli.h"
#include "tests/support/kernel.h"
#include "tests/support/paths.h"

#include <QTest>

#include <thread>

using namespace espalier;
using namespace espalier::test;

class RunningTest : public QObject {
  Q_OBJECT
private Q_SLOTS:
  void initTestCase();
  void cleanup();

  void samplesVerify_data();
  void samplesVerify();
  void everyShapeOfDataIsCompared_data();
  void everyShapeOfDataIsCompared();
  void unchangedLoopsGetNoRestrict();
  void timesBothVersions_data();
  void timesBothVersions();
  void buildsAreCached();
  void runsAfterItsFilesAreGone();
  void headerOfTheRunsFlagsIsReadAgain();

  void forcedIllegalStateShowsAMismatch_data();
  void forcedIllegalStateShowsAMismatch();
  void wrongModelIsCaught_data();
  void wrongModelIsCaught();
  void wrongTimedBuildIsCaught();
  void timedBuildIsNotBlamedForTheOriginalsRounding();
  void reorderedSumGetsATolerance();
  void nansAreNoVerification();
  void nothingIsNoVerification();
  void contentsCanBeSet();
  void unsuitableDataIsReplaced();

  void sizesAreChosen_data();
  void sizesAreChosen();
  void impossibleSizesAreRefused_data();
  void impossibleSizesAreRefused();
  void failuresAreReported_data();
  void failuresAreReported();
  void cancelStopsAHungKernel();
  void benchOutlivesACandidateThatIsTooSlow();
  void commandReportsByExitCodeAndJson();

private:
  Scratch home_;
};

namespace {

const RunSettings quick{.flags = {"-O1"}, .verifyOnly = true};

/// Runs with every parameter that `settings` leaves open at about 23.
Measurement run(const std::shared_ptr<const Input>& input, const QString& steps = {},
                RunSettings settings = quick, const Cancel& cancel = {}) {
  Engine engine(input, chooseRegion(*input), 60);
  long size = 23;
  for (const Parameter& parameter : engine.region().parameters)
    settings.sizes.try_emplace(parameter.name, size++);
  return measureState(engine, stepsOf(steps), settings, {}, cancel);
}

/// The input with other text for a constant in the model's copy of its last statement, as a faulty
/// reader might give it.
std::shared_ptr<const Input> misread(const std::shared_ptr<const Input>& input, const QString& from,
                                     const QString& to) {
  auto copy = std::make_shared<Input>(*input);
  StatementDescription& statement = copy->file.regions.front().statements.back();
  statement.body = std::make_shared<const Expr>(rewritten(*statement.body, [&](const Expr& node) {
    return node.operands.empty() && asText(node.text) == from
               ? std::optional(build::literal(to.toStdString(), node.type))
               : std::nullopt;
  }));
  return copy;
}

/// A loop whose statement claims to update A[i], whatever `body` does.
std::shared_ptr<const Input> oneStatement(const std::string& body) {
  const auto input = loadText("loop.isl", R"(domain: "[n] -> { S[i] : 0 <= i < n }"
reads: "{ S[i] -> A[i] }"
writes: "{ S[i] -> A[i] }"
statements:
  S: "A[i] += 1;"
child:
  schedule: "[{ S[i] -> [(i)] }]"
)");
  auto copy = std::make_shared<Input>(*input);
  std::shared_ptr<const Expr>& own = copy->file.regions.front().statements.back().body;
  // The text follows the element, which keeps the statement's iterator and array in use.
  own = std::make_shared<const Expr>(Expr{.kind = Expr::Kind::Control,
                                          .operands = {(*own)[0]},
                                          .pieces = {"{ (void)", "; " + body + " }"}});
  return copy;
}

QString notesOf(const Measurement& measurement) {
  QString text;
  for (const std::string& note : measurement.notes)
    text += asText(note) + '\n';
  return text;
}

} // namespace

void RunningTest::initTestCase() {
  QDir().mkpath(home_.path("tmp"));
  qputenv("XDG_CACHE_HOME", home_.path("cache").toUtf8());
  qputenv("TMPDIR", home_.path("tmp").toUtf8());
}

/// No test may leave a process or a temporary file behind.
void RunningTest::cleanup() {
  QCOMPARE(QDir(home_.path("tmp")).entryList(QDir::AllEntries | QDir::NoDotAndDotDot),
           QStringList());
  QCOMPARE(QDir(home_.path("cache/espalier/builds")).entryList(QDir::Dirs | QDir::NoDotAndDotDot),
           QStringList());
  for (const QFileInfo& process : QDir("/proc").entryInfoList({"[0-9]*"}, QDir::Dirs))
    QVERIFY(!QFile::symLinkTarget(process.filePath() + "/exe").startsWith(home_.path("cache")));
}

void RunningTest::samplesVerify_data() {
  QTest::addColumn<QString>("file");
  for (const QString& file : QDir(sourcePath("samples")).entryList({"*.c", "*.ll", "*.isl"}))
    QTest::newRow(qPrintable(file)) << file;
}

void RunningTest::samplesVerify() {
  QFETCH(QString, file);
  const Measurement result = run(loadSample(file));
  QVERIFY2(result.verified, result.verification.c_str());
  ESPALIER_CONTAINS(result.verification, file.endsWith(".c")    ? "the original source bit for bit"
                                         : file.endsWith(".ll") ? "the original IR"
                                                                : "the original tree");
}

void RunningTest::everyShapeOfDataIsCompared_data() {
  QTest::addColumn<QString>("code");
  QTest::addColumn<QString>("named");
  const auto row = [](const char* name, const char* head, const char* loops, const char* named) {
    QTest::newRow(name) << QString("%1 {\n%2\n}\n").arg(head, loops) << named;
  };
  const QByteArray both = "for (int i = 0; i < n; i++) for (int j = 0; j < m; j++) ";
  const QByteArray one = "for (int i = 0; i < n; i++) ";
  row("globals", "float G[40][50];\nvoid f(int n, int m)", both + "G[i][j] = G[i][j] + 7;",
      "G[0][0]");
  row("flattened", "void f(int n, int m, int ld, double *A)",
      both + "A[i * ld + j] = A[i * ld + j] + 7;", "A[0][0]");
  row("negative offsets", "void f(int n, long *A)", one + "A[-i - 9000] = A[i] + 7;", "A[-9000]");
  row("row pointers", "void f(int n, int m, double **A, short **B)",
      both + "A[i][j] = B[j][i] + 7;", "A[0][0]");
  row("array of structs", "struct P { char c; double x; float v; };\nvoid f(int n, struct P *p)",
      one + "p[i].x = p[i].v * p[i].c + 7;", "p.x[0]");
  row("size and data behind a pointer", "struct G { int n; double *u; };\nvoid f(struct G *g)",
      "for (int i = 0; i < g->n; i++) g->u[i] = g->u[i] + 7;", "u[0]");
  row("scalar result", "double f(int n, const double *x)",
      "double s = 0;\n" + one + "s = s * x[i] + 7;\nreturn s;", "s is");
  row("bytes", "void f(int n, unsigned char *A, const _Bool *B)", one + "A[i] = B[i] + 7;", "A[0]");
  row("long double and complex", "void f(int n, long double *A, double _Complex *Z)",
      one + "{ A[i] = A[i] / 3; Z[i] = Z[i] * A[i] + 7; }", "Z[0]");
  row("index array", "void f(int n, int m, const int at[n], double A[m], const double *x)",
      one + "A[at[i]] += x[at[i]] + 7;", "A[");
  row("integer division", "void f(int n, int *A, const int *B)", one + "A[i] = A[i] / B[i] + 7;",
      "A[0]");
  row("types within the function", "void f(int n, void *data)",
      "typedef double row[n];\ntypedef float real;\nstruct P { real x[2]; } *p = data;\n" + one +
          "p[i].x[1] = (real)i / 3 + 7;",
      "p.x[0][1]");
  row("macro within the function", "void f(int n, double *a)",
      "#define A(i) a[2 * (i)]\n" + one + "A(i) = A(i) + 7;\n#undef A", "a[0]");
}

void RunningTest::everyShapeOfDataIsCompared() {
  QFETCH(QString, code);
  QFETCH(QString, named);
  const auto input = loadText("shape.c", code.toStdString());
  const Measurement right = run(input);
  QVERIFY2(right.verified, right.verification.c_str());
  const Measurement wrong = run(misread(input, "7", "8"));
  QVERIFY(!wrong.verified);
  ESPALIER_CONTAINS(wrong.verification, named);
}

void RunningTest::unchangedLoopsGetNoRestrict() {
  const auto input = load({sourcePath("samples/matmul.c").toStdString()});
  Engine engine(input, 0);
  const BuildPlan plan(*input, engine.state({}), {});
  const auto promises = [&](const Steps& steps) {
    return plan.codeOf(engine.state(steps)).file.text().find("restrict") != std::string::npos;
  };
  QVERIFY(!promises({}));
  QVERIFY(promises({"interchange j k"}));
}

void RunningTest::timesBothVersions_data() {
  QTest::addColumn<bool>("gcc");
  QTest::newRow("clang") << false;
  QTest::newRow("gcc") << true;
}

void RunningTest::timesBothVersions() {
  QFETCH(bool, gcc);
  const Measurement result = run(loadSample("matmul.c"), "interchange j k; parallel i",
                                 {.sizes = {{"n", 100}},
                                  .compiler = gcc ? Compiler::Gcc : Compiler::Clang,
                                  .threads = 2,
                                  .seconds = 0.1});
  QVERIFY2(result.verified, result.verification.c_str());
  QCOMPARE(result.threads, 2);
  ESPALIER_CONTAINS(result.machine, gcc ? "gcc" : "clang");
  QVERIFY(result.original.runs >= 3);
  QCOMPARE(result.transformed.runs, result.original.runs);
  QCOMPARE(result.speedup, result.original.median / result.transformed.median);
  QVERIFY(result.speedupLow < result.speedup && result.speedup < result.speedupHigh);
  QCOMPARE(result.original.gflops * result.original.median, 2 * 100 * 100 * 100 / 1e9);
  // The innermost of the band's three loops is vectorised, inside a parallel loop too.
  QVERIFY(std::ranges::any_of(result.remarks, [](const Remark& remark) {
    return remark.vectorised && remark.loop.ends_with(":2");
  }));
}

void RunningTest::buildsAreCached() {
  const auto builds = [&] {
    return QDir(home_.path("cache/espalier/builds")).entryList({"*.record"}).size();
  };
  const auto input = oneStatement("A[i] = 5 * A[i];");
  const auto before = builds();
  run(input);
  const auto after = builds();
  QVERIFY(after > before);
  RunSettings larger = quick;
  larger.sizes = {{"n", 77}};
  QCOMPARE(run(input, {}, larger).sizes, larger.sizes);
  QCOMPARE(builds(), after);
}

void RunningTest::runsAfterItsFilesAreGone() {
  const QString folder = "it's a \"folder\"/";
  home_.write(folder + "include/real.h", "typedef float real;\n");
  home_.write(folder + "scale.h", "#include <real.h>\n#define SCALE(x) (3 * (x))\n");
  const QString file = home_.write(folder + "src/k.c", "\xEF\xBB\xBF#include \"../scale.h\"\r\n"
                                                       "void missing(void);\r\n"
                                                       "void f(int n, real *A) { // caf\xE9\r\n"
                                                       "  for (int i = 0; i < n; i++)\r\n"
                                                       "    A[i] = SCALE(A[i]);\r\n}\r\n"
                                                       "int main(void) { missing(); }\r\n");
  const auto input = load(
      {.path = file.toStdString(), .flags = {"-I", home_.path(folder + "include").toStdString()}});
  QVERIFY(QDir(home_.path(folder)).removeRecursively());
  QVERIFY(run(input, "reverse i").verified);
}

void RunningTest::headerOfTheRunsFlagsIsReadAgain() {
  const auto input =
      misread(loadText("k.c", "void f(int n, double *A) { for (int i = 0; i < n; i++) A[i] = 7; }"),
              "7", "SEVEN");
  RunSettings settings = quick;
  settings.flags = {"-include", home_.write("seven.h", "#define SEVEN 7\n").toStdString()};
  QVERIFY(run(input, {}, settings).verified);
  home_.write("seven.h", "#define SEVEN 8\n");
  ESPALIER_CONTAINS(run(input, {}, settings).verification, "is 7 after the original code, but 8");
}

void RunningTest::forcedIllegalStateShowsAMismatch_data() {
  QTest::addColumn<QString>("loop");
  QTest::addColumn<QString>("step");
  QTest::addColumn<QString>("message");
  QTest::newRow("at one size only") << "for (int i = 0; i < 2; i++) A[i + n] = A[i + 1000] + 1;"
                                    << "reverse i" << "after the transformed code at n = ";
  QTest::newRow("a race") << "for (int i = 0; i < 2; i++) A[n] = A[n] / 2 + i;" << "parallel i"
                          << "after the original code, but";
}

void RunningTest::forcedIllegalStateShowsAMismatch() {
  QFETCH(QString, loop);
  QFETCH(QString, step);
  QFETCH(QString, message);
  const Measurement result =
      run(loadText("k.c", "void f(int n, double *A) {\n" + loop.toStdString() + "\n}\n"), step);
  QVERIFY(!result.verified);
  ESPALIER_CONTAINS(result.verification, message);
}

void RunningTest::wrongModelIsCaught_data() {
  QTest::addColumn<QString>("slip");
  QTest::addColumn<QString>("message");
  QTest::newRow("value")
      << "8" << "A[0] is 7 after the original code, but 8 after the transformed code at n = 1.";
  QTest::newRow("last bit") << "7.000000000000001" << "but 7.0000000000000009 after";
  QTest::newRow("past the end") << "(&A[i])[1] = 7" << "writes outside the bounds of A";
  QTest::newRow("before the start") << "(&A[i])[-1] = 7" << "writes outside the bounds of A";
  QTest::newRow("at a size that is not timed") << "7 + (n == 2)" << "at n = 2.";
}

void RunningTest::wrongModelIsCaught() {
  QFETCH(QString, slip);
  QFETCH(QString, message);
  const auto input =
      loadText("k.c", "void f(int n, double *A) { for (int i = 0; i < n; i++) A[i] = 7; }");
  const Measurement result = run(misread(input, "7", slip));
  QVERIFY(!result.verified);
  ESPALIER_CONTAINS(result.verification, message);
}

/// Under -ffast-math, __FINITE_MATH_ONLY__ is 1 in the timed builds and 0 in the strict ones.
void RunningTest::wrongTimedBuildIsCaught() {
  const auto input =
      loadText("k.c", "void f(int n, double *A) { for (int i = 0; i < n; i++) A[i] = 7; }");
  RunSettings settings = quick;
  settings.flags = {"-O1", "-ffast-math"};
  const Measurement wrong = run(misread(input, "7", "7 + __FINITE_MATH_ONLY__"), {}, settings);
  QVERIFY(!wrong.verified);
  QCOMPARE(asText(wrong.verification),
           "A[0] is 7 after the original code, but 8 after the transformed code at n = 1, when it "
           "is built as it is timed, with -O1 -ffast-math.");
  QVERIFY(run(misread(input, "7", "7 + 1e-12 * __FINITE_MATH_ONLY__"), {}, settings).verified);
}

void RunningTest::timedBuildIsNotBlamedForTheOriginalsRounding() {
  const auto input = loadText("k.c", "static const int error = __FINITE_MATH_ONLY__;\n"
                                     "static inline int rounded(int x) { return x + error; }\n"
                                     "void f(int n, double *A) {\n"
                                     "  for (int i = 0; i < n; i++) A[i] = 7 + rounded(i);\n}\n");
  RunSettings settings = quick;
  settings.flags = {"-O1", "-ffast-math"};
  const Measurement alike = run(input, {}, settings);
  QVERIFY2(alike.verified, alike.verification.c_str());
  QCOMPARE(notesOf(alike), "");
  const Measurement apart = run(misread(input, "7", "7 + error"), {}, settings);
  QVERIFY2(apart.verified, apart.verification.c_str());
  ESPALIER_CONTAINS(notesOf(apart), "timed build could not be compared");

  // The original is just within the tolerance, and the transformed code just outside it.
  const auto close =
      loadText("k.c", "static const int error = __FINITE_MATH_ONLY__;\n"
                      "void f(int n, double *A) {\n"
                      "  for (int i = 0; i < n; i++) A[i] = 1 + 8e-10 * error;\n}\n");
  QVERIFY(run(misread(close, "8e-10", "12e-10"), {}, settings).verified);
}

void RunningTest::reorderedSumGetsATolerance() {
  const auto input = loadSample("matmul.c");
  QVERIFY(!run(input, "reverse k").verified);
  const Measurement result = run(input, "reassociate S0; reverse k");
  QVERIFY2(result.verified, result.verification.c_str());
  ESPALIER_CONTAINS(result.verification, "within 1e-09");
}

void RunningTest::nansAreNoVerification() {
  const Measurement result = run(oneStatement("A[i] = sqrt(-1 - A[i] * A[i]);"));
  QVERIFY(!result.verified);
  ESPALIER_CONTAINS(result.verification, "23 of the original's 23 results are NaN");
}

void RunningTest::nothingIsNoVerification() {
  RunSettings settings = quick;
  settings.sizes = {{"n", 1}};
  const Measurement result = run(loadSample("skewed.c"), {}, settings);
  QVERIFY(!result.verified);
  ESPALIER_CONTAINS(result.verification, "Nothing was compared");
}

void RunningTest::contentsCanBeSet() {
  const auto input = oneStatement("A[i] = sqrt(A[i] - 100);");
  QVERIFY(!run(input).verified);
  RunSettings settings = quick;
  settings.contents = {{"A", "100 + pow(i + n, 2)"}};
  QVERIFY(run(input, {}, settings).verified);
  settings.contents = {{"A", "i +"}};
  ESPALIER_CONTAINS(messageOf<RunError>([&] { run(input, {}, settings); }), "contents of A:1:");
  settings.contents = {{"B", "1"}};
  ESPALIER_CONTAINS(messageOf<Error>([&] { run(input, {}, settings); }), "there are: A");
}

void RunningTest::unsuitableDataIsReplaced() {
  const QString notes = notesOf(run(loadSample("cholesky.c")));
  ESPALIER_CONTAINS(notes, "diagonally dominant");
  QVERIFY(!notes.contains("NaN"));
}

void RunningTest::sizesAreChosen_data() {
  QTest::addColumn<QString>("code");
  QTest::addColumn<QString>("sizes");
  const QString loops = "for (int i = 0; i < n; i++) for (int j = 0; j < m; j++) A[i][j] = 1;";
  QTest::newRow("from the file's call")
      << "void f(int n, int m, double A[n][m]) {" + loops +
             "}\nint main(void) { static double A[12][34]; f(12, 34, A); }"
      << "m = 34, n = 12";
  QTest::newRow("within declared bounds")
      << "double A[30][40];\nvoid f(int n, int m) {" + loops + "}" << "m = 40, n = 30";
  QTest::newRow("from the amount of work")
      << "void f(int n, double *A) { for (int i = 0; i < n; i++) for (int j = 0; j < 2 * n; j++) "
         "A[i] += j; }"
      << "n = 10000";
  QTest::newRow("not from a call that does nothing")
      << "void f(int n, double *A) { for (int i = 0; i < n; i++) for (int j = 0; j < 2 * n; j++) "
         "A[i] += j; }\nint main(void) { f(0, 0); }"
      << "n = 10000";
}

void RunningTest::sizesAreChosen() {
  QFETCH(QString, code);
  QFETCH(QString, sizes);
  Engine engine(loadText("k.c", code.toStdString()), 0);
  QCOMPARE(asText(toString(proposeSizes(engine, {}))), sizes);
}

void RunningTest::impossibleSizesAreRefused_data() {
  QTest::addColumn<QString>("name");
  QTest::addColumn<long>("value");
  QTest::addColumn<QString>("message");
  QTest::newRow("past memory") << "m" << 2000000000L << "of memory";
  QTest::newRow("past a bound") << "n" << 9001L << "declared end of A";
  QTest::newRow("against an assumption") << "n" << 3L << "assumption";
  QTest::newRow("past its type") << "m" << 3000000000L << "m is of type int";
  QTest::newRow("unknown") << "q" << 1L << "there is no parameter q";
}

void RunningTest::impossibleSizesAreRefused() {
  QFETCH(QString, name);
  QFETCH(long, value);
  QFETCH(QString, message);
  const auto input =
      loadText("k.c", "void f(int n, int m, double A[9000][m]) { for (int i = 0; i < n; "
                      "i++) for (int j = 0; j < m; j++) A[i][j] = 1; }");
  RunSettings settings = quick;
  settings.sizes = {{"n", 9000}};
  settings.sizes[name.toStdString()] = value;
  ESPALIER_CONTAINS(messageOf<Error>([&] { run(input, "assume n >= 4", settings); }), message);
}

void RunningTest::failuresAreReported_data() {
  QTest::addColumn<QString>("body");
  QTest::addColumn<QString>("message");
  QTest::newRow("crash") << "A[i] = *(volatile double *)0;"
                         << "the original code crashed (Segmentation fault)";
  QTest::newRow("hang") << "for (;;) ((volatile double *)A)[i] = 1;" << "it hangs";
  QTest::newRow("overrun") << "A[i] = (A + 1)[i] = 1;"
                           << "the original code writes outside the bounds of A";
  QTest::newRow("no build") << "A[i] = undeclared;" << "does not build";
}

void RunningTest::failuresAreReported() {
  QFETCH(QString, body);
  QFETCH(QString, message);
  RunSettings settings = quick;
  settings.patience = message.contains("hangs") ? 0.5 : 0;
  ESPALIER_CONTAINS(
      messageOf<RunError>([&] { run(oneStatement(body.toStdString()), {}, settings); }), message);
}

void RunningTest::cancelStopsAHungKernel() {
  Engine engine(oneStatement("for (;;) ((volatile double *)A)[i] = 2;"), 0);
  RunSettings settings = quick;
  settings.patience = 600;
  for (const char* stage : {"Building", "Verifying"}) {
    const Cancel cancel;
    std::jthread canceller;
    const Progress progress = [&](const std::string& activity, double) {
      if (activity == stage)
        canceller = std::jthread([&] {
          std::this_thread::sleep_for(std::chrono::milliseconds(30));
          cancel.request();
        });
    };
    QVERIFY_THROWS_EXCEPTION(Cancelled, measureState(engine, {}, settings, progress, cancel));
  }
}

void RunningTest::benchOutlivesACandidateThatIsTooSlow() {
  Engine engine(oneStatement("A[i] += 3;"), 0);
  Engine hanging(oneStatement("for (;;) ((volatile double *)A)[i] = 3;"), 0);
  const State original = engine.state({});
  Bench bench({engine.input(),
               original,
               original.program,
               {.sizes = {{"n", 99}}, .flags = {"-O1"}, .seconds = 0}});
  QVERIFY(!bench.quickTime(hanging.state({}), 3, 0.05));
  const State reversed = engine.state({"reverse i"});
  QVERIFY(bench.quickTime(reversed, 3, 60).value_or(0) > 0);
  QVERIFY(bench.measure(reversed, {}).verified);
}

void RunningTest::commandReportsByExitCodeAndJson() {
  const auto command = [](const QStringList& more) {
    return runEspalier(QStringList{"run", sourcePath("samples/skewed.c"), "--json", "--cflags",
                                   "-O1", "--seconds", "0", "--param", "n=20"} +
                       more);
  };
  const Finished good = command({"-e", "reverse j"});
  QCOMPARE(good.exit, 0);
  QVERIFY(good.json().at("verified") == true);
  QVERIFY(good.json().at("original").at("median_s") > 0);
  QCOMPARE(command({"-e", "interchange i j"}).exit, 1);
  const Finished wrong = command({"-e", "interchange i j", "--force"});
  QCOMPARE(wrong.exit, 3);
  QVERIFY(wrong.json().at("verified") == false);
  ESPALIER_CONTAINS(wrong.err, "A[2][0] is");
  const Finished unbuilt = command({"--init", "A=i +"});
  QCOMPARE(unbuilt.exit, 3);
  QVERIFY(unbuilt.json().at("verified") == false);
  QCOMPARE(command({"--param", "n=2000000"}).exit, 2);
}

QTEST_GUILESS_MAIN(RunningTest)
#include "running_test.moc"
