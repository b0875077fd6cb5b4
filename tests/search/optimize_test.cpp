#include "core/engine/running.h"
#include "core/search/optimize.h"
#include "core/search/planner/cost.h"
#include "core/search/planner/planner.h"
#include "tests/support/cli.h"
#include "tests/support/kernel.h"
#include "tests/support/kernels.h"
#include "tests/support/stepper.h"

#include <QTest>
#include <fmt/ranges.h>

using namespace espalier;
using namespace espalier::test;

class OptimizeTest : public QObject {
  Q_OBJECT

private Q_SLOTS:
  void eachKindOfNestGetsItsStepsAndComputesTheSame_data();
  void eachKindOfNestGetsItsStepsAndComputesTheSame();
  void itSaysWhyItExpectsNoGain();
  void itReassociatesOnlyWhenAllowed();
  void itPlansForTheTargetsSizesAndVectors();
  void anotherAnswerGivesAnotherPlan();
  void itRefusesAnIllegalState();
  void anEmptyPlanLeavesTheFileAsItIs();
  void theModelRanksOrdersAsTheyRun();
  void itLeavesAloneWhatCompilersVectorize();
  void itLeavesTheFieldsOfStructsToCompilers();
  void itSaysThatTheFilesOwnCallWouldMissThePlan();
  void aProductWithTooManyOperandsGetsNoRegisterTile();
  void aPlanIsGuardedByTheSizesForWhichItPays();
  void itTakesNoPlanThatItsGuardWouldOutweigh();
  void shortInnerLoopsLeaveTheLanesToALongOne();
  void loadsUnderAConditionGetNoLanes();
  void aDilatedWindowPassesItsGuard();
  void aRecurrenceKeepsTheStatementsBesideIt();
  void threadsTakeALoopOfSeveralBlocks();
};

namespace {

constexpr const char* elimination = R"(void f(int n, double M[n][n]) {
  for (int p = 0; p < n; p++)
    for (int r = p + 1; r < n; r++) {
      M[r][p] /= M[p][p];
      for (int c = p + 1; c < n; c++)
        M[r][c] -= M[r][p] * M[p][c];
    }
})";

constexpr const char* gram = R"(void f(int n, double G[n][n], double X[n][n]) {
  for (int a = 0; a < n; a++)
    for (int b = a; b < n; b++)
      for (int s = 0; s < n; s++)
        G[a][b] += X[s][a] * X[s][b];
})";

constexpr const char* blur = R"(void f(int m, int n, double U[n][n], double V[n][n]) {
  for (int t = 0; t < m; t++) {
    for (int y = 1; y < n - 1; y++)
      for (int x = 1; x < n - 1; x++)
        V[y][x] = (U[y - 1][x] + U[y + 1][x] + U[y][x - 1] + U[y][x + 1]) / 4;
    for (int y = 1; y < n - 1; y++)
      for (int x = 1; x < n - 1; x++)
        U[y][x] = V[y][x];
  }
})";

constexpr const char* columnSums = R"(void f(int n, double A[n][n], double total[n]) {
  for (int c = 0; c < n; c++) {
    double s = 0;
    for (int r = 0; r < n; r++)
      s += A[r][c];
    total[c] = s;
  }
})";

constexpr const char* transpose = R"(void f(int n, double A[n][n], double B[n][n]) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      B[i][j] = A[j][i];
})";

constexpr const char* closure = R"(void f(int n, int R[n][n]) {
  for (int via = 0; via < n; via++)
    for (int a = 0; a < n; a++)
      for (int b = 0; b < n; b++)
        R[a][b] = R[a][b] | (R[a][via] & R[via][b]);
})";

constexpr const char* chainOrder = R"(void f(int n, int cost[n][n], int w[n]) {
  for (int a = n - 2; a >= 0; a--)
    for (int b = a + 1; b < n; b++) {
      cost[a][b] = cost[a][b - 1] + w[b];
      for (int c = a; c < b; c++)
        cost[a][b] = cost[a][b] < cost[a][c] + cost[c + 1][b] ? cost[a][b]
                                                              : cost[a][c] + cost[c + 1][b];
    }
})";

