#include "core/engine/tuning.h"
#include "core/measure/capture.h"
#include "core/project/shapes.h"
#include "core/sweep/sweep.h"
#include "core/target/connection.h"
#include "core/target/launcher.h"
#include "tests/project/servers.h"
#include "tests/support/kernel.h"
#include "tests/support/paths.h"

#include <QDirIterator>

using namespace espalier;
using namespace espalier::test;
using nlohmann::json;

namespace {

/// Four nests of about the same time: one with two shapes of call, a sparse product, one in a
/// header whose arrays overlap, and one that does not load.
const char* const kernels = R"(void scale(int n, int rounds, double factor, double *a) {
  for (int r = 0; r < rounds; r++)
    for (int i = 0; i < n; i++)
      a[i] = a[i] * factor + 1;
}
void product(int rows, int rounds, const int *start, const int *column, const double *x, double *y) {
  for (int r = 0; r < rounds; r++)
    for (int i = 0; i < rows; i++)
      for (int k = start[i]; k < start[i + 1]; k++)
        y[i] += x[column[k]];
}
#include "shift.h"
void spin(int n) {
  for (int i = 0; i < n; i++)
    __asm__ volatile("");
}
)";

const char* const header = R"(void shift(int n, int rounds, double *to, const double *from) {
  for (int r = 0; r < rounds; r++)
    for (int i = 0; i < n; i++)
      to[i] = from[i] / 2 + 1;
}
)";

const char* const caller = R"(#include "kernels.h"
int main(void) {
  static double a[1000], x[64], y[3];
  static int start[] = {0, 2, 3, 6, 99}, column[] = {7, 9, 20, 8, 9, 30, 63};
  for (int call = 0; call < 3; call++)
    scale(1000, 6000, 0.5, a);
  scale(50, 200000, 0.25, a);
  for (int i = 0; i < 64; i++)
    x[i] = i;
  product(3, 3000000, start, column, x, y);
  shift(900, 25000, a, a + 3);
  spin(50000000);
}
)";

const char* const declarations =
    "void scale(int, int, double, double *), spin(int);\n"
    "void product(int, int, const int *, const int *, const double *, double *);\n"
    "void shift(int, int, double *, const double *);\n";

QByteArray contentsOf(const QString& path) {
  QFile file(path);
  return file.open(QIODevice::ReadOnly) ? file.readAll() : QByteArray();
}

/// Every entry under a folder, with its time and its contents.
QStringList snapshotOf(const QString& folder) {
  QStringList entries;
  for (QDirIterator next(folder, QDir::AllEntries | QDir::Hidden | QDir::NoDotDot,
                         QDirIterator::Subdirectories);
       next.hasNext();) {
    const QFileInfo entry = next.nextFileInfo();
    entries << entry.filePath() + QString::number(entry.lastModified().toMSecsSinceEpoch()) +
                   contentsOf(entry.filePath());
  }
  entries.sort();
  return entries;
}

Finished shell(const QString& folder, const QString& line) {
  return runProgram("env", {"-C", folder, "sh", "-c", line});
}

json nestOf(const json& report, const char* function) {
  for (const json& nest : report.at("nests"))
    if (nest.at("function") == function)
      return nest;
  qFatal("there is no nest of %s in %s", function, report.dump().c_str());
}

template <typename Number>
QList<Number> capturedElements(const Capture& capture, std::size_t call, const std::string& label) {
  const std::vector<CapturedArray>& arrays = capture.calls.at(call).arrays;
  const QByteArray bytes = contentsOf(asText(capture.dataFile(
      call, std::ranges::find(arrays, label, &CapturedArray::label) - arrays.begin())));
  const auto* first = reinterpret_cast<const Number*>(bytes.data());
  return {first, first + bytes.size() / sizeof(Number)};
}

bool isRunning(const QByteArray& process) {
  const QByteArray status = contentsOf("/proc/" + process.trimmed() + "/status");
  return !status.isEmpty() && !status.contains("zombie");
}

} // namespace

class ProjectsTest : public QObject {
  Q_OBJECT

