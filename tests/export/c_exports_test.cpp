#include "core/publish/exporting.h"
#include "tests/support/cli.h"
#include "tests/support/kernel.h"

#include <QTest>

using namespace espalier;
using namespace espalier::test;

class CExportsTest : public QObject {
  Q_OBJECT
private Q_SLOTS:
  void sourceComputesTheSame_data();
  void sourceComputesTheSame();
  void sourceCompilesWithoutWarnings_data();
  void sourceCompilesWithoutWarnings();
  void parallelLoopsStillVectorise();
  void onlyTheRegionChanges();
  void lineEndsAndByteOrderMarkAreKept();
  void macrosAreKept();
  void severalRegionsGoTogether();
  void untestableOverlapIsRefused();
  void functionCompilesAloneAndComputesTheSame_data();
  void functionCompilesAloneAndComputesTheSame();
  void illegalStateNeedsForce();
  void failedExportKeepsTheOldFile();

private:
  /// What the C program prints.
  QString outputOf(const QString& code, const QStringList& flags = {}) const;

  Scratch scratch_;
};

namespace {

QString exported(const QString& code, const QString& steps,
                 const ExportRequest& request = {"source"}) {
  Engine engine(loadText("kernel.c", code.toStdString()), 0, 60);
  return asText(exportText(engine, stepsOf(steps), request));
}

/// A main function that makes these calls on the buffer `m`, and prints a digest of it after each.
QString mainWith(const QStringList& calls) {
  QString text = "#include <stdio.h>\nstatic double m[4000];\nint main(void) {\n";
  for (const QString& call : calls)
    text += "for (int i = 0; i < 4000; i++) m[i] = i * 37 % 101 / 7.0;\n{ " + call + "; }\n" +
            "{ double s = 0; for (int i = 0; i < 4000; i++) s += m[i] * (i % 89 + 1);\n"
            "printf(\"%a\\n\", s); }\n";
  return text + "}\n";
}

const QString copyLoop = "void f(int n, double *x, double *y) {\n"
                         "  for (int i = 0; i < n; i++)\n"
                         "    y[i] = 2 * x[i] + 1;\n"
                         "}\n";

const QString shiftLoop = "void f(int n, int k, double *A) {\n"
                          "  for (int i = 0; i < n; i++)\n"
                          "    A[i + k] = 0.5 * A[i] + 1;\n"
                          "}\n";

const QString marked = "#define N 40\n"
                       "#define TWICE(x) (2 * (x))\n"
                       "\n"
                       "/* Doubles the grid. */\n"
                       "void f(double A[restrict N][N]) {\n"
                       "    int i, j;\n"
                       "#pragma scop\n"
                       "    for (i = 0; i < N; i++)\n"
                       "        for (j = 0; j < N; j++)\n"
                       "            A[i][j] = TWICE(A[i][j]);\n"
                       "#pragma endscop\n"
                       "    /* Done. */\n"
                       "}\n";

void addKernels() {
  QTest::addColumn<QString>("code");
  QTest::addColumn<QString>("steps");
  QTest::addColumn<QStringList>("calls");
  QTest::newRow("overlapping pointers")
      << copyLoop << "tile i 4; reverse i; parallel i_tile"
      << QStringList{"f(50, m, m + 50)", "f(50, m, m + 49)", "f(50, m + 1, m)", "f(0, 0, 0)"};
  QTest::newRow("assumption") << shiftLoop << "assume k >= n; reverse i"
                              << QStringList{"f(20, 20, m)", "f(20, 19, m)", "f(20, -1, m + 1)"};
  QTest::newRow("overlapping rows of a flattened array")
      << "void f(int n, int w, int ld, double *A) {\n  for (int i = 0; i < n; i++)\n"
         "    for (int j = 0; j < w; j++)\n      A[i * ld + j] = A[i * ld + j] / 2 + i;\n}\n"
      << "reverse i" << QStringList{"f(9, 8, 8, m)", "f(9, 8, 7, m)", "f(9, 8, 0, m)"};
  QTest::newRow("row pointers")
      << "void f(int n, double **A, double **B) {\n  for (int i = 0; i < n; i++)\n"
         "    for (int j = 0; j < n; j++)\n      A[i][j] = A[i][j] / 2 + B[i][j] + i;\n}\n"
      << "reverse i"
      << QStringList{"f(2, (double *[]){m + 8, m}, (double *[]){m + 4, m + 4})",
                     "f(2, (double *[]){m, m + 1}, (double *[]){m + 4, m + 8})",
                     "f(2, (double *[]){m, m + 2}, (double *[]){m + 4, m})", "f(0, 0, 0)"};
  QTest::newRow("iterators declared outside")
      << marked << "tile i 8 16; parallel i_tile" << QStringList{"f((void *)m)"};
  QTest::newRow("unrolled copies, and a scalar from before the loop")
      << "void f(int n, double A[n][n], double *x) {\n  double s = x[0] / 3;\n"
         "  for (int i = 0; i < n; i++) {\n    double t = s * i;\n    for (int j = 0; j < n; j++)\n"
         "      A[i][j] += t * x[j];\n  }\n}\n"
      << "unroll j 2" << QStringList{"f(9, (void *)m, m + 81)", "f(9, (void *)m, m + 3)"};
  QTest::newRow("macro of the function's own in a parallel loop")
      << "void f(int n, double A[n][n]) {\n#define HALF(x) ((x) / 2)\n  for (int i = 0; i < n; "
         "i++)\n"
         "    for (int j = 0; j < n; j++)\n      A[i][j] = HALF(A[i][j]);\n}\n"
      << "parallel i" << QStringList{"f(9, (void *)m)"};
  QTest::newRow("variables read afterwards")
      << "double f(int n, double *restrict x) {\n  int i = -1;\n  double s = 1;\n"
         "  for (i = 0; i < n; i += 3)\n    s = s / 2 + x[i];\n  return s + i;\n}\n"
      << "tile i 4" << QStringList{"m[0] = f(20, m)", "m[0] = f(0, m)"};
  QTest::newRow("body of an if with an else")
      << "int rand(void);\nvoid f(int n, double *x, double *y) {\n"
         "  if (rand() % 2) for (int i = 0; i < n; i++) y[i] += x[i]; else rand();\n}\n"
      << "reverse i" << QStringList(5, "f(9, m, m + 20)");
}

} // namespace

