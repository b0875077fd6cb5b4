#include "tests/support/cli.h"
#include "tests/support/kernel.h"
#include "tests/support/kernels.h"
#include "tests/support/paths.h"

#include <QFile>
#include <QTest>

using namespace espalier::test;
using nlohmann::json;

class CommandsTest : public QObject {
  Q_OBJECT

private Q_SLOTS:
  void aRefusalExitsWith1AndPrintsItsWitness();
  void forceGoesOnPastARefusal();
  void aRepairCanBePastedAsItIsShown();
  void aRecipeAsWindowsSavesItComesBeforeOtherSteps();
  void badInputExitsWith2AndNamesThePlace_data();
  void badInputExitsWith2AndNamesThePlace();
  void aRefusedExportWritesNothing();
  void withoutAccessesAStepIsUnchecked();
  void theReferencePageListsTheCatalog();
  void theOptionsPageIsCurrent();
  void bashCompletes_data();
  void bashCompletes();

private:
  Scratch scratch_;
};

void CommandsTest::aRefusalExitsWith1AndPrintsItsWitness() {
  const Finished shown = runEspalier({"show", scratch_.write("a b'é.c", kernels::diagonal), "-e",
                                      "interchange  i j", "-e", "reverse j", "--json"});
  QCOMPARE(shown.exit, 1);
  const json all = shown.json();
  QVERIFY(all["regions"] == json::parse("[{\"function\": \"f\", \"line\": 2, \"last_line\": 4, "
                                        "\"loops\": 2, \"statements\": 1}]"));
  QVERIFY(all["arrays"] == json::parse("[{\"name\": \"A\", \"rank\": 2}]"));
  QVERIFY(all["statements"][0]["text"] == "A[i][j] = A[i - 1][j + 1] + 1;");
  QCOMPARE(all["steps"].size(), 1U);
  const json& step = all["steps"][0];
  QVERIFY(step["step"] == "interchange i j");
  QVERIFY(step["verdict"] == "illegal");
  QVERIFY(step["legal_when"] == "n <= 2");
  QVERIFY(step["witness"]["kind"] == "flow");
  QVERIFY(step["witness"]["params"]["n"] == 3);
  QVERIFY(step["witness"]["element"] == json({1, 1}));
  QVERIFY(step["witness"]["source"]["iteration"] == json({1, 1}));
  QVERIFY(step["witness"]["sink"]["iteration"] == json({2, 0}));
  QVERIFY(step["repairs"][0] == json::array({"skew j i 1", "interchange i j"}));
  QVERIFY(all["code"].get<std::string>().starts_with("for (int i = 1; i < n; i++)"));
}

void CommandsTest::forceGoesOnPastARefusal() {
  const Finished shown = runEspalier({"show", scratch_.write("k.c", kernels::diagonal), "--force",
                                      "-e", "interchange i j", "-e", "reverse j", "--json"});
  QCOMPARE(shown.exit, 0);
  QVERIFY(shown.json()["steps"][0]["verdict"] == "illegal");
  QVERIFY(shown.json()["steps"][1]["verdict"] == "legal");
}

void CommandsTest::aRepairCanBePastedAsItIsShown() {
  const QString kernel = scratch_.write("k.c", kernels::diagonal);
  const QString repair =
      runEspalier({"show", kernel, "-e", "tile i 2 2"}).out.section("Try: ", 1).section('\n', 0, 0);
  const auto recipeOf = [&](const QString& option, const QString& value) {
    const Finished written = runEspalier({"export", kernel, option, value, "--format", "recipe"});
    return written.out + written.err;
  };
  QCOMPARE(recipeOf("-e", repair), "skew j i 1\ntile i 2 2\n");
  QCOMPARE(recipeOf("--recipe", scratch_.write("r.txt", repair.toUtf8() + "; # a; b")),
           "skew j i 1\ntile i 2 2\n");
  for (const QString& step : {QString("insert-filter /0 { S0[i, j] : i < 2; S0[i, j] : i >= 2 }"),
                              QString("insert-mark /0 a; b")})
    QCOMPARE(recipeOf("-e", step), step + '\n');
}

void CommandsTest::aRecipeAsWindowsSavesItComesBeforeOtherSteps() {
  const QString recipe = scratch_.write(
      "steps.txt", "\xEF\xBB\xBF# caf\xE9\r\n# a lone CR\r\tskew  j i 1 # first\r\n");
  const Finished written = runEspalier({"export", scratch_.write("k.c", kernels::diagonal), "-e",
                                        "tile i 2 2", "--recipe", recipe, "--format", "recipe"});
  QCOMPARE(written.exit, 0);
  QVERIFY2(written.out.endsWith("skew j i 1\ntile i 2 2\n"), qPrintable(written.out));
}

