#include "core/target/cgroup.h"
#include "core/target/executor.h"
#include "core/target/target.h"
#include "tests/support/cli.h"
#include "tests/support/kernel.h"

#include <QScopeGuard>
#include <QTest>

#include <csignal>
#include <sched.h>

using namespace espalier;
using namespace espalier::test;
using namespace std::chrono_literals;

class TargetTest : public QObject {
  Q_OBJECT
private Q_SLOTS:
  void initTestCase();

  void vectorsFollowTheFlags_data();
  void vectorsFollowTheFlags();
  void compilerIsAskedOnce();
  void askingTheCompilerHasNoSideEffects();
  void refusedFlagIsReportedOnlyWhenRequired();
  void threadsDefaultToTheCoresOfTheAffinityMask();
  void survivesJson();

  void cgroupLimitsAreFound_data();
  void cgroupLimitsAreFound();

  void processGetsBytesAndReportsItsEnd();
  void missingProgramIsAnError();

private:
  Scratch home_;
};

namespace {

RunSettings withFlags(const QString& flags, Compiler compiler = Compiler::Clang) {
  RunSettings settings{.compiler = compiler, .flags = {}};
  for (const QString& flag : flags.split(' '))
    settings.flags.push_back(flag.toStdString());
  return settings;
}

} // namespace

void TargetTest::initTestCase() {
  qputenv("XDG_CACHE_HOME", home_.path("cache").toUtf8());
}

void TargetTest::vectorsFollowTheFlags_data() {
  QTest::addColumn<QString>("flags");
  QTest::addColumn<int>("bytes");
  QTest::addColumn<int>("registers");
  QTest::newRow("SSE2") << "-O3 -march=x86-64" << 16 << 16;
  QTest::newRow("AVX2") << "-O2 -march=haswell" << 32 << 16;
  QTest::newRow("AVX taken away") << "-march=haswell -mno-avx" << 16 << 16;
  QTest::newRow("AVX-512 at half width") << "-march=skylake-avx512" << 32 << 32;
  QTest::newRow("AVX-512 at full width")
      << "-march=skylake-avx512 -mprefer-vector-width=512" << 64 << 32;
  QTest::newRow("AVX-512 taken away") << "-march=skylake-avx512 -mno-avx2" << 32 << 16;
}

void TargetTest::vectorsFollowTheFlags() {
#ifndef __x86_64__
  QSKIP("the flags are those of x86-64");
#endif
  QFETCH(QString, flags);
  QFETCH(int, bytes);
  QFETCH(int, registers);
  for (const Compiler compiler : {Compiler::Clang, Compiler::Gcc}) {
    const Target target = targetFor(withFlags(flags, compiler));
    QCOMPARE(asText(target.compilerError), "");
    QCOMPARE(target.vectorBytes, bytes);
    QCOMPARE(target.vectorRegisters, registers);
  }
}

void TargetTest::compilerIsAskedOnce() {
  const QString calls = home_.path("calls");
  const QString wrapper =
      home_.write("bin/gcc", QString("#!/bin/sh\necho >> '%1'\nexec '%2' \"$@\"\n")
                                 .arg(calls, asText(localExecutor()->findProgram("gcc")))
                                 .toUtf8());
  QFile::setPermissions(wrapper, QFile::ReadOwner | QFile::WriteOwner | QFile::ExeOwner);
  const QByteArray path = qgetenv("PATH");
  const auto restore = qScopeGuard([&] { qputenv("PATH", path); });
  qputenv("PATH", home_.path("bin").toUtf8() + ':' + path);

  const Target target = targetFor(withFlags("-O3", Compiler::Gcc));
  QCOMPARE(asText(target.compilerVersion), runProgram(wrapper, {"-dumpfullversion"}).out.trimmed());
  QCOMPARE(QFileInfo(calls).size(), 2);
  QCOMPARE(targetFor(withFlags("-O1 -DN=4", Compiler::Gcc)).vectorBytes, target.vectorBytes);
  QCOMPARE(QFileInfo(calls).size(), 2);
}

void TargetTest::askingTheCompilerHasNoSideEffects() {
  const QString written = home_.path("written.d");
  const Target target = targetFor(withFlags("-mtune=native -MD -MF " + written + " -mllvm -none"));
  QCOMPARE(asText(target.compilerError), "");
  QVERIFY(!QFile::exists(written));
}

void TargetTest::refusedFlagIsReportedOnlyWhenRequired() {
  const Target target = targetFor(withFlags("-march=abacus"));
  QCOMPARE(target.vectorBytes, 16);
  ESPALIER_CONTAINS(messageOf<RunError>([&] { requireCompiler(target); }),
                    "clang-" ESPALIER_LLVM_VERSION
                    " does not compile with the flags -march=abacus:\n");
}

void TargetTest::threadsDefaultToTheCoresOfTheAffinityMask() {
  cpu_set_t all;
  QCOMPARE(sched_getaffinity(0, sizeof all, &all), 0);
  const auto restore = qScopeGuard([&] { sched_setaffinity(0, sizeof all, &all); });
  cpu_set_t one{};
  CPU_SET(sched_getcpu(), &one);
  QCOMPARE(sched_setaffinity(0, sizeof one, &one), 0);
  QCOMPARE(targetFor({}).threads, 1);
  const Target asked = targetFor({.threads = 6});
  QCOMPARE(asked.cores, 1);
  QCOMPARE(asked.threads, 6);
}

