// Loops that are written in explicit vectors keep the source's bits, errno and exception flags,
// with each compiler and at each width.

#include "core/publish/exporting.h"
#include "tests/export/branching_loops.h"
#include "tests/support/cli.h"
#include "tests/support/kernel.h"

#include <QTest>
#include <fmt/format.h>

using namespace espalier;
using namespace espalier::test;

class VectorsTest : public QObject {
  Q_OBJECT
private Q_SLOTS:
  void initTestCase();
  void codeHasTheShapeThatTheStepsAskFor();
  void resultsKeepTheirBits_data();
  void resultsKeepTheirBits();
  void exportsCompileForOtherProcessors_data();
  void exportsCompileForOtherProcessors();
  void edgesAreRefusedWhereThereAreNone();
  void noTestOfAnExportIsAlwaysTrue();

private:
  std::string exported(const QString& processor);

  std::string source_;
  std::shared_ptr<const Input> input_;
};

namespace {

struct Case {
  std::string loops;
  const char* steps;
  const char* code; ///< A part of the result, for 32-byte vectors.
};

/// Each is the body of a function of n and m, float x and y, double d, int k, and bytes in and out.
const std::vector<Case> chosenCases = {
    {"for (int i = 0; i < n; i++) y[i] = 2 * x[i + 1] - y[i] / 3;", "vectorize i",
     "*(espalier_f32x8_u *)&y[i] = 2 * *(const espalier_f32x8_u *)&x[i + 1]"},
    {"for (int i = n - 1; i >= 0; i--) y[i] += x[i] * i;", "vectorize i", "&y[i - 7] +="},
    {"for (int i = 0; i < n; i++) y[i] = x[i] > 0 ? x[i] : -0.0f;", "vectorize i",
     "ESPALIER_SELECT("},
    {"for (int i = 0; i < n; i++) y[i] = x[i] != 0 && y[i] / x[i] > 1 ? 1 / x[i] : y[i];",
     "hold i 16", "espalier_f32x8"},
    {"for (int i = 0; i < n; i++) d[i] = x[k[i] & 31] * 0.1;", "vectorize i",
     "ESPALIER_EACH(espalier_f32x4, lane, x[k[i + lane] & 31])"},
    {"for (int i = 0; i < n; i++) out[i] = (in[i] + in[i + 1] * x[0] * x[0] / 99) / 3;",
     "vectorize i", "ESPALIER_WIDEN(espalier_i32x8, espalier_u16x8, "},
    {"for (int i = 0; i < n; i++) y[i] = sqrtf(x[i]);", "vectorize i", "espalier_f32x8_sqrt("},
    {"for (int i = 0; i < n; i++) d[i] = x[i] < 0 ? 0 : sqrt(x[i]);", "vectorize i",
     "espalier_f64x4_sqrt("},
    {"for (int i = 0; i < n; i++) if (x[i] > 0) y[i] = x[i];", "hold i 8", "ESPALIER_STORE_WHERE("},
    {"for (int i = 0; i < n; i++) if (x[i] > 0) out[i] = in[i];", "vectorize i",
     "#pragma omp simd"},
    {"for (int i = 0; i < n; i++) k[0] += in[i] > 99;", "vectorize i", "[lane];"},
    {"for (int i = 0; i < n; i++) y[2 * i] = x[i] + 1;", "vectorize i", "y[2 * (i + lane)] ="},
    {"for (int i = 0; i < n; i++) { float s = 0; for (int j = 0; j < m; j++) if (i >= j) "
     "s += x[j] * x[i - j]; y[i] = s; }",
     "split-edges i; hold i 16", "s_i1 += x_for_i1 * *(const espalier_f32x8_u *)&x[i + 8 - j];"},
    {"for (int i = 0; i < n; i++) { float s = 0; for (int j = 0; j <= i; j++) s += x[j]; "
     "y[i] = s; }",
     "vectorize i", "s_i0[lane] += x[j];"},
    {"for (int i = 0; i < n; i++) { float best = 9; int at = 0; for (int j = 0; j < m; j++) { "
     "float gap = x[i] - y[j]; if (gap < best) { best = gap; at = j; } } k[i] = at; }",
     "vectorize i", "at_i0 = ESPALIER_SELECT("},
    {"for (int i = 0; i < m; i++) for (int j = 0; j < n; j++) for (int p = 0; p < 3; p++) { "
     "y[i * n + j] += x[i + p] * x[j + p]; d[i * n + j] -= x[j] * p; }",
     "hold i 2; hold j 8", "y_held_j1_i1 +="},
    {"for (int i = 0; i < n; i++) { float row[4]; for (int j = 0; j < 4; j++) row[j] = x[i + j]; "
     "for (int j = 0; j < 4; j++) y[i] -= row[3 - j] * j; }",
     "vectorize i", "espalier_f32x8 row_i0[4];"},
    {"for (int i = 0; i < n; i++) y[i] = x[i > 0 ? i - 1 : 0] + x[i < n - 1 ? i + 1 : i];",
     "split-edges i; vectorize i", "_u *)&x[i - 1]"},
    {"for (int i = 0; i < n; i++) { long double s = 0; for (int j = 0; j < m; j++) s += x[i + j]; "
     "d[i] = s; }",
     "hold i 3", "s_i2 += x[i + 2 + j];"},
    {"for (int i = 0; i < n; i++) y[i] = k[0] ? x[i] : 2;", "vectorize i",
     "k_for_i1 ? (espalier_f32x8)"},
    {"for (int i = 0; i < n; i++) y[i] = x[i] * 3;", "vectorize i; parallel i", "i += 8"},
    {"for (int i = 0; i < n; i++) y[i] = fmaxf(fabsf(x[i]), y[i]) - fminf(x[i], 1);", "vectorize i",
     "& 2147483647"},
    {"for (int i = 0; i < n; i++) k[i] = in[i] > 9 ? abs(in[i] - 100) : 0;", "vectorize i",
     ">> 31"},
    {"for (int i = 0; i < n; i++) d[i] += x[i];", "vectorize i", "ESPALIER_TO_DOUBLE("},
    {"for (int i = 0; i < n; i++) out[i] = (in[i] - 200) * in[i + 1] + (m ^ (signed char)in[i]);",
     "vectorize i", "*(espalier_u8x32_u *)&out[i] ="},
    {"for (int i = 0; i < n; i++) { const float *p = &x[i + 1]; y[i] = p[-1] + p[1]; }",
     "vectorize i", "*(const espalier_f32x8_u *)&(&x[i + 1])[1]"},
    {"for (int i = 0; i < n; i++) y[i] = ramp(x[i] - 1) * ramp(k[i]);", "vectorize i",
     "ESPALIER_SELECT("},
    {"for (int i = 0; i < n; i++) y[i] = 2 * ramp(x[i] - 1);", "reverse i", "2 * ramp(x[i] - 1);"},
    {"for (int i = 0; i < n; i++) d[i] = fmax(d[i], 1);", "vectorize i", "&d[i] + (double)1"},
    {"for (int i = 0; i < n; i++) y[i] = k[i] > 99 ? x[i - 1 + (m > 0)] : 0;", "vectorize i",
     "ESPALIER_LOAD_WHERE("},
    {"for (int i = 0; i < n; i++) out[i] = in[i] < in[i + 1] ? in[i] : in[i + 1];", "vectorize i",
     "ESPALIER_SELECT(espalier_u8x32"},
    {"for (int i = 0; i < n; i++) { float s = 0; for (int j = 0; j < n; j++) { if (j == i) "
     "continue; "
     "float gap = x[j] - x[i]; if (gap > 1) continue; float w = 1 / (3 + gap * gap); s += w * "
     "y[j]; } d[i] = s; }",
     "hold i 8", "ESPALIER_ANY("},
    {"for (int i = 0; i < n; i++) { float s = 0; for (int j = 0; j < 4; j++) { int at = i - j * m; "
     "if (at < 0) continue; s += x[at]; } y[i] = s; }",
     "hold i 16", "if (!(i - j * m < 0) && !(i + 15 - j * m < 0))"},
    {"for (int i = 0; i < n; i++) { struct pair p = pairs[i % 4]; y[i] = p.re * x[i] - p.im; }",
     "vectorize i", "espalier_f32x8 p_re_i0"},
    {"for (int i = 0; i < n; i++) { if (x[i] > 1) y[2 * i] = 1 / x[i]; else y[2 * i] = y[2 * i + "
     "1] = 0; }",
     "hold i 8", "[lane])\n"},
    {"for (int r = 0; r < m; r++) for (int i = 0; i < n; i++) { float s = 0; "
     "for (int j = r; j < i + 2 * r; j++) s += x[j]; y[r * n + i] = s; }",
     "hold r 2; hold i 16", "j_until_for_r"},
    {"int most = -7; for (int i = 0; i < n; i++) if (k[i] - in[i + 1] > most) most = k[i] - in[i + "
     "1]; d[0] = most;",
     "hold i 16", "most = ESPALIER_MAX(most, most_i1[lane]);"},
    {"for (int i = 0; i < n; i++) out[0] = in[i + 1] < out[0] ? in[i + 1] : out[0];", "vectorize i",
     "ESPALIER_MIN("},
};

/// Those, and random ones. ESPALIER_SEED chooses others.
const std::vector<Case> cases = [] {
  constexpr int randomCases = 16;
  std::vector<Case> all = chosenCases;
  BranchingLoops loops(qEnvironmentVariableIntValue("ESPALIER_SEED"));
  for (int at = 0; at < randomCases; ++at)
    all.push_back({loops.next(), at % 2 == 0 ? "hold i 16" : "vectorize i", "for ("});
  return all;
}();

constexpr double patience = 100; ///< Seconds, for builds with sanitizers.
constexpr const char* parameters = "(int n, int m, const float *x, float *y, double *d, int *k, "
                                   "const unsigned char *in, unsigned char *out)";

constexpr const char* driver = R"(
#include <errno.h>
#include <fenv.h>
#include <stdio.h>
static struct { float x[512], y[512]; double d[512]; int k[512]; unsigned char in[512], out[512]; } v;
int main(void) {
  for (unsigned f = 0; f < sizeof all / sizeof *all; f++)
    for (int n = -1; n < 72; n += 1 + n / 8) {
      for (int e = 0; e < 512; e++) {
        v.x[e] = (e * 37 % 23 - (n % 2 ? 0 : 9)) / 7.0f;
        v.d[e] = v.y[e] = (e * 11 % 19 - 8) / 3.0f;
        v.in[e] = v.out[e] = v.k[e] = e * 29 % 251;
      }
      errno = 0;
      feclearexcept(FE_ALL_EXCEPT);
      all[f](n, 5, v.x, v.y, v.d, v.k, v.in, v.out);
      const int error = errno, flags = fetestexcept(FE_INVALID | FE_DIVBYZERO | FE_OVERFLOW);
      unsigned long digest = 0;
      for (unsigned at = 0; at < sizeof v; at++)
        digest = digest * 1000003 + ((unsigned char *)&v)[at];
      printf("k%u, n = %d: %lx, errno %d, flags %d\n", f, n, digest, error, FLAGS ? flags : 0);
    }
}
)";

