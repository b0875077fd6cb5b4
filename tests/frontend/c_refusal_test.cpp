// Loops and files that the C reader must refuse, and the flags and the worker that it depends on.

#include "core/load/flags.h"
#include "core/load/worker.h"
#include "tests/support/c_input.h"
#include "tests/support/cli.h"

#include <QFile>
#include <QTest>
#include <nlohmann/json.hpp>

#include <thread>

using namespace espalier;

class CRefusalTest : public QObject {
  Q_OBJECT
private Q_SLOTS:
  void cleanup() { qunsetenv("ESPALIER_WORKER"); }
  void aLoopThatCannotBeModelledIsLeftOutWithItsCause_data();
  void aLoopThatCannotBeModelledIsLeftOutWithItsCause();
  void aFileThatCannotBeReadGivesItsPlaceAndCause_data();
  void aFileThatCannotBeReadGivesItsPlaceAndCause();
  void theDefaultRegionIsMarkedOrElseDeepest();
  void flagsComeFromTheDatabaseAboveTheFile();
  void flagsThatCouldRunCodeAreDropped();
  void aWorkerThatFailsGivesAClearError();
  void aWorkerCanBeCancelled();
};

namespace {

using Flags = std::vector<std::string>;

const char* const declarations = R"(volatile int stop;
union both { int whole; float real; }; struct list { int n; double *items; };
void report(void);
void f(int n, int s, double *x, int *start, union both *u, struct list *l, volatile double *port) {
)";

QString errorOf(const std::function<void()>& work) {
  try {
    work();
  } catch (const Error& error) {
    return error.what();
  }
  return "no error";
}

void useAsWorker(const test::Scratch& scratch, const QByteArray& script) {
  const QString path = scratch.write("worker", "#!/bin/sh\n" + script + "\n");
  QFile::setPermissions(path, QFile::ReadOwner | QFile::WriteOwner | QFile::ExeOwner);
  qputenv("ESPALIER_WORKER", path.toUtf8());
}

} // namespace

void CRefusalTest::aLoopThatCannotBeModelledIsLeftOutWithItsCause_data() {
  QTest::addColumn<QString>("code");
  QTest::addColumn<QString>("cause");
  const auto row = [](const QString& code, const char* cause) {
    QTest::newRow(qPrintable(code)) << code << cause;
  };
  const QString each = "for (int i = 0; i < n; i++) ";
  row(each + "\nif (x[i] > 0) return;", "the loop can exit early, at line 6");
  row(each + "{ if (x[i]) goto end; x[i] = 1; } end:;", "goto");
  row("goto in; " + each + "{ if (0) { in: x[0] = 0; } x[i] = 1; }", "goto");
  row("switch (s) { case 0: " + each + "{ case 1: x[i] = 1; } }", "switch");
  row("for (;;) report();", "no test");
  row(each + "port[i] = 0;", "volatile");
  row("for (int i = 0; i < stop; i++) x[i] = 0;", "volatile");
  row("double *y = x + 1; " + each + "y[i] = x[i];", "same memory");
  row("double *y; y = l->items; " + each + "y[i] = l->items[i + 1];", "same memory");
  row("struct list copy = *l; " + each + "copy.items[i] = l->items[i + 1];", "same memory");
  row("int *p = &n; " + each + "*p -= 1;", "same memory");
  row(each + "((int *)x)[i] = 0;", "another type");
  row(each + "u[i].real = u[i].whole;", "union");
  row(each + "l[i] = l[i + 1];", "changes a pointer");
  row(each + "{ static int seen; x[i] = seen++; }", "plain local variable");
  row(each + "{ __asm__(\"nop\"); x[i] = 0; }", "assembly");
  row(each + "{\n#define K 2\nx[K] = 0; }", "defines a macro");
  row("_Pragma(\"omp taskloop\") " + each + "x[i] = 0;", "#pragma");
}

void CRefusalTest::aLoopThatCannotBeModelledIsLeftOutWithItsCause() {
  QFETCH(QString, code);
  QFETCH(QString, cause);
  const FileDescription file = test::loadC(declarations + code.toStdString() + "\n}\n");
  QCOMPARE(file.regions.size(), 0U);
  QCOMPARE(file.rejected.size(), 1U);
  const RejectedLoop& loop = file.rejected[0];
  QCOMPARE(loop.function, "f");
  QCOMPARE(loop.line, 5);
  QVERIFY2(QString::fromStdString(loop.reason).contains(cause), loop.reason.c_str());
  QVERIFY(!loop.advice.empty());
}

