// C++ from its syntax tree. The reference is what the compilers make of the user's own file.

#include "core/load/cxx_fallback.h"
#include "core/model/error.h"
#include "tests/support/cli.h"

#include <QFile>
#include <QTest>

using namespace espalier;
using namespace espalier::test;

namespace {

/// Comments stay only in the original loops, so the test can make those count their runs.
const char* const program = R"cxx(
#include <algorithm>
#include <array>
#include <cassert>
#include <cmath>
#include <complex>
#include <cstdio>
#include <memory>
#include <span>
#include <string>
#include <vector>
#ifndef REAL
#define REAL double
#endif
using real = REAL;
int fallbacks = 0;

template <class T> class Matrix {
  std::size_t rows_, columns_, stride_;
  std::vector<T> cells_;
public:
  Matrix(std::size_t r, std::size_t c) : rows_(r), columns_(c), stride_(c + 1), cells_(r * stride_) {
    for (std::size_t at = 0; at < cells_.size(); ++at) cells_[at] = T(at % 7);
  }
  std::size_t rows() const { return rows_; }
  std::size_t columns() const { return columns_; }
  T &operator()(std::size_t i, std::size_t j) { assert(i < rows());
    return cells_[i * stride_ + j]; }
  const T &operator()(std::size_t i, std::size_t j) const { return cells_[i * stride_ + j]; }
};
void multiply(Matrix<real> &c, const Matrix<real> &a, const Matrix<real> &b) {
  for (std::size_t i = 0; i < c.rows(); ++i)
    for (std::size_t j = 0; j < c.columns(); ++j)
      for (std::size_t p = 0; p < a.columns(); ++p) {
        c(i, j) += a(i, p) * b(p, j); /*original*/
      }
}

namespace heat {
constexpr int halo = 1;
double loss = 0.5;
enum class Edge { Open, Shut };
struct Grid {
protected:
  int nx = 6, ny = 5;
  std::unique_ptr<float[]> u = std::make_unique<float[]>(30);
};
class Plate : public Grid {
  std::array<float, 30> v{};
  Edge edge = Edge::Shut;
public:
  void step(float r);
  float at(int i) const { return v[i]; }
};
void Plate::step(float r) {
  u[8] = 3;
  std::fflush(stdout);
  for (int x = halo; x < nx - halo; ++x)
    for (int y = halo; y < ny - halo; ++y) {
      const auto mean = 0.5f * (u[y * nx + x - 1] + u[(y + 1) * nx + x]); /*original*/
      v[y * nx + x] = std::max(r * mean + x, 0.f) + (edge == Edge::Shut ? std::sqrt(r) * loss : 0);
    }
}
} // namespace heat

template <class T, int N> void columns(std::vector<std::vector<T>> &a, T factor) {
  for (std::size_t j = 0; j < a[0].size(); ++j)
    for (std::size_t i = N; i < a.size(); ++i) {
      T above = a[i - N][j] / factor; /*original*/
      a[i][j] += above;
    }
}

void ranges(std::span<double> out, const std::vector<int> &weights) {
  for (auto &x : out)
    for (auto w : weights) {
      x = x * 2 + w; /*original*/
    }
}

static void bump(std::vector<int> &counts, const int *at) {
  for (int k = 0; k < 2; k++)
    counts[at[k]]++;
}
void histogram(std::vector<int> &counts, int *pairs, int n) {
  for (int i = 0; i < n; i++) {
    bump(counts, pairs + 2 * i); /*original*/
    pairs[2 * i] = 0;
  }
}

using Complex = std::complex<double>;
void mix(std::vector<Complex> &out, const Complex *in, int n, Complex &total) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++) {
      Complex turn(i, -j); /*original*/
      out[i] += std::conj(in[j]) * turn * 2.0 + std::norm(in[i]) + in[j].imag();
      total += in[j];
    }
}

static void split(const real &whole, real &high, real *low) {
  high = whole / 2;
  low[0] = whole - high;
  low[1] = std::min<real>(whole, 3);
}
void halves(real *a, real *b, int n, const int &m) {
  const auto at = [&](int i, int j) { return i * 4 + j; };
  for (int i = 0; i < n; i++)
    for (int j = 0; j < std::min(m, 4); j++) {
      real low[2]; /*original*/
      split(a[at(i, j)] + 1, b[at(i, j)], low);
      a[at(i, j)] = low[0] + low[1];
    }
}

