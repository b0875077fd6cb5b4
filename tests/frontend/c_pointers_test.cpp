// Pointers that move, steps that are parameters, and subscripts with several strides. Each kernel
// is the body of the function in `kernel` below. What an export must do is what that body does.

#include "core/publish/exporting.h"
#include "tests/support/cli.h"
#include "tests/support/kernel.h"

#include <QRegularExpression>
#include <QTest>

using namespace espalier;
using namespace espalier::test;

class CPointersTest : public QObject {
  Q_OBJECT
private Q_SLOTS:
  void exportDoesWhatTheSourceDid_data();
  void exportDoesWhatTheSourceDid();
  void dependencesAreKept_data();
  void dependencesAreKept();
  void pointersThatCannotBeFollowedAreRefused_data();
  void pointersThatCannotBeFollowedAreRefused();
  void aSubscriptThatIsNotUnderstoodHasNoWitness();
  void witnessesKeepToStepsAndProducts();
  void allocatedArraysAreTheFunctionsOwn_data();
  void allocatedArraysAreTheFunctionsOwn();
  void aDeclaredSizeIsNotTrusted();
  void aLocalScalarIsNoReasonToJam();
  void runsAreVerified_data();
  void runsAreVerified();

private:
  Scratch scratch_;
};

namespace {

const char* const pixels =
    "static inline double pixel(double *p, int w, int y, int x) { x -= 1; "
    "if (x < 0) return 0; return p[y * w + x]; } "
    "static inline void add_pixel(double *p, int w, int y, int x, float v) { if "
    "(x >= w) return; p[y * w + x] += v; } ";

QString kernel(const QString& body) {
  return "#include <stdlib.h>\nvoid use(double *);\n" +
         QString(body.contains("pixel") ? pixels : "") +
         "long k(int n, int m, int s, double *a, double *b, const int *at) {\n" + body +
         (body.contains("return") ? "" : "\nreturn 0;") + "\n}\n";
}

std::shared_ptr<const Input> loaded(const QString& code) {
  return load({.path = "kernel.c", .text = code.toStdString()});
}

Verdict verdictOn(const QString& body, const QString& steps) {
  return Engine(loaded(kernel(body)), 0, 60).verdict(stepsOf(steps));
}

QString exported(const std::shared_ptr<const Input>& input, const QString& steps) {
  Engine engine(input, 0, 60);
  return asText(exportText(engine, stepsOf(steps), {"source"}));
}

long valueIn(const Witness& witness, const std::string& parameter) {
  return std::ranges::find(witness.params, parameter, &std::pair<std::string, long>::first)->second;
}

/// Calls both versions at several sizes, with the arrays apart and overlapping. The first call must
/// run the new loops.
const char* const comparison = R"(
#include <stdio.h>
#include <string.h>
int main(void) {
  static const int calls[][4] = {{5, 7, 3, 3000}, {6, 9, 2, 3000}, {7, 4, 5, 3000}, {0, 3, 1, 3000},
                                 {3, 0, 2, 3000}, {1, 1, 1, 3000}, {4, -2, 2, 3000}, {-1, 3, 2, 3000},
                                 {5, 7, 3, 1},    {5, 7, 3, -9}};
  static double memory[2][8000];
  int at[100];
  for (int i = 0; i < 100; i++)
    at[i] = i * 7 % 5;
  for (int call = 0; call < 10; call++) {
    const int *c = calls[call];
    for (int i = 0; i < 8000; i++)
      memory[0][i] = memory[1][i] = i * 37 % 101 / 7.0 - 5;
    const long wanted = original(c[0], c[1], c[2], memory[0] + 2000, memory[0] + 2000 + c[3], at);
    const long got = k(c[0], c[1], c[2], memory[1] + 2000, memory[1] + 2000 + c[3], at);
    if (got != wanted || memcmp(memory[0], memory[1], sizeof memory[0]) || (!call && fallbacks))
      printf("call %d gives %ld for %ld after %d fallbacks\n", call, got, wanted, fallbacks);
  }
}
)";

const char* const exchange =
    "double *u = a; for (int t = 0; t < n; t++) { for (int x = 1; x < m; "
    "x++) b[x] = (a[x - 1] + a[x + 1]) / 2; double *o = a; a = b; b = o; } "
    "return 2 * (a == u) + (b == u);";
const char* const blocks = "for (int i = 0; i < n * m; i += s) for (int j = i + 1; j < i + s; j++) "
                           "a[j] += a[j - 1];";