  Scratch home_;
  QString temporaries_ = home_.path("tmp");
  QString signals_ = sourcePath("samples/signals");
  QString matmul_ = sourcePath("samples/matmul.c");
  json profile_;

  std::shared_ptr<const Capture> captureOf(const char* function) const {
    return withCaptureBeside({}, nestOf(profile_, function).at("workspace")).capture;
  }
  Finished runNest(const char* function, const QStringList& options) const {
    return runEspalier(
        QStringList{"run", asText(nestOf(profile_, function).at("workspace").get<std::string>()),
                    "--seconds", "0", "--json"} +
        options);
  }

  /// A PATH with gcc and the shell's tools, but without clang.
  QString plainPath() const {
    QDir().mkpath(home_.path("bin"));
    for (const char* tool :
         {"sh", "gcc", "cc", "as", "ld", "mktemp", "cat", "rm", "tar", "cp", "make", "touch"})
      QFile::link(findTool(tool), home_.path("bin/") + tool);
    return home_.path("bin");
  }

private Q_SLOTS:
  void initTestCase() {
    QDir().mkpath(temporaries_);
    qputenv("TMPDIR", temporaries_.toUtf8());
  }

  /// No test leaves a copy or an agent's folder behind.
  void cleanup() {
    QTRY_VERIFY_WITH_TIMEOUT(QDir(temporaries_).entryList({"espalier-*"}).empty(), patience);
  }

  void aPatchGivesWhatTheSourceExportDoes() {
    const Scratch folder;
    const QByteArray text = contentsOf(matmul_).trimmed().replace("\n", "\r\n");
    folder.write("my src/a \"k\".c", text);
    const QString exporting =
        programPath("espalier") + " export 'my src/a \"k\".c' -e 'interchange j k' --format ";
    const Finished done = shell(folder.path("."), exporting + "source -o wanted && " + exporting +
                                                      "patch -o k.patch && patch -p1 <k.patch");
    QVERIFY2(done.exit == 0, qPrintable(done.out + done.err));
    QVERIFY(contentsOf(folder.path("wanted")) != text);
    QCOMPARE(contentsOf(folder.path("my src/a \"k\".c")), contentsOf(folder.path("wanted")));
    ESPALIER_CONTAINS(shell(folder.path("."), exporting + "patch -o my*/*.c").err,
                      "would replace the input");
  }

  void aProfileRanksNestsAndLeavesTheFolderAlone() {
    const QString folder = home_.path("my project");
    home_.write("my project/src/kernels.c", kernels);
    home_.write("my project/src/shift.h", header);
    home_.write("my project/src/main.c", caller);
    home_.write("outside/kernels.in", declarations);
    // It strips, names the folder by its absolute path, makes a header, and cannot run twice.
    home_.write("my project/build.sh",
                "cd '" + folder.toUtf8() + "' && mkdir out && cp '" + folder.toUtf8() +
                    "/../outside/kernels.in' out/kernels.h && " + findTool("gcc").toUtf8() +
                    " -O1 -s -Wall -Werror -Iout src/*.c -o out/program");
    qputenv("ESPALIER_TEST_LOG", folder.toUtf8() + "/log");
    QFile::link(folder + "/src", folder + "/link");
    const QStringList before = snapshotOf(folder);
    const Finished done = runEspalier({"profile", folder, "--build", "sh build.sh", "--run",
                                       R"(out/program >"$ESPALIER_TEST_LOG" 2>link/log)", "-o",
                                       home_.path("nests"), "--json"});
    QVERIFY2(done.exit == 0, qPrintable(done.err));
    QCOMPARE(snapshotOf(folder), before);
    profile_ = done.json();
    double previous = 1;
    double sum = 0;
    for (const json& nest : profile_.at("nests")) {
      QVERIFY(nest.at("share") <= previous);
      sum += previous = nest.at("share");
    }
    QVERIFY(sum > 0.9 && sum < 1.001);
    const json scale = nestOf(profile_, "scale");
    QVERIFY(scale["file"] == "src/kernels.c" && scale["line"] == 2 && scale["loaded"] == true);
    QVERIFY(scale["compiler"] == "gcc" && scale["flags"] == json({"-O1"}));
    const json spin = nestOf(profile_, "spin");
    QVERIFY(spin["line"] == 14 && spin["loaded"] == false);
    ESPALIER_CONTAINS(asText(spin["reason"].get<std::string>()), "assembl");
  }