struct Pair {
  double x, y;
  Pair operator*(double s) const { return {x * s, y * s}; }
  Pair &operator+=(const Pair &other) { x += other.x; y += other.y; return *this; }
};
void advance(int n, Pair *place, const Pair *speed, double dt) {
  for (int i = 0; i < n; ++i) {
    place[i] += speed[i] * dt; /*original*/
  }
}

class Point {
  real x_, y_;
public:
  Point() : x_(0), y_(0) {}
  Point(real x, real y) : x_(x), y_(y) {}
  Point operator-(const Point &other) const { return Point(x_ - other.x_, y_ - other.y_); }
  Point operator*(real s) const { return {x_ * s, y_ * s}; }
  double dot(const Point &other) const { return x_ * other.x_ + y_ * other.y_; }
};
void pulls(int n, const Point *at, double *pull) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++) {
      const Point way = (at[j] - at[i]) * 3 - Point(i, 1); /*original*/
      pull[i] += 2 * (way * 3 - at[j]).dot(way);
    }
}

void matches(const std::string &a, const std::string &b, std::vector<int> &same) {
  for (std::size_t i = 0; i < a.length(); i++)
    for (char letter : b) {
      same[i] += a[i] == letter; /*original*/
    }
}

struct Rod {
  double *now, *next;
  double &at(int x) { return now[x]; }
  void cool(int steps, int n) {
    for (int t = 0; t < steps; t++) {
      for (int x = 1; x < n - 1; x++) {
        next[x] = (at(x - 1) + now[x + 1]) / 2; /*original*/
      }
      std::swap(now, next);
    }
  }
};

template <class T> T summed(int n, const T *a) {
  T sum = 0;
  for (int i = 0; i < n; i++) {
    if (i == 1) continue;
    sum += a[i]; /*original*/
  }
  return sum;
}

int main() {
  Matrix<real> a(5, 5), b(5, 5), c(5, 5);
  const auto show = [](const char *name, double x, double y) {
    std::printf("%s %g %g\n", name, x, y);
    std::fprintf(stderr, "%s%s", fallbacks ? name : "", fallbacks ? " " : "");
    fallbacks = 0;
  };
  multiply(c, a, b);
  show("multiply", c(4, 3), c(0, 1));
  multiply(a, a, b);
  show("aliased", a(4, 3), a(0, 1));
  heat::Plate plate;
  plate.step(2);
  show("step", plate.at(9), plate.at(22));
  std::vector<std::vector<double>> d(3, {1, 5});
  std::vector<std::vector<int>> e(3, {1, 5});
  columns<double, 1>(d, 2);
  show("columns", d[2][1], d[1][0]);
  columns<double, 2>(d, 2);
  show("columns2", d[2][1], d[1][0]);
  columns<int, 1>(e, 2);
  show("columnsInt", e[2][1], e[1][0]);
  ranges(d[2], e[1]);
  show("ranges", d[2][0], d[2][1]);
  std::vector<int> counts = {1, 0, 2, 1, 0, 0}, pairs = counts;
  histogram(counts, pairs.data(), 2);
  show("histogram", counts[1], pairs[2]);
  histogram(counts, counts.data(), 2);
  show("inside", counts[1], counts[3]);
  std::vector<Complex> out(3), in = {{1, 2}, {3, -4}, {5, 6}};
  Complex total;
  mix(out, in.data(), 3, total);
  show("mix", out[2].real() + total.real(), out[1].imag());
  real f[8] = {1, 2, 3, 4, 5, 6, 7, 8}, g[8] = {};
  halves(f, g, 2, 3);
  show("halves", f[6], g[5]);
  Pair place[2] = {{1, 2}, {3, 4}}, speed[2] = {{5, 6}, {7, 8}};
  advance(2, place, speed, 0.5);
  show("advance", place[0].x, place[1].y);
  const Point points[2] = {{1, 2}, {4, -3}};
  double pull[2] = {};
  pulls(2, points, pull);
  show("pulls", pull[0], pull[1]);
  std::vector<int> same(3);
  matches("abc", "banana", same);
  show("matches", same[0], same[1]);
  double warm[5] = {9, 1, 4, 2, 7}, cold[5] = {};
  Rod rod{warm, cold};
  rod.cool(3, 5);
  show("cool", rod.now[2], rod.next[1]);
  const double far[4] = {1, 5, 1e17, -1e17};
  const long wide[3] = {1, 2, 3};
  show("totalInt", summed(2, counts.data()), 0);
  show("totalLong", summed(3, wide), 0);
  show("totalDouble", summed(4, far), 0);
}
)cxx";

