// Code that computes with __LINE__. The expected output is that of the file itself.

#include "core/publish/exporting.h"
#include "tests/support/cli.h"
#include "tests/support/kernel.h"

#include <QTest>

using namespace espalier;
using namespace espalier::test;

namespace {

/// The test makes the comments count the runs of the original loops.
const char* const program = R"(#include <stdio.h>
#include <string.h>
#define HERE __LINE__
#define TAGGED(value, a_factor_whose_name_makes_the_test_of_this_macro_long) \
  ((value) * (a_factor_whose_name_makes_the_test_of_this_macro_long) + HERE + 100 * __LINE__)
#define CHECK(ok) do { if (!(ok)) printf("%d %d\n", !strcmp(__FILE__, name), __LINE__); } while (0)
int fallbacks;
static const char *const name = __FILE__;
static int before(void) { return __LINE__; }
#ifndef WITHOUT
int f(int n, int *a, const int *b) {
  for (int i = 0; i < n; i++) {
    a[i] = TAGGED(b[i], 2) + before(); /*original*/
    a[i] += __LINE__;
  } return __LINE__;
}
#else
int f(int n, int *a, const int *b) { return n + *a + *b + __LINE__; }
#endif
#line 500
int g(int n, int *a) {
  int first = 1,
      second = 2;
  for (int i = 0; i < n; i++) {
    a[i] += first + second * HERE; /*original*/
  }

  return __LINE__;
}
int main(void) {
  int a[4] = {1, 2, 3, 4}, b[4] = {5, 6, 7, 8};
  printf("%d ", f(4, a, b));
  printf("%d ", g(4, a));
  fprintf(stderr, "%d", fallbacks);
  printf("%d ", f(3, a + 1, a));
  CHECK(a[0] < 0);
  printf("%d %d %d\n", a[0], a[3], HERE);
}
)";

QString exported(const QString& code, const char* function, const QString& steps) {
  const auto input = loadText("kernel.c", code.toStdString());
  Engine engine(input, chooseRegion(*input, function), 60);
  return asText(exportText(engine, stepsOf(steps), {"source"}));
}

Finished outputOf(QString code, const QString& compiler, QStringList flags = {}) {
  const Scratch scratch;
  code.replace("/*original*/", "++fallbacks;");
  flags << "-Wall" << "-Werror" << scratch.write("k.c", code.toUtf8()) << "-o" << scratch.path("k");
  const Finished built = runProgram(compiler, flags);
  return built.exit == 0 ? runProgram(scratch.path("k"), {}) : built;
}

} // namespace

class LineNumbersTest : public QObject {
  Q_OBJECT

private Q_SLOTS:
  void allCodeSeesItsOldLines() {
    const QString text = exported(exported(program, "f", "reverse i"), "g", "reverse i");
    for (const char* compiler : {"gcc", "clang-" ESPALIER_LLVM_VERSION}) {
      const Finished ran = outputOf(text, compiler);
      QCOMPARE(ran.err, "0");
      QCOMPARE(ran.out, outputOf(program, compiler).out);
    }
    QCOMPARE(outputOf(text, "gcc", {"-DWITHOUT"}).out, outputOf(program, "gcc", {"-DWITHOUT"}).out);
  }

  void newLoopsNameTheNewFileAndTheOldLine() {
    const QString code = R"(#include <stdio.h>
#define LOG(x) printf("%d " __FILE__ ":%d\n", x, __LINE__)
int main(void) {
  for (int i = 0; i < 2; i++)
    LOG(i);
  puts(__FILE__);
})";
    const QStringList lines = outputOf(exported(code, "main", "unroll i"), "gcc").out.split('\n');
    QCOMPARE(lines.value(1), "1 " + lines.value(2) + ":5");
  }

  void aUseOverSeveralLinesIsRightWithEachCompiler() {
    const QString code = R"(#include <stdio.h>
#define AT(x, y) ((x) + (y) + __LINE__)
int a[2];
int main(void) {
  for (int i = 0; i < 2; i++)
    a[i] = AT(i,
              10);
  printf("%d", a[1]);
})";
    const QString text = exported(code, "main", "reverse i");
    for (const char* compiler : {"gcc", "clang-" ESPALIER_LLVM_VERSION})
      QCOMPARE(outputOf(text, compiler).out, outputOf(code, compiler).out);
  }

  void aMacroOfAnotherBuildCounts() {
    const QString code = R"(#include <stdio.h>
#ifdef TRACE
#define LOG() printf("%d ", __LINE__)
#else
#define LOG() (void)0
#endif
int a[2];
int main(void) {
  for (int i = 0; i < 2; i++) {
    a[i] = i;
    LOG();
  }
  LOG();
})";
    QCOMPARE(outputOf(exported(code, "main", "reverse i"), "gcc", {"-DTRACE"}).out, "11 11 13 ");
  }

  void otherFilesGetNoDirectives() {
    const QString code = R"(#include <assert.h>
#define UNUSED __LINE__
void f(int n, int *a, int *b) {
  assert(n > 0);
  for (int i = 0; i < n; i++)
    a[i] = b[i];
})";
    QVERIFY(!exported(code, "f", "reverse i").contains("#line"));
  }
};

QTEST_GUILESS_MAIN(LineNumbersTest)
#include "line_numbers_test.moc"
