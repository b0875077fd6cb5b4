#include "core/engine/running.h"
#include "core/load/ir_input.h"
#include "core/model/expr_text.h"
#include "tests/support/cli.h"
#include "tests/support/kernel.h"

#include <QTest>

using namespace espalier;
using namespace espalier::test;

class IrReaderTest : public QObject {
  Q_OBJECT
private Q_SLOTS:
  void keepsTheSourcesNamesAndText();
  void readsEveryFormOfAModule_data();
  void readsEveryFormOfAModule();
  void readsTypedPointersOfOlderLlvm();
  void writesBodiesAsAPersonWould_data();
  void writesBodiesAsAPersonWould();
  void judgesAsTheCReaderDoes_data();
  void judgesAsTheCReaderDoes();
  void bodiesGiveTheOriginalsBits_data();
  void bodiesGiveTheOriginalsBits();
  void saysWhyALoopIsLeftOut_data();
  void saysWhyALoopIsLeftOut();
  void statesWhatItAssumes();
  void readsARangeTestOnACounterBelowZero();
  void saysWhichAssumptionsShapeTheCode();
  void typesEachConversion();
  void knowsWhichPointersMayBeDerived_data();
  void knowsWhichPointersMayBeDerived();
  void trustsLibmNamesOnlyWithTheirTypes_data();
  void trustsLibmNamesOnlyWithTheirTypes();
  void strictModulesRoundEachOperation();
  void advisesOnVectorisedIr();
  void reportsBadInputInPlace();
};

namespace {

const std::string product = R"(void product(int n, double C[n][n], double A[n][n], double B[n][n]) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      for (int k = 0; k < n; k++)
        C[i][j] += A[i][k] /* by columns */
                   * B[k][j];
})";

std::shared_ptr<const Input> throughIr(const QString& source) {
  const char* name = source.contains("std::") ? "kernel.cpp" : "kernel.c";
  return load({.path = name, .text = source.toStdString(), .viaIr = true});
}

std::shared_ptr<const Input> compiled(const std::string& source,
                                      const std::vector<std::string>& flags) {
  return loadText("kernel.ll", compileToIr("kernel.c", source, flags, {}));
}

bool isLegal(const std::shared_ptr<const Input>& input, const QString& steps) {
  return Engine(input, chooseRegion(*input)).verdict(stepsOf(steps)).kind == Verdict::Kind::Legal;
}

} // namespace

void IrReaderTest::keepsTheSourcesNamesAndText() {
  const auto input = throughIr(asText(product));
  const RegionDescription& region = input->file.regions.at(0);
  QCOMPARE(region.function, "product");
  QCOMPARE(region.parameters.at(0).name, "n");
  const StatementDescription& statement = region.statements.at(0);
  QCOMPARE(statement.text, "C[i][j] += A[i][k] * B[k][j];");
  QCOMPARE(statement.lines.first, 5);
  QCOMPARE(statement.lines.last, 6);
  QCOMPARE(statement.flops, 2);
  QCOMPARE(region.tree.children.at(0).loops.size(), 3U);
  for (const AccessDescription& access : statement.accesses)
    QCOMPARE(rootOf(*findReference(*statement.body, access.reference))->text, access.array);
}

void IrReaderTest::readsEveryFormOfAModule_data() {
  QTest::addColumn<QStringList>("flags");
  QTest::addColumn<QString>("file");
  QTest::newRow("optnone, no names") << QStringList{"-S", "-O0"} << "a.ll";
  QTest::newRow("optnone, debug information") << QStringList{"-S", "-O0", "-g"} << "a.ll";
  QTest::newRow("optimised") << QStringList{"-S", "-O1"} << "a b.LL";
  QTest::newRow("bitcode") << QStringList{"-c", "-O1", "-g"} << "a.bc";
}

