// What the commands write, where they refuse to, and how they fail.

#include "tests/support/cli.h"
#include "tests/support/kernel.h"
#include "tests/support/kernels.h"
#include "tests/support/paths.h"

#include <QDir>
#include <QTest>

using namespace espalier::test;

namespace {

/// A folder with the kernel k.c, its header h.h and the recipe r, in which shell lines are run.
class Project : public Scratch {
public:
  Project() {
    write("h.h", "#define ONE 1\n");
    write("k.c", "#include \"h.h\"\n" + QByteArray(kernels::diagonal).replace("+ 1;", "+ ONE;"));
    write("r", "reverse j\n");
  }

  Finished shell(const QString& line) const {
    return runProgram("bash", {"-c", "cd \"$1\" && PATH=\"$2:$PATH\" && " + line, "-", path(""),
                               QFileInfo(programPath("espalier")).path()});
  }

  QString contents(const QString& name) const { return shell("cat " + name).out; }
};

} // namespace

class FilesTest : public QObject {
  Q_OBJECT

private Q_SLOTS:
  void aPipeIsWrittenIntoAndStays() {
    const Project project;
    const Finished written =
        project.shell("mkfifo pipe && ln -s pipe link && { timeout 60 cat pipe > got & "
                      "espalier export k.c --recipe r --format recipe -o link && wait; } && "
                      "test -p pipe -a -L link");
    QVERIFY2(written.exit == 0, qPrintable(written.err));
    QCOMPARE(project.contents("got"), "reverse j\n");
  }

  void aPipeWhoseReaderLeavesGivesAnError() {
    const Project project;
    project.write("long.isl", "#" + QByteArray(1 << 21, 'x') + "\n{ S[i] -> [i] : 0 <= i < 4 }\n");
    const Finished written =
        project.shell("mkfifo pipe && { timeout 60 head -c1 pipe > got & "
                      "espalier export long.isl --format workspace -o pipe; }");
    QCOMPARE(written.exit, 2);
    ESPALIER_CONTAINS(written.err, "pipe: cannot write the file");
  }

  void aDashMeansStandardOutput() {
    const Project project;
    QCOMPARE(project.shell("espalier export k.c --recipe r --format recipe -o -").out,
             "reverse j\n");
    ESPALIER_CONTAINS(project.shell("espalier reference markdown -o -").out, "# Options");
    QVERIFY(!QFile::exists(project.path("-")));
  }

  void linksLeadWhereTheSystemTakesThem() {
    const Project project;
    project.write("target", "unrelated");
    project.write("deep/target", "old");
    const Finished written = project.shell(
        "mkdir deep/real && ln -s deep/real folder && ln -s ../target folder/out && "
        "chmod 640 deep/target && ln -s ../new folder/dangling && for out in out dangling; do "
        "espalier export k.c --recipe r --format recipe -o folder/$out; done && "
        "test -L folder/out && stat -c %a deep/target");
    QCOMPARE(written.out, "640\n");
    QCOMPARE(project.contents("target"), "unrelated");
    QCOMPARE(project.contents("deep/target deep/new"), "reverse j\nreverse j\n");
    ESPALIER_CONTAINS(project.shell("ln -s loop loop; espalier export k.c --format c -o loop").err,
                      "loop: cannot write the file");
  }

  void whatWasReadIsNotReplaced_data() {
    QTest::addColumn<QString>("line");
    QTest::addColumn<QString>("file");
    for (const char* format : {"c", "isl", "ast", "recipe", "svg", "html", "workspace"})
      QTest::newRow(format) << QString("espalier export k.c --format %1 -o k.c").arg(format)
                            << "k.c";
    const QString recipe = "espalier export k.c --recipe r --format recipe -o ";
    QTest::newRow("link") << "ln -s k.c out && " + recipe + "out" << "k.c";
    QTest::newRow("hard link") << "ln k.c out && " + recipe + "out" << "k.c";
    QTest::newRow("header") << recipe + "./h.h" << "h.h";
    QTest::newRow("the recipe") << recipe + "r -e 'reverse j'" << "r";
    QTest::newRow("source onto a header") << "espalier export k.c --format source -o h.h" << "h.h";
    QTest::newRow("header with --ir") << "espalier export k.c --ir --format llvm -o h.h" << "h.h";
    QTest::newRow("source of a workspace")
        << "espalier export k.c --format workspace > w.espalier && "
           "espalier export w.espalier --format svg -o k.c"
        << "k.c";
  }