Finished buildAndRun(const QString& compiler, const QStringList& flags, const std::string& text) {
  std::string list;
  for (std::size_t at = 0; at < cases.size(); ++at)
    list += fmt::format("k{}, ", at);
  const Scratch scratch;
  const QString file = scratch.write(
      "all.c", QByteArray::fromStdString(fmt::format("{}static void (*const all[]){} = {{{}}};\n{}",
                                                     text, parameters, list, driver)));
  // Only gcc promises to raise no exception that the source does not.
  const Finished built =
      runProgram(compiler, QStringList{file, compiler == "gcc" ? "-DFLAGS=1" : "-DFLAGS=0", "-Wall",
                                       "-Wextra", "-Wno-unused-parameter", "-Werror",
                                       "-ffp-contract=off", "-lm", "-o", scratch.path("all")} +
                               flags);
  return built.exit == 0 ? runProgram(scratch.path("all"), {}) : built;
}

} // namespace

void VectorsTest::initTestCase() {
  source_ = "float sqrtf(float), fabsf(float), fmaxf(float, float), fminf(float, float);\n"
            "double sqrt(double);\nint abs(int);\n"
            "struct pair { float re, im; } pairs[4] = {{1, 2}, {3, 4}, {5, 6}, {7, 8}};\n"
            "static double fmax(double a, double b) { return a + b; }\n"
            "static float ramp(float v) { if (v < 0) return 0; return v / 2; }\n";
  for (int at = 0; const Case& one : cases)
    source_ += fmt::format("void k{}{} {{\n  {}\n}}\n", at++, parameters, one.loops);
  input_ = loadText("kernels.c", source_);
  QCOMPARE(input_->file.regions.size(), cases.size());
}