QString CExportsTest::outputOf(const QString& code, const QStringList& flags) const {
  const QString program = scratch_.path("program");
  const Finished built = runProgram("gcc", QStringList{"-O1", "-ffp-contract=off", "-fopenmp",
                                                       scratch_.write("program.c", code.toUtf8()),
                                                       "-o", program, "-lm"} +
                                               flags);
  const Finished ran = built.exit == 0 ? runProgram(program, {}) : built;
  if (ran.exit != 0)
    QTest::qFail(qPrintable(ran.err + code), __FILE__, __LINE__);
  return ran.out;
}

void CExportsTest::sourceComputesTheSame_data() {
  addKernels();
}

void CExportsTest::sourceComputesTheSame() {
  QFETCH(QString, code);
  QFETCH(QString, steps);
  QFETCH(QStringList, calls);
  const QString expected = outputOf(code + mainWith(calls));
  QCOMPARE(outputOf(exported(code, steps) + mainWith(calls)), expected);
  // The first call meets the assumptions, so it must not reach the original loops.
  const QString trapped =
      exported(code, steps)
          .replace("} else {", "} else { __builtin_trap();")
          .replace("if (!espalier_done) {", "if (!espalier_done) { __builtin_trap();");
  QCOMPARE(outputOf(trapped + mainWith({calls.front()})), expected.section('\n', 0, 0) + '\n');
}

void CExportsTest::sourceCompilesWithoutWarnings_data() {
  addKernels();
}

void CExportsTest::sourceCompilesWithoutWarnings() {
  QFETCH(QString, code);
  QFETCH(QString, steps);
  const QString text = exported(code, steps);
  const QString file = scratch_.write("exported.c", text.toUtf8());
  for (const char* compiler : {"gcc", "clang-" ESPALIER_LLVM_VERSION})
    for (const char* openmp : {"-fopenmp", "-fno-openmp"}) {
      const Finished built =
          runProgram(compiler, {"-std=c99", "-O1", "-Wall", "-Wextra", "-Werror", openmp, "-S",
                                file, "-o", scratch_.path("out.s")});
      QVERIFY2(built.exit == 0, qPrintable(built.err + text));
    }
}

/// With this many accesses gcc gives up on testing for overlaps, so it must know that there are
/// none.
void CExportsTest::parallelLoopsStillVectorise() {
  Engine engine(loadSample("matmul.c"), 0, 60);
  const Steps steps = stepsOf("assume n % 4 = 0; interchange j k; tile i 4 4; sink i; sink k; "
                              "unroll i; unroll k; parallel i_tile");
  for (const char* format : {"source", "c"}) {
    const QString file = scratch_.write("product.c", exportText(engine, steps, {format}).c_str());
    const Finished built = runProgram(
        "gcc", {"-O3", "-fopenmp", "-fopt-info-vec", "-S", file, "-o", scratch_.path("out.s")});
    ESPALIER_CONTAINS(built.err, "loop vectorized");
  }
}

void CExportsTest::onlyTheRegionChanges() {
  const QString code =
      QString(marked).remove(0, marked.indexOf("/*")).replace("N", "40").replace("TWICE", "2 * ");
  const QString text = exported(code, "interchange i j");
  QVERIFY2(text.startsWith(code.left(code.indexOf("#pragma scop"))), qPrintable(text));
  QVERIFY2(text.endsWith("\n    /* Done. */\n}\n"), qPrintable(text));
  ESPALIER_CONTAINS(text, "interchange i j");
  ESPALIER_CONTAINS(text, "\n    for (int j = 0;");
  ESPALIER_CONTAINS(text, "\n        for (int i = 0;");
  QVERIFY2(!text.contains("if ("), qPrintable(text));
}