const char* const heads =
    "int w = n * s + m - 7; if (w > 99) return 1; for (int t = 0; t < m; t++) for (int h = 0; h < "
    "n; h++) for (int i = 0; i < s; i++) a[t * w + h * s + i] = 10 * t + h; return 0;";

} // namespace

void CPointersTest::exportDoesWhatTheSourceDid_data() {
  QTest::addColumn<QString>("body");
  QTest::addColumn<QString>("steps");
  const auto row = [](const char* name, const QString& body, const QString& steps) {
    QTest::newRow(name) << body << steps;
  };
  row("exchange", exchange, "skew x t 1; tile t 4 4");
  row("rotation of three",
      "double *c = b + 500, *first = a; if (m > 99) return 1; for (int t = 0; t < n; t++) { for "
      "(int "
      "x = 1; x < m; x++) c[x] = b[x - 1] - a[x]; double *o = a; a = b; b = c; c = o; } return "
      "(a == first) + 2 * (b == first) + 4 * (c == first);",
      "parallel x");
  row("rotation by index",
      "int now = 0; for (int t = 0; t < n; t++) { for (int x = 1; x < 40; x++) a[(1 - now) * 50 + "
      "x] "
      "= a[now * 50 + x - 1] + t; now ^= 1; } return now;",
      "parallel x");
  row("walks in two loops",
      "double *to = a; for (int y = 0; y < n; y++) { const double *from = b + y * 30; for (int x = "
      "0; x < m; x++, from += 3) *to++ = from[0] + from[2]; } return to - a;",
      "interchange y x; parallel x");
  row("walk by a stride",
      "double *first = a; for (int y = 0; y < n; y++, a += m) for (int x = 0; x < m; x++) a[x] += "
      "y; "
      "return a - first;",
      "interchange y x");
  row("counter in a subscript",
      "int i = 0; for (int z = 0; z < s; z++) for (int y = 0; y < n; y++) for (int x = 0; x < m; "
      "x++) "
      "a[i++] = b[x] + y - z; return i;",
      "interchange z x");
  row("counter through two loops",
      "for (int y = 0; y < n; y++) { for (int x = 0; x < m; x++) a[s++] = x; for (int x = 0; x < "
      "n; x++) a[s++] = -y; }",
      "parallel y");
  row("subscript in a variable",
      "int i = -1; for (int y = 0; y < n; y++) for (int x = 0; x < m; x++) { i = y * m + x; a[i] "
      "+= "
      "b[i] * i; } return i;",
      "parallel y");
  row("strides as counters",
      "int i = 0, j = 0; for (int c = 0; c < n; c++) { a[i] += b[j]; i += s; j += m; } return i + "
      "j;",
      "reverse c");
  row("value from the iteration before",
      "const double *last = b + 50; for (int i = 0; i < n; i++) { a[i] = *last + b[i]; last = b + "
      "i; }",
      "reverse i");
  row("pointer as iterator", "double *p; for (p = a; p < a + n * m; p++) *p += 1; return p - a;",
      "reverse p");
  row("pointer up to an end",
      "double *end = a + abs(m); while (a != end) *a++ = *b++ * 2; return end - a;", "parallel a");
  row("pointers towards each other",
      "for (double *p = a, *q = a + m; p < q; p++, q--) { double t = *p; *p = *q; *q = t; }",
      "parallel p");
  row("count in an argument", "if (n < 0) return 1; while (n--) *a++ += *b++; return 0;",
      "parallel n");
  row("row chosen by data",
      "for (int t = 0; t < n; t++) { const double *row = at[t] > 1 ? b + at[t] * m : b; for (int c "
      "= "
      "0; c < m; c++) a[t * m + c] = row[c]; }",
      "interchange t c");
  row("row written by data",
      "double *row; for (int t = 0; t < n; t++) { row = a + at[t] * m; for (int c = 0; c < m; c++) "
      "row[c] += b[t * m + c]; }",
      "interchange t c; parallel c");
  row("array chosen by data",
      "for (int t = 0; t < n; t++) { double *to = at[t] % 2 ? a : b; for (int c = 0; c < m; c++) "
      "to[c] += t; }",
      "interchange t c");
  row("index under an exchange",
      "for (int t = 0; t < n; t++) { for (int x = 0; x < m; x++) b[x] = a[at[x]] + t; double *o = "
      "a; "
      "a = b; b = o; }",
      "parallel x");
  row("subscripts in called functions",
      "for (int y = 0; y < n; y++) for (int x = 0; x < m; x++) { a[y * m + x] = pixel(b, m, y / s, "
      "x % s); }",
      "parallel y");
  row("a write in a called function",
      "for (int y = 0; y < n; y++) for (int x = 0; x < m; x++) add_pixel(a, m, y / s, x * s, "
      "b[y]);",
      "tile x 2");
  row("search by a pointer",
      "double t[9] = {1, 2, 3}; for (int i = 0; i < n; i++) { double *p = t; while (*p > 0 && *p < "
      "i) p++; a[i] = *p; }",
      "reverse i");
  row("iterator stepped amid the body", "int i = 0; while (i < n) { i++; *a++ = b[i]; }",
      "reverse i");
  row("iterator stepped in a subscript", "int i = 0; while (i < n) a[i++] = *b++; return i;",
      "reverse i");
  row("blocks", blocks, "parallel i");
  row("tiles of a step", "for (int i = 2; i < n * m; i += s) a[i] += b[at[i]];",
      "tile i 4; reverse i");
  row("step downward", "for (int i = n * m; i > 1; i -= s) a[i] += i;", "reverse i");
  row("step of a pointer", "for (double *p = a; p < a + 40; p += s) *p += n;", "parallel p");
  row("step from an outer iterator",
      "for (int i = 2; i < m; i++) for (int j = 2 * i; j < 40; j += i) a[j] += b[i];",
      "parallel j");
  row("heads", heads, "interchange t h; parallel h");
  row("half rows",
      "for (int y = 0; y < n; y++) for (int x = 0; x < m / 2; x++) a[y * (m / 2) + x] += b[2 * y * "
      "m + "
      "2 * x];",
      "parallel y");
  row("channels in padded rows",
      "int w = 4 * m; if (w > 99) return 1; for (int y = 0; y < n; y++) for (int x = 0; x < m; "
      "x++) "
      "for (int c = 0; c < s; c++) a[y * w + x * s + c] += c; return 0;",
      "interchange y c; parallel c");
  row("rows of a product",
      "for (int c = 0; c < s; c++) for (int i = 0; i < n * m; i++) a[i + n * m * c] += c;",
      "parallel c");
  row("windows that overlap",
      "for (int y = 0; y < n; y++) for (int x = 0; x < n; x++) for (int i = 0; i < m; i++) a[y * n "
      "+ "
      "x] += b[(y * s + i) * m + x * s + i];",
      "parallel y");
}

