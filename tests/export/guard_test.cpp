// Each file in programs/ has a function k, and a heading with:
//
//   steps  what to apply
//   calls  C statements on the buffer `m`, parted by |. The first must run the new loops
//   flags  for Espalier and the compiler
//   built  flags of a second build, in which the export must be right too
//
// The expected output is that of the file itself.

#include "core/publish/exporting.h"
#include "tests/support/cli.h"
#include "tests/support/kernel.h"
#include "tests/support/paths.h"

#include <QDir>
#include <QRegularExpression>
#include <QTest>

using namespace espalier;
using namespace espalier::test;

class GuardTest : public QObject {
  Q_OBJECT
private Q_SLOTS:
  void exportDoesWhatTheSourceDid_data();
  void exportDoesWhatTheSourceDid();
  void threadBoundStatementsAreRefused_data();
  void threadBoundStatementsAreRefused();
  void theLastErrorStaysInErrno();
  void secondRegionOfAnExportSharesItsHelpers();
  void commentsSurviveWithoutAGuard();
  void theSourcesParallelLoopStaysParallel();
  void aPromiseStandsInForATest();
  void buffersAreAsLargeAsTheCallNeeds();
  void scansAreShort();
  void exportReadsWell();
  void fallbackOfAFunctionIsTheUsersOwn();

private:
  /// What the calls leave in the buffer, under the sanitizers and with no warning.
  QString outputOf(const QString& code, const QStringList& calls, const QStringList& flags) const;

  Scratch scratch_;
};

namespace {

QString exported(const QString& code, const QString& steps, const char* format = "source",
                 const QStringList& flags = {}, int region = 0) {
  LoadRequest request{"kernel.c", code.toStdString()};
  for (const QString& flag : flags)
    request.flags.push_back(flag.toStdString());
  const auto input = load(request);
  Engine engine(input, region < 0 ? static_cast<int>(input->file.regions.size()) + region : region,
                60);
  return asText(exportText(engine, stepsOf(steps), {format}));
}

QString heading(const QString& code, const QString& key) {
  return QRegularExpression("^// " + key + ": (.*)$", QRegularExpression::MultilineOption)
      .match(code)
      .captured(1);
}

} // namespace

QString GuardTest::outputOf(const QString& code, const QStringList& calls,
                            const QStringList& flags) const {
  QString text = code + "int printf(const char *, ...);\nstatic double m[400];\nint main(void) {\n";
  for (const QString& call : calls)
    text += "for (int i = 0; i < 400; i++) m[i] = i * 37 % 101 / 7.0;\n{ " + call + "; }\n" +
            "{ double s = 0; for (int i = 0; i < 400; i++) s += m[i] * (i % 89 + 1);\n"
            "printf(\"%a %a\\n\", s, m[63]); }\n";
  const QString program = scratch_.path("program");
  const Finished built = runProgram(
      "gcc",
      QStringList{"-O1", "-Wall", "-Wextra", "-Werror", "-Wno-unknown-pragmas", "-ffp-contract=off",
                  "-fopenmp", "-fsanitize=address,undefined", "-fno-sanitize-recover=all",
                  scratch_.write("program.c", (text + "}\n").toUtf8()), "-o", program, "-lm"} +
          flags);
  qputenv("OMP_NUM_THREADS", "2");
  const Finished ran = built.exit == 0 ? runProgram(program, {}) : built;
  if (ran.exit != 0)
    QTest::qFail(qPrintable(ran.err + code), __FILE__, __LINE__);
  return ran.out;
}

void GuardTest::exportDoesWhatTheSourceDid_data() {
  QTest::addColumn<QString>("code");
  for (const QFileInfo& entry : QDir(sourcePath("tests/export/programs")).entryInfoList({"*.c"})) {
    QFile file(entry.filePath());
    QVERIFY(file.open(QIODevice::ReadOnly));
    QTest::newRow(qPrintable(entry.baseName())) << QString(file.readAll());
  }
}

