// What the commands write, where they refuse to, and how they fail.

#include "core/publish/output.h"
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

/// Its loop may be reversed only if V is 0.
const char* const shifted =
    "#ifndef V\n#define V 1\n#endif\n"
    "void f(int n, double *A) { for (int i = 0; i < n; i++) A[i + V] = A[i] + 1; }\n";

/// A workspace of format 1 for `shifted` in k.c, without a model.
QByteArray format1(const char* flag) {
  return QByteArray(R"({"espalier": 1, "region": 0, "histories": [{"region": 0, "current": 0,
    "states": [{"measurements": [], "parent": -1, "redo": -1, "step": "", "verdict": null}]}],
    "input": {"path": "k.c", "viaIr": false, "flags": ["FLAG"], "text": "TEXT"}})")
      .replace("FLAG", flag)
      .replace("TEXT", QByteArray(shifted).replace("\n", "\\n"));
}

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

  void sourceDoesNotReplaceLaterWork_data() {
    QTest::addColumn<QString>("save");
    const QString save = "espalier export k.c --format workspace -o w.espalier";
    QTest::newRow("whole") << save + " --whole-source";
    QTest::newRow("excerpt") << "echo 'int other(void) { return 0; }' >> k.c && " + save;
    QTest::newRow("format 1") << "cp old.espalier w.espalier";
  }

  void sourceDoesNotReplaceLaterWork() {
    QFETCH(QString, save);
    const Project project;
    project.write("k.c", shifted);
    project.write("old.espalier", format1("-DV=0"));
    QCOMPARE(project.shell(save).exit, 0);
    const Finished written = project.shell(
        "echo 'int later;' >> k.c && espalier export w.espalier --format source -o k.c");
    ESPALIER_CONTAINS(project.contents("k.c"), "int later;");
    QCOMPARE(written.exit, 2);
    ESPALIER_CONTAINS(written.err, "this would replace");
  }

  void typedTextMayReplaceItsFile() {
    const Project project;
    const espalier::Input typed{.path = project.path("k.c").toStdString(), .text = shifted};
    espalier::saveSource(typed.text, typed, typed.path);
    QCOMPARE(project.contents("k.c"), shifted);
  }

  void aWorkspaceKeepsFlagsOfAnySpelling_data() {
    QTest::addColumn<QString>("stored");
    for (const char* flags : {"-Wp,-DV=0,-DZ=SECRET", "--define-macro V=0", "@rsp",
                              "-DV=0 -ffile-prefix-map=/SECRET=."})
      QTest::newRow(flags) << "\"-DV=0\"";
    for (const char* flags : {"--include=v.h", "-Xclang -include -Xclang v.h"})
      QTest::newRow(flags) << "\"-include./v.h\"";
  }

  void aWorkspaceKeepsFlagsOfAnySpelling() {
    QFETCH(QString, stored);
    const Project project;
    project.write("k.c", shifted);
    project.write("v.h", "#define V 0\n");
    project.write("rsp", "-DV=0\n");
    const Finished saved =
        project.shell(QString("espalier export k.c -e 'reverse i' --format workspace -o "
                              "w.espalier -- ") +
                      QTest::currentDataTag());
    QVERIFY2(saved.exit == 0, qPrintable(saved.err));
    ESPALIER_CONTAINS(project.contents("w.espalier"), stored);
    QVERIFY(!project.contents("w.espalier").contains("SECRET"));
    const Finished opened = project.shell("rm v.h rsp && espalier show w.espalier");
    QCOMPARE(opened.exit, 0);
    QVERIFY2(!opened.err.contains("ignoring"), qPrintable(opened.err));
  }

  void aWorkspaceOfFormat1KeepsFlagsOfAnySpelling() {
    const Project project;
    project.write("k.c", shifted);
    project.write("w.espalier", format1("-Wp,-DV=0"));
    const Finished written =
        project.shell("espalier export w.espalier -e 'reverse i' --format source -o k.c");
    QCOMPARE(written.err, "");
    QCOMPARE(written.exit, 0);
  }

  void aMissingResponseFileOrValueIsAnError() {
    const Finished shown = Project().shell("espalier show k.c -- @missing");
    QCOMPARE(shown.exit, 2);
    ESPALIER_CONTAINS(shown.err, "missing: cannot read compiler flags");
    ESPALIER_CONTAINS(Project().shell("espalier show k.c -- -Wp,-DV=0 -I").err, "-I needs a value");
  }

  void savingSaysWhatIsHeldAndWhatIsNot() {
    const Project project;
    project.write("k.c", shifted);
    QCOMPARE(
        project.shell("espalier export k.c --format workspace -o w.espalier -- -fpack-struct").err,
        "The workspace holds all of k.c, and the steps, settings and timings. It opens "
        "without the flags that a workspace may not set: -fpack-struct\n");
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
