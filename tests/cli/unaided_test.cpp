// What a user does with a real program: pick a nest by its line, and run it with no further help.

#include "core/load/fortran_input.h"
#include "core/load/moved_line.h"
#include "tests/support/cli.h"
#include "tests/support/kernel.h"

#include <QDir>
#include <QTest>

using namespace espalier;
using namespace espalier::test;
using nlohmann::json;

namespace {

const char* const nests = R"(void report(double *);
void f(int n, double *A, double *B) {
  for (int i = 0; i < n; i++)
    A[i] = 1;
#pragma omp simd
  for (int j = 0; j < n; j++)
    for (int k = 0; k < 4; k++)
      B[j] += A[k];
}
void g(int n, double *A) {
  for (int i = 0; i < n - n; i++)
    A[i] = 0;
}
)";

const char* const sweeps = R"(module grid
  real(8), allocatable :: weight(:,:)
contains
  subroutine sweep(n, a, b, total)
    integer, intent(in) :: n
    real(8), intent(inout) :: a(0:n, n), b(:,:), total
    integer :: i, j
    do j = n, 2, -1   ! backwards
      do i = 1, n
        a(i, j - 1) = a(i, j)**2 / 4 + &
                      weight(i, j) * b(i, j)
      end do
    end do
    total = sum(a(:, 1))
  end subroutine
end module
program main
  use grid
  real(8) :: a(0:9, 9), b(18, 9), total
  allocate(weight(-1:9, 9))
  weight = 0.5d0
  b = reshape([(k / 200d0, k = 1, 162)], [18, 9])
  a = 0.25d0
  call sweep(9, a, b, total)
  print *, total
  call sweep(9, a, b(::2, :), total)
  print *, total
end program
)";

} // namespace

class UnaidedTest : public QObject {
  Q_OBJECT

  Finished espalier(const QString& command, const QString& file, const QStringList& more = {}) {
    return runEspalier(QStringList{command, folder_.path(file), "--json"} + more);
  }

  /// Verifies, with little to compile.
  json verified(const QByteArray& source, const QStringList& more = {}) {
    folder_.write("k.c", source);
    const Finished ran =
        espalier("run", "k.c", QStringList{"--verify-only", "--cflags", "-O1"} + more);
    if (ran.exit != 0)
      QTest::qFail(qPrintable(ran.err), __FILE__, __LINE__);
    return ran.json();
  }

  Scratch folder_;

private Q_SLOTS:
  void initTestCase() { qputenv("XDG_CACHE_HOME", folder_.path("cache").toUtf8()); }

  void aLinePicksOneNest_data() {
    QTest::addColumn<QStringList>("options");
    QTest::newRow("header") << QStringList{"--line", "6"};
    QTest::newRow("body") << QStringList{"--line", "8"};
    QTest::newRow("pragma") << QStringList{"--line", "5"};
    QTest::newRow("IR") << QStringList{"--line", "7", "--ir"};
  }
  void aLinePicksOneNest() {
    QFETCH(QStringList, options);
    folder_.write("k.c", nests);
    const json shown = espalier("show", "k.c", options).json();
    QCOMPARE(shown.at("regions").dump(),
             R"([{"function":"f","last_line":8,"line":6,"loops":2,"statements":1}])");
    QVERIFY(shown.at("rejected").empty());
    const json& tree = shown.at("tree");
    QCOMPARE(tree.at("type").dump(), R"("domain")");
    QCOMPARE(tree.at("children").at(0).at("type").dump(), R"("band")");
    QCOMPARE(tree.at("children").at(0).at("loops").at(1).at("loop").dump(), R"("k")");
  }

  void aLineWithoutARegionIsRefused() {
    folder_.write("k.c", nests);
    const Finished between = espalier("show", "k.c", {"--line", "9"});
    QCOMPARE(between.exit, 2);
    ESPALIER_CONTAINS(between.err, "k.c:9: no loop holds this line");
    const json refused = espalier("show", "k.c", {"--line", "12"}).json().at("rejected");
    QCOMPARE(std::ssize(refused), 1);
    QCOMPARE(refused.at(0).at("cause").dump(), R"("no-effect")");
  }

  void theNestOfALineIsExportedAndStored() {
    folder_.write("k.c", nests);
    const auto exported = [&](const QStringList& more) {
      return espalier("export", "k.c", QStringList{"--line", "7", "-e", "reverse j"} + more);
    };
    QCOMPARE(exported({"--ir", "--format", "llvm"}).exit, 0);
    QCOMPARE(exported({"--format", "workspace", "-o", folder_.path("w.espalier")}).exit, 0);
    const json stored = espalier("show", "w.espalier").json();
    QCOMPARE(stored.at("regions").at(0).at("line").dump(), "6");
    QCOMPARE(stored.at("steps").at(0).at("step").dump(), R"("reverse j")");
    const json other = espalier("show", "w.espalier", {"--line", "4"}).json();
    QCOMPARE(other.at("regions").at(0).at("line").dump(), "3");
    QVERIFY(other.at("steps").empty());
  }