void IrReaderTest::readsEveryFormOfAModule() {
  QFETCH(QStringList, flags);
  QFETCH(QString, file);
  const Scratch scratch;
  const QString source = scratch.write("product.c", QByteArray::fromStdString(product));
  QCOMPARE(runProgram("clang-" ESPALIER_LLVM_VERSION,
                      flags + QStringList{"-emit-llvm", source, "-o", scratch.path(file)})
               .exit,
           0);
  const auto input = load({.path = scratch.path(file).toStdString()});
  ESPALIER_CONTAINS(input->text, "define");
  QCOMPARE(input->origin.has_value(), flags.contains("-g"));
  const RegionDescription& region = input->file.regions.at(0);
  QCOMPARE(region.loops, 3);
  QCOMPARE(region.statements.size(), 1U);
  const QString shown = asText(input->origin ? input->origin->text : input->text);
  ESPALIER_CONTAINS(shown.section('\n', region.statements[0].lines.last - 1).section('\n', 0, 0),
                    input->origin ? "B[k][j]" : "store");
  QVERIFY(isLegal(input, "interchange S0:1 S0:2; parallel S0:0"));
  QVERIFY(!isLegal(input, "parallel S0:2"));
}

void IrReaderTest::readsTypedPointersOfOlderLlvm() {
  const auto input = loadText("old.ll", R"(define void @shift(i64 %n, double* %A) {
entry:
  %bytes = bitcast double* %A to i8*
  %same = bitcast i8* %bytes to double*
  br label %loop
loop:
  %i = phi i64 [ 1, %entry ], [ %next, %loop ]
  %next = add nsw i64 %i, 1
  %from = getelementptr inbounds double, double* %same, i64 %next
  %to = getelementptr inbounds double, double* %A, i64 %i
  %value = load double, double* %from
  %raw = bitcast double* %to to i8*
  %back = bitcast i8* %raw to double*
  store double %value, double* %back
  %more = icmp slt i64 %next, %n
  br i1 %more, label %loop, label %done
done:
  ret void
})");
  QCOMPARE(toCStatement(*input->file.regions.at(0).statements.at(0).body), "A[i] = A[i + 1];");
  QVERIFY(!isLegal(input, "reverse i"));
}

void IrReaderTest::writesBodiesAsAPersonWould_data() {
  QTest::addColumn<QString>("source");
  QTest::addColumn<QString>("body");
  const auto row = [](const char* name, const char* source, const char* body) {
    QTest::newRow(name) << source << body;
  };
  row("counting down",
      "void f(int n, float *a) { for (int i = n - 2; i >= 3; i--) a[i] = a[i + 1] * 0.5f; }",
      "a[i] = a[i + 1] * 0.5f;");
  row("flattened",
      "void f(int n, int m, int ld, double *A) { for (int i = 1; i < n; i++) for (int j = 0; j < "
      "m; j++) A[i * ld + j] -= A[(i - 1) * ld + j]; }",
      "A[i][j] -= A[i - 1][j];");
  row("row pointers",
      "void f(int n, int **A) { for (int i = 0; i < n; i++) { int *r = A[i]; for (int j = 0; j < "
      "n; j++) r[j] = A[j][i]; } }",
      "A[i][j] = A[j][i];");
  row("fields",
      "struct P { int id; double x, v[3]; }; void f(int n, struct P *p) { for (int i = 0; i < n; "
      "i++) p[i].x += p[i].v[2]; }",
      "p[i].x += p[i].v[2];");
  row("walking pointers",
      "void f(int n, int m, long *a) { for (int i = 0; i < n; i++) for (int j = 0; j < m; j++) "
      "*a++ = 7; }",
      "a[i][j] = 7;");
  row("first arm first",
      "void f(int n, int *a) { for (int i = 0; i < n; i++) if (i < 5) a[i] = 1; else a[i + 1] *= "
      "2; }",
      "a[i] = 1;");
  row("choice",
      "void f(int n, double *a) { for (int i = 0; i < n; i++) a[i] = a[i] > 0 ? a[i + 1] : 1; }",
      "a[i] = a[i] > 0.0 ? a[i + 1] : 1.0;");
  row("keywords of isl",
      "void f(int max, int *mod) { for (int and = 0; and < max; and++) mod[and] = max; }",
      "mod_[and_] = max_;");
  row("std::vector",
      "#include <vector>\nvoid f(std::vector<double>& y, const std::vector<double>& x) { for "
      "(std::size_t i = 0; i < y.size(); ++i) y[i] /= x[i]; }",
      "y[i] /= x[i];");
  row("range-based for",
      "#include <vector>\nvoid f(std::vector<int>& v) { for (int& x : v) x *= 3; }", "v[c0] *= 3;");
  row("std::array",
      "#include <array>\nvoid f(std::array<std::array<int, 5>, 4>& a) { for (int i = 1; i < 4; "
      "++i) for (int j = 0; j < 5; ++j) a[i][j] ^= a[i - 1][4 - j]; }",
      "a[i][j] ^= a[i - 1][4 - j];");
}