void CExportsTest::lineEndsAndByteOrderMarkAreKept() {
  for (const QString& code : {copyLoop, marked}) {
    const std::string saved = "\xEF\xBB\xBF" + QString(code).replace("\n", "\r\n").toStdString();
    Engine engine(loadText("kernel.c", saved), 0);
    QCOMPARE(exportText(engine, {"tile i 4"}, {"source"}),
             "\xEF\xBB\xBF" + exported(code, "tile i 4").replace("\n", "\r\n").toStdString());
  }
}

void CExportsTest::macrosAreKept() {
  const QString text = exported(marked, "tile i 8 8");
  ESPALIER_CONTAINS(text, "TWICE(A[i][j])");
}

void CExportsTest::severalRegionsGoTogether() {
  const QString code = copyLoop + QString(shiftLoop).replace("void f", "void g");
  const QString text =
      exported(code, "reverse i", {.format = "source", .otherRegions = {{1, {"tile i 5"}}}});
  ESPALIER_CONTAINS(text.section("void g", 0, 0), "reverse i");
  ESPALIER_CONTAINS(text.section("void g", 1), "tile i 5");
  const QString calls = mainWith({"f(9, m, m + 9); g(23, 2, m)"});
  QCOMPARE(outputOf(text + calls), outputOf(code + calls));
  ESPALIER_CONTAINS(messageOf<Error>([&] {
                      exported(code, "",
                               {.format = "source", .otherRegions = {{1, {"reverse i"}}}});
                    }),
                    "illegal");
}

void CExportsTest::untestableOverlapIsRefused() {
  const QString code =
      "void f(int n, int *at, double *x, double *y) {\n"
      "  for (int i = 0; i < n; i++) {\n    at[i] /= 2;\n    y[i] = x[at[i]];\n  }\n}\n";
  ESPALIER_CONTAINS(messageOf<Error>([&] { exported(code, "reverse i"); }), "assume distinct x y");
  // A caller may pass a longer array than the parameter declares.
  ESPALIER_CONTAINS(
      messageOf<Error>([&] { exported(QString(code).replace("*x", "x[n]"), "reverse i"); }),
      "assume distinct x y");
}

void CExportsTest::functionCompilesAloneAndComputesTheSame_data() {
  QTest::addColumn<QString>("code");
  QTest::addColumn<QString>("steps");
  QTest::addColumn<QStringList>("calls");
  QTest::newRow("overlap") << copyLoop << "reverse i; parallel i"
                           << QStringList{"f(50, m, m + 50)", "f(50, m, m + 1)"};
  QTest::newRow("assumption") << shiftLoop << "assume k >= n; reverse i"
                              << QStringList{"f(20, 20, m)", "f(20, 1, m)"};
}

void CExportsTest::functionCompilesAloneAndComputesTheSame() {
  QFETCH(QString, code);
  QFETCH(QString, steps);
  QFETCH(QStringList, calls);
  const QString hidden = "#define ONE 1\n" + QString(code).replace("+ 1", "+ ONE");
  QCOMPARE(outputOf(exported(hidden, steps, {"c"}) + mainWith(calls), {"-Wall", "-Werror"}),
           outputOf(code + mainWith(calls)));
}

void CExportsTest::illegalStateNeedsForce() {
  for (const char* format : {"source", "c"}) {
    ESPALIER_CONTAINS(messageOf<Error>([&] { exported(shiftLoop, "reverse i", {format}); }),
                      "illegal");
    const QString text = exported(shiftLoop, "reverse i", {.format = format, .force = true});
    QVERIFY2(text.startsWith("// WARNING: this schedule is illegal"), qPrintable(text));
  }
}

void CExportsTest::failedExportKeepsTheOldFile() {
  const QString path = scratch_.write("kept.c", "old");
  const auto contents = [&] {
    QFile file(path);
    return file.open(QIODevice::ReadOnly) ? file.readAll() : "";
  };
  Engine engine(loadSample("wavefront.isl"), 0);
  ESPALIER_CONTAINS(
      messageOf<Error>([&] { exportFile(engine, {}, {"source"}, path.toStdString()); }),
      "not read as C");
  QCOMPARE(contents(), "old");
  exportFile(engine, {}, {"c"}, path.toStdString());
  QVERIFY(contents().contains("A[i][j] = "));
  ESPALIER_CONTAINS(
      messageOf<Error>([&] { exportFile(engine, {}, {"c"}, path.toStdString() + "/x.c"); }),
      "cannot write");
}

QTEST_GUILESS_MAIN(CExportsTest)
#include "c_exports_test.moc"
