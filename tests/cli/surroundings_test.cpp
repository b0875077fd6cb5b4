// The commands on machines and with files that are not as tidy as a developer's.

#include "tests/support/cli.h"
#include "tests/support/kernel.h"
#include "tests/support/kernels.h"
#include "tests/support/paths.h"

#include <QDir>
#include <QProcess>
#include <QTest>

#include <csignal>
#include <linux/capability.h>
#include <sys/prctl.h>
#include <sys/resource.h>

using namespace espalier::test;

class SurroundingsTest : public QObject {
  Q_OBJECT

private Q_SLOTS:
  void aFullDiskLeavesTheOldFile_data();
  void aFullDiskLeavesTheOldFile();
  void aReadOnlyFolderLeavesTheOldFile();
  void aMissingProgramIsNamedWithItsPackage_data();
  void aMissingProgramIsNamedWithItsPackage();
  void islTextNeedsNeitherWorkerNorCompiler();
  void aKilledWorkerIsNotBlamedOnTheFile();
  void pathsMayHoldAnyCharacter();
  void aLocaleWithDecimalCommasChangesNothing();
  void filesAsOtherSystemsSaveThemGiveTheSameCode_data();
  void filesAsOtherSystemsSaveThemGiveTheSameCode();

private:
  Scratch scratch_;
};

namespace {

QByteArray contentsOf(const QString& path) {
  QFile file(path);
  return file.open(QIODevice::ReadOnly) ? file.readAll() : QByteArray();
}

/// Runs espalier with more variables in its environment, as "NAME=VALUE".
Finished runWith(const QStringList& variables, const QStringList& arguments) {
  return runProgram("env", variables + QStringList{programPath("espalier")} + arguments);
}

/// Runs a program in a process that has first called `prepare`.
Finished runPrepared(const QString& program, const QStringList& arguments, void (*prepare)()) {
  QProcess process;
  process.setChildProcessModifier(prepare);
  process.start(program, arguments);
  process.waitForFinished(-1);
  return {process.exitCode(), process.readAllStandardOutput(), process.readAllStandardError()};
}

/// Writes fail past 16 bytes, as they do when the disk is full.
void fillDisk() {
  std::signal(SIGXFSZ, SIG_IGN);
  const rlimit few = {16, 16};
  setrlimit(RLIMIT_FSIZE, &few);
}

/// For root, who could else write anywhere.
void heedPermissions() {
  prctl(PR_CAPBSET_DROP, CAP_DAC_OVERRIDE);
}

} // namespace

void SurroundingsTest::aFullDiskLeavesTheOldFile_data() {
  QTest::addColumn<QString>("sample");
  QTest::newRow("within Qt's buffer") << "wavefront.isl";
  QTest::newRow("larger than that") << "jacobi2d.ll";
}

void SurroundingsTest::aFullDiskLeavesTheOldFile() {
  QFETCH(QString, sample);
  const QString old = scratch_.write(sample + "/old", "old work");
  const Finished saved = runPrepared(
      programPath("espalier"),
      {"export", sourcePath("samples/" + sample), "--format", "workspace", "-o", old}, fillDisk);
  QCOMPARE(contentsOf(old), "old work");
  QCOMPARE(saved.exit, 2);
  ESPALIER_CONTAINS(saved.err, old + ": cannot write the file");
  QCOMPARE(QDir(scratch_.path(sample)).entryList(QDir::Files | QDir::Hidden), QStringList{"old"});
}

void SurroundingsTest::aReadOnlyFolderLeavesTheOldFile() {
  const QString old = scratch_.write("locked/old.espalier", "old work");
  QFile folder(scratch_.path("locked"));
  folder.setPermissions(QFile::ReadOwner | QFile::ExeOwner);
  const auto unlock = qScopeGuard(
      [&] { folder.setPermissions(QFile::ReadOwner | QFile::WriteOwner | QFile::ExeOwner); });
  if (runPrepared("touch", {scratch_.path("locked/new")}, heedPermissions).exit == 0)
    QSKIP("permissions do not bind this user");
  const Finished saved = runPrepared(
      programPath("espalier"),
      {"export", sourcePath("samples/wavefront.isl"), "--format", "workspace", "-o", old},
      heedPermissions);
  QCOMPARE(saved.exit, 2);
  ESPALIER_CONTAINS(saved.err, old + ": cannot write the file");
  QCOMPARE(contentsOf(old), "old work");
}

void SurroundingsTest::aMissingProgramIsNamedWithItsPackage_data() {
  QTest::addColumn<QString>("variable");
  QTest::addColumn<QStringList>("arguments");
  QTest::addColumn<QString>("package");
  const QString noPath = "PATH=" + scratch_.path("nothing");
  const QString kernel = sourcePath("samples/skewed.c");
  QTest::newRow("clang") << noPath << QStringList{"run", kernel} << "clang-" ESPALIER_LLVM_VERSION;
  QTest::newRow("gcc") << noPath << QStringList{"run", kernel, "--compiler", "gcc"} << "gcc";
  QTest::newRow("worker") << "ESPALIER_WORKER=" + scratch_.path("nothing")
                          << QStringList{"show", kernel} << "espalier";
}

void SurroundingsTest::aMissingProgramIsNamedWithItsPackage() {
  QFETCH(QString, variable);
  QFETCH(QStringList, arguments);
  QFETCH(QString, package);
  const Finished failed = runWith({variable}, arguments);
  QVERIFY(failed.exit > 1);
  ESPALIER_CONTAINS(failed.err, "install the package " + package);
}