void IrReaderTest::writesBodiesAsAPersonWould() {
  QFETCH(QString, source);
  QFETCH(QString, body);
  const auto input = throughIr(source);
  QVERIFY(input->file.rejected.empty());
  QCOMPARE(asText(toCStatement(*input->file.regions.at(0).statements.at(0).body)), body);
}

void IrReaderTest::judgesAsTheCReaderDoes_data() {
  QTest::addColumn<QString>("source");
  QTest::addColumn<QString>("legal");
  QTest::addColumn<QString>("illegal");
  const auto row = [](const char* name, const char* source, const char* legal,
                      const char* illegal) { QTest::newRow(name) << source << legal << illegal; };
  row("skewed",
      "void f(int n, double A[n][n]) { for (int i = 1; i < n; i++) for (int j = 0; j < n - 1; j++) "
      "A[i][j] = A[i - 1][j + 1] + 1; }",
      "skew j i 1; tile i 2 2", "tile i 2 2");
  row("constant rows",
      "double G[30][40]; void f(int n, int m) { for (int i = 1; i < n; i++) for (int j = 0; j < m; "
      "j++) G[i][j] += G[i - 1][j]; }",
      "interchange i j; parallel j", "parallel i");
  row("source values",
      "void f(int n, double *a, double *b) { for (int i = 2; i < n; i++) a[i] = 1; for (int j = 0; "
      "j < n - 2; j++) b[j] = a[j + 2]; }",
      "shift j 2; fuse i j", "shift j 1; fuse i j");
  row("local scalar",
      "void f(int n, double A[n][n], double *b) { for (int i = 0; i < n; i++) { double s = 0; for "
      "(int j = 0; j < n; j++) s += A[i][j]; b[i] = s; } }",
      "parallel i", "distribute i");
  row("shared scalar",
      "void f(int n, double *a, double *b) { double t; for (int i = 0; i < n; i++) { t = a[i]; "
      "b[i] = t * t; } }",
      "tile i 4", "parallel i");
  row("local array",
      "void f(int n, int A[][4]) { for (int i = 0; i < n; i++) { int t[4]; for (int k = 0; k < 4; "
      "k++) t[k] = A[i][3 - k]; for (int l = 0; l < 4; l++) A[i][l] = t[l]; } }",
      "parallel i", "fuse k l");
  row("indirect",
      "void f(int n, int *at, double *a, double *b) { for (int i = 0; i < n; i++) b[i] = a[at[i]]; "
      "for (int j = 0; j < n; j++) a[at[j]] = j; }",
      "parallel i", "reverse j");
  row("truncating division",
      "void f(int n, double *a) { for (int i = -1; i <= 1; i += 2) a[i / 2] += i; for (int k = -2; "
      "k <= 2; k++) a[k % 3] = k; }",
      "parallel k", "parallel i");
  row("constant row of a table",
      "void f(int n, double **A) { for (int i = 0; i < n; i++) for (int j = 0; j < n; j++) A[i][j] "
      "+= A[0][j]; }",
      "parallel j", "parallel i");
  row("loaded bounds",
      "struct G { int n; double *d; }; void f(struct G *g) { for (int i = 1; i < g->n; i++) for "
      "(int j = 0; j < g->n; j++) g->d[i * g->n + j] = g->d[(i - 1) * g->n + j]; }",
      "parallel j", "reverse i");
}

void IrReaderTest::judgesAsTheCReaderDoes() {
  QFETCH(QString, source);
  QFETCH(QString, legal);
  QFETCH(QString, illegal);
  for (const auto& input : {throughIr(source), loadText("kernel.c", source.toStdString())}) {
    const char* reader = input->viaIr ? "through IR" : "as C";
    QVERIFY2(isLegal(input, legal), reader);
    QVERIFY2(!isLegal(input, illegal), reader);
  }
}