void CPointersTest::exportDoesWhatTheSourceDid() {
  QFETCH(QString, body);
  QFETCH(QString, steps);
  const auto input = loaded(kernel(body));
  for (const RejectedLoop& loop : input->file.rejected)
    QVERIFY2(loop.cause == "inside-statement" && body.contains("while"), loop.reason.c_str());
  QString text = exported(input, steps);
  QCOMPARE(text.contains("#pragma omp parallel"), steps.contains("parallel"));
  text.replace(QRegularExpression(R"((\} else \{|if \(!espalier_done\) \{)\n)"),
               "\\1 fallbacks++;\n");
  text = "int fallbacks;\n" + text +
         kernel(body).remove(pixels).replace("long k(", "long original(") + comparison;
  const QString program = scratch_.path("program");
  const Finished built = runProgram(
      "gcc", {"-Wall", "-Wextra", "-Werror", "-Wno-unused-parameter", "-Wno-misleading-indentation",
              "-fopenmp", "-fsanitize=undefined", "-fno-sanitize-recover=all",
              scratch_.write("program.c", text.toUtf8()), "-o", program});
  QVERIFY2(built.exit == 0, qPrintable(built.err));
  qputenv("OMP_NUM_THREADS", "2");
  const Finished ran = runProgram(program, {});
  QCOMPARE(ran.out + ran.err, "");
  QCOMPARE(ran.exit, 0);
}