constexpr const char* projections = R"(void f(int n, double A[n][n], double R[n][n]) {
  for (int k = 0; k < n; k++)
    for (int j = k + 1; j < n; j++) {
      R[k][j] = 0;
      for (int i = 0; i < n; i++)
        R[k][j] += A[i][k] * A[i][j] * 0.01;
      for (int i = 0; i < n; i++)
        A[i][j] -= A[i][k] * R[k][j];
    }
})";

constexpr const char* total = R"(double f(int n, double s, double x[n]) {
  for (int i = 0; i < n; i++)
    s += x[i];
  return s;
})";

const char* const filter = R"(void f(int n, int m, const float *x, const float *h, float *y) {
  for (int i = 0; i < n; i++) {
    float sum = 0;
    for (int k = 0; k < m; k++)
      if (i >= k)
        sum += h[k] * x[i - k];
    y[i] = sum;
  }
})";

const char* const distances =
    R"(void f(int n, int m, float point[n][m], float centre[m][m], float *least) {
  for (int p = 0; p < n; p++) {
    float best = 1e30f;
    for (int c = 0; c < m; c++) {
      float far = 0;
      for (int d = 0; d < m; d++)
        far += (point[p][d] - centre[c][d]) * (point[p][d] - centre[c][d]);
      if (far < best)
        best = far;
    }
    least[p] = best;
  }
})";

const char* const recurrences = R"(void f(int n, int m, double a[m][m][n]) {
  double carry[m];
  for (int y = 0; y < m; y++)
    for (int x = 0; x < n; x++) {
      carry[0] = a[0][y][x];
      for (int z = 1; z < m; z++)
        carry[z] = carry[z - 1] / 2 + a[z][y][x];
      for (int z = m - 2; z >= 0; z--)
        a[z][y][x] = carry[z] - a[z + 1][y][x] / 2;
    }
})";

const char* const pipeline = R"(void free(void *), *malloc(unsigned long);
void f(int n, float in[n][n], float out[n][n]) {
  float (*across)[n] = malloc(sizeof(float[n][n]));
  for (int y = 0; y < n; y++)
    for (int x = 0; x < n; x++)
      across[y][x] = in[y][x] * 3;
  for (int v = 1; v < n - 1; v++)
    for (int u = 0; u < n; u++)
      out[v][u] = across[v - 1][u] + across[v + 1][u];
  free(across);
})";

const char* const clamped = R"(void f(int n, const float *in, float *out) {
  for (int x = 0; x < n; x++)
    out[x] = in[x > 0 ? x - 1 : 0] + in[x];
})";

const char* const exchanged = R"(void f(int m, int n, double *u, double *next) {
  for (int t = 0; t < m; t++) {
    for (int y = 1; y < n - 1; y++)
      for (int x = 1; x < n - 1; x++)
        next[y * n + x] = (u[(y - 1) * n + x] + u[(y + 1) * n + x] + u[y * n + x + 1]) / 4;
    double *old = u;
    u = next;
    next = old;
  }
})";

const char* const periodic = R"(void f(int n, float a[n][n], float b[n][n]) {
  for (int y = 0; y < n; y++)
    for (int x = 0; x < n; x++)
      b[y][x] = a[(y + 1) % n][x] - a[y][(x + n - 1) % n];
})";

const char* const erosion = R"(void f(int n, int in[n][n], int out[n][n]) {
  for (int y = 0; y < n; y++)
    for (int x = 0; x < n; x++) {
      int sum = 0;
      for (int d = -1; d <= 1; d++)
        sum += in[y][x + d < 0 ? 0 : x + d > n - 1 ? n - 1 : x + d];
      out[y][x] = sum;
    }
})";