  void theLineFollowsAnEdit() {
    const Input before{.text = nests, .line = 11};
    const QByteArray edited =
        "// One\n// Two\n" + QByteArray(nests).replace("= 0; i < n", "= 1; i < n");
    QCOMPARE(lineAfterEdit(before, edited.toStdString()), 13);
  }

  void stepsAndSizesTakeTheSourcesNames() {
    const json ran = verified(
        "struct G { int n; };\nvoid f(struct G *g, int max, double *A) {\n"
        "  for (int i = 0; i < max + g->n; i++) A[i] = i; }",
        {"-e", "shift i max-1; shift i max_; shift i g->n+2*max", "--param", "max=7,g->n=3"});
    QCOMPARE(ran.at("params").dump(), R"({"g_n":3,"max_":7})");
  }

  void loopsThatOnlyCheckAreComparedByHowTheyEnd() {
    const QByteArray check = "#include <stdlib.h>\nvoid f(double *v) {\n"
                             "  for (int i = 0; i < 99; i++) if (v[i] <= LEAST) exit(3); }";
    ESPALIER_CONTAINS(
        verified(check, {"--", "-DLEAST=0"}).at("verification").get<std::string>(),
        "returned on one kind of data, and ended the process with status 3 on another");
    const Finished never = espalier("run", "k.c", {"--verify-only", "--", "-DLEAST=-9"});
    QCOMPARE(never.exit, 3);
  }