void CPointersTest::dependencesAreKept_data() {
  QTest::addColumn<QString>("body");
  QTest::addColumn<QString>("steps");
  QTest::addColumn<QString>("reason");
  QTest::newRow("exchange") << exchange << "interchange t x"
                            << "S0(t=1, x=1) could read b[2] before S0(t=0, x=2) writes it";
  QTest::newRow("walk") << "for (int i = 0; i < n; i++, a++) a[1] = a[0];" << "reverse i"
                        << "S0(i=1) would read a[1] before S0(i=0) writes it";
  QTest::newRow("step") << "for (int i = 0; i < n; i += s) a[i + s] = a[i];" << "reverse i"
                        << "S0(i=1) could read a[1] before S0(i=0) writes it";
  QTest::newRow("rows by data") << "for (int t = 0; t < n; t++) { double *row = a + at[t] * m; for "
                                   "(int c = 0; c < m; c++) row[c] = t; }"
                                << "reverse t"
                                << "S0(t=1, c=0) could write a[0][0] before S0(t=0, c=0) writes it";
  QTest::newRow("storage behind an exchange")
      << exchange << "pack a x" << "may also lead elsewhere";
}

void CPointersTest::dependencesAreKept() {
  QFETCH(QString, body);
  QFETCH(QString, steps);
  QFETCH(QString, reason);
  std::string found;
  try {
    found = verdictOn(body, steps).reason;
  } catch (const NotApplicable& refusal) {
    found = refusal.what();
  }
  QVERIFY2(QString::fromStdString(found).contains(reason), found.c_str());
}

void CPointersTest::pointersThatCannotBeFollowedAreRefused_data() {
  QTest::addColumn<QString>("body");
  QTest::addColumn<QString>("reason");
  QTest::newRow("moved on data") << "for (int i = 0; i < n; i++) if (at[i]) *a++ = b[i];"
                                 << "depends on data";
  QTest::newRow("triangle") << "for (int i = 0; i < n; i++) for (int j = 0; j < i; j++) *a++ = 0;"
                            << "does not follow from the iterators";
  QTest::newRow("address taken") << "use((double *)&a); for (int i = 0; i < n; i++) *a++ = 0;"
                                 << "other code can see it";
  QTest::newRow("source of a row changes")
      << "for (int i = 0; i < n; i++) { double *row = a + (int)b[i]; b[i] = 0; row[0] = 1; }"
      << "may change what the pointer row is computed from";
  const QString field =
      "struct S { double *p; } own = {a}, *g = &own, *h = m ? g : 0; double **pp = "
      "&own.p; for (int i = 0; i < n; i++) { g->p += 2; %1 }";
  QTest::newRow("field under another name") << field.arg("h->p[0] = 1;") << "in memory";
  QTest::newRow("field through a pointer") << field.arg("**pp = 1;") << "in memory";
  QTest::newRow("field seen by a call") << field.arg("use(b);") << "in memory";
}

void CPointersTest::pointersThatCannotBeFollowedAreRefused() {
  QFETCH(QString, body);
  QFETCH(QString, reason);
  const auto input = loaded(kernel(body + " for (int i = 0; i < m; i++) b[i] = 0;"));
  QVERIFY(!input->file.rejected.empty());
  QVERIFY2(QString::fromStdString(input->file.rejected[0].reason).contains(reason),
           input->file.rejected[0].reason.c_str());
}

void CPointersTest::aSubscriptThatIsNotUnderstoodHasNoWitness() {
  const QString squares = "for (int i = 0; i < n; i++) a[i * i] = i;";
  const Verdict verdict = verdictOn(squares, "reverse i");
  QVERIFY(verdict.refused() && !verdict.witness);
  QVERIFY2(verdict.reason.ends_with("not understood: `i * i` at line 4 multiplies two variables"),
           verdict.reason.c_str());
  QCOMPARE(Engine(loaded(kernel(squares)), 0, 60).model({}).assumptions.back(),
           "a subscript of a is not understood, and may be any: `i * i` at line 4 multiplies two "
           "variables");

  const Verdict real =
      verdictOn("for (int i = 0; i < n; i++) { a[i * i] = i; b[i + 2] = b[i]; }", "reverse i");
  QCOMPARE(real.witness.value().array, "b");
}

void CPointersTest::witnessesKeepToStepsAndProducts() {
  const Witness stepped =
      verdictOn("for (int i = 0; i < n; i += 2 * s) a[i + 6] = a[i];", "reverse i").witness.value();
  QCOMPARE(stepped.sink.iteration[0] - stepped.source.iteration[0], 6);
  QCOMPARE(stepped.sink.iteration[0] % (2 * valueIn(stepped, "s")), 0);

  const Witness sized =
      verdictOn("for (int i = 0; i < n * m; i++) a[i + 6] = a[i];", "reverse i").witness.value();
  QCOMPARE(valueIn(sized, "n") * valueIn(sized, "m"), valueIn(sized, "n_m"));
}