const char* const padded = R"(void f(int n, int m, float in[m][n], float out[m][n]) {
  for (int y = 0; y < m; y++)
    for (int c = 0; c < n; c++) {
      float sum = 0;
      for (int d = -2; d <= 2; d++)
        if (y + d >= 0 && y + d < m)
          sum += in[y + d][c];
      out[y][c] = sum;
    }
})";

const char* const scaled =
    R"(void f(int n, double s, double C[n][n], double A[n][n], double B[n][n]) {
  for (int i = 0; i < n; i++)
    for (int k = 0; k < n; k++)
      for (int j = 0; j < n; j++)
        C[i][j] += s * A[i][k] * B[k][j];
})";

const char* const ramp = R"(void f(long n, float *a) {
  for (long i = 0; i < n; i++)
    a[i] += (int)(3 * i + 1);
})";

const char* const otherPairs = R"(void f(int n, const float *x, const float *q, float *force) {
  for (int i = 0; i < n; i++) {
    float sum = 0;
    for (int j = 0; j < n; j++) {
      if (j == i)
        continue;
      float gap = x[j] - x[i];
      if (gap * gap > 2)
        continue;
      float weight = q[j] / (1 + gap * gap);
      sum += weight * gap;
    }
    force[i] = sum;
  }
})";

const char* const channels = R"(void f(int m, int n, float signal[m][n]) {
  for (int c = 0; c < m; c++) {
    float state = 0;
    for (int t = 0; t < n; t++) {
      float out = signal[c][t] / 4 + state;
      state = signal[c][t] / 2 - out / 2;
      signal[c][t] = out;
    }
  }
})";

const char* const window = R"(void f(int n, unsigned char in[n][n], unsigned char out[n][n]) {
  for (int y = 1; y < n - 1; y++)
    for (int x = 1; x < n - 1; x++) {
      unsigned char low = 255;
      for (int v = y - 1; v <= y + 1; v++)
        for (int u = x > 1 ? x - 2 : 0; u <= x + 1; u++)
          low = in[v][u] < low ? in[v][u] : low;
      out[y][x] = low;
    }
})";

const char* const dilated =
    R"(void f(int m, int n, int gap, const float *w, const float *in, float *out) {
  for (int o = 0; o < m; o++)
    for (int t = 0; t < n; t++) {
      float sum = 0;
      for (int c = 0; c < m; c++)
        for (int k = 0; k < 3; k++)
          if (t - k * gap >= 0)
            sum += w[(o * m + c) * 3 + k] * in[c * n + t - k * gap];
      out[o * n + t] = in[o * n + t] + sum;
    }
})";

const char* const network = R"(void f(int m, int n, float W[n][n], float state[n], float next[n]) {
  for (int t = 0; t < m; t++) {
    for (int i = 0; i < n; i++) {
      float sum = 0;
      for (int j = 0; j < n; j++)
        sum += W[i][j] * state[j];
      next[i] = sum / (1 + sum * sum);
    }
    for (int u = 0; u < n; u++)
      state[u] = next[u];
  }
})";

const char* const squares = R"(void f(int n, float A[n][n], float x[n], float *restrict total) {
  for (int c = 0; c < n; c++) {
    float sum = 0;
    for (int r = 0; r < n; r++) {
      float gap = A[r][c] - x[r];
      sum += gap * gap;
    }
    *total += sum * sum;
  }
})";

const char* const lengths = R"(float sqrtf(float);
void f(int n, float tau, float *x, float *y) {
  for (int i = 0; i < n; i++) {
    float rate = tau / 3;
    y[i] = rate * sqrtf(x[i] * x[i] + 1);
  }
})";

/// The same on every machine.
planner::Goal goalFor(int threads) {
  return {.target = {.threads = threads, .vectorBytes = 32}, .sizes = {{"m", 100}, {"n", 1200}}};
}