void GuardTest::exportDoesWhatTheSourceDid() {
  QFETCH(QString, code);
  const QStringList flags = heading(code, "flags").split(' ', Qt::SkipEmptyParts);
  QStringList calls = heading(code, "calls").split(" | ");
  QString text = exported(code, heading(code, "steps"), "source", flags);
  if (const QString built = heading(code, "built"); !built.isEmpty())
    QCOMPARE(outputOf(text, calls, flags + built.split(' ')),
             outputOf(code, calls, flags + built.split(' ')));

  text.replace(QRegularExpression(R"((\} else \{|if \(!espalier_done\) \{)\n)"),
               "\\1 fallbacks++;\n");
  calls.front() += "; if (fallbacks) __builtin_trap()";
  QCOMPARE(outputOf("int fallbacks;\n" + text, calls, flags),
           outputOf("int fallbacks;\n" + code, calls, flags));
}

void GuardTest::threadBoundStatementsAreRefused_data() {
  QTest::addColumn<QString>("code");
  QTest::addColumn<QString>("cause");
  const QString loop = "void k(int n, double *a) { for (int i = 0; i < n; i++) a[i] = %1; }\n";
  QTest::newRow("thread-local") << "__thread double g;\n" + loop.arg("g")
                                << "each thread has its own";
  QTest::newRow("threadprivate") << "double g;\n#pragma omp threadprivate(g)\n" + loop.arg("g")
                                 << "each thread has its own";
  QTest::newRow("errno") << "#include <errno.h>\n#include <math.h>\n" + loop.arg("log(a[i])") +
                                "int caller(double *a) { k(9, a); return errno; }\n"
                         << "log may set errno, which caller reads";
}

void GuardTest::threadBoundStatementsAreRefused() {
  QFETCH(QString, code);
  QFETCH(QString, cause);
  ESPALIER_CONTAINS(messageOf<Error>([&] { exported(code, "parallel i"); }), cause);
}

void GuardTest::theLastErrorStaysInErrno() {
  const QString code = "#include <errno.h>\n#include <math.h>\n"
                       "int k(int n, double *a) {\n"
                       "  for (int i = 0; i < n; i++) a[i] = %1;\n  return errno;\n}\n";
  const auto refusal = [&](const char* value) {
    return messageOf<Error>([&] { exported(code.arg(value), "reverse i"); });
  };
  ESPALIER_CONTAINS(refusal("log(a[i])"), "calls log, and your code reads the last error");
  ESPALIER_CONTAINS(refusal("sqrt(a[i]) + expf(a[i])"), "calls sqrt, and your code reads");
  QVERIFY(exported(code.arg("sqrt(a[i]) + sin(a[i])"), "reverse i").contains("i--"));
  QVERIFY(
      exported(code.arg("log(a[i])"), "reverse i", "source", {"-fno-math-errno"}).contains("i--"));
}

void GuardTest::secondRegionOfAnExportSharesItsHelpers() {
  const QString loop =
      "(int n, double *x, double *y) {\n  for (int i = 0; i < n; i++)\n    y[i] += x[i];\n}\n";
  const QString code = "void f" + loop + "void g" + loop;
  const QString text =
      exported(exported(code, "tile i 4"), "tile i 3; reverse i", "source", {}, -1);
  QCOMPARE(text.count("#define ESPALIER_APART"), 1);
  const QStringList calls = {"f(9, m, m + 9); g(9, m + 1, m)"};
  QCOMPARE(outputOf(text, calls, {}), outputOf(code, calls, {}));
}

void GuardTest::commentsSurviveWithoutAGuard() {
  ESPALIER_CONTAINS(exported("void k(int n, double *a) {\n  for (int i = 0; i < n; i++)\n"
                             "    a[i] = 0; // Until the next frame.\n}\n",
                             "reverse i"),
                    "// Until the next frame.");
  ESPALIER_CONTAINS(exported("void k(int n, double *a) {\n  for (int i = 0; i < n; i++) {\n"
                             "    /* Cleared. */\n    a[i] = 0;\n  }\n}\n",
                             "reverse i"),
                    "/* Cleared. */");
}

