// The steps that rewrite or repeat statements. Their exports keep the source's bits at every size.

#include "core/publish/exporting.h"
#include "tests/support/cli.h"
#include "tests/support/kernel.h"
#include "tests/support/stepper.h"

#include <QTest>
#include <fmt/format.h>

using namespace espalier;
using namespace espalier::test;

class RewritingTest : public QObject {
  Q_OBJECT
private Q_SLOTS:
  void initTestCase();
  void codeHasTheShapeThatTheStepsAskFor_data();
  void codeHasTheShapeThatTheStepsAskFor();
  void exportsKeepTheSourcesBits();
  void aStepThatWouldChangeResultsIsRefused_data();
  void aStepThatWouldChangeResultsIsRefused();
  void versionsAreChosenOnceOutsideTheLoops();

private:
  std::string source_;
  std::shared_ptr<const Input> input_;
};

namespace {

struct Case {
  std::string loops;
  const char* steps;
  const char* text; ///< A part of the code, or of the refusal.
};

constexpr const char* parameters =
    "(int n, int m, float a, const float *x, float *y, int *k, float A[][40], float B[][40])";

/// Loops over the rows and columns of an image, from `first` on.
std::string image(const std::string& body, int first = 0) {
  return fmt::format("for (int i = {0}; i < n; i++) for (int j = {0}; j < m; j++) {1} ", first,
                     body);
}

const std::string blur = "float t[40][40]; " + image("t[i][j] = A[i][j] * 3 + j;") +
                         image("B[i][j] = t[i - 1][j] - t[i][j - 1];", 1);
const std::string sums =
    "float t[40][40]; " +
    image("{ float s = 0; for (int p = 0; p < 3; p++) s += x[i + j + p]; t[i][j] = s; }") +
    image("B[i][j] = t[i - 1][j] / t[i][j];", 1);
const std::string product = image("for (int p = 0; p < n; p++) B[i][j] += a * A[i][p] * x[p + j];");

const std::vector<Case> cases = {
    {"for (int i = 0; i < n; i++) y[i] = x[(i + 1) % n] - x[(i + n - 1) % n];",
     "split-edges i; vectorize i", "_u *)&x[i - 1]"},
    {"for (int i = 0; i < n; i++) y[(i + 2) % n] = x[((i - 3) % n + n) % n];",
     "split-edges i; parallel i", "y[i + 2] = x[i - 3];"},
    {image("{ int c = 0; for (int v = -1; v < 2; v++) for (int u = -1; u < 2; u++) "
           "c += k[(i + v + n) % n * m + (j + u + m) % m]; B[i][j] = c; }"),
     "split-edges j; split-edges i", "k[(i + v) * m + (j + u)]"},
    {image("{ int right = (j + 1) % m; B[i][j] = A[i][right] * right; }"), "split-edges j",
     "A[i][j + 1]"},
    {"for (unsigned long i = 0; i < 32; i++) y[i] = x[(i + 31) % 32] + x[(i + 1) & 31];",
     "split-edges i", "x[i + 1]"},
    {"for (unsigned i = 0; i < (unsigned)m; i++) y[i] = x[(i + 1) % m];", "split-edges i",
     "i + 1];"},
    {"for (int i = 0; i < n; i++) y[i] = x[i > 0 ? i - 1 : 0] + x[(i + 1) % n];", "split-edges i",
     "y[i] = x[i - 1] + x[i + 1];"},
    {blur, "inline t", "(A[i - 1][j] * 3 + j) -"},
    {"unsigned char t[40]; for (int i = 0; i < n; i++) t[i] = k[i] * 77; "
     "for (int i = 0; i < n; i++) y[i] = t[n - 1 - i];",
     "inline t", "(unsigned char)(k["},
    {"float t[40]; for (int i = 0; i < n; i++) t[i] = x[i] * a; "
     "for (int i = 0; i < n; i++) y[i] += i > 0 ? t[i - 1] : t[i] + 1;",
     "inline t", "a * 1) + 1"},
    {"for (int i = 0; i < n; i++) y[i] = x[k[i] & 7]; for (int i = 0; i < n; i++) A[0][i] = y[i];",
     "inline y", "A[0][i] = x[k[i] & 7];"},
    {"float t[40]; " + image("{ t[j] = A[i][j] + 1; if (j > 0) B[i][j] = t[j - 1]; }"), "inline t",
     "B[i][j] = A[i][j - 1] + 1;"},
    {blur, "tile S1:i 4 8; compute-at t j_tile; parallel i_tile", "float t_tile[5][9];"},
    {sums, "tile S3:i 8; compute-at t i_tile; parallel i_tile", "t_tile[9]["},
    {sums, "compute-at t S3:j", "float t_tile[2];"},
    {sums, "tile S3:i 8; compute-at t i_tile; fuse S0:i S3:i; fold t_tile i", "t_tile_window[2]["},
    {"float t[40]; for (int i = 0; i < n; i++) { t[i] = 0; for (int p = 0; p < m; p++) "
     "t[i] += A[i][p]; } for (int j = 1; j < n; j++) y[j] = t[j] - t[j - 1];",
     "tile j 4; compute-at t j_tile", "float t_tile[5];"},
    {blur, "specialize / n >= 8 and m > 4; fuse S0:i S1:i; fold t i", "t_window"},
    {product, "tile i 4 4; isolate i_tile; specialize j n > 9; pack x S0:i", "x_pack"},
    {"for (int i = 0; i < n; i++) for (int c = 0; c < 3; c++) y[3 * i + c] = x[3 * i + c] * a;",
     "collapse i; vectorize c", "_u *)&y[i_new] ="},
    {image("B[i][j] = A[j][i];"), "parallel i; collapse i", "collapse(2)"},
    {blur, "tile S1:j 4; collapse j_tile", "for ("},
    {product, "interchange j p; hoist-invariants j", "B[i][j] += invariant * x[p + j];"},
    {image(
         "B[i][j] = (j > 2 ? k[0] / (n - 1 - i + (m > 3)) : 1) + A[i][j] * (a + x[i]) + sqrtf(a);"),
     "hoist-invariants j", "= sqrtf(a);"},
    {product, "pack A j; hoist-into A_pack", "] = a * A[i]["},
    {product, "interchange j p; tile i 4 8; pack A i; transpose A_pack; pad A_pack 1",
     "float A_pack[8][5]"},
    {"for (int i = 0; i < n; i++) if (k[i] > 9) y[i] = x[i]; else y[i] = -x[i];", "pack x i",
     "-x_pack[i]"},
    {"for (long i = 0; i < (n < 5 ? n : 5); i++) for (int j = m - 1; j >= 0; j--) { "
     "A[i][j] = B[i][j] / 3; if (B[i][j] > A[i][j]) A[i][j] = B[i][j]; }",
     "unroll j 2; hoist j_tile", "for ("},
    {"for (int i = 0; i < n; i++) k[99] += i % 2 ? 2000000000 : -2000000000;",
     "detach S0 i % 2 = 1; distribute i", "(unsigned"},
};

const std::vector<Case> refusals = {
    {"float t[40]; for (int i = 0; i < n; i++) t[i] = y[i]; "
     "for (int i = 1; i < n; i++) y[i] = t[i - 1];",
     "inline t", "S0 reads y, which S1 changes before S1 needs the result"},
    {"for (int i = 1; i < n; i++) y[i] = a; for (int i = 0; i < n; i++) A[0][i] = y[i];",
     "inline y", "S1 may read a value of it from before the region"},
    {sums, "inline t", "S2 reads s, which S0 changes"},
    {"float t[40]; for (int i = 0; i < n; i++) t[i] = sqrtf(x[i]); "
     "for (int i = 1; i < n; i++) y[i] = t[i];",
     "inline t", "a call in S0 may set errno"},
    {"float t; for (int i = 0; i < n; i++) { float s = x[i]; t = s; "
     "for (int j = 0; j < n; j++) { float s = x[j]; y[j] = t + s; } }",
     "inline t", "s means one thing in S1 and another in S3"},
    {"float t[40]; for (int i = 0; i < n; i++) t[i] = i ? t[i - 1] + x[i] : 0; "
     "for (int j = 0; j < n; j++) y[j] = t[j];",
     "compute-at t j", "its elements are computed from each other"},
    {"float t[40]; for (int i = 0; i < n; i++) t[i] = y[i]; "
     "for (int j = 1; j < n; j++) y[j] = t[j - 1];",
     "tile j 4; compute-at t j_tile", "S0 reads y, which S1 changes"},
    {"for (int i = 1; i < n; i++) y[i] = a; for (int j = 0; j < n; j++) A[0][j] = y[j];",
     "compute-at y j", "S1 may read an element of it that the nests before do not write"},
    {"for (int i = 0; i < n; i++) y[i] = x[i % 8];", "split-edges i", "cannot split the edges"},
    {product, "specialize i n >= 0", "that always holds"},
    {"for (int i = 0; i < n; i++) for (int j = 0; j < m; j++) y[i] += x[j];", "collapse i",
     "only for threads"},
    {"for (int i = 0; i < n; i++) y[i] = y[0] * a + (x[i] > 0 ? k[0] / m : 1);",
     "hoist-invariants i", "each of its operations depends on the loop"},
    {image("B[i][j] = a * x[j] + x[j];"), "pack x i; hoist-into x_pack",
     "not all in one expression"},
    {product, "transpose A", "it is the source's own"},
    {"for (int i = 0; i < n; i++) y[i] = k[i] ? x[i] : x[i + 1];", "pack x i",
     "only under a condition"},
};

constexpr const char* heading = "float sqrtf(float);\n";

constexpr const char* driver = R"(
#include <stdio.h>
static struct { float x[128], y[128], A[40][40], B[40][40]; int k[1600]; } v;
int main(void) {
  for (unsigned f = 0; f < sizeof all / sizeof *all; f++)
    for (int n = -1; n < 40; n += 1 + n / 3)
      for (int m = 0; m < 40; m += 1 + m / 2) {
        for (int e = 0; e < 1600; e++) {
          v.x[e % 128] = v.A[e / 40][e % 40] = (e * 37 % 23 + 1) / 7.0f;
          v.y[e % 128] = v.B[e / 40][e % 40] = (e * 11 % 19 - 8) / 3.0f;
          v.k[e] = e * 29 % 251;
        }
        all[f](n, m, 1.7f, v.x, v.y, v.k, v.A, v.B);
        unsigned long digest = 0;
        for (unsigned at = 0; at < sizeof v / sizeof(int); at++)
          digest = digest * 1000003 + ((unsigned *)&v)[at];
        printf("k%u, n = %d, m = %d: %lx\n", f, n, m, digest);
      }
}
)";