QString planned(Stepper& kernel, const planner::Goal& goal, const planner::Answers& answers = {}) {
  planner::Choices choices(answers);
  const Steps steps =
      toStrings(planner::Planner(kernel.engine().state({}), goal).plan(choices).steps);
  return QString::fromStdString(fmt::format("{}", fmt::join(steps, "; ")));
}

} // namespace

void OptimizeTest::eachKindOfNestGetsItsStepsAndComputesTheSame_data() {
  QTest::addColumn<QString>("source");
  QTest::addColumn<int>("threads");
  QTest::addColumn<QString>("step");
  QTest::addColumn<QString>("code");
  QTest::newRow("product") << kernels::product << 2 << "parallel j_tile"
                           << "A block of C stays in registers";
  QTest::newRow("triangular product") << gram << 1 << "pack X" << "G_held_";
  QTest::newRow("elimination") << elimination << 1 << "detach S1" << "M_held_";
  QTest::newRow("stencil") << blur << 2 << "wavefront t_tile" << "omp parallel for";
  QTest::newRow("columns") << columnSums << 1 << "hold c" << "s_c0 += *(";
  QTest::newRow("row sums") << kernels::localSum << 1 << "hold i 4" << "A[i + lane][j]";
  QTest::newRow("transposition") << transpose << 1 << "tile i 32 32" << "j_tile += 32";
  QTest::newRow("pivots") << closure << 2 << "detach S0 a > via" << "_u *)&R[a][b] =";
  QTest::newRow("dynamic programme") << chainOrder << 1 << "pack cost" << "cost_pack[";
  QTest::newRow("strips") << projections << 1 << "tile j 32" << "A_pack[";
  QTest::newRow("filter") << filter << 2 << "split-edges i; hold i" << "sum_i1 += h_for_i1 *";
  QTest::newRow("distances") << distances << 1 << "pack point p d p; vectorize"
                             << "_u *)&point_pack[";
  QTest::newRow("recurrences") << recurrences << 1 << "privatize carry x" << "carry_own_x0[";
  QTest::newRow("pipeline") << pipeline << 1 << "shift v 1; fuse y v; fold across y"
                            << "across_window[y % 4][x]";
  QTest::newRow("clamps") << clamped << 1 << "split-edges x; vectorize x" << "_u *)&in[x - 1]";
  QTest::newRow("exchanged buffers") << exchanged << 1 << "skew y t 1" << "t_tile += 32";
  QTest::newRow("wrap-arounds") << periodic << 1 << "split-edges" << "_u *)&a[y][";
  QTest::newRow("clamped window") << erosion << 1 << "split-edges x; hold" << "_u *)&in[y][";
  QTest::newRow("padded window") << padded << 1 << "hold c" << "_u *)&in[";
  QTest::newRow("factor") << scaled << 1 << "hoist-into A_pack" << "C_held_";
  QTest::newRow("all other pairs") << otherPairs << 1 << "hold i 8" << "j_until";
  QTest::newRow("recurrences along rows") << channels << 1 << "hold c 8" << "signal[c + lane][t]";
  QTest::newRow("moving window") << window << 1 << "skew u x -1" << "_u *)&in[";
  QTest::newRow("recurrent layer") << network << 1 << "pack W t j i" << "_u *)&W_pack[";
  QTest::newRow("sum of sums") << squares << 1 << "distribute c" << "_u *)&A[r][c";
  QTest::newRow("a scalar first") << lengths << 1 << "vectorize i" << "_sqrt(";
  QTest::newRow("counter") << ramp << 1 << "vectorize i" << "lane, 3 * lane)";
}