void IrReaderTest::bodiesGiveTheOriginalsBits_data() {
  QTest::addColumn<QString>("source");
  QTest::addColumn<QString>("level");
  const std::vector<std::pair<const char*, const char*>> kernels = {
      {"integers", R"(void f(int n, unsigned char *c, short *s, unsigned *u, long *l) {
        for (int i = 0; i < n; i++) {
          c[i] = c[i] * 77 + 200;
          s[i] = (s[i] * 3000 >> 3) ^ (signed char)c[i];
          u[i] = (u[i] - 1000) * 2654435761u / 7 + (u[i] < (unsigned)s[i]);
          l[i] = (l[i] - (long)u[i] * 5) % 11 + (unsigned long)-l[i] / 3 + (1L << (i & 31));
        } })"},
      {"reals", R"(#include <math.h>
        static double square(double x) { return x * x; }
        void f(int n, double *a, float *b, int *k) {
          for (int i = 0; i < n; i++) {
            a[i] = 0.1 - a[i] * b[i] + sqrt(square(a[i] - 3)) / tanh(i + 1.0);
            b[i] = fmaxf(b[i], 0.3f) - (float)a[i] * 1e-3f - 2;
            k[i] = !(a[i] < b[i]) ? (int)(100 * a[i]) : -k[i];
          } })"},
      {"branches and results", R"(double f(int n, double *a, double *b) {
        double best = 0; int count = 0, i;
        for (i = 0; i < n; i++) {
          if (a[i] > 0.2 && b[i] < 0.5) { double t = a[i]; a[i] = b[i]; b[i] = t; count++; }
          else if (a[i] < -0.5 || b[i] > 0.9) best += a[i];
          else b[i] = best;
        }
        return best + count + i; })"},
      {"memory", R"(#include <string.h>
        struct P { char tag; double x; float v[3]; };
        void f(int n, int m, double A[n][m], double B[n][m], struct P *p) {
          for (int i = n - 1; i > 0; i -= 2) {
            memcpy(B[i], A[i - 1], m * sizeof(double));
            memset(A[i], 0, m * sizeof(double));
            for (unsigned char k = 0; k < 3; k++) p[i].v[k] += p[i - 1].x + k;
          } })"},
  };
  for (const auto& [name, source] : kernels)
    for (const char* level : {"-O0", "-O1"})
      QTest::addRow("%s %s", name, level) << source << level;
}

void IrReaderTest::bodiesGiveTheOriginalsBits() {
  QFETCH(QString, source);
  QFETCH(QString, level);
  const auto input = compiled(source.toStdString(), {level.toStdString()});
  QVERIFY(input->file.rejected.empty());
  Engine engine(input, 0);
  RunSettings settings{.verifyOnly = true};
  for (const Parameter& parameter : engine.region().parameters)
    settings.sizes[parameter.name] = 61;
  const auto looped =
      std::ranges::find_if(engine.region().statements, [](const StatementDescription& statement) {
        return !statement.iterators.empty();
      });
  const Measurement result = measureState(engine, {"tile " + looped->name + ":0 4"}, settings);
  QVERIFY2(result.verified, result.verification.c_str());
}

void IrReaderTest::saysWhyALoopIsLeftOut_data() {
  QTest::addColumn<QString>("body");
  QTest::addColumn<QString>("reason");
  QTest::newRow("break") << "if (a[i] == 0) break;" << "can exit early, at line 4";
  QTest::newRow("call") << "other(a);" << "calls other, at line 4";
  QTest::newRow("bound") << "for (int j = 0; j < a[i]; j++) a[j] = 0;"
                         << "depends on data, at line 4";
  QTest::newRow("step") << "for (int j = 1; j < n; j *= 2) a[j] = 0;" << "not affine, at line 4";
  QTest::newRow("volatile") << "*(volatile int *)a = i;" << "volatile or atomic memory, at line 4";
  QTest::newRow("changing bound") << "size++; for (int j = 0; j < size; j++) a[j] = 0;"
                                  << "depends on data";
}