const QList<std::pair<QString, QString>> plans = {
    {"multiply", "interchange j p; tile i 2 2 2"},
    {"heat::Plate::step", "interchange x y; parallel y"},
    {"columns", "interchange j i"},
    {"ranges", "interchange x w"},
    {"mix", "reassociate S2; parallel i"},
    {"histogram", "distribute i"},
    {"halves", "reverse j; parallel i"},
    {"advance", "parallel i"},
    {"pulls", "interchange i j"},
    {"matches", "interchange i letter"},
    {"cool", "skew x t 1; tile t 2 2"},
    {"summed", "reverse i"}};

std::shared_ptr<const Input> loadCxx(const std::string& text) {
  return load({.path = "kernel.cpp", .text = text});
}

Finished buildAndRun(const QString& compiler, const QString& source, QStringList flags) {
  const QString binary = source + ".out";
  flags << "-std=c++20" << "-Wall" << "-Wextra" << "-Werror" << source << "-o" << binary;
  const Finished built = runProgram(compiler, flags);
  return built.exit == 0 ? runProgram(binary, {}) : built;
}

} // namespace

class CxxTest : public QObject {
  Q_OBJECT

private Q_SLOTS:
  void exportsDoWhatTheFileDid() {
    const Scratch scratch;
    const QString original = scratch.write("original.cpp", program);
    const QString exported = scratch.write("exported.cpp", program);
    for (const auto& [function, steps] : plans) {
      const Finished done = runEspalier({"export", exported, "--function", function, "-e", steps,
                                         "--format", "source", "-o", exported, "--", "-std=c++20"});
      QVERIFY2(done.exit == 0, qPrintable(function + done.err + done.out));
    }
    QFile file(exported);
    QVERIFY(file.open(QIODevice::ReadOnly));
    const QString counting =
        scratch.write("counting.cpp", file.readAll().replace("/*original*/", "++fallbacks;"));

    const Finished same = buildAndRun("g++", counting, {"-fopenmp"});
    QVERIFY2(same.exit == 0, qPrintable(same.err));
    QCOMPARE(same.out, buildAndRun("g++", original, {}).out);
    QCOMPARE(same.err, "aliased inside totalDouble ");

    const Finished other = buildAndRun("clang++-" ESPALIER_LLVM_VERSION, counting, {"-DREAL=int"});
    QVERIFY2(other.exit == 0, qPrintable(other.err));
    QCOMPARE(other.out,
             buildAndRun("clang++-" ESPALIER_LLVM_VERSION, original, {"-DREAL=int"}).out);
    QCOMPARE(other.err, "multiply aliased inside halves pulls totalDouble ");
  }

  void regionsRunVerified() {
    const Scratch scratch;
    const QString source = scratch.write("kernel.cpp", program);
    for (const auto& [function, steps] : {plans[0], plans[1], plans[2], plans[6], plans[8]}) {
      const Finished done = runEspalier({"run", source, "--function", function, "-e", steps,
                                         "--verify-only", "--", "-std=c++20"});
      QVERIFY2(done.exit == 0 && done.out.contains("Verified"), qPrintable(done.err + done.out));
      QVERIFY2(done.out.contains("The exported C++ was built and called too"),
               qPrintable(done.out));
    }
  }