void OptimizeTest::eachKindOfNestGetsItsStepsAndComputesTheSame() {
  QFETCH(QString, source);
  QFETCH(int, threads);
  QFETCH(QString, step);
  QFETCH(QString, code);
  Stepper kernel(source);
  planner::Goal goal = goalFor(threads);
  goal.cautious = false;
  const QString steps = planned(kernel, goal);
  QVERIFY2(steps.contains(step), qPrintable(steps));
  QCOMPARE(kernel.take(steps), "legal");
  QVERIFY2(kernel.code().contains(code), qPrintable(kernel.code()));
  Sizes sizes = {{"n", 131}};
  if (source.contains("int m"))
    sizes["m"] = 37;
  const Measurement measured =
      measureState(kernel.engine(), kernel.steps(),
                   {.sizes = sizes, .flags = {"-O1"}, .threads = threads, .verifyOnly = true});
  QVERIFY2(measured.verified, measured.verification.c_str());
}

void OptimizeTest::itSaysWhyItExpectsNoGain() {
  const Plan plan = Stepper(total).engine().plan({}, "optimize");
  QVERIFY(plan.steps.empty());
  const QString notes = QString::fromStdString(fmt::format("{}", plan.notes));
  QVERIFY2(notes.contains("No gain is expected") &&
               notes.contains("the step reassociate S0 would allow"),
           qPrintable(notes));
}

void OptimizeTest::itReassociatesOnlyWhenAllowed() {
  Stepper kernel(total);
  planner::Goal goal = goalFor(1);
  QCOMPARE(planned(kernel, goal), "");
  goal.reassociate = true;
  QCOMPARE(planned(kernel, goal), "reassociate S0; vectorize i");
}

void OptimizeTest::itPlansForTheTargetsSizesAndVectors() {
  const auto optimized = [](const char* source, const Target& target) {
    Stepper kernel(source);
    return QString::fromStdString(fmt::format(
        "{}", fmt::join(toStrings(optimize(kernel.engine().state({}), target).steps), "; ")));
  };
  // Two matrices of 100 x 100 doubles fit in the cache.
  QCOMPARE(optimized(transpose, {}), "tile i 32 32");
  QCOMPARE(optimized(transpose, {.sizes = {{"n", 100}}}), "");
  // Sixteen registers hold 4 rows of 3 vectors, of 2 or of 4 doubles.
  ESPALIER_CONTAINS(optimized(kernels::product, {.vectorBytes = 16}), "i 4 6;");
  ESPALIER_CONTAINS(optimized(kernels::product, {.vectorBytes = 32}), "i 4 12;");
}

void OptimizeTest::anotherAnswerGivesAnotherPlan() {
  Stepper kernel(transpose);
  QCOMPARE(planned(kernel, goalFor(1), {{"square tile", 64}}), "tile i 64 64");
  // The third rule for a nest of depth two is that for sweeps.
  Stepper sums(columnSums);
  ESPALIER_CONTAINS(planned(sums, goalFor(1), {{"rule 2 S1:c", 3}}), "sink c");
}

void OptimizeTest::itRefusesAnIllegalState() {
  const QString outcome = Stepper(kernels::diagonal).take("interchange i j; optimize");
  QVERIFY2(outcome.contains("while the order is illegal"), qPrintable(outcome));
}

void OptimizeTest::theModelRanksOrdersAsTheyRun() {
  Stepper kernel(scaled);
  const planner::Goal goal = goalFor(1);
  const auto cycles = [&](const Steps& steps) {
    return planner::estimate({kernel.engine().state(steps), goal.sizes}, goal.target).cycles;
  };
  const double alongRows = cycles({});
  QVERIFY(cycles({"interchange k j"}) > 2 * alongRows);
  QVERIFY(cycles({"interchange i j"}) > 2 * alongRows);
  QVERIFY(cycles({"tile i 64 64 256"}) < alongRows);
}

void OptimizeTest::itLeavesAloneWhatCompilersVectorize() {
  // Each statement can run for several iterations at once, so two loops would only load twice.
  Stepper forward(R"(void f(int n, float *a, float *b, float *c) {
  for (int i = 0; i < 40 * n; i++) {
    a[i + 1] = b[i] + c[i];
    a[i] = b[i] - c[i];
  }
})");
  QCOMPARE(planned(forward, goalFor(1)), "");
}