void CRefusalTest::aFileThatCannotBeReadGivesItsPlaceAndCause_data() {
  QTest::addColumn<QString>("path");
  QTest::addColumn<QString>("text");
  QTest::addColumn<QString>("message");
  const QString start = "void f(int n, int *x) {\n";
  QString bomb = "#define M0 1,1,1,1,\n";
  for (int level = 1; level <= 9; ++level)
    bomb += QString("#define M%1 %2\n").arg(level).arg(QString("M%1 ").arg(level - 1).repeated(10));
  QTest::newRow("syntax") << "k.C" << start + "  x[0] = y;\n}"
                          << "k.C:2:10: error: use of undeclared identifier 'y'";
  QTest::newRow("header") << "k.c" << "#include \"gone.h\"\n" << "-I FOLDER";
  QTest::newRow("no loop") << "k.c" << start + "}" << "k.c: the file has no loop nest";
  QTest::newRow("rejected") << "k.c" << start + "while (n) if (x[--n]) return; }"
                            << "k.c:2: cannot load this loop of f: the loop can exit early";
  QTest::newRow("long sum") << "k.c" << start + "*x = n" + QString("+n").repeated(200'000) + "; }"
                            << "k.c:2: an expression has more than";
  QTest::newRow("deep else") << "k.c" << start + QString("if (n) ; else ").repeated(200'000) + "; }"
                             << "nested more than";
  QTest::newRow("deep loops") << "k.c" << start + QString("for (;;) ").repeated(30) + "; }"
                              << "k.c:2: loops are nested more than";
  QTest::newRow("runaway macro") << "k.c" << bomb + "char table[] = {M9};"
                                 << "expands to more than";
}

void CRefusalTest::aFileThatCannotBeReadGivesItsPlaceAndCause() {
  QFETCH(QString, path);
  QFETCH(QString, text);
  QFETCH(QString, message);
  const QString error = errorOf(
      [&] { chooseRegion(*load({.path = path.toStdString(), .text = text.toStdString()})); });
  QVERIFY2(error.contains(message), qPrintable(error));
}

void CRefusalTest::theDefaultRegionIsMarkedOrElseDeepest() {
  Input input{.path = "k.c"};
  input.file.regions = {
      {.function = "a", .depth = 1}, {.function = "b", .depth = 3}, {.function = "a", .depth = 2}};
  QCOMPARE(chooseRegion(input), 1);
  QCOMPARE(chooseRegion(input, "a"), 2);
  QCOMPARE(chooseRegion(input, "a", 1), 2);
  QVERIFY(
      errorOf([&] { chooseRegion(input, "b", 1); }).startsWith("k.c: there is no region 1 in b"));
  QVERIFY(errorOf([&] { chooseRegion(input, "c"); }).contains("--region 1: 0 loops in b"));
  input.file.regions[0].marked = true;
  QCOMPARE(chooseRegion(input), 0);
}

void CRefusalTest::flagsComeFromTheDatabaseAboveTheFile() {
  const test::Scratch scratch;
  const std::string header =
      scratch.write("my include/size.h", "#define SIZE (BASE + 1)\n").toStdString();
  const std::string path =
      scratch
          .write("src/deep/k.c",
                 "#include <size.h>\nvoid f(int *x) { for (int i = 0; i < SIZE; i++) x[i] = 0; }")
          .toStdString();
  const nlohmann::json database = {
      {{"directory", scratch.path("").toStdString()},
       {"file", "src/other.c"},
       {"arguments", {"cc", "-DBASE=1"}}},
      {{"directory", scratch.path("src").toStdString()},
       {"file", "deep/k.c"},
       {"command", "cc -I '../my include' -D BASE=6 -fplugin=/none.so -o k.o -c deep/k.c"}}};
  scratch.write("compile_commands.json", QByteArray::fromStdString(database.dump()));

  const std::shared_ptr<const Input> input = load({.path = path});
  QCOMPARE(input->flags, (Flags{"-I" + scratch.path("my include").toStdString(), "-DBASE=6"}));
  QCOMPARE(test::iterationsIn(*input), 7);
  QCOMPARE(input->file.headers.at(0).path, header);
  QCOMPARE(load({.path = path, .flags = input->flags})->flags, input->flags);
  QCOMPARE(test::iterationsIn(*load({.path = path, .flags = {"-DBASE=8"}})), 9);

  scratch.write("compile_commands.json", "[{");
  QVERIFY(errorOf([&] { load({.path = path}); }).contains("compile_commands.json: cannot read"));
}

void CRefusalTest::flagsThatCouldRunCodeAreDropped() {
  QCOMPARE(allowedFlags({"-fplugin=a.so",
                         "-Xclang",
                         "-load",
                         "-Xclang",
                         "-DHIDDEN",
                         "-fpass-plugin=a.so",
                         "@more",
                         "-B/tools",
                         "--config=a.cfg",
                         "-Wp,-MD,out",
                         "-MF",
                         "-Dout",
                         "-include-pch",
                         "a.pch",
                         "-std=c99",
                         "-D",
                         "N=2",
                         "-I/a b",
                         "-funsigned-char",
                         "-o"}),
           (Flags{"-std=c99", "-DN=2", "-I/a b", "-funsigned-char"}));
}

void CRefusalTest::aWorkerThatFailsGivesAClearError() {
  const test::Scratch scratch;
  const auto ask = [](double seconds) {
    return errorOf([&] { askWorker({{"command", "readC"}}, "k.c", {}, seconds); });
  };
  qputenv("ESPALIER_WORKER", scratch.path("missing").toUtf8());
  QVERIFY(ask(60).startsWith("k.c: cannot start"));
  useAsWorker(scratch, "echo last words >&2; kill -KILL $$");
  QCOMPARE(ask(60), "k.c: espalier-worker crashed on this file: last words");
  useAsWorker(scratch, "exec sleep 600");
  QVERIFY(ask(0.05).contains("took more than 0.05 s"));
}

void CRefusalTest::aWorkerCanBeCancelled() {
  const test::Scratch scratch;
  useAsWorker(scratch, "touch \"$0.started\"; exec sleep 600");
  const Cancel cancel;
  const std::jthread canceller([&](const std::stop_token& stop) {
    while (!stop.stop_requested() && !QFile::exists(scratch.path("worker.started")))
      std::this_thread::yield();
    cancel.request();
  });
  QVERIFY_THROWS_EXCEPTION(Cancelled, askWorker({}, "k.c", cancel));
}

QTEST_GUILESS_MAIN(CRefusalTest)
#include "c_refusal_test.moc"