  void theExportIsCalledOnUnusualObjects_data() {
    QTest::addColumn<QString>("text");
    QTest::newRow("a span that stores no size") << R"(#include <span>
      void k(std::span<const int, 8> taps, int *y) {
        for (unsigned long i = 0; i < taps.size(); i++) y[i] += taps[i]; })";
    QTest::newRow("a global array, which cannot be moved onto another") << R"(
      int table[40];
      void k(int *y) { for (int i = 1; i < 40; i++) y[i] = table[i] - table[i - 1]; })";
    QTest::newRow("an accessor in another lambda") << R"(
      void k(int *y, const int *x, int n, int first) {
        auto at = [=](int p) { return x[first + p]; };
        auto work = [&] { for (int i = 0; i < n; i++) y[i] = at(i); };
        work(); })";
  }

  void theExportIsCalledOnUnusualObjects() {
    QFETCH(QString, text);
    const Scratch scratch;
    const Finished done = runEspalier({"run", scratch.write("kernel.cpp", text.toUtf8()), "-e",
                                       "reverse i", "--verify-only", "--", "-std=c++20"});
    QVERIFY2(done.out.contains("The exported C++ was built and called too"),
             qPrintable(done.err + done.out));
  }

  void anAccessorWhoseCapturesDifferIsNotInlined() {
    for (const std::string body :
         {"auto at = [=](int p) { return p + d; }; d++; LOOP",
          "auto at = [=](int p) { return p + d; }; [&r = d] { r++; }(); LOOP",
          "auto at = [=](int p) { return p + d; }; [&] { d++; }(); LOOP",
          "auto at = [&](int p) { return p + d; }; auto w = [&, d] { LOOP }; d++; w();",
          "auto at = [&](int p) { return p + d; }; [&, d = 1] { LOOP }();",
          "auto at = [&](int p) { return p + d; }; [&](int d) { LOOP }(1);",
          "auto at = [&](int p) { return p + d; }; [y, at] { LOOP }();",
          "auto at = [&](int p) { return p + d; }; { int d = 1; [&] { LOOP }(); }"}) {
      const Scratch scratch;
      const QString source = scratch.write(
          "kernel.cpp", QByteArray::fromStdString("void k(int *y, int d) { " + body + " }")
                            .replace("LOOP", "for (int i = 0; i < 9; i++) y[i] = at(i);"));
      const Finished done = runEspalier({"export", source, "--format", "source"});
      QVERIFY2(done.exit != 0 && done.err.contains("at(i)"),
               qPrintable(body.c_str() + done.err + done.out));
    }
  }

  void aRunFailsIfOnlyTheExportDoesNotCompile() {
    const Scratch scratch;
    const QString source = scratch.write("kernel.cpp", R"(
      #pragma GCC poison __builtin_strcmp
      #define N 9
      void k(int *a) { for (int i = 0; i < N; i++) a[i] = i; })");
    const Finished done = runEspalier({"run", source, "-e", "reverse i", "--verify-only"});
    QCOMPARE(done.exit, 3);
    QVERIFY2(done.err.contains("the exported source does not build"), qPrintable(done.err));
  }

  /// An export trusts the helpers of an earlier one, whereas the translation has its own.
  void aRunFailsIfOnlyTheExportIsWrong() {
    const Scratch scratch;
    const QString source = scratch.write("kernel.cpp", R"(
      #define ESPALIER_MIN(a, b) ((a) < (b) ? (a) : (b) - 1)
      struct Row { virtual ~Row() {} long n; double *cells; };
      void k(Row &row) { for (long i = 0; i < row.n; i++) row.cells[i] += 1; })");
    const Finished done = runEspalier({"run", source, "-e", "tile i 4", "--verify-only"});
    QCOMPARE(done.exit, 3);
    QVERIFY2((done.out + done.err).contains("In the exported C++, row.cells["),
             qPrintable(done.out + done.err));
  }

  void namesAreThoseOfTheSource() {
    const auto input = loadCxx(R"(
      namespace a { struct Row { int n; double *cells; double &at(int i) { return cells[i]; }
        void k(Row &other) { for (int i = 0; i < n; i++) at(i) = other.at(i); } }; }
      void k(double *x) { for (int i = 0; i < 4; i++) x[i] = 0; })");
    const RegionDescription& region = input->file.regions.at(0);
    QCOMPARE(region.function, "a::Row::k");
    QCOMPARE(region.parameters.at(0).name, "n");
    QCOMPARE(region.arrays.at(0).label, "other.cells");
    QCOMPARE(region.arrays.at(1).label, "cells");
    QCOMPARE(chooseRegion(*input, "Row::k"), 0);
    QCOMPARE(chooseRegion(*input, "::k"), 1);
    QVERIFY_THROWS_EXCEPTION(InputError, chooseRegion(*input, "ow::k"));
  }

  void loopsInTryBlocksLoad() {
    const auto input = loadCxx(R"(
      int k(int *a) {
        int last = 0;
        try { for (int i = 0; i < 9; i++) a[i] = last = a[i] + 1; a[0] = *new int(1); last = 0; }
        catch (...) { return last; }
        return 0;
      })");
    const auto& arrays = input->file.regions.at(0).arrays;
    QVERIFY(std::ranges::find(arrays, "last", &ArrayInfo::name)->liveOut);
  }

  void unusedTemplatesAreReadWithDouble() {
    const auto input = loadCxx(R"(
      template <class T> void k(T *a) { for (int i = 0; i < 9; i++) a[i] = 0; }
      template <class T> struct S { T a[9]; void k() { for (T &x : a) x = 0; } };)");
    using Conditions = std::vector<std::string>;
    QCOMPARE(input->file.regions.at(0).source.cxx->instantiation,
             Conditions{"__is_same(T, double)"});
    QCOMPARE(input->file.regions.at(1).source.cxx->instantiation,
             Conditions{"__is_same(S, S<double>)"});
  }

  void whatHasNoTranslationIsLeftOut_data() {
    QTest::addColumn<QString>("source");
    QTest::addColumn<QString>("reason");
    const QString loop = "for (int i = 0; i < 9; i++)";
    QTest::newRow("virtual") << "struct S { virtual int f() { return 0; } };"
                                "void k(S &s, int *a) {" +
                                    loop + "a[i] = s.f(); }"
                             << "`s.f()`";
    QTest::newRow("throw") << "void k(int *a) {" + loop + "if (a[i]++) throw 1; }" << "`throw 1`";
    QTest::newRow("destructor") << "struct S { ~S(); }; void k(int *a) {" + loop +
                                       "{ S s; a[i] = 0; } }"
                                << "cannot be analysed";
    QTest::newRow("constructor that counts")
        << "int made; struct S { int x; S(int v) : x(v) { made++; } }; void k(S *a) {" + loop +
               "a[i] = S(i); }"
        << "`S(i)`";
    QTest::newRow("constructor in another order")
        << "struct S { int x, y; S(int b, int a) : x(a), y(b) {} }; void k(S *a) {" + loop +
               "a[i] = S(i, 1); }"
        << "`S(i, 1)`";
    QTest::newRow("template") << "template <class T> void k(T a) {" + loop + "a[i] = 0; }"
                              << "does not instantiate";
    QTest::newRow("clause")
        << "void k(int *a, int &sum) {\n#pragma omp parallel for reduction(+ : sum)\n" + loop +
               "sum += a[i]; }"
        << "copies of sum";
    QTest::newRow("constexpr") << "constexpr void k(int *a) {" + loop + "a[i] = 0; }"
                               << "constexpr";
  }

  void whatHasNoTranslationIsLeftOut() {
    QFETCH(QString, source);
    QFETCH(QString, reason);
    const FileDescription file = loadCxx(source.toStdString())->file;
    QVERIFY(file.regions.empty());
    const QString given = QString::fromStdString(file.rejected.at(0).reason);
    QVERIFY2(given.contains(reason), qPrintable(given));
  }

  void irIsUsedOnlyWhereTheSourceFails() {
    const LoadRequest request{.path = "kernel.cpp", .text = R"(
      void plain(int *a) { for (int i = 0; i < 9; i++) a[i] = 0; }
      void odd(int *a) { for (int i = 0; i < 9; i++) if (int twice = 2 * i; twice < 8) a[i] = 0; })"};
    const auto input = load(request);
    QVERIFY(throughIrIfNeeded(input, request, {}) == input);
    QVERIFY(throughIrIfNeeded(input, request, "plain") == input);
    QVERIFY(throughIrIfNeeded(input, request, "odd")->frontEnd().hasModule);
  }
};

QTEST_GUILESS_MAIN(CxxTest)
#include "cxx_test.moc"