void TargetTest::survivesJson() {
  const Target target{"node7", "Z80",         3,        5,        1024,    4096,    64,
                      32,      Compiler::Gcc, "gcc-12", "12.2.0", "error", {"-O2"}, {{"n", 7}}};
  const nlohmann::json json = target;
  QVERIFY(json.at("compiler") == "gcc");
  QVERIFY(nlohmann::json::parse(json.dump()).get<Target>() == target);
}

void TargetTest::cgroupLimitsAreFound_data() {
  QTest::addColumn<QString>("groups");
  QTest::addColumn<QString>("mounts");
  QTest::addColumn<QStringList>("files");
  QTest::addColumn<double>("cores");
  QTest::addColumn<double>("bytes");
  const QString unified = "30 24 0:26 / /cg rw shared:4 - cgroup2 cgroup2 rw\n";
  const QString split = "37 36 0:33 %1 /cg/cpu rw - cgroup cgroup rw,cpu,cpuacct\n"
                        "39 36 0:35 %1 /cg/set rw - cgroup cgroup rw,cpuset\n"
                        "40 36 0:36 %1 /cg/memory rw - cgroup cgroup rw,memory\n";
  QTest::newRow("v2 container") << "0::/\n"
                                << unified
                                << QStringList{"/cg/cpu.max=150000 100000", "/cg/memory.max=4096"}
                                << 1.5 << 4096.0;
  QTest::newRow("v2 without limits")
      << "0::/a\n"
      << unified << QStringList{"/cg/a/cpu.max=max 100000", "/cg/a/memory.max=max"} << 0.0 << 0.0;
  QTest::newRow("v2 with a tighter parent")
      << "0::/a/b\n"
      << unified
      << QStringList{"/cg/a/cpu.max=2000 1000", "/cg/a/b/cpu.max=8000 1000",
                     "/cg/c/cpu.max=1000 1000", "/cg/a/memory.max=900", "/cg/a/b/memory.max=700"}
      << 2.0 << 700.0;
  QTest::newRow("v1 on the host") << "4:memory:/m\n3:cpuset:/other\n1:cpu,cpuacct:/job\n"
                                  << split.arg("/")
                                  << QStringList{"/cg/cpu/cpu.cfs_quota_us=-1",
                                                 "/cg/cpu/cpu.cfs_period_us=100",
                                                 "/cg/cpu/job/cpu.cfs_quota_us=300",
                                                 "/cg/cpu/job/cpu.cfs_period_us=100",
                                                 "/cg/cpu/other/cpu.cfs_quota_us=100",
                                                 "/cg/cpu/other/cpu.cfs_period_us=100",
                                                 "/cg/memory/m/memory.limit_in_bytes=512"}
                                  << 3.0 << 512.0;
  QTest::newRow("v1 container") << "1:cpu,cpuacct:/docker/1\n"
                                << split.arg("/docker/1")
                                << QStringList{"/cg/cpu/cpu.cfs_quota_us=50",
                                               "/cg/cpu/cpu.cfs_period_us=100"}
                                << 0.5 << 0.0;
}

void TargetTest::cgroupLimitsAreFound() {
  QFETCH(QString, groups);
  QFETCH(QString, mounts);
  QFETCH(QStringList, files);
  std::map<std::string, std::string> contents = {{"/proc/self/cgroup", groups.toStdString()},
                                                 {"/proc/self/mountinfo", mounts.toStdString()}};
  for (const QString& file : files)
    contents[file.section('=', 0, 0).toStdString()] = file.section('=', 1).toStdString() + '\n';
  const CgroupLimits limits = cgroupLimits([&](const std::string& path) { return contents[path]; });
  QTEST(limits.cores.value_or(0), "cores");
  QTEST(limits.bytes.value_or(0), "bytes");
}

void TargetTest::processGetsBytesAndReportsItsEnd() {
  const Executor& executor = *localExecutor();
  const ScratchFolder folder(executor);
  executor.put(folder.path(), {{"a b/caf\xE9", "from a file\n"}});
  const auto shell = [&](const std::string& script) {
    return executor.spawn({executor.findProgram("sh"),
                           {"-c", script, "sh", "a b/caf\xE9"},
                           folder.path(),
                           {{"HOME", "elsewhere"}}});
  };
  const auto talking = shell(R"(cat "$1"; read word; echo "$word $HOME" >&2; exit 3)");
  QCOMPARE(asText(talking->readLine(60s).value_or("")), "from a file");
  QVERIFY(!talking->wait(0s));
  talking->write("go\n");
  const Ending ending = talking->wait(60s).value();
  QCOMPARE(ending.status, 3);
  QCOMPARE(asText(ending.errors), "go elsewhere\n");
  QCOMPARE(shell("kill -TERM $$")->wait(60s).value().signal, SIGTERM);
}

void TargetTest::missingProgramIsAnError() {
  const std::string program = home_.path("missing").toStdString();
  ESPALIER_CONTAINS(messageOf<RunError>([&] { localExecutor()->spawn({program}); }),
                    "cannot start " + asText(program));
}

QTEST_GUILESS_MAIN(TargetTest)
#include "target_test.moc"