void CPointersTest::allocatedArraysAreTheFunctionsOwn_data() {
  QTest::addColumn<QString>("before");
  QTest::addColumn<QString>("after");
  QTest::addColumn<bool>("tested");
  QTest::addColumn<bool>("live");
  const QString allocation = "double *t = malloc(n * sizeof *t); if (!t) return 1;";
  QTest::newRow("freed") << allocation << "free(t);" << false << false;
  QTest::newRow("local") << "double t[n];" << "" << false << false;
  QTest::newRow("read afterwards")
      << allocation << "use(0); a[0] = t[0]; free(t);" << false << true;
  QTest::newRow("passed on") << allocation + "use(t);" << "use(0); free(t);" << false << true;
  QTest::newRow("perhaps an argument")
      << allocation + "if (m) t = b; use(0);" << "" << true << true;
}

void CPointersTest::allocatedArraysAreTheFunctionsOwn() {
  QFETCH(QString, before);
  QFETCH(QString, after);
  QFETCH(bool, tested);
  QFETCH(bool, live);
  const auto input = loaded(kernel(
      before + "for (int i = 0; i < n; i++) { t[i] = a[i]; a[i] += t[i]; }" + after + "return 0;"));
  const std::vector<ArrayDescription>& arrays = input->file.regions.at(0).arrays;
  QCOMPARE(std::ranges::find(arrays, "t", &ArrayInfo::name)->liveOut, live);
  QCOMPARE(exported(input, "reverse i").contains("ESPALIER_APART("), tested);
}

void CPointersTest::aDeclaredSizeIsNotTrusted() {
  const QString text =
      exported(loaded("void k(int n, const int at[4], double x[4], double y[4]) {\n"
                      "  for (int i = 0; i < n; i++)\n    y[i] += x[at[i]];\n}\n"),
               "reverse i") +
      "int main(void) { double m[12] = {[8] = 1, 10, 100}; k(3, (int[4]){0, 8, 9}, m, m + 8); "
      "return "
      "m[10] != 111; }";
  const QString program = scratch_.path("program");
  QCOMPARE(runProgram("gcc", {scratch_.write("program.c", text.toUtf8()), "-o", program}).exit, 0);
  QCOMPARE(runProgram(program, {}).exit, 0);
}

void CPointersTest::aLocalScalarIsNoReasonToJam() {
  const QString sweep = "for (int y = 1; y < n; y++) for (int x = 1; x < m; x++) { double c = s * "
                        "0.5; a[y * m + x] = c * b[y * m + x - 1]; }";
  const Finished shown = runEspalier({"show", scratch_.write("kernel.c", kernel(sweep).toUtf8()),
                                      "-e", "optimize", "--param", "n=1000,m=1000"});
  QVERIFY2(shown.exit == 0 && !shown.out.contains("side by side"),
           qPrintable(shown.out + shown.err));
}

void CPointersTest::runsAreVerified_data() {
  QTest::addColumn<QString>("body");
  QTest::addColumn<QString>("steps");
  QTest::addColumn<QString>("sizes");
  QTest::newRow("exchange") << exchange << "skew x t 1" << "n=5,m=30";
  QTest::newRow("exchange in a struct")
      << "struct S { double *u, *v; } g = {a, b}; for (int t = 0; t < n; t++) { for (int x = 1; x "
         "< "
         "m; x++) g.v[x] = g.u[x - 1] + g.u[x + 1]; double *o = g.u; g.u = g.v; g.v = o; }"
      << "skew x t 1" << "n=5,m=30";
  QTest::newRow("walk in a struct")
      << "struct S { double *p; } own = {a}, *g = m ? &own : 0; if (!g) return 1; for (int y = 0; "
         "y < n; y++) { g->p[1] = y; g->p += 2; } return 0;"
      << "reverse y" << "n=5";
  QTest::newRow("end of a pointer")
      << "for (double *p = a; p < b; p += s) *p += 1;" << "reverse p" << "b=50,s=3";
}

void CPointersTest::runsAreVerified() {
  QFETCH(QString, body);
  QFETCH(QString, steps);
  QFETCH(QString, sizes);
  const Finished ran = runEspalier({"run", scratch_.write("kernel.c", kernel(body).toUtf8()), "-e",
                                    steps, "--verify-only", "--param", sizes});
  QVERIFY2(ran.exit == 0 && ran.out.contains("Verified"), qPrintable(ran.out + ran.err));
}

QTEST_GUILESS_MAIN(CPointersTest)
#include "c_pointers_test.moc"