  void whatWasReadIsNotReplaced() {
    QFETCH(QString, line);
    QFETCH(QString, file);
    const Project project;
    const QString before = project.contents(file);
    const Finished written = project.shell(line);
    QCOMPARE(project.contents(file), before);
    QCOMPARE(written.exit, 2);
    ESPALIER_CONTAINS(written.err, "this would replace");
  }

  void sourceAndWorkspacesMayReplaceThemselves() {
    const Project project;
    const Finished written = project.shell(
        "espalier export k.c --recipe r --format workspace -o w.espalier && "
        "espalier export w.espalier -e 'tile j 4' --format workspace -o w.espalier && "
        "espalier export w.espalier --format source -o k.c");
    QVERIFY2(written.exit == 0, qPrintable(written.err));
    ESPALIER_CONTAINS(project.contents("k.c"), "j_tile");
    QCOMPARE(project.shell("espalier export w.espalier --format recipe -o w.espalier").exit, 2);
  }

  void aClosedStreamDoesNotChangeTheExitCode() {
    const Project project;
    QCOMPARE(project.shell("espalier show missing.c 2>&-").exit, 2);
    QCOMPARE(project.shell("espalier show k.c -e 'reverse i' 2>&-").exit, 1);
    QCOMPARE(project.shell("espalier show k.c >&- 2>&-").exit, 2);
    QCOMPARE(
        project.shell("espalier export k.c --format workspace -o w.espalier <&- >&- 2>&-").exit, 0);
    QCOMPARE(project.shell("espalier show w.espalier").exit, 0);
  }

  void jsonTellsOfEveryFailure_data() {
    QTest::addColumn<QString>("arguments");
    QTest::addColumn<QString>("cause");
    QTest::addColumn<int>("rejected"); // -1 if the file was not read.
    QTest::newRow("no file") << "show missing.c" << "cannot open" << -1;
    QTest::newRow("no argument") << "show" << "FILE is required" << -1;
    QTest::newRow("bad option") << "run k.c --threads 0" << "--threads" << -1;
    QTest::newRow("bad bytes") << "show $'\\xff.c'" << "cannot open" << -1;
    QTest::newRow("no region") << "show exits.c" << "exits.c:1:" << 1;
    QTest::newRow("bad step") << "show k.c -e 'tile q 4'" << "q" << 0;
    QTest::newRow("bad output") << "export k.c --format c -o no/folder" << "cannot write" << 0;
  }

  void jsonTellsOfEveryFailure() {
    QFETCH(QString, arguments);
    QFETCH(QString, cause);
    QFETCH(int, rejected);
    const Project project;
    project.write("exits.c", "void f(int *x) { for (int i = 0; i < 9; i++) if (x[i]++) return; }");
    const Finished failed = project.shell("espalier " + arguments + " --json");
    QCOMPARE(failed.exit, 2);
    const nlohmann::json json = failed.json();
    ESPALIER_CONTAINS(json.at("error").get<std::string>(), cause);
    QCOMPARE(json.contains("rejected") ? static_cast<int>(json["rejected"].size()) : -1, rejected);
  }

  void namesAreAnyBytes_data() {
    QTest::addColumn<QString>("name");
    QTest::newRow("Latin-1") << "$'caf\\xe9'";
    QTest::newRow("colon") << ":a";
  }

  void namesAreAnyBytes() {
    QFETCH(QString, name);
    const Project project;
    const Finished done = project.shell("n=" + name +
                                        "; set -e\n"
                                        "mkdir $n.d; mv h.h $n.d/$n.h; mv r $n.recipe\n"
                                        "{ echo \"#include <$n.h>\"; tail -n+2 k.c; } > $n.c\n"
                                        "for reader in --ir \"\"; do\n"
                                        "espalier export $n.c $reader --recipe $n.recipe --format "
                                        "workspace -o $n.espalier -- -I $n.d\n"
                                        "done\n"
                                        "rm -r $n.c $n.d\n"
                                        "espalier export $n.espalier --format recipe -o $n.out\n"
                                        "cat $n.out; rm $n.*\n");
    QVERIFY2(done.exit == 0, qPrintable(done.err));
    QCOMPARE(done.out, "reverse j\n");
  }
};

QTEST_GUILESS_MAIN(FilesTest)
#include "files_test.moc"
