#include "tests/support/cli.h"
#include "tests/support/kernel.h"

#include <QDir>
#include <QTest>

using namespace espalier::test;

class IrExportsTest : public QObject {
  Q_OBJECT
private Q_SLOTS:
  void moduleComputesTheSame_data();
  void moduleComputesTheSame();
  void moduleRunsTheNewOrder();
  void compiledSourceCanStillBeInlined();
  void pollyImportsTheSchedule_data();
  void pollyImportsTheSchedule();
  void jscopNamesAStepThatItCannotHold();
  void formatsNeedIr();
};

namespace {

/// Calls each kernel on arrays that are apart, that overlap and that are empty, and prints a
/// digest.
const QByteArray program = R"(#include <stdio.h>
#define KERNEL __attribute__((noinline))
KERNEL void product(int n, double C[n][n], double A[n][n], double B[n][n]) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      for (int k = 0; k < n; k++)
        C[i][j] += A[i][k] * B[k][j];
}
KERNEL double total(int n, double *a) {
  double s = 1;
  int i;
  for (i = 0; i < n; i++)
    s = 0.5 * s + a[i];
  return s * i;
}
struct Grid { int n; struct Grid *inner; int *cells; };
KERNEL void fill(struct Grid *g) {
  for (int i = 0; i < g->n; i++)
    g->inner->cells[i] = 2 * i + 1;
}
KERNEL void sweep(int n, double A[][20]) {
  for (int i = n - 2; i >= 0; i--)
    for (int j = 1; j < n; j++)
      A[i][j] = 0.3 * A[i + 1][j] + A[i][j - 1];
}
__attribute__((noinline, weak)) void pause_here(void) {}
KERNEL void twice(int n, double A[restrict n][n], double *restrict b) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      A[j][i] *= 2;
  pause_here();
  for (int k = 0; k < n; k++)
    b[k] += A[0][k];
}
double data[1200];
int cells[20];
int main(void) {
  for (int i = 0; i < 1200; i++)
    data[i] = i * 37 % 101 / 300.0;
  product(11, (void *)data, (void *)(data + 400), (void *)(data + 800));
  product(9, (void *)data, (void *)(data + 3), (void *)(data + 800));
  sweep(17, (void *)(data + 400));
  twice(7, (void *)data, data + 100);
  printf("%a %a\n", total(1200, data), total(0, 0));
  struct Grid inner = {0, 0, cells}, outer = {13, &inner, 0}, empty = {0, 0, 0};
  fill(&outer);
  fill(&empty);
  inner.cells = &outer.n; /* the first write ends the loop */
  fill(&outer);
  unsigned long digest = outer.n + (outer.inner == &inner);
  for (int i = 0; i < 1200; i++)
    digest = 31 * digest + ((unsigned char *)data)[8 * i] + cells[i % 20];
  printf("%lu\n", digest);
}
)";

class Project {
public:
  explicit Project(const QString& level) {
    runProgram("clang-" ESPALIER_LLVM_VERSION, {level, "-g", "-S", "-emit-llvm",
                                                scratch.write("program.c", program), "-o", module});
  }

  Finished exported(const QString& function, const QString& steps, const QStringList& more) const {
    QStringList arguments = {"export", module, "--function", function};
    for (const std::string& step : stepsOf(steps))
      arguments << "-e" << asText(step);
    return runEspalier(arguments + more);
  }

  /// What the program prints, or else what went wrong.
  QString outputOf(const QString& file) const {
    const Finished verified =
        runProgram("opt-" ESPALIER_LLVM_VERSION, {"-passes=verify", "-disable-output", file});
    const Finished built =
        runProgram("clang-" ESPALIER_LLVM_VERSION,
                   {"-w", "-O1", "-fopenmp", file, "-o", scratch.path("program")});
    if (verified.exit != 0 || built.exit != 0)
      return file + verified.err + built.err;
    const Finished ran = runProgram(scratch.path("program"), {});
    return ran.exit == 0 ? ran.out : file + " crashed";
  }

  Scratch scratch;
  QString module = scratch.path("my program.ll");
};

void addColumns() {
  for (const char* name : {"level", "function", "steps"})
    QTest::addColumn<QString>(name);
}

} // namespace