void SurroundingsTest::islTextNeedsNeitherWorkerNorCompiler() {
  const QString nothing = scratch_.path("nothing");
  const Finished written =
      runWith({"PATH=" + nothing, "ESPALIER_WORKER=" + nothing},
              {"export", sourcePath("samples/wavefront.isl"), "-e", "tile i 7", "--format", "c"});
  QVERIFY2(written.exit == 0, qPrintable(written.err));
  ESPALIER_CONTAINS(written.out, "i_tile += 7");
}

void SurroundingsTest::aKilledWorkerIsNotBlamedOnTheFile() {
  const QString worker = scratch_.write("worker", "#!/bin/sh\nprintf '{\"fi'\nkill -KILL $$\n");
  QFile::setPermissions(worker, QFile::ReadOwner | QFile::ExeOwner);
  const Finished shown =
      runWith({"ESPALIER_WORKER=" + worker}, {"show", sourcePath("samples/skewed.c")});
  QCOMPARE(shown.exit, 2);
  ESPALIER_CONTAINS(shown.err, "skewed.c: espalier-worker was killed");
}

void SurroundingsTest::pathsMayHoldAnyCharacter() {
  const QString odd = "-a b'c\"d é$x;*%s\\,日";
  scratch_.write(odd + "/inc " + odd + "/one.h", "#define ONE 1\n");
  scratch_.write(odd + "/beside.h", "#include <one.h>\n");
  const QString source = scratch_.write(
      odd + "/" + odd + ".c",
      "#include \"beside.h\"\n" + QByteArray(kernels::diagonal).replace("+ 1;", "+ ONE;"));
  const QString saved = scratch_.path(odd + "/" + odd + ".espalier");
  // The C locale knows no accents.
  const QStringList variables = {"XDG_CACHE_HOME=" + scratch_.path(odd), "LC_ALL=C"};
  for (const QStringList& reader : {QStringList{}, QStringList{"--ir"}}) {
    const Finished written =
        runWith(variables, QStringList{"export", source} + reader +
                               QStringList{"-e", "reverse j", "--format", "workspace", "-o", saved,
                                           "--", "-I", scratch_.path(odd + "/inc " + odd)});
    QVERIFY2(written.exit == 0, qPrintable(written.err));
    QVERIFY(QFile::exists(saved));
    const Finished run = runWith(variables, {"run", saved, "--param", "n=20", "--verify-only"});
    QVERIFY2(run.exit == 0, qPrintable(run.err));
  }
}

void SurroundingsTest::aLocaleWithDecimalCommasChangesNothing() {
  if (runProgram("localedef", {"-i", "de_DE", "-f", "ISO-8859-1", scratch_.path("de_DE")}).exit !=
      0)
    QSKIP("this needs the package locales");
  const QStringList german = {"LOCPATH=" + scratch_.path(""), "LC_ALL=de_DE"};
  QCOMPARE(runProgram("env", german + QStringList{"printf", "%.1f", "1"}).out, "1,0");

  for (const QStringList& arguments :
       std::vector<QStringList>{{"export", sourcePath("samples/skewed.c"), "--format", "html"},
                                {"export", sourcePath("samples/jacobi2d.ll"), "--format", "c",
                                 "--time-limit", "99.5"}}) {
    const Finished written = runWith(german, arguments);
    QVERIFY2(written.exit == 0, qPrintable(written.err));
    QCOMPARE(written.out, runEspalier(arguments).out);
  }
  const Finished run = runWith(german, {"run", sourcePath("samples/skewed.c"), "--param", "n=50",
                                        "--init", "A=0.5*i", "--seconds", "0.1", "--json"});
  QVERIFY2(run.exit == 0, qPrintable(run.err));
  // A time that was cut at its point would be none, or whole seconds.
  const double seconds = run.json()["original"]["median_s"];
  QVERIFY(seconds > 1e-8 && seconds < 1);
}

void SurroundingsTest::filesAsOtherSystemsSaveThemGiveTheSameCode_data() {
  QTest::addColumn<QString>("name");
  QTest::addColumn<QByteArray>("comment");
  QTest::newRow("C") << "samples/skewed.c" << QByteArray("//");
  QTest::newRow("IR") << "samples/matmul.ll" << QByteArray(";");
  QTest::newRow("isl") << "samples/wavefront.isl" << QByteArray("#");
  QTest::newRow("lesson") << "resources/lessons/04-skewing.lesson" << QByteArray("#");
}

void SurroundingsTest::filesAsOtherSystemsSaveThemGiveTheSameCode() {
  QFETCH(QString, name);
  QFETCH(QByteArray, comment);
  const auto codeOf = [](const QString& path) {
    const Finished shown = runEspalier({"export", path, "--format", "ast"});
    return shown.out + shown.err;
  };
  const QByteArray text = comment + " café\n\n" + contentsOf(sourcePath(name)) + "\n\n";
  const QString clean = codeOf(sourcePath(name));
  QVERIFY2(clean.startsWith("for (int c0"), qPrintable(clean));
  QCOMPARE(codeOf(scratch_.write(name.toUpper(),
                                 "\xEF\xBB\xBF" + QByteArray(text).replace("\n", "\r\n"))),
           clean);
  QCOMPARE(codeOf(scratch_.write(name, QByteArray(text).replace('\n', '\r'))), clean);
}

QTEST_GUILESS_MAIN(SurroundingsTest)
#include "surroundings_test.moc"