  void sizesAreDerivedAsTheFunctionDoes() {
    const json sizes = verified(R"(
void f(float *out, const float *in, int rows, int width, int parts) {
  int each = width / parts;
  for (int r = 0; r < rows; r++)
    for (int p = 0; p < parts; p++)
      for (int i = 0; i < each; i++)
        out[r * width + p * each + i] = 2 * in[r * width + p * each + i];
})",
                                {"--param", "rows=3,width=35,parts=5"})
                           .at("params");
    QCOMPARE(sizes.at("each").dump(), "7");
  }

  void arraysGrowToWhatTheOriginalReaches() {
    const json ran = verified("void f(int n, double *A, const double *B) {\n"
                              "  for (int i = 0; i < n; i++) A[i * i] = B[-(i * i)]; }",
                              {"--param", "n=900"});
    ESPALIER_CONTAINS(ran.at("verification").get<std::string>(), "900 results match");
  }

  void offsetsAndCountsAreValid() {
    // The original divides by zero where the offsets decrease, or a count passes its list.
    const json ran = verified(R"(
void f(int n, const int *start, const int *count, const int near[][5], const double x[50], long *y) {
  for (int i = 0; i < n; i++) {
    y[i] = 1 / (start[i] <= start[i + 1] && start[i + 1] <= 50 && count[i] <= 5);
    for (int at = start[i]; at < start[i + 1]; at++)
      y[i] += 100 * x[at];
    for (int k = 0; k < count[i]; k++)
      y[i] += 100 * x[near[i][k]];
  }
})",
                              {"--param", "n=20"});
    ESPALIER_CONTAINS(ran.at("notes").dump(), "start holds the offsets of rows, below 50.");
    ESPALIER_CONTAINS(ran.at("notes").dump(), "count holds counts, below 5.");
  }

  void anExtentBoundsTheIndices() {
    const QByteArray gather = "void f(int n, const int *at, const double *x, double *y) {\n"
                              "  for (int i = 0; i < n; i++) y[i] = x[at[i]]; }";
    ESPALIER_CONTAINS(verified(gather, {"--param", "n=500", "--extent", "x=12"}).at("notes").dump(),
                      "integers lie from 0 to 11.");
    ESPALIER_CONTAINS(espalier("run", "k.c", {"--extent", "z=12"}).err,
                      "cannot set the extent of z: the arrays without a size are: ");
  }

  void onlyWhatTheRegionReachesIsBuilt() {
    const json ran = verified(R"(
void elsewhere(double *);
double half(double x) { return x / 2; }
void unused(void) { __asm__("no such instruction"); }
#define SCALE 2
void f(int n, double *A) {
  for (int i = 0; i < n; i++) { A[i] = SCALE * half(A[i]) + 1; elsewhere(A); }
#undef SCALE
#define SCALE "text"
}
const char *later = SCALE;
)",
                              {"--param", "n=9"});
    ESPALIER_CONTAINS(ran.at("notes").dump(), "This file does not define elsewhere");
  }

  void aFactorOfOneIsNotKept() {
    const json ran = verified("void f(int n, double by, double *A) {\n"
                              "  for (int i = 0; i < n; i++) A[i] *= by; }\n"
                              "void g(double *A) { f(9, 1, A); }");
    ESPALIER_CONTAINS(ran.at("verification").get<std::string>(), "9 results match");
  }

  void liftedCodeIsVectorisedLikeItsOriginal() {
    folder_.write("k.c", "#include <math.h>\nvoid f(int n, double *A) {\n"
                         "  for (int i = 0; i < n; i++) A[i] = sqrt(fabs(A[i])); }");
    const json ran =
        espalier("run", "k.c", {"--ir", "--param", "n=99", "--seconds", "0", "--cflags", "-O2"})
            .json();
    QVERIFY(ran.at("remarks").at(0).at("vectorised").get<bool>());
  }

  void loopsOfPlainIrAreNumbered() {
    const QString source = folder_.write("k.c", nests);
    runProgram("clang-" ESPALIER_LLVM_VERSION,
               {"-O0", "-S", "-emit-llvm", source, "-o", folder_.path("k.ll")});
    const json shown = espalier("show", "k.ll", {"--function", "f"}).json();
    QCOMPARE(shown.at("statements").at(1).at("iterators").dump(), R"(["c0","c1"])");
  }

  void fortranKeepsItsNamesAndDirections() {
    if (findFlang().empty())
      QSKIP("flang is not installed");
    folder_.write("f/sweep.f90", sweeps);
    const Finished ran = espalier("run", "f/sweep.f90",
                                  {"--line", "10", "-e", "interchange j i", "--param", "n=20",
                                   "--verify-only", "--cflags", "-O1"});
    QVERIFY2(ran.exit == 0, qPrintable(ran.err));
    QCOMPARE(ran.json().at("regions").dump(),
             R"([{"function":"sweep","last_line":13,"line":8,"loops":2,"statements":1}])");
    QCOMPARE(ran.json().at("statements").at(0).at("text").get<std::string>(),
             "a(i, j - 1) = a(i, j)**2 / 4 + weight(i, j) * b(i, j)");
    const json witness = espalier("show", "f/sweep.f90", {"--line", "8", "-e", "reverse j"})
                             .json()
                             .at("steps")
                             .at(0)
                             .at("witness");
    QCOMPARE(witness.at("source").at("iteration").at(0).get<int>(),
             witness.at("sink").at("iteration").at(0).get<int>() + 1);
    QCOMPARE(QDir(folder_.path("f")).entryList(QDir::Files), QStringList{"sweep.f90"});
  }

  void exportedFortranComputesTheSame() {
    if (findFlang().empty())
      QSKIP("flang is not installed");
    const QString source = folder_.write("sweep.f90", sweeps);
    const QString module = folder_.path("sweep.ll");
    const Finished exported =
        espalier("export", "sweep.f90",
                 {"--line", "8", "-e", "interchange j i", "--format", "llvm", "-o", module});
    QVERIFY2(exported.exit == 0, qPrintable(exported.err));
    const auto printed = [&](const QString& file) {
      runProgram(asText(findFlang()), {file, "-module-dir", folder_.path(""), "-o", file + ".out"});
      return runProgram(file + ".out", {}).out;
    };
    const QString expected = printed(source);
    QCOMPARE(expected.count('\n'), 2);
    QCOMPARE(printed(module), expected);
  }

  void fixedFormWithComplexNumbersRuns() {
    if (findFlang().empty())
      QSKIP("flang is not installed");
    folder_.write("square.f", R"(
      SUBROUTINE SQUARE(N, Z)
      COMPLEX*16 Z(N)
      DO 10 I = 1, N
C        A comment between the lines of the loop
         Z(I) = Z(I) *
     &          Z(I)
   10 CONTINUE
      END
)");
    const Finished ran = espalier("run", "square.f",
                                  {"--function", "SQUARE", "-e", "reverse i", "--param", "n=20",
                                   "--verify-only", "--cflags", "-O1"});
    QVERIFY2(ran.exit == 0, qPrintable(ran.err));
    QCOMPARE(ran.json().at("regions").at(0).at("last_line").get<int>(), 8);
    ESPALIER_CONTAINS(ran.out, "40 results match");
  }

  void aMissingFlangIsNamed() {
    folder_.write("sweep.f90", sweeps);
    const QByteArray before = qgetenv("ESPALIER_FLANG");
    qputenv("ESPALIER_FLANG", folder_.path("none").toUtf8());
    const Finished shown = espalier("show", "sweep.f90");
    before.isEmpty() ? qunsetenv("ESPALIER_FLANG") : qputenv("ESPALIER_FLANG", before);
    QCOMPARE(shown.exit, 2);
    ESPALIER_CONTAINS(shown.err, "install the package flang-" ESPALIER_LLVM_VERSION);
  }
};

QTEST_GUILESS_MAIN(UnaidedTest)
#include "unaided_test.moc"