void IrExportsTest::moduleComputesTheSame_data() {
  addColumns();
  QTest::newRow("overlapping arrays") << "-O0" << "product" << "tile i 4 4 4; parallel i_tile";
  QTest::newRow("optimised") << "-O1" << "product" << "interchange j k";
  QTest::newRow("variables after the loop") << "-O0" << "total" << "tile i 8";
  QTest::newRow("registers after the loop") << "-O1" << "total" << "tile i 8";
  QTest::newRow("loaded bounds") << "-O0" << "fill" << "reverse i";
}

void IrExportsTest::moduleComputesTheSame() {
  QFETCH(QString, level);
  QFETCH(QString, function);
  QFETCH(QString, steps);
  const Project project(level);
  const QString out = project.scratch.path("out.ll");
  const Finished finished = project.exported(function, steps, {"--format", "llvm", "-o", out});
  QVERIFY2(finished.exit == 0, qPrintable(finished.err));
  QCOMPARE(project.outputOf(out), project.outputOf(project.module));
}

void IrExportsTest::moduleRunsTheNewOrder() {
  const Project project("-O0");
  const Finished forced = project.exported("sweep", "reverse j", {"--format", "llvm", "--force"});
  QVERIFY(forced.out.startsWith("; WARNING"));
  const QString output = project.outputOf(project.scratch.write("out.ll", forced.out.toUtf8()));
  QVERIFY2(output.startsWith("0x"), qPrintable(output));
  QVERIFY(output != project.outputOf(project.module));
}

void IrExportsTest::compiledSourceCanStillBeInlined() {
  const Scratch scratch;
  const QString source = scratch.write("calls.c", R"(int small(int x) { return x + 1; }
__attribute__((noinline)) int kept(int x) { return x + 2; }
int both(int x) { return small(x) * kept(x); }
void f(int n, int *a) { for (int i = 0; i < n; i++) a[i] *= 2; })");
  const QString out = scratch.path("out.ll");
  QCOMPARE(runEspalier({"export", source, "--ir", "-e", "reverse i", "--format", "llvm", "-o", out})
               .exit,
           0);
  const QString optimized = runProgram("opt-" ESPALIER_LLVM_VERSION, {"-O1", "-S", out}).out;
  ESPALIER_CONTAINS(optimized, "call i32 @kept");
  QVERIFY(!optimized.contains("call i32 @small"));
}

void IrExportsTest::pollyImportsTheSchedule_data() {
  addColumns();
  QTest::newRow("tiles") << "-O0" << "product" << "tile i 4 4 4";
  QTest::newRow("optimised") << "-O1" << "product" << "interchange j k";
  QTest::newRow("counting down in constant rows") << "-O0" << "sweep" << "skew j i 1; tile i 4 4";
  QTest::newRow("one of two regions") << "-O0" << "twice" << "interchange i j";
  QTest::newRow("one of two regions, optimised") << "-O1" << "twice" << "interchange i j";
  QTest::newRow("forced") << "-O0" << "sweep" << "reverse j";
}

void IrExportsTest::pollyImportsTheSchedule() {
  QFETCH(QString, level);
  QFETCH(QString, function);
  QFETCH(QString, steps);
  const Project project(level);
  const QDir folder(project.scratch.path("polly"));
  QVERIFY(folder.mkpath("."));
  const Finished finished =
      project.exported(function, steps, {"--format", "jscop", "--force", "-o", folder.path()});
  QVERIFY2(finished.exit == 0, qPrintable(finished.err));
  const Finished imported = runProgram("env", {"-C", folder.path(), "sh", "my_program.opt.sh"});
  QVERIFY2(imported.exit == 0 && !imported.err.contains("could not be read"),
           qPrintable(imported.err));

  const QString output = project.outputOf(folder.filePath("my_program.transformed.ll"));
  QVERIFY2(output.startsWith("0x"), qPrintable(output));
  QCOMPARE(output == project.outputOf(project.module), !steps.startsWith("reverse"));
}

void IrExportsTest::jscopNamesAStepThatItCannotHold() {
  const Finished finished =
      Project("-O0").exported("product", "interchange j k; parallel i", {"--format", "jscop"});
  QCOMPARE(finished.exit, 2);
  ESPALIER_CONTAINS(finished.err, "'parallel i'");
}

void IrExportsTest::formatsNeedIr() {
  const Scratch scratch;
  for (const char* format : {"llvm", "jscop"}) {
    const Finished finished =
        runEspalier({"export", scratch.write("program.c", program), "--format", format});
    QCOMPARE(finished.exit, 2);
    ESPALIER_CONTAINS(finished.err, "--ir");
  }
}

QTEST_GUILESS_MAIN(IrExportsTest)
#include "ir_exports_test.moc"