void IrReaderTest::saysWhyALoopIsLeftOut() {
  QFETCH(QString, body);
  QFETCH(QString, reason);
  const auto input = throughIr(
      "int size; void other(int *);\nvoid f(int n, int *a) {\nfor (int i = 0; i < n; i++) {\n" +
      body + "\n}}");
  const RejectedLoop& loop = input->file.rejected.at(0);
  QCOMPARE(loop.line, 3);
  ESPALIER_CONTAINS(loop.reason, reason);
  QVERIFY(!loop.advice.empty());
  for (const RegionDescription& region : input->file.regions)
    ESPALIER_CONTAINS(region.note, "part of a nest");
}

void IrReaderTest::statesWhatItAssumes() {
  const auto assumed = [](const char* source) {
    const auto input = throughIr(source);
    QString all;
    for (const AssumptionDescription& assumption : input->file.regions.at(0).assumptions)
      all += asText(assumption.text);
    return all;
  };
  QCOMPARE(assumed("void f(int n, int *a) { for (int i = 1; i <= n - 1; i++) a[i] = 0; }"), "");
  ESPALIER_CONTAINS(
      assumed("void f(int n, int *a) { for (unsigned char i = 0; i < n; i++) a[i] = 0; }"),
      "n <= 255");
  const char* promising = "void f(int n, int k, int *a) { __builtin_assume(k >= n); for (int i = "
                          "0; i < n; i++) a[i + k] = a[i]; }";
  ESPALIER_CONTAINS(assumed(promising), "__builtin_assume");
  QVERIFY(isLegal(throughIr(promising), "parallel i"));
}

void IrReaderTest::readsARangeTestOnACounterBelowZero() {
  const auto input = compiled(
      "void f(double *a) { for (int i = -2; i < 9; i++) if ((unsigned)i < 4) a[i] = 1; }", {"-O0"});
  ESPALIER_CONTAINS(Engine(input, 0).code({}).text(), "for (int i = 0; i < 4; i++)");
}

void IrReaderTest::saysWhichAssumptionsShapeTheCode() {
  const auto input =
      throughIr("struct P { int v[8], w; }; void f(int n, int m, int *a, struct P *p) { "
                "for (unsigned char i = 0; i < n; i++) a[i] = p->v[m]; }");
  std::map<bool, QString> texts;
  for (const AssumptionDescription& assumption : input->file.regions.at(0).assumptions)
    texts[assumption.shapesCode] += asText(assumption.text);
  ESPALIER_CONTAINS(texts[true], "n <= 255");
  ESPALIER_CONTAINS(texts[false], "stay in bounds");
}

void IrReaderTest::typesEachConversion() {
  const auto input =
      throughIr("void f(int n, double *s, float *a, short *k) { for (int i = 0; i < n; i++) "
                "*s += a[i] * (k[i] + 1); }");
  const RegionDescription& region = input->file.regions.at(0);
  const StatementDescription& statement = region.statements.at(0);
  const Expr& body = *statement.body;
  QCOMPARE(asText(toC(body)), "s[0] += (double)(a[i] * (float)(k[i] + 1))");
  QCOMPARE(body.op, Operator::Add);
  const Expr& widened = body[1][0][1][0][0];
  QCOMPARE(widened.kind, Expr::Kind::Conversion);
  QCOMPARE(widened.type.name + " from " + widened[0].type.name, "int from short");
  QCOMPARE(std::ranges::count(statement.accesses, body[0].reference, &AccessInfo::reference), 2);
  QVERIFY(!region.source.contracted);
  QVERIFY(throughIr(asText(product))->file.regions.at(0).source.contracted);
}

void IrReaderTest::knowsWhichPointersMayBeDerived_data() {
  QTest::addColumn<QString>("start");
  QTest::addColumn<bool>("derived");
  QTest::newRow("an argument") << "double *p = other;" << false;
  QTest::newRow("a call's result") << "double *p = row(A);" << true;
  QTest::newRow("a choice") << "double *p = n > 9 ? other : A + 1;" << true;
  QTest::newRow("loaded") << "double *p = kept;" << false;
  QTest::newRow("loaded after it escaped") << "row(A); double *p = kept;" << true;
}

