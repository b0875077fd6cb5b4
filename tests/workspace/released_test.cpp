// Workspaces that earlier releases wrote. What is expected of each is read from its own JSON, and
// every verdict is reached again by today's engine.

#include "core/engine/running.h"
#include "core/workspace/workspace.h"
#include "tests/support/cli.h"
#include "tests/support/paths.h"

#include <QDir>
#include <QTest>

#include <fstream>

using namespace espalier;
using nlohmann::json;

namespace {

json jsonOf(const QString& path) {
  return json::parse(std::ifstream(path.toStdString()));
}

void addRows(const QString& folder) {
  QTest::addColumn<QString>("path");
  for (const QFileInfo& file : QDir(folder).entryInfoList({"*.espalier"}))
    QTest::newRow(qPrintable(file.baseName())) << file.filePath();
}

void compareTimings(const std::vector<Measurement>& timings, const json& stored) {
  QCOMPARE(timings.size(), stored.size());
  for (std::size_t run = 0; run < timings.size(); ++run) {
    QCOMPARE(timings[run].verified, stored[run]["verified"].get<bool>());
    QCOMPARE(timings[run].sizes, stored[run]["sizes"].get<Sizes>());
    QCOMPARE(timings[run].machine, stored[run]["machine"].get<std::string>());
    QCOMPARE(timings[run].original.median, stored[run]["original"]["median"].get<double>());
    QCOMPARE(timings[run].transformed.median, stored[run]["transformed"]["median"].get<double>());
    QCOMPARE(timings[run].speedupLow, stored[run]["speedupLow"].get<double>());
  }
}

void compareWithStored(const Workspace& workspace, const json& stored) {
  QCOMPARE(workspace.region, stored["region"].get<int>());
  QCOMPARE(workspace.input->file.regions.size(), stored["model"]["file"]["regions"].size());
  const json& settings = stored["settings"];
  QCOMPARE(workspace.settings.sizes, settings["sizes"].get<Sizes>());
  QCOMPARE(json(workspace.settings.contents).dump(), settings["contents"].dump());
  QCOMPARE(json(workspace.settings.flags).dump(), settings["flags"].dump());
  QCOMPARE(toString(workspace.settings.compiler), settings["compiler"].get<std::string>());
  QCOMPARE(workspace.settings.threads, settings["threads"].get<int>());
  for (const json& tree : stored["histories"]) {
    const History& history = workspace.histories.at(tree["region"]);
    QCOMPARE(history.size(), static_cast<int>(tree["states"].size()));
    QCOMPARE(history.current(), tree["current"].get<int>());
    for (int number = 0; number < history.size(); ++number) {
      const HistoryState& state = history.at(number);
      const json& expected = tree["states"][number];
      QCOMPARE(state.parent, expected["parent"].get<int>());
      QCOMPARE(state.redo, expected["redo"].get<int>());
      QCOMPARE(state.step, expected["step"].get<std::string>());
      if (number != History::original)
        QCOMPARE(toString(state.verdict->kind), expected["verdict"]["kind"].get<std::string>());
      compareTimings(state.measurements, expected["measurements"]);
    }
  }
}

void judgeAgain(const Workspace& workspace) {
  constexpr double patientSeconds = 300;
  for (const auto& [region, history] : workspace.histories) {
    Engine engine(workspace.input, region, patientSeconds);
    for (int number = 1; number < history.size(); ++number) {
      const HistoryState& state = history.at(number);
      const Verdict verdict = engine.apply(history.stepsTo(state.parent), state.step).verdict;
      QCOMPARE(state.step + ": " + toString(verdict.kind),
               state.step + ": " + toString(state.verdict->kind));
    }
  }
}

/// It opens whole, and again after today's release has saved it.
void opensWhole(const QString& path) {
  const json stored = jsonOf(path);
  const Workspace workspace = openWorkspace(path.toStdString());
  compareWithStored(workspace, stored);
  judgeAgain(workspace);

  const test::Scratch scratch;
  const std::string copy = scratch.path("copy.espalier").toStdString();
  saveWorkspace(workspace, copy);
  compareWithStored(openWorkspace(copy), stored);
}

} // namespace

class ReleasedTest : public QObject {
  Q_OBJECT
private Q_SLOTS:
  void ourWorkspacesOpenWhole_data() { addRows(test::sourcePath("tests/workspace/released")); }
  void ourWorkspacesOpenWhole() {
    QFETCH(QString, path);
    opensWhole(path);
  }

  void thePublicWorkspacesOpenWhole_data() {
    if (!QFileInfo::exists(test::sharedPath("released")))
      QSKIP("the public test data is not here");
    addRows(test::sharedPath("released"));
  }
  void thePublicWorkspacesOpenWhole() {
    QFETCH(QString, path);
    opensWhole(path);
  }

  void theyRunWithoutTheirFilesAndHeaders_data() {
    QTest::addColumn<QString>("name");
    for (const char* name : {"regions", "storage", "ir"})
      QTest::newRow(name) << name;
  }
  void theyRunWithoutTheirFilesAndHeaders() {
    QFETCH(QString, name);
    Workspace workspace = openWorkspace(
        test::sourcePath("tests/workspace/released/" + name + ".espalier").toStdString());
    workspace.settings.verifyOnly = true;
    Engine engine(workspace.input, workspace.region);
    const Measurement result =
        measureState(engine, workspace.history().steps(), workspace.settings);
    QVERIFY2(result.verified, result.verification.c_str());
  }
};

QTEST_GUILESS_MAIN(ReleasedTest)
#include "released_test.moc"