void OptimizeTest::itLeavesTheFieldsOfStructsToCompilers() {
  Stepper kernel(R"(struct pixel { unsigned char r, g, b; };
void f(int n, struct pixel *restrict p, unsigned char *restrict grey) {
  for (int i = 0; i < n; i++)
    grey[i] = (77 * p[i].r + 150 * p[i].g + 29 * p[i].b) / 255;
})");
  QCOMPARE(planned(kernel, goalFor(1)), "");
}

void OptimizeTest::itSaysThatTheFilesOwnCallWouldMissThePlan() {
  const QString source = R"(void f(int n, int step, float *a) {
  for (int j = 0; j < n; j++)
    for (int i = 0; i < n; i++)
      a[i * step + j] *= 2;
}
void g(float *a) { f(2000, STEP, a); })";
  const auto notesFor = [&](const char* step) {
    Stepper kernel(QString(source).replace("STEP", step));
    return asText(fmt::format("{}", kernel.engine().plan({}, "optimize").notes));
  };
  ESPALIER_CONTAINS(notesFor("1000"), "would still run the original loops");
  QVERIFY(!notesFor("2000").contains("original loops"));
}

void OptimizeTest::aProductWithTooManyOperandsGetsNoRegisterTile() {
  std::string arrays;
  std::string terms;
  for (int at = 0; at < 16; ++at) {
    arrays += fmt::format("double B{}[999][999];\n", at);
    terms += fmt::format(" + B{}[k][j]", at);
  }
  Stepper wide(asText(arrays +
                      "double A[999][999], C[999][999];\nvoid f(void) {\n"
                      "  for (int i = 0; i < 999; i++) for (int j = 0; j < 999; j++)\n"
                      "    for (int k = 0; k < 999; k++) C[i][j] += A[i][k] * (1" +
                      terms + ");\n}"));
  QVERIFY(!planned(wide, goalFor(1)).contains("isolate"));
}

void OptimizeTest::aPlanIsGuardedByTheSizesForWhichItPays() {
  Stepper kernel(scaled);
  const QString steps = planned(kernel, goalFor(2));
  QVERIFY2(steps.section("; ", -1).startsWith("assume n >= "), qPrintable(steps));
  planner::Goal small = goalFor(2);
  small.sizes["n"] = 3;
  const QString few = planned(kernel, small);
  QVERIFY2(!few.contains("pack") && !few.contains("parallel"), qPrintable(few));
}

void OptimizeTest::itTakesNoPlanThatItsGuardWouldOutweigh() {
  const QString source = R"(void f(int n, int *at, float *Q x, float *Q y, float *Q z) {
  for (int i = 0; i < n; i++)
    y[i] = x[at[i]];
  for (int i = 0; i < n; i++)
    z[i] += y[i];
})";
  const auto planFor = [](const QString& text) {
    return Stepper(text).engine().plan({}, "optimize", goalFor(1).target);
  };
  const Plan doubtful = planFor(QString(source).remove("Q "));
  QVERIFY(doubtful.steps.empty());
  ESPALIER_CONTAINS(doubtful.notes.front(), "to find out whether arrays overlap");
  const Plan rows = planFor(R"(void f(int n, double ***u, double ***r) {
  for (int k = 0; k < n; k++)
    for (int j = 0; j < n; j++)
      for (int i = 0; i < 32; i++)
        u[k][j][i] += 1 / (r[k][j][i] * r[k][j][i] + 2) / (r[k][j][i] + 3) / 7;
})");
  QVERIFY(rows.steps.empty());
  ESPALIER_CONTAINS(rows.notes.front(), "to find out whether arrays overlap");
  const Plan apart =
      planFor(QString(source).replace("Q", "restrict").replace("int *", "int *restrict "));
  QVERIFY(!asText(fmt::format("{}", apart.notes)).contains("overlap"));
}

