// The reader's description must be enough to run each kind of input against the user's own text,
// and to put the transformed loops back into the file.

#include "tests/support/cli.h"
#include "tests/support/paths.h"

#include <QTest>

using namespace espalier::test;

class CRunningTest : public QObject {
  Q_OBJECT
private Q_SLOTS:
  void aTiledRegionRunsVerifiedAndExportsWithoutWarnings_data() {
    QTest::addColumn<QString>("function");
    for (const char* function : {"fields", "rows", "global", "helpers", "product", "results"})
      QTest::newRow(function) << function;
  }

  void aTiledRegionRunsVerifiedAndExportsWithoutWarnings() {
    QFETCH(QString, function);
    const QStringList region = {sourcePath("tests/frontend/kernels.c"), "--function", function,
                                "-e", "tile i 4"};
    const Finished run = runEspalier(QStringList{"run", "--verify-only", "--json"} + region);
    QVERIFY2(run.exit == 0, qPrintable(run.err));
    QVERIFY(run.json().at("verified") == true);

    const Scratch scratch;
    for (const char* format : {"source", "c"}) {
      const QString file = scratch.path("out.c");
      const Finished exported =
          runEspalier(QStringList{"export", "--format", format, "-o", file} + region);
      QVERIFY2(exported.exit == 0, qPrintable(exported.err));
      const Finished compiled = runProgram("gcc", {"-Wall", "-Werror", "-fsyntax-only", file});
      QVERIFY2(compiled.exit == 0, qPrintable(compiled.err));
    }
  }
};

QTEST_GUILESS_MAIN(CRunningTest)
#include "c_running_test.moc"