void CommandsTest::badInputExitsWith2AndNamesThePlace_data() {
  QTest::addColumn<QStringList>("arguments");
  QTest::addColumn<QString>("message");
  const QString good = scratch_.write("good.c", kernels::product);
  QTest::newRow("missing file") << QStringList{scratch_.path("gone.c")}
                                << "gone.c: cannot open the file";
  QTest::newRow("compiler error") << QStringList{scratch_.write("bad.c",
                                                                "void f(void) {\n  x = 1;\n}\n")}
                                  << "bad.c:2:";
  QTest::newRow("no loop") << QStringList{scratch_.write("flat.c", "int f(int x) { return x; }\n")}
                           << "flat.c: ";
  QTest::newRow("UTF-16") << QStringList{scratch_.write("wide.c", QByteArray("\xFF\xFE;\0", 4))}
                          << "wide.c: the file is in UTF-16";
  QTest::newRow("unknown loop") << QStringList{good, "-e", "tile z 4"}
                                << "good.c:2: there is no loop z. The loops are: i, j, k";
  QTest::newRow("imperfect nest") << QStringList{good, "-e", "tile i 4 4 4"}
                                  << "\nTry: distribute i; tile S1:i 4 4 4";
  QTest::newRow("line of a recipe")
      << QStringList{good, "--recipe", scratch_.write("r.txt", "\nreverse i\nfrob\n")}
      << "r.txt:3: there is no step \"frob\"";
  QTest::newRow("unknown parameter") << QStringList{good, "--param", "m=3"} << "There are: n";
  QTest::newRow("parameter without a number")
      << QStringList{good, "--param", "n=big"} << "write NAME=NUMBER";
  QTest::newRow("unknown option") << QStringList{good, "--fast"} << "--fast";
}

void CommandsTest::badInputExitsWith2AndNamesThePlace() {
  QFETCH(QStringList, arguments);
  QFETCH(QString, message);
  const Finished shown = runEspalier(QStringList{"show", "--json"} + arguments);
  QCOMPARE(shown.exit, 2);
  ESPALIER_CONTAINS(shown.json().at("error").get<std::string>(), message);
  ESPALIER_CONTAINS(shown.err, message);
}

void CommandsTest::aRefusedExportWritesNothing() {
  const Finished written =
      runEspalier({"export", scratch_.write("k.c", kernels::diagonal), "-e", "tile i 2 2",
                   "--format", "c", "-o", scratch_.path("out.c")});
  QCOMPARE(written.exit, 1);
  ESPALIER_CONTAINS(written.err, "Try: skew j i 1; tile i 2 2");
  QVERIFY(!QFile::exists(scratch_.path("out.c")));
}

void CommandsTest::withoutAccessesAStepIsUnchecked() {
  const QString tree = scratch_.write(
      "bare.isl",
      "domain: \"{ S[i] : 0 <= i < 9 }\"\nchild:\n  schedule: \"[{ S[i] -> [(i)] }]\"\n");
  const Finished shown = runEspalier({"show", tree, "-e", "reverse i", "--json"});
  QCOMPARE(shown.exit, 0);
  QVERIFY(shown.json()["steps"][0]["verdict"] == "unchecked");
  QVERIFY(shown.json()["code"] == "for (int i = 8; i >= 0; i--)\n  S(i);\n");
}

void CommandsTest::theReferencePageListsTheCatalog() {
  QFile page(sourcePath("docs/steps.md"));
  QVERIFY(page.open(QIODevice::ReadOnly));
  const QString tables = runEspalier({"steps", "--markdown"}).out;
  ESPALIER_CONTAINS(tables, "`tile LOOP SIZE...`");
  QVERIFY2(QString::fromUtf8(page.readAll()).endsWith(tables),
           "end docs/steps.md with the output of: espalier steps --markdown");
}

void CommandsTest::theOptionsPageIsCurrent() {
  QFile page(sourcePath("docs/options.md"));
  QVERIFY(page.open(QIODevice::ReadOnly));
  const QString text = runEspalier({"reference", "markdown"}).out;
  ESPALIER_CONTAINS(text, "`espalier export FILE [options]`");
  QVERIFY2(page.readAll() == text, "run: espalier reference markdown -o docs/options.md");
}

void CommandsTest::bashCompletes_data() {
  QTest::addColumn<QStringList>("typed");
  QTest::addColumn<QString>("offered");
  QTest::newRow("command") << QStringList{"check-l"} << "check-lesson";
  QTest::newRow("common option") << QStringList{"show", "k.c", "--ti"} << "--time-limit";
  QTest::newRow("own option") << QStringList{"run", "k.c", "--veri"} << "--verify-only";
  QTest::newRow("another's option") << QStringList{"show", "k.c", "--veri"} << "";
  QTest::newRow("choice") << QStringList{"export", "--format", "s"} << "source svg";
  QTest::newRow("step") << QStringList{"show", "-e", "'interc"} << "interchange";
  QTest::newRow("compiler's flag") << QStringList{"show", "--", "--ti"} << "";
}

void CommandsTest::bashCompletes() {
  QFETCH(QStringList, typed);
  QFETCH(QString, offered);
  const QString script = runEspalier({"reference", "bash"}).out +
                         "COMP_WORDS=(\"$0\" \"$@\"); COMP_CWORD=$#; _espalier; "
                         "printf %s \"${COMPREPLY[*]}\"";
  const Finished completed = runProgram("bash", QStringList{"-c", script, "espalier"} + typed);
  QCOMPARE(completed.out + completed.err, offered);
}

QTEST_GUILESS_MAIN(CommandsTest)
#include "commands_test.moc"