  void callsAreCapturedWithTheirCountsContentsAndOverlaps() {
    const auto scale = captureOf("scale");
    QCOMPARE(scale->total, 4);
    QCOMPARE(scale->calls.size(), 2);
    QVERIFY(scale->calls[0].sizes == Sizes({{"n", 1000}, {"rounds", 6000}}));
    QCOMPARE(scale->calls[0].count, 3);
    QCOMPARE(capturedElements<double>(*scale, 1, "factor"), QList{0.25});
    // The first call has brought each element to the fixed point of a / 2 + 1.
    QCOMPARE(capturedElements<double>(*scale, 0, "a"), QList<double>(1000, 2));

    // Nothing beyond what the call reaches is taken.
    const auto product = captureOf("product");
    QCOMPARE(capturedElements<int>(*product, 0, "start"), QList({0, 2, 3, 6}));
    QCOMPARE(capturedElements<int>(*product, 0, "column"), QList({7, 9, 20, 8, 9, 30}));
    const QList<double> x = capturedElements<double>(*product, 0, "x");
    QVERIFY(x.size() == 24 && x.front() == 7 && x.back() == 30);

    const std::vector<CapturedArray> arrays = captureOf("shift")->calls.at(0).arrays;
    const CapturedArray& from = *std::ranges::find(arrays, "from", &CapturedArray::label);
    QVERIFY(from.host == "to" && from.offset == 3 * sizeof(double));
  }

  void manyHotNestsAreAllCaptured() {
    const Scratch folder;
    QString code = "double a[999];\n";
    QString calls;
    for (int nest = 0; nest < 20; ++nest) {
      code += QString("void f%1(int n) {\n  for (int t = 0; t < n; t++)\n"
                      "    for (int i = 0; i < 999; i++) a[i] = a[i] / 2 + %1;\n}\n")
                  .arg(nest);
      calls += QString("f%1(20000); ").arg(nest);
    }
    folder.write("many.c", (code + "int main(void) { " + calls + "}\n").toUtf8());
    const Scratch results;
    const Finished done = runEspalier({"profile", folder.path(""), "--build", "gcc many.c", "--run",
                                       "./a.out", "-o", results.path("nests"), "--json"});
    QVERIFY2(!done.out.contains("not_captured"), qPrintable(done.out));
    QCOMPARE_GT(done.out.count("total_calls"), 16);
  }

  void runsReplayTheCapturedCalls() {
    const Finished sparse = runNest("product", {"-e", "tile i 2"});
    QVERIFY2(sparse.exit == 0, qPrintable(sparse.err));
    ESPALIER_CONTAINS(sparse.out, "The data is that of a captured call.");
    ESPALIER_CONTAINS(sparse.out, "3 results match");
    ESPALIER_CONTAINS(asText(sparse.json()["machine"].get<std::string>()), "gcc");

    const Finished weighted = runNest("scale", {"-e", "tile i 16"});
    QVERIFY2(weighted.exit == 0, qPrintable(weighted.err));
    ESPALIER_CONTAINS(weighted.out, "3 of the program's 4 calls had n = 1000, rounds = 6000");
    ESPALIER_CONTAINS(weighted.out, "1 of the program's 4 calls had n = 50, rounds = 200000");
    QVERIFY(!runNest("scale", {"--param", "rounds=3", "--verify-only"}).out.contains("captured"));

    // In the program these arrays overlap, so the new loops would never run there.
    const Finished overlapping = runNest("shift", {"-e", "interchange r i", "--verify-only"});
    QCOMPARE(overlapping.exit, 3);
    ESPALIER_CONTAINS(overlapping.err, "the guard chose the original");
    ESPALIER_CONTAINS(overlapping.err, " overlap.");
  }