void OptimizeTest::anEmptyPlanLeavesTheFileAsItIs() {
  const Scratch scratch;
  const Finished exported = runEspalier({"export", scratch.write("total.c", total), "-e",
                                         "optimize", "--format", "source", "-o", "-"});
  QCOMPARE(exported.out, total);
}

void OptimizeTest::shortInnerLoopsLeaveTheLanesToALongOne() {
  Stepper cells(R"(double pow(double, double);
void f(int n, double q[3][n + 1], double *p) {
  double mean[3];
  for (int i = 0; i < n; i++) {
    for (int v = 0; v < 3; v++)
      mean[v] = q[v][i] / 3 + q[v][i + 1] / 7;
    p[i] = pow(mean[0], 1.4) + mean[1] / mean[2] / (1 + mean[0] / mean[1]);
  }
})");
  QCOMPARE(planned(cells, goalFor(1)).section("; assume", 0, 0), "privatize mean i; vectorize i");
  Stepper unrolled(R"(void f(int n, float w[n][n], float x[n][4], float y[4][n]) {
  for (int i = 0; i < n; i++) {
    float sum[4];
    for (int c = 0; c < 4; c++)
      sum[c] = 0;
    for (int j = 0; j < n; j++)
      for (int c = 0; c < 4; c++)
        sum[c] += w[j][i] * x[j][c];
    for (int c = 0; c < 4; c++)
      y[c][i] = sum[c];
  }
})");
  ESPALIER_CONTAINS(planned(unrolled, goalFor(1)).toStdString(), "hold i");
}

void OptimizeTest::loadsUnderAConditionGetNoLanes() {
  Stepper pooling(R"(void f(int n, int size, int step, int width, float *in, float *out) {
  for (int j = 0; j < n; j++) {
    float most = 0;
    for (int m = 0; m < size; m++) {
      int inside = j * step + m < width;
      float value = inside ? in[2 * j + m] : 0;
      most = value > most ? value : most;
    }
    out[j] = most;
  }
})");
  QVERIFY(!planned(pooling, goalFor(1)).contains("hold"));
}

void OptimizeTest::aDilatedWindowPassesItsGuard() {
  Stepper kernel(dilated);
  const QString steps = planned(kernel, goalFor(1));
  ESPALIER_CONTAINS(steps.toStdString(), "hold t");
  QCOMPARE(kernel.take(steps), "legal");
  const Measurement measured = measureState(
      kernel.engine(), kernel.steps(),
      {.sizes = {{"m", 9}, {"n", 131}, {"gap", 4}}, .flags = {"-O1"}, .verifyOnly = true});
  QVERIFY2(measured.verified, measured.verification.c_str());
}

void OptimizeTest::aRecurrenceKeepsTheStatementsBesideIt() {
  Stepper kernel(R"(void f(int n, float *a, float *b, float *c, float *e) {
  for (int i = 1; i < n; i++) {
    a[i] += b[i] * c[i];
    e[i] = e[i - 1] * e[i - 1];
  }
})");
  QCOMPARE(planned(kernel, goalFor(1)), "");
}

void OptimizeTest::threadsTakeALoopOfSeveralBlocks() {
  Stepper kernel(R"(void f(int n, int *start, int *at, double x[][32], double y[][32]) {
  for (int v = 0; v < 32; v++)
    for (int i = 0; i < n; i++) {
      double sum = 0;
      for (int e = start[i]; e < start[i + 1]; e++)
        sum += x[at[e]][v];
      y[i][v] = sum;
    }
})");
  const QString steps = planned(kernel, goalFor(2));
  QVERIFY2(steps.contains("parallel i") && steps.contains("hold v"), qPrintable(steps));
}

QTEST_GUILESS_MAIN(OptimizeTest)
#include "optimize_test.moc"