std::string functionOf(const Case& one, int number) {
  return fmt::format("void k{}{} {{\n  {}\n}}\n", number, parameters, one.loops);
}

Finished buildAndRun(const std::string& text, const QStringList& flags) {
  const Scratch scratch;
  const QString file = scratch.write("all.c", QByteArray::fromStdString(text + driver));
  const Finished built = runProgram(
      "gcc", QStringList{file, "-Wall", "-Werror", "-Wno-misleading-indentation", "-fopenmp",
                         "-ffp-contract=off", "-lm", "-o", scratch.path("all")} +
                 flags);
  return built.exit == 0 ? runProgram(scratch.path("all"), {}) : built;
}

void addRows(const std::vector<Case>& list) {
  QTest::addColumn<int>("at");
  for (int at = 0; const Case& one : list) {
    QTest::addRow("%d: %s", at, one.steps) << at;
    ++at;
  }
}

} // namespace

void RewritingTest::initTestCase() {
  qputenv("OMP_NUM_THREADS", "3");
  qputenv("OMP_WAIT_POLICY", "passive");
  source_ = heading;
  std::string names;
  for (int at = 0; const Case& one : cases) {
    source_ += functionOf(one, at);
    names += fmt::format("k{}, ", at++);
  }
  source_ += fmt::format("void (*const all[]){} = {{{}}};\n", parameters, names);
  input_ = loadText("kernels.c", source_);
  QCOMPARE(input_->file.regions.size(), cases.size());
}