void GuardTest::theSourcesParallelLoopStaysParallel() {
  const QString code =
      "void k(int n, double a[n][n]) {\n  double t;\n#pragma omp parallel for private(t)\n"
      "  for (int i = 0; i < n; i++)\n    for (int j = 1; j < n; j++) {\n"
      "      t = a[i][j - 1];\n      a[i][j] += t;\n    }\n}\n";
  ESPALIER_CONTAINS(exported(code, "tile j 4", "c"), "#pragma omp parallel for");
  QVERIFY(!exported(code, "pragmas; sequential i", "c").contains("#pragma omp"));
}

void GuardTest::aPromiseStandsInForATest() {
  const QString code =
      "void k(int n, double *restrict y, double *x, double *z) {\n"
      "  for (int i = 0; i < n; i++) {\n    y[i] /= 2;\n    z[i] = x[(int)y[i]];\n  }\n}\n";
  ESPALIER_CONTAINS(messageOf<Error>([&] { exported(code, "reverse i"); }),
                    "try: assume distinct x z");
  ESPALIER_CONTAINS(exported(code, "reverse i; assume distinct z x"),
                    "you promise that z and x do not overlap");
}

void GuardTest::buffersAreAsLargeAsTheCallNeeds() {
  const QString code = "void k(unsigned n, double *a) {\n  for (unsigned i = 1; i <= n; i++) {\n"
                       "    double t = a[i];\n    a[i] = t * t;\n  }\n}\n";
  ESPALIER_CONTAINS(exported(code, "expand t"),
                    "(double)sizeof(double) * ESPALIER_MAX(1, (long)n)");
}

void GuardTest::scansAreShort() {
  const auto program = [](const char* name) {
    QFile file(sourcePath("tests/export/programs/") + name);
    return file.open(QIODevice::ReadOnly) ? QString(file.readAll()) : QString();
  };
  QVERIFY(!exported(program("wrap_arounds.c"), "reverse i").contains("ESPALIER_NOTE"));
  const QString rows = program("chosen_rows.c");
  const QString text = exported(rows, "interchange i v");
  QCOMPARE(text.count(QRegularExpression(R"(ESPALIER_NOTE\(espalier_used, \d, &x\[)")), 2);
  QVERIFY2(!text.contains(QRegularExpression(R"(ESPALIER_NOTE.*\bv\b)")), qPrintable(text));
  QCOMPARE(exported(rows, ""), rows);
}

void GuardTest::exportReadsWell() {
  const QString text =
      exported("void k(int steps, int n, double *a, double *b) {\n"
               "  for (int t = 0; t < steps; t++)\n    for (int z = 0; z < n; z++)\n"
               "      a[t * n + z] = b[t * n + z] * b[z];\n}\n",
               "skew z t 2; peel t 1");
  ESPALIER_CONTAINS(text, "const long z = z_new - 2L * t;");
  QVERIFY2(!text.contains("0 * n") && !text.contains("#include"), qPrintable(text));
  for (const QString& line : text.mid(text.indexOf("static void espalier_k")).split('\n'))
    QVERIFY2(line.size() <= 80, qPrintable(line));
}

void GuardTest::fallbackOfAFunctionIsTheUsersOwn() {
  const QString code = "void k(int n, double *a) {\n  unsigned char at = 0;\n"
                       "  for (int p = 0; p < n; p++, at++)\n    a[at] = p;\n}\n";
  QCOMPARE(outputOf(exported(code, "reverse p", "c"), {"unsigned char at = 0; k(900, m, &at)"}, {}),
           outputOf(code, {"k(900, m)"}, {}));
}

QTEST_GUILESS_MAIN(GuardTest)
#include "guard_test.moc"
