#include "core/workspace/recovery.h"
#include "tests/support/cli.h"
#include "tests/support/paths.h"

#include <QDir>
#include <QTest>

#include <csignal>
#include <sys/wait.h>
#include <unistd.h>

using namespace espalier;

class SavingTest : public QObject {
  Q_OBJECT
private Q_SLOTS:
  void aStepAfterUndoKeepsTheOldBranch();
  void rewritingAStepListsTheLaterOnes();
  void everythingComesBackFromTheFile();
  void theFirstFormatStillOpens();
  void theFirstFormatIsMigrated();
  void aHistoryFindsItsRegionAmongOthers();
  void flagsThatCouldRunCodeAreDropped();
  void editedTextIsReadAgain();
  void badFilesAreRefusedWithTheCause_data();
  void badFilesAreRefusedWithTheCause();
  void workOfAKilledProcessIsFound();
  void commandsRunWithoutTheFileOrItsHeaders();
};

namespace {

const std::string tree = "# caf\xE9\r\ndomain: \"{ S[i] : 0 <= i < 8 }\"\r\n# \xC3\xA9\n";

/// a, then b c, then d from a; the current state is b.
History branched() {
  History history;
  history.add("a", {});
  const int b = history.add("b", {});
  history.add("c", {});
  history.goTo(1);
  history.add("d", {Verdict::Kind::Illegal, Witness{.array = "A", .params = {{"n", 3}}}, "why"});
  history.goTo(b);
  return history;
}

Workspace example() {
  Workspace workspace{load({"gone.isl", tree})};
  workspace.history() = branched();
  workspace.history().addMeasurement(
      2, {.verified = true, .machine = "a machine", .transformed = {.median = 0.25}});
  workspace.settings = {
      .sizes = {{"n", 100}}, .compiler = Compiler::Gcc, .flags = {"-O2", "-ffast-math"}};
  return workspace;
}

Workspace reopened(const QByteArray& text) {
  const test::Scratch scratch;
  return openWorkspace(scratch.write("w.espalier", text).toStdString());
}

QByteArray textOf(const Workspace& workspace) {
  return QByteArray::fromStdString(workspaceText(workspace));
}

} // namespace

void SavingTest::aStepAfterUndoKeepsTheOldBranch() {
  History history = branched();
  QCOMPARE(history.at(1).children, (std::vector{2, 4}));
  history.undo();
  history.undo();
  QVERIFY(!history.canUndo());
  while (history.canRedo())
    history.redo();
  QCOMPARE(history.steps(), (Steps{"a", "b", "c"}));
  history.goTo(1);
  QCOMPARE(history.add("d", {}), 4);
  QCOMPARE(history.size(), 5);
  QVERIFY(!history.find({"a", "c"}));
}

void SavingTest::rewritingAStepListsTheLaterOnes() {
  History history = branched();
  QCOMPARE(history.rewrite(1, {"x", "y"}).steps, (Steps{"x", "y", "b"}));
  history.goTo(4);
  const Replay deleted = history.rewrite(2, {});
  QCOMPARE(deleted.from, 1);
  QCOMPARE(deleted.steps, Steps{"c"});
}

void SavingTest::everythingComesBackFromTheFile() {
  const QByteArray text = textOf(example());
  QVERIFY(text.contains("\"# \xC3\xA9\""));
  const Workspace workspace =
      reopened(QByteArray(text).replace("\n", "\r\n").prepend("\xEF\xBB\xBF"));
  QCOMPARE(workspace.input->text, tree);
  QCOMPARE(workspace.settings.flags, (std::vector<std::string>{"-O2", "-ffast-math"}));
  const History& history = workspace.history();
  QCOMPARE(history.steps(), (Steps{"a", "b"}));
  QCOMPARE(history.at(2).measurements.at(0).transformed.median, 0.25);
  QCOMPARE(history.at(4).verdict->witness->params.at(0).second, 3);
  // Paths are stored from the workspace's folder, which here is the input's.
  QCOMPARE(workspaceText(workspace, workspace.input->path + ".espalier"), text.toStdString());
}

void SavingTest::theFirstFormatStillOpens() {
  const Workspace workspace =
      openWorkspace(test::sourcePath("tests/workspace/format1.espalier").toStdString());
  QCOMPARE(workspace.input->file.headers.size(), 1);
  QCOMPARE(workspace.input->file.regions.at(0).statements.at(0).text,
           "A[i][j] = A[i - 1][j + 1] + STEP;");
  QCOMPARE(workspace.settings.sizes.at("n"), 50);
  const History& history = workspace.history();
  QCOMPARE(history.steps(), (Steps{"skew j i 1", "tile i 4 4"}));
  QCOMPARE(history.at(*history.find({"interchange i j"})).verdict->witness->array, "A");
}

void SavingTest::theFirstFormatIsMigrated() {
  const Workspace workspace =
      openWorkspace(test::sourcePath("tests/workspace/released/regions.espalier").toStdString());
  const History& history = workspace.history();
  QVERIFY(history.at(*history.find({"interchange i j"})).forced);
  QVERIFY(!history.at(*history.find({"skew j i 1"})).forced);
  const nlohmann::json saved = nlohmann::json::parse(workspaceText(workspace));
  QCOMPARE(saved["espalier"].get<int>(), 2);
  QCOMPARE(saved["histories"][1]["function"].get<std::string>(), "diffuse");
  QCOMPARE(saved["histories"][1]["line"].get<int>(), 15);
}