void RewritingTest::codeHasTheShapeThatTheStepsAskFor_data() {
  addRows(cases);
}

void RewritingTest::codeHasTheShapeThatTheStepsAskFor() {
  QFETCH(int, at);
  Engine engine(input_, at);
  const Steps steps = stepsOf(cases[at].steps);
  try {
    QVERIFY2(engine.verdict(steps).kind == Verdict::Kind::Legal,
             engine.verdict(steps).reason.c_str());
    ESPALIER_CONTAINS(engine.code(steps, {}, {.flags = {}}).text(), cases[at].text);
  } catch (const Error& error) {
    QFAIL(error.what());
  }
}

void RewritingTest::exportsKeepTheSourcesBits() {
  ExportRequest request{.format = "source", .settings = {.flags = {}}};
  for (int at = 1; at < std::ssize(cases); ++at)
    request.otherRegions[at] = stepsOf(cases[at].steps);
  Engine first(input_, 0, 60);
  const Finished expected = buildAndRun(source_, {});
  QVERIFY2(expected.exit == 0, qPrintable(expected.err));
  const Finished found = buildAndRun(exportText(first, stepsOf(cases.front().steps), request),
                                     {"-fsanitize=address,undefined", "-fno-sanitize-recover=all"});
  QVERIFY2(found.exit == 0, qPrintable(found.err));
  QCOMPARE(found.out.split('\n'), expected.out.split('\n'));
}

void RewritingTest::aStepThatWouldChangeResultsIsRefused_data() {
  addRows(refusals);
}

void RewritingTest::aStepThatWouldChangeResultsIsRefused() {
  QFETCH(int, at);
  const QString outcome = Stepper(QString::fromStdString(heading + functionOf(refusals[at], 0)))
                              .take(refusals[at].steps);
  QVERIFY2(outcome.startsWith("inapplicable") && outcome.contains(refusals[at].text),
           qPrintable(outcome));
}

void RewritingTest::versionsAreChosenOnceOutsideTheLoops() {
  Stepper kernel(QString::fromStdString(functionOf({product}, 0)));
  QCOMPARE(kernel.take("specialize p n >= 16 and m >= 8; tile i 8; interchange j_2 p_2"), "legal");
  QCOMPARE(kernel.outline(), "i_tile { i { j { p { S0 } } } } i_2 { p_2 { j_2 { S0_2 } } }");
  QVERIFY2(kernel.code().startsWith("if (n >= 16 && m >= 8)"), qPrintable(kernel.code()));
  QVERIFY2(kernel.code().count("if (") == 1 && kernel.code().count("for (") == 7,
           qPrintable(kernel.code()));
}

QTEST_GUILESS_MAIN(RewritingTest)
#include "rewriting_test.moc"