  void damagedCallsAreReported() {
    const auto capture = captureOf("product");
    QVERIFY(QFile::resize(asText(capture->dataFile(0, 0)), 1));
    ESPALIER_CONTAINS(runNest("product", {}).err, "are missing or damaged");
    QVERIFY(QFile::resize(asText(capture->folder + "/calls.json"), 9));
    ESPALIER_CONTAINS(runNest("product", {}).err, "calls.json: the captured calls are damaged");
  }

  /// The recurrence magnifies the rounding errors of its own parallel sum.
  void aSolverIsVerifiedAsAProjectOnOneThreadRunsIt() {
    const QString solver = home_.write("solver.c", R"(void solve(int steps, int n, double *x) {
  for (int t = 0; t < steps; t++) {
    double sum = 0;
#pragma omp parallel for reduction(+ : sum)
    for (int i = 0; i < n; i++)
      sum += x[i];
    for (int i = 0; i < n; i++)
      x[i] = __builtin_sin(x[i] + 1000 * sum);
  }
})");
    const Finished done = runEspalier({"run", solver, "--param", "steps=20,n=100", "--threads", "1",
                                       "--verify-only", "--", "-fopenmp"});
    QVERIFY2(done.exit == 0, qPrintable(done.err));
  }

  void rareShapesAddTheirWorkToTheNearest() {
    const std::vector<CallShape> chosen =
        representatives({{.values = {100}, .calls = 10, .work = 100},
                         {.values = {110}, .calls = 1, .work = 110},
                         {.values = {2}, .calls = 400, .work = 2},
                         {.values = {0}, .calls = 900, .work = 0}},
                        2);
    QCOMPARE(chosen.size(), 2);
    QVERIFY(chosen[0].values[0] == 100 && chosen[1].values[0] == 2);
    QCOMPARE(chosen[0].weight, 11.1);
    QCOMPARE(chosen[1].weight, 400.0);
  }

  void aFailingCommandShowsItsOutput() {
    const Finished build = runEspalier(
        {"improve", signals_, "--build", "make CFLAGS=-Dmoments=", "--run", "./signals", "--json"});
    QCOMPARE(build.exit, 2);
    ESPALIER_CONTAINS(asText(build.json()["error"].get<std::string>()), "main.c:9:21: error");
    const Finished run =
        runEspalier({"profile", signals_, "--build", "make", "--run", "./signals 1"});
    QCOMPARE(run.exit, 2);
    ESPALIER_CONTAINS(run.err, "the run failed with status 2: ./signals 1\nusage: signals");
  }

  void improveKeepsOnlyWhatIsRightAndPays_data() {
    // The run itself tells the versions apart, so that no outcome hangs on the machine's speed.
    QTest::addColumn<QString>("run");
    QTest::addColumn<QStringList>("options");
    QTest::addColumn<QString>("reason");
    const QString patched = "grep -q Espalier *.c";
    QTest::newRow("slower") << "if " + patched + "; then sleep 0.6; fi" << QStringList()
                            << "slows the whole program down";
    QTest::newRow("other output") << "if " + patched + "; then echo new; fi" << QStringList()
                                  << "line 6 of the output changed";
    QTest::newRow("check") << "true" << QStringList{"--check", "echo checked; ! " + patched}
                           << "the check failed with status 1";
  }

  void improveKeepsOnlyWhatIsRightAndPays() {
    QFETCH(QString, run);
    QFETCH(QStringList, options);
    QFETCH(QString, reason);
    const Finished done =
        runEspalier(QStringList{"improve", signals_, "--build", "make", "--run",
                                "./signals 128; " + run, "--budget", "0.1", "--json"} +
                    options);
    QVERIFY2(done.exit == 0, qPrintable(done.err));
    const json nest = nestOf(done.json(), "covariance");
    ESPALIER_CONTAINS(asText(nest.at("reason").get<std::string>()), reason);
    QVERIFY(nest["kept"] == false && !nest["recipe"].empty());
    QVERIFY(done.json()["patch"].get<std::string>().empty());
  }

  void aSignalLeavesNothingBehind_data() {
    QTest::addColumn<int>("signal");
    QTest::newRow("cancel") << SIGINT;
    QTest::newRow("crash") << SIGKILL;
  }

  void aSignalLeavesNothingBehind() {
    QFETCH(int, signal);
    const Scratch folder;
    const QString mark = folder.path("child");
    QProcess espalier;
    espalier.start(programPath("espalier"),
                   {"profile", signals_, "--run", "true", "--build",
                    "setsid sleep 600 & echo $! >" + mark + "; sleep 600"});
    QTRY_VERIFY_WITH_TIMEOUT(contentsOf(mark).endsWith('\n'), patience);
    QVERIFY(isRunning(contentsOf(mark)));
    kill(static_cast<pid_t>(espalier.processId()), signal);
    QVERIFY(espalier.waitForFinished(patience));
    QTRY_VERIFY_WITH_TIMEOUT(!isRunning(contentsOf(mark)), patience);
  }

  void aLauncherThatFailsShowsWhy() {
    const Finished done = runEspalier({"run", matmul_, "--on", "sh -c 'echo no such node >&2'"});
    QCOMPARE(done.exit, 2);
    ESPALIER_CONTAINS(done.err, "no such node");
  }

  void improveOverSshKeepsItsPatchWhenTheConnectionIsLost() {
    if (!SshServer::isInstalled())
      QSKIP("OpenSSH's server is not installed");
    SshServer server(plainPath());
    const Scratch folder;
    // The last timing is the first that runs the original after a patch was written.
    const QString patch = folder.path("fast.patch");
    const QString run =
        QString("./signals 128; test -n \"$SSH_CONNECTION\" || exit 0; case $(cat statistics.c) in "
                "*Espalier*) ;; *) test -s %1 && kill $PPID; %2 0.6;; esac")
            .arg(patch, findTool("sleep"));
    const Finished done =
        runEspalier({"improve", signals_, "--build", "make", "--run", run, "--budget", "0.1",
                     "--on", server.launcher(), "-o", patch, "--json"});
    QVERIFY2(done.exit == 3, qPrintable(done.out + done.err + server.log()));
    ESPALIER_CONTAINS(asText(done.json()["interrupted"].get<std::string>()), "lost the connection");
    const json nest = nestOf(done.json(), "covariance");
    QVERIFY(nest["kept"] == true && nest["in_program"]["speedup_interval"][0] > 1);
    ESPALIER_CONTAINS(asText(nest["alone"]["machine"].get<std::string>()),
                      QSysInfo::machineHostName() + ": ");
    QTRY_VERIFY_WITH_TIMEOUT(QDir(server.temporaries()).isEmpty(), patience);

    const Finished applied =
        shell(folder.path("."), "cp -r " + signals_ +
                                    " a && cp -r a b && patch -d b -p1 <fast.patch "
                                    "&& make -C a && make -C b && ! cmp a/signals b/signals && "
                                    "a/signals 37 >wanted && b/signals 37 | cmp - wanted");
    QVERIFY2(applied.exit == 0, qPrintable(applied.out + applied.err));
  }

  void aSearchThatLosesItsMachineKeepsItsBest() {
    const auto machine = launchExecutor("env");
    const std::string folder = machine->cacheFolder();
    Engine engine(loadSample("matmul.c"), 0);
    Steps best;
    const TuneResult result = tuneState(
        engine, {}, {.run = {.sizes = {{"n", 256}}, .machines = {machine}}, .budget = 100},
        [&](const TuneProgress& now) {
          if (now.best < 0 || !best.empty())
            return;
          best = now.trials[now.best].steps;
          // The agent may be gone before it answers.
          messageOf<ConnectionLost>([&] {
            machine->spawn({"/bin/sh", {"-c", "kill $PPID; sleep 600"}})
                ->wait(std::chrono::milliseconds(patience));
          });
        });
    QVERIFY(!result.recipe.empty() && !result.measurement.verified);
    ESPALIER_CONTAINS(result.measurement.verification, "lost the connection through `env`");
    QVERIFY(!QFile::exists(asText(folder)));
  }

  void aSweepThatLosesItsMachineKeepsItsTimes() {
    const auto machine = launchExecutor("env");
    Engine engine(loadSample("matmul.c"), 0);
    bool lost = false;
    const SweepResult result =
        sweepSteps(engine, {}, SweepPattern(stepsOf("tile i 4,8,16")),
                   {.sizes = {{"n", 64}}, .seconds = 0, .machines = {machine}},
                   [&](const SweepResult& now, const std::string&, double) {
                     if (now.best() && !std::exchange(lost, true))
                       messageOf<ConnectionLost>([&] {
                         machine->spawn({"/bin/sh", {"-c", "kill $PPID; sleep 600"}})
                             ->wait(std::chrono::milliseconds(patience));
                       });
                   },
                   {});
    QVERIFY(result.points[0].outcome == SweepPoint::Outcome::Timed);
    ESPALIER_CONTAINS(result.points[1].reason, "lost the connection");
    QVERIFY(result.points[2].outcome == SweepPoint::Outcome::Waiting);
  }

  void aMachineNeedsOnlyACompiler() {
    if (!SshServer::isInstalled())
      QSKIP("OpenSSH's server is not installed");
    SshServer server(plainPath());
    const Finished done = runEspalier({"run", matmul_, "-e", "interchange j k", "--param", "n=50",
                                       "--seconds", "0", "--on", server.launcher(), "--json"});
    QVERIFY2(done.exit == 0, qPrintable(done.err + server.log()));
    ESPALIER_CONTAINS(asText(done.json()["machine"].get<std::string>()), ", gcc ");
    QVERIFY(QDir(server.temporaries()).isEmpty());
  }

  void slurmRunsOneJobForAWholeSearch() {
    if (!SlurmCluster::isInstalled() || SlurmCluster::loopbackAddress().isEmpty())
      QSKIP("Slurm is not installed, or this machine's name is not that of a loopback address");
    SlurmCluster cluster;
    QVERIFY2(
        QTest::qWaitFor([&] { return cluster.ask({"sinfo", "-ho", "%t"}) == "idle"; }, patience),
        qPrintable(cluster.log()));
    const Finished done = runEspalier({"tune", matmul_, "--param", "n=100", "--budget", "5", "--on",
                                       cluster.launcher(), "--on", "env", "--json"});
    QVERIFY2(done.exit == 0, qPrintable(done.err + cluster.log()));
    ESPALIER_CONTAINS(done.out, " on 2 machines ");
    QVERIFY(!done.out.contains("ended early"));
    QVERIFY(QDir(cluster.temporaries()).isEmpty());

    // A job that is cancelled, as at its time limit, ends its processes and removes its files.
    const auto node = launchExecutor(cluster.launcher().toStdString());
    QCOMPARE(node->variable("SLURM_JOB_ID"), "2");
    std::string bytes;
    for (int at = 0; at < 300'000; ++at)
      bytes += static_cast<char>(at * 7 / 5);
    node->put(node->cacheFolder(), {{"bytes", bytes}});
    QVERIFY(node->get(node->cacheFolder() + "/bytes") == bytes);
    const auto sleeper = node->spawn({"/bin/sh", {"-c", "echo $$; exec sleep 600"}});
    std::optional<std::string> process;
    for (const QDeadlineTimer deadline(patience); !process && !deadline.hasExpired();)
      process = sleeper->readLine(pollInterval);
    QVERIFY(process);
    cluster.ask({"scancel", "2"});
    QVERIFY_THROWS_EXCEPTION(ConnectionLost, sleeper->wait(std::chrono::milliseconds(patience)));
    QTRY_VERIFY_WITH_TIMEOUT(QDir(cluster.temporaries()).isEmpty(), patience);
    QVERIFY(!isRunning(process->c_str()));
  }
};

QTEST_GUILESS_MAIN(ProjectsTest)
#include "projects_test.moc"