void IrReaderTest::knowsWhichPointersMayBeDerived() {
  QFETCH(QString, start);
  QFETCH(bool, derived);
  const auto input = throughIr(
      "double *kept, *row(double *); void f(int n, double *restrict A, double *other) { " + start +
      " for (int i = 0; i < n; i++) p[i] = A[i] + 1; }");
  for (const ArrayDescription& array : input->file.regions.at(0).arrays)
    QCOMPARE(array.derived, derived && array.name != "A");
}

void IrReaderTest::trustsLibmNamesOnlyWithTheirTypes_data() {
  QTest::addColumn<QString>("declaration");
  QTest::addColumn<QString>("call");
  QTest::addColumn<bool>("pure");
  QTest::newRow("libm's") << "long double logl(long double);" << "A[i] = logl(i)" << true;
  QTest::newRow("with an exponent") << "float ldexpf(float, int);" << "A[i] = ldexpf(2, i)" << true;
  QTest::newRow("no result") << "void logl(int level);" << "logl(i)" << false;
  QTest::newRow("another argument") << "double round(int number);" << "A[i] = round(i)" << false;
  QTest::newRow("more arguments") << "double log(double, double);" << "A[i] = log(i, 2)" << false;
  QTest::newRow("variadic") << "double log(double, ...);" << "A[i] = log(i, 2)" << false;
}

void IrReaderTest::trustsLibmNamesOnlyWithTheirTypes() {
  QFETCH(QString, declaration);
  QFETCH(QString, call);
  QFETCH(bool, pure);
  const QString source = declaration +
                         " void f(int n, double *A) { for (int i = 0; i < n; i++) { A[i] = i; " +
                         call + "; } }";
  const auto input = compiled(source.toStdString(), {"-O0", "-fno-builtin"});
  QCOMPARE(input->file.regions.size(), pure ? 1U : 0U);
  if (!pure)
    ESPALIER_CONTAINS(input->file.rejected.at(0).reason, "whose effects are not known");
}

void IrReaderTest::strictModulesRoundEachOperation() {
  const QString strict = asText(strictModule(R"(@text = constant [13 x i8] c"add nsw fast\00"
define <2 x float> @f(<2 x float> %a, i32 %n) {
  %m = add nuw nsw i32 %n, 1
  %b = fmul fast <2 x float> %a, %a
  %c = call nnan <2 x float> @llvm.fmuladd.v2f32(<2 x float> %a, <2 x float> %b, <2 x float> %a)
  ret <2 x float> %c
})",
                                             "f.ll"));
  for (const char* part :
       {"c\"add nsw fast", "%m = add i32", "%b = fmul <2", "fmul <2 x float> %a, %b", "fadd <2"})
    ESPALIER_CONTAINS(strict, part);
  QVERIFY(!strict.contains(" = call"));
}

void IrReaderTest::advisesOnVectorisedIr() {
  const auto input = compiled(
      "void f(int n, float *restrict a) { for (int i = 0; i < n; i++) a[i] *= 3; }", {"-O2"});
  const FileDescription& file = input->file;
  ESPALIER_CONTAINS(file.regions.empty() ? file.rejected.at(0).advice : file.regions[0].note,
                    "-fno-vectorize");
}

void IrReaderTest::reportsBadInputInPlace() {
  ESPALIER_CONTAINS(
      messageOf<InputError>([] { loadText("a.ll", "\ndefine void @f() {\n  frob\n}"); }),
      "a.ll:3:");
  ESPALIER_CONTAINS(messageOf<InputError>([] {
                      loadText("a.ll", "define i32 @f() {\n%x = add i32 %x, 1\nret i32 %x\n}");
                    }),
                    "not valid IR");
  ESPALIER_CONTAINS(messageOf<InputError>([] { loadText("a.bc", "BC\xC0\xDE and no more"); }),
                    "cannot read the bitcode");
  ESPALIER_CONTAINS(messageOf<InputError>([] { throughIr("void f(void) {\n  x = 1;\n}"); }),
                    "kernel.c:2:3: error: use of undeclared");
}

QTEST_GUILESS_MAIN(IrReaderTest)
#include "ir_reader_test.moc"
