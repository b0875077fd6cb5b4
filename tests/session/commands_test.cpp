// The command line takes its steps through the same session as the window.

#include "core/load/files.h"
#include "core/publish/sharing.h"
#include "core/session/session.h"
#include "tests/support/cli.h"
#include "tests/support/kernel.h"
#include "tests/support/kernels.h"

#include <QTest>

using namespace espalier;

namespace {

Session diagonalAfter(const Steps& steps) {
  Session session({test::loadText("k.c", test::kernels::diagonal)}, 60);
  session.take(session.judge({steps, steps}));
  return session;
}

test::Finished recipeOf(const Workspace& workspace, const QStringList& options = {}) {
  const test::Scratch scratch;
  const QString path = scratch.path("k.espalier");
  saveWorkspace(workspace, path.toStdString());
  return test::runEspalier(QStringList{"export", path, "--format", "recipe"} + options);
}

} // namespace

class CommandsTest : public QObject {
  Q_OBJECT
private Q_SLOTS:
  void pendingStepsAreTakenOnOpening() {
    Workspace workspace = diagonalAfter({"skew j i 1"}).workspace();
    workspace.pending = {1, {"interchange i j"}};
    QCOMPARE(recipeOf(workspace).out, "skew j i 1\ninterchange i j\n");
  }

  void staleStepsAreLeftOutAloud() {
    Session session = diagonalAfter({"tile i 4", "reverse j"});
    session.reload("void f(int n, double A[n][n]) { for (int i = 1; i < n; i++) A[i][0] = 1; }");
    const test::Finished exported = recipeOf(session.workspace());
    QCOMPARE(exported.out, "tile i 4\n");
    ESPALIER_CONTAINS(exported.err, "going on from the state before `reverse j`");
  }

  void aSharedWorkspaceKeepsOnlyTheRegionsOfAnEarlierVersion() {
    const std::string before =
        std::string("int secret(void) { return 4711; }\n") + test::kernels::diagonal;
    Session session({test::loadText("k.c", before)}, 60);
    session.take(session.judge({{"reverse j"}}));
    session.reload("void f(int n, double A[n][n]) { for (int i = 1; i < n; i++) A[i][0] = 1; }");
    const test::Scratch scratch;
    const std::string path = scratch.path("k.espalier").toStdString();
    ESPALIER_CONTAINS(saveForSharing(session.workspace(), path, {}), "1 earlier version");
    QVERIFY(readFile(path).find("return 4711") == std::string::npos);
    Session reopened(openWorkspace(path), 60);
    reopened.reload(test::kernels::diagonal);
    QCOMPARE(reopened.steps(), Steps{"reverse j"});
  }

  void onlyTheLastSavedStepMustPass() {
    const Workspace mended = diagonalAfter({"reverse i", "reverse i"}).workspace();
    QCOMPARE(recipeOf(mended).out, "reverse i\nreverse i\n");
    const Workspace broken = diagonalAfter({"reverse i", "reverse i", "reverse i"}).workspace();
    QCOMPARE(recipeOf(broken).exit, 1);
    QCOMPARE(recipeOf(broken, {"--force"}).exit, 0);
  }
};

QTEST_GUILESS_MAIN(CommandsTest)
#include "commands_test.moc"