std::string VectorsTest::exported(const QString& processor) {
  ExportRequest request{.format = "source", .settings = {.flags = {processor.toStdString()}}};
  for (int at = 1; at < std::ssize(cases); ++at)
    request.otherRegions[at] = stepsOf(cases[at].steps);
  Engine first(input_, 0, patience);
  return exportText(first, stepsOf(cases.front().steps), request);
}

void VectorsTest::codeHasTheShapeThatTheStepsAskFor() {
  for (int at = 0; const Case& one : cases) {
    Engine engine(input_, at++, patience);
    ESPALIER_CONTAINS(engine.code(stepsOf(one.steps), {}, {.flags = {"-mavx2"}}).text(), one.code);
  }
}

void VectorsTest::resultsKeepTheirBits_data() {
  QTest::addColumn<QString>("compiler");
  QTest::addColumn<QString>("processor");
  QTest::addColumn<QStringList>("flags");
  QTest::newRow("gcc, SSE2") << "gcc" << "-msse2"
                             << QStringList{"-O0", "-fopenmp", "-fsanitize=address,undefined",
                                            "-fno-sanitize-recover=all"};
  QTest::newRow("gcc, AVX2") << "gcc" << "-mavx2" << QStringList{"-O2"};
  QTest::newRow("gcc, AVX-512") << "gcc" << "-mavx512bw"
                                << QStringList{"-O1", "-fsanitize=address"};
  QTest::newRow("clang, AVX2") << "clang-" ESPALIER_LLVM_VERSION << "-mavx2" << QStringList{"-O2"};
}

