#include "tests/ui/driver.h"

#include <csignal>
#include <sys/wait.h>

using namespace espalier;
using namespace espalier::test;

namespace {

bool hasChildProcess() {
  siginfo_t child{};
  return waitid(P_ALL, 0, &child, WEXITED | WNOHANG | WNOWAIT | __WALL) == 0;
}

/// Drops a file that a worker starts on and never finishes. Returns the worker's process, or 0.
int startEndlessLoad(Driver& user, const Scratch& folder) {
  const QString worker =
      folder.write("worker", "#!/bin/sh\necho $$ > \"$0.pid\"\nexec sleep 600\n");
  QFile::setPermissions(worker, QFile::ReadOwner | QFile::ExeOwner);
  qputenv("ESPALIER_WORKER", worker.toUtf8());
  user.window.files().openPath(sample("skewed.c"));
  QFile pid(worker + ".pid");
  const bool started = QTest::qWaitFor([&] { return pid.size() > 0; }, patience);
  qunsetenv("ESPALIER_WORKER");
  return started && pid.open(QIODevice::ReadOnly) ? pid.readAll().trimmed().toInt() : 0;
}

/// Each of these jobs would take minutes. Returns whether it is under way.
bool startLongJob(Driver& user, const QString& job, const Scratch& folder) {
  ui::Desk& desk = user.window.desk();
  if (job == "load")
    return startEndlessLoad(user, folder) > 0;
  if (job == "verdict") {
    auto* palette = user.find<QLineEdit>("Step palette");
    palette->setText(QString("tile i 2;").repeated(3000));
    QTest::keyClick(palette, Qt::Key_Return);
    QTest::qWait(100);
    return desk.stepper.pending();
  }
  user.fill("Size n", "2000");
  if (job == "run") {
    QTest::keyClick(&user.window, Qt::Key_F5);
  } else {
    user.choose(job == "sweep" ? "Sweep" : "Tune");
    QTest::mouseClick(
        user.find<QPushButton>(job == "sweep" ? "Start or stop the sweep" : "Start or stop tuning"),
        Qt::LeftButton);
  }
  const bool started = QTest::qWaitFor(hasChildProcess, patience);
  QTest::qWait(300);
  return started && desk.lanes.measuring.busy();
}

} // namespace

class InterruptingTest : public QObject {
  Q_OBJECT

private Q_SLOTS:
  void initTestCase() { isolateUserFolders(); }

  void aLongJobEndsAndLeavesNothingBehind_data() {
    QTest::addColumn<QString>("job");
    QTest::addColumn<QString>("entry");
    for (const char* job : {"load", "verdict", "run", "sweep", "tune"})
      for (const char* entry : {"Cancel", "Reload", "Close", "Quit"})
        QTest::addRow("%s, %s", job, entry) << QString(job) << QString(entry);
  }

  void aLongJobEndsAndLeavesNothingBehind() {
    QFETCH(QString, job);
    QFETCH(QString, entry);
    const Scratch folder;
    std::optional<Driver> user(std::in_place);
    user->click("Matrix product");
    user->step("reverse i");
    QVERIFY(startLongJob(*user, job, folder));

    if (entry == "Quit") {
      QVERIFY(user->window.close());
      user.reset();
      QVERIFY(!hasChildProcess());
      return;
    }
    user->choose(entry);
    QVERIFY(!hasChildProcess());
    const ui::Desk& desk = user->window.desk();
    QVERIFY(!desk.runner.running() && !desk.sweeper.running() && !desk.tuner.running());
    QVERIFY(!desk.runner.measurement() && !desk.tuner.result() && !desk.sweeper.result().best());
    if (entry == "Close")
      user->click("Matrix product");
    QCOMPARE(desk.document.steps(), entry == "Close" ? Steps() : Steps{"reverse i"});
    user->step("interchange j k");
    QCOMPARE(user->loops(), "i k j");
  }

  void aKilledWorkerIsExplainedAndTheOpenWorkStays() {
    const Scratch folder;
    Driver user;
    user.click("Matrix product");
    user.step("interchange j k");
    const int worker = startEndlessLoad(user, folder);
    QVERIFY(worker > 0);
    QCOMPARE(kill(worker, SIGKILL), 0);
    user.settle();
    QCOMPARE(user.verdict(), "skewed.c cannot be opened");
    QVERIFY(user.label("verdictDetail").contains("espalier-worker was killed"));
    QCOMPARE(user.loops(), "i k j");
    user.drop(sample("skewed.c"));
    QCOMPARE(user.loops(), "i j");
  }
};

QTEST_MAIN(InterruptingTest)
#include "interrupting_test.moc"