/// A later reader may find more regions in the stored text than this one, or fewer.
void SavingTest::aHistoryFindsItsRegionAmongOthers() {
  nlohmann::json saved = nlohmann::json::parse(workspaceText(
      openWorkspace(test::sourcePath("tests/workspace/released/regions.espalier").toStdString())));
  saved["region"] = saved["histories"][1]["region"] = 1;
  saved["histories"][0]["function"] = "unread";
  saved["histories"][0]["current"] = 0;
  const Workspace workspace = reopened(QByteArray::fromStdString(saved.dump()));
  QCOMPARE(workspace.region, 2);
  QCOMPARE(workspace.history().steps(), Steps{"skew j i 1"});
  const Workspace again = reopened(textOf(workspace));
  const HistoryState& kept = again.vanished.at(0).history.at(1);
  QCOMPARE(kept.step, "interchange y x");
  QVERIFY(kept.stale() && kept.staleMeasurement() != nullptr);
}

void SavingTest::flagsThatCouldRunCodeAreDropped() {
  Workspace workspace = example();
  Input input = *workspace.input;
  input.flags = {"-DN=4", "-fplugin=other.so"};
  workspace.input = std::make_shared<Input>(input);
  workspace.settings.flags = {"-O3", "-Xclang", "-O2", "-march=native"};
  const Workspace opened = reopened(textOf(workspace));
  QCOMPARE(opened.input->flags, std::vector<std::string>{"-DN=4"});
  QCOMPARE(opened.settings.flags, (std::vector<std::string>{"-O3", "-march=native"}));
  QCOMPARE(opened.droppedFlags, (std::vector<std::string>{"-fplugin=other.so", "-Xclang", "-O2"}));
}

void SavingTest::editedTextIsReadAgain() {
  const Workspace workspace =
      reopened(textOf(example()).replace("domain: \\\"{ S[", "domain: \\\"{ T["));
  QCOMPARE(workspace.input->file.regions.at(0).statements.at(0).name, "T");
}

void SavingTest::badFilesAreRefusedWithTheCause_data() {
  QTest::addColumn<QByteArray>("text");
  QTest::addColumn<QString>("cause");
  const QByteArray text = textOf(example());
  const auto with = [&](const char* old, const char* replacement) {
    return QByteArray(text).replace(old, replacement);
  };
  QTest::newRow("empty") << QByteArray() << "cut short";
  QTest::newRow("half") << text.left(text.size() / 2) << "cut short";
  QTest::newRow("newer") << with("\"espalier\": 2", "\"espalier\": 3") << "newer Espalier";
  QTest::newRow("other JSON") << QByteArray("[1]") << "not a workspace";
  QTest::newRow("C") << QByteArray("int main() {}") << "not a workspace";
  QTest::newRow("current state") << with("\"current\": 2", "\"current\": 9") << "no state 9";
  QTest::newRow("cycle") << with("\"parent\": 0", "\"parent\": 3") << "earlier one";
  QTest::newRow("region") << with("\n \"region\": 0", "\n \"region\": 1") << "no region 1";
  QTest::newRow("type") << with("\"step\": \"a\"", "\"step\": 1") << "/step) type must be string";
}

void SavingTest::badFilesAreRefusedWithTheCause() {
  QFETCH(QByteArray, text);
  QFETCH(QString, cause);
  try {
    reopened(text);
    QFAIL("it opened");
  } catch (const InputError& error) {
    QVERIFY2(QString(error.what()).contains("w.espalier:") && QString(error.what()).contains(cause),
             error.what());
  }
}

void SavingTest::workOfAKilledProcessIsFound() {
  const test::Scratch scratch;
  const std::string folder = scratch.path("recovery").toStdString();
  const Workspace workspace = example();
  {
    RecoveryFile living(folder);
    living.keep(workspace);
    QVERIFY(abandonedWork(folder).empty());
  }
  QVERIFY(QDir(folder.c_str()).isEmpty());
  const pid_t child = fork();
  if (child == 0) {
    RecoveryFile dying(folder);
    dying.keep(workspace);
    raise(SIGKILL);
  }
  waitpid(child, nullptr, 0);
  const std::vector<AbandonedWork> found = abandonedWork(folder);
  QCOMPARE(found.size(), 1);
  QCOMPARE(found[0].steps, 4);
  QCOMPARE(openWorkspace(found[0].path).history().steps(), (Steps{"a", "b"}));
  discard(found[0]);
  QVERIFY(abandonedWork(folder).empty());
}

void SavingTest::commandsRunWithoutTheFileOrItsHeaders() {
  const test::Scratch scratch;
  const QString saved = scratch.path("my work.ESPALIER");
  {
    const test::Scratch original;
    original.write("include/step.h", "#define STEP 1\n");
    const QString source = original.write("k.c", "#include <step.h>\n"
                                                 "void k(int n, double A[n][n]) {\n"
                                                 "  for (int i = 1; i < n; i++)\n"
                                                 "    for (int j = 0; j < n - 1; j++)\n"
                                                 "      A[i][j] = A[i - 1][j + 1] + STEP;\n"
                                                 "}\n");
    const test::Finished exported =
        test::runEspalier({"export", source, "-e", "skew j i 1", "--param", "n=50", "--format",
                           "workspace", "-o", saved, "--", "-I", original.path("include")});
    QVERIFY2(exported.exit == 0, qPrintable(exported.err));
  }
  QCOMPARE(test::runEspalier({"export", saved, "-e", "tile i 4 4", "--format", "recipe"}).out,
           "skew j i 1\ntile i 4 4\n");
  const test::Finished run = test::runEspalier({"run", saved, "-e", "tile i 4 4", "--json"});
  QVERIFY2(run.exit == 0, qPrintable(run.err));
  QVERIFY(run.json().at("verified").get<bool>());
}

QTEST_GUILESS_MAIN(SavingTest)
#include "saving_test.moc"