void VectorsTest::resultsKeepTheirBits() {
  QFETCH(QString, compiler);
  QFETCH(QString, processor);
  QFETCH(QStringList, flags);
  if (processor == "-mavx2" && !__builtin_cpu_supports("avx2"))
    QSKIP("this processor has no AVX2");
  if (processor == "-mavx512bw" && !__builtin_cpu_supports("avx512bw"))
    QSKIP("this processor has no AVX-512");
  const Finished expected = buildAndRun(compiler, {"-O0"}, source_);
  QVERIFY2(expected.exit == 0, qPrintable(expected.err));
  const Finished found = buildAndRun(compiler, flags << processor, exported(processor));
  QVERIFY2(found.exit == 0, qPrintable(found.err));
  QCOMPARE(found.out.split('\n'), expected.out.split('\n'));
}

void VectorsTest::exportsCompileForOtherProcessors_data() {
  QTest::addColumn<QStringList>("command");
  QTest::newRow("gcc, AVX-512") << QStringList{"gcc", "-mavx512f"};
  QTest::newRow("gcc, narrower than planned") << QStringList{"gcc"};
  QTest::newRow("clang, AArch64") << QStringList{"clang-" ESPALIER_LLVM_VERSION,
                                                 "--target=aarch64-linux-gnu"};
}

void VectorsTest::exportsCompileForOtherProcessors() {
  QFETCH(QStringList, command);
  static const std::string text = exported("-mavx512f");
  ESPALIER_CONTAINS(text, "espalier_f32x16");
  const Scratch scratch;
  const Finished built = runProgram(
      command.front(), command.mid(1) << "-c" << "-Wall" << "-Werror" << "-o" << scratch.path("k.o")
                                      << scratch.write("k.c", QByteArray::fromStdString(text)));
  QVERIFY2(built.exit == 0, qPrintable(built.err));
}

void VectorsTest::edgesAreRefusedWhereThereAreNone() {
  for (const int plainOrTriangular : {0, 13})
    ESPALIER_CONTAINS(messageOf<NotApplicable>(
                          [&] { Engine(input_, plainOrTriangular).apply({}, "split-edges i"); }),
                      "cannot split the edges off i");
}

void VectorsTest::noTestOfAnExportIsAlwaysTrue() {
  Engine engine(loadText("product.c", R"(
    void k(int n, double C[restrict n][n], double A[restrict n][n], double B[restrict n][n]) {
      for (int i = 0; i < n; i++) for (int j = 0; j < n; j++) for (int p = 0; p < n; p++)
        C[i][j] += A[i][p] * B[p][j];
    })"),
                0);
  const QString text = QString::fromStdString(
      exportText(engine, stepsOf("tile i 4 8; permute p i j; isolate i_tile"),
                 {.format = "source", .settings = {.flags = {"-mavx2"}}}));
  QVERIFY2(text.contains("stays in registers"), qPrintable(text));
  QCOMPARE(text.count("if (n >= 1)"), 1);
  QVERIFY2(text.contains("const long i = i_tile;") && !text.contains("i < i_tile + 1;"),
           qPrintable(text));
}

QTEST_GUILESS_MAIN(VectorsTest)
#include "vectors_test.moc"
