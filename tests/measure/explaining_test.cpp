#include "core/engine/figures.h"
#include "core/explain/account.h"
#include "core/explain/stages.h"
#include "core/explain/working_set.h"
#include "core/measure/line_map.h"
#include "core/publish/report_plans.h"
#include "core/session/session.h"
#include "tests/support/cli.h"
#include "tests/support/kernel.h"

#include <QTest>

using namespace espalier;
using namespace espalier::test;

namespace {

const char* const product = R"(void f(int n, double A[n][n], double B[n][n], double C[n][n]) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      for (int k = 0; k < n; k++)
        C[i][j] += A[i][k] * B[k][j];
}
)";

/// The second nest does some thousand times the work of the first, mostly in the C library.
const char* const twoNests = R"(#include <math.h>
static inline double wave(double x) { return sin(x) + cos(3 * x); }
void f(int n, double a[n], double b[n]) {
  for (int i = 0; i < n; i++)
    a[i] = 2 * b[i];
  for (int p = 0; p < n; p++)
    for (int q = 0; q < n; q++)
      b[p] += wave(a[q] + p);
}
)";

Engine engineOf(const char* text) {
  return {loadText("kernel.c", text), 0, 60};
}

int lineWith(const Listing& code, const std::string& part) {
  const auto found = std::ranges::find_if(
      code.lines, [&](const CodeLine& line) { return line.text.find(part) != std::string::npos; });
  return static_cast<int>(found - code.lines.begin());
}

double shareOf(const Shares& shares, const std::string& target) {
  const auto loop = std::ranges::find(shares.loops, target, &LoopShare::name);
  return loop == shares.loops.end() ? -1 : loop->share;
}

InstructionMix mixOf(const QString& instructions) {
  InstructionMix mix;
  for (const QString& text : instructions.split(';'))
    mix.add({.text = text.toStdString(),
             .callee = text.startsWith("call ") ? text.mid(5).toStdString() : ""});
  return mix;
}

/// A build whose one loop has these instructions, and takes all the time in the statement S0.
BuildProfile profileOf(const Listing& code, const QString& instructions) {
  BuildProfile profile{.lines = {code}};
  const auto statement = std::ranges::find(code.lines, "S0", &CodeLine::statement);
  for (const QString& text : instructions.split(';'))
    profile.code.instructions.push_back({.address = profile.code.instructions.size(),
                                         .text = text.toStdString(),
                                         .line = static_cast<int>(statement - code.lines.begin()),
                                         .loop = 0});
  profile.code.loops = {{0, static_cast<int>(profile.code.instructions.size()) - 1}};
  profile.samples = {{.frames = {0}}};
  return profile;
}

} // namespace

class ExplainingTest : public QObject {
  Q_OBJECT
  Scratch home_;

private Q_SLOTS:
  void initTestCase() { qputenv("XDG_CACHE_HOME", home_.path("cache").toUtf8()); }

  void inlinedInstructionsBelongToTheirCall() {
    const MachineCode code = readDisassembly(R"(
0000000000001000 <f>:
f():
/b/./espalier/transformed.c:2
    1000:	xor    %eax,%eax
helper():
/b/user.c:2
inlined by /b/./espalier/transformed.c:1 (wrapper)
inlined by /b/./espalier/transformed.c:3 (f)
    1002:	vmulpd 0x10(%rip),%ymm0,%ymm0        # 2000 <table>
/b/./espalier/transformed.c:1
    1006:	call   900 <exp@plt>
/b/./espalier/transformed.c:2 (discriminator 3)
    100b:	jne    1002 <f+0x2>
    100d:	ret
    100e:	jmp    100d <f+0xd>
)",
                                             {-1, 7, 8});
    std::vector<int> lines;
    for (const Instruction& one : code.instructions)
      lines.push_back(one.line);
    QCOMPARE(lines, (std::vector{7, 8, 8, 7, 7, 7}));
    QCOMPARE(code.instructions[1].text, "vmulpd 0x10(%rip),%ymm0,%ymm0");
    QCOMPARE(code.instructions[2].callee, "exp");
    // The last jump goes backward too, but closes no loop.
    QCOMPARE(std::ssize(code.loops), 1);
    QCOMPARE(std::pair(code.loops[0].first, code.loops[0].last), std::pair(1, 3));
    QCOMPARE(code.at(0x100a), 2);
  }

  void linesOfAnOutlinedBodyFindTheirPlace() {
    const Listing shown{{{"for (i) {", "", "/0:0", 0},
                         {"  double t = x;", "", "", 0},
                         {"  for (j)", "", "/0:1", 1},
                         {"    a[j] = N;", "S0", "", 1},
                         {"  for (j)", "", "/0:1", 1},
                         {"    a[j] = N;", "S0", "", 1}}};
    const Listing compiled{{{"void body(int i) {"},
                            {"  double t = x;"},
                            {"  for (j)", "", "/0:1", 1},
                            {"    a[j] = 4;", "S0", "", 1},
                            {"  for (j)", "", "/0:1", 1},
                            {"    a[j] = 4;", "S0", "", 1},
                            {"if (apart)"},
                            {"  for (i)", "", "/0:0", 0},
                            {"    body(i);", "", "", 0}}};
    QCOMPARE(shownLinesOf(compiled, shown), (std::vector{-1, 1, 2, 3, 4, 5, -1, 0, 0}));
  }

  void vectorsAreJudgedByInstructions_data() {
    QTest::addColumn<QString>("instructions");
    QTest::addColumn<QString>("verdict");
    QTest::addColumn<int>("flops");
    QTest::newRow("fused") << "vbroadcastsd (%rax),%zmm1;vfmadd231pd %zmm1,%zmm2,%zmm3"
                           << "vectorised, 8 lanes" << 16;
    QTest::newRow("sse") << "mulps %xmm1,%xmm0" << "vectorised, 4 lanes" << 4;
    QTest::newRow("scalar") << "vxorpd %xmm0,%xmm0,%xmm0;vaddsd (%rax),%xmm0,%xmm0"
                            << "not vectorised" << 1;
    QTest::newRow("ordered sum") << "mulpd %xmm1,%xmm2;addsd %xmm2,%xmm0;addsd %xmm3,%xmm0"
                                 << "not vectorised" << 4;
    QTest::newRow("scalar factor") << "vsqrtsd %xmm1,%xmm1,%xmm1;vmulsd %xmm0,%xmm1,%xmm1;vmulpd "
                                      "(%rax),%zmm1,%zmm1;vmovupd %zmm1,(%rax)"
                                   << "vectorised, 8 lanes" << 10;
    QTest::newRow("integers") << "vpaddw (%rax),%ymm0,%ymm0" << "vectorised, 16 lanes" << 0;
    QTest::newRow("copy") << "vmovups (%rax),%ymm0;vmovups %ymm0,(%rcx,%rdx,8)"
                          << "vectorised, 32 bytes" << 0;
    QTest::newRow("spill") << "vmovups %ymm0,0x20(%rsp)" << "not vectorised" << 0;
    QTest::newRow("library") << "call memcpy" << "done by memcpy" << 0;
    QTest::newRow("arm") << "fmla v0.4s, v1.4s, v2.4s" << "vectorised, 4 lanes" << 8;
  }

  void vectorsAreJudgedByInstructions() {
    QFETCH(QString, instructions);
    QTEST(asText(mixOf(instructions).verdict()), "verdict");
    QTEST(mixOf(instructions).flops, "flops");
  }

  void parallelLoopsCountByTheClock() {
    Engine engine = engineOf(twoNests);
    const Steps steps = {"parallel p"};
    BuildProfile profile{.lines = {engine.code(steps)}, .threads = 4};
    for (const char* part : {"2 * b[i]", "pragma", "wave(", "for (int q"})
      profile.code.instructions.push_back({.address = profile.code.instructions.size(),
                                           .line = lineWith(profile.lines.shown, part)});
    const auto add = [&](std::size_t count, const StackSample& sample) {
      profile.samples.insert(profile.samples.end(), count, sample);
    };
    // The first thread is in the serial nest for 30 ticks, and in the parallel one for 60.
    add(10, {});
    add(30, {.frames = {0}});
    add(20, {.waiting = true, .frames = {1}});
    add(40, {.frames = {2}});
    add(80, {.firstThread = false, .frames = {3}});
    const planner::Survey survey(engine.state(steps), {{"n", 100}});
    const Attribution found = attribute(survey, profile);
    QCOMPARE(shareOf(found.shares, "i"), 0.3);
    QCOMPARE(shareOf(found.shares, "p"), 0.6);
    QCOMPARE(shareOf(found.shares, "q"), 0.6);
    QCOMPARE(found.shares.outside, 0.1);
    QCOMPARE(found.shares.statements.at("S1"), 0.6);
    QCOMPARE(found.shares.lines.at(profile.code.instructions[2].line), 0.2);
    QCOMPARE(found.idle.begin()->second, 0.5);
  }

  /// On a made-up machine, with the times that these loops would take there.
  void knownLoopsGetTheirBounds_data() {
    QTest::addColumn<QString>("loops");
    QTest::addColumn<QString>("instructions");
    QTest::addColumn<double>("cycles");
    QTest::addColumn<double>("throughput");
    QTest::addColumn<double>("seconds");
    QTest::addColumn<QString>("verdict");
    QTest::addColumn<double>("headroom");
    const QString rows = "for (int i = 0; i < n; i++) for (int j = 0; j < n; j++)\n";
    QTest::newRow("copy")
        << rows + "A[i][j] = B[i][j];" << "vmovups (%rax),%zmm0;vmovups %zmm0,(%rcx)" << 1.0 << 1.0
        << 0.02
        << "Bound by memory. Loop j takes 100% of the time. Its traffic, mostly from "
           "memory, needs 80% of its time."
        << 1.25;
    QTest::newRow("sum")
        << rows + "s[0] += B[i][j];" << "vaddsd (%rax),%xmm0,%xmm0" << 4.0 << 0.5 << 0.016
        << "Bound by latency. Loop j takes 100% of the time. Each iteration waits for "
           "a result of the one before it."
        << 2.5;
    QTest::newRow("column sum")
        << rows + "s[0] += B[j][i];" << "vaddsd (%rax),%xmm0,%xmm0" << 4.0 << 0.5 << 0.128
        << "Bound by memory. Loop j takes 100% of the time. B[j][i] jumps by 31 "
           "KB in each iteration, so it uses little of each cache line."
        << 20.0;
    QTest::newRow("the first to touch a row waits for it")
        << "for (int i = 0; i < n; i++) { for (int j = 1; j < n - 16; j++) A[i][j] = B[i][j];\n"
           "for (int k = 0; k < n; k++) s[0] += A[i][k]; }"
        << "vmovups (%rax),%zmm0;vmovups %zmm0,(%rcx)" << 1.0 << 1.0 << 0.02
        << "Bound by memory. Loop j takes 100% of the time. Its traffic, mostly from "
           "memory, needs 80% of its time."
        << 1.25;
    QTest::newRow("fused")
        << "for (int t = 0; t < n * 25; t++) for (int j = 0; j < 1000; j++)\n"
           "s[j] = s[j] * 0.5 + 1;"
        << "vfmadd213pd %zmm1,%zmm2,%zmm0" << 3.0 << 3.0 << 0.01
        << "Bound by compute. Loop j takes 100% of the time. It is busy with fused "
           "multiply-adds on vectors of 8 lanes."
        << 5.0;
    QTest::newRow("dense")
        << "for (int t = 0; t < n * 25; t++) for (int j = 0; j < 1000; j++)\n"
           "s[j] = s[j] * 0.5 + 1;"
        << "vfmadd213pd %zmm1,%zmm2,%zmm0" << 0.5 << 0.5 << 0.0025
        << "Bound by compute. Loop j takes 100% of the time. Its arithmetic runs at "
           "80% of the peak."
        << 1.25;
  }

  void knownLoopsGetTheirBounds() {
    QFETCH(QString, loops);
    QFETCH(QString, instructions);
    QFETCH(double, cycles);
    QFETCH(double, throughput);
    QFETCH(double, seconds);
    QFETCH(double, headroom);
    Engine engine = engineOf(
        qPrintable("void f(int n, double A[n][n], double B[n][n], double s[n]) {" + loops + '}'));
    const planner::Survey survey(engine.state({}), {{"n", 4000}});
    const BuildProfile profile = profileOf(engine.code({}), instructions);
    const MemoryLevels levels = {{"L1", 32768}, {"L2", 1 << 20}, {"memory", HUGE_VAL}};
    const Accountant accountant(survey, profile, levels);
    const double flops = survey.shape(survey.order().of(0).front()).instances *
                         survey.state().program->statements[0].flops;
    const TimeAccount account = accountant.account(
        {.median = seconds, .gflops = 1e-9 * flops / seconds},
        levelHolding(levels, accountant.footprint()),
        {[](int) { return Peaks{4, 200, 100, {400, 100, 20}}; },
         [&](const MachineCode&, int) { return CycleEstimate{cycles, throughput}; }});
    QTEST(asText(describeBound(account)), "verdict");
    QVERIFY2(std::abs(account.roofline.headroom / headroom - 1) < 0.01,
             describeHeadroom(account.roofline).c_str());
  }

  void samplesFindTheNestThatDoesTheWork_data() {
    QTest::addColumn<QStringList>("options");
    QTest::newRow("clang, threads") << QStringList{"-e", "parallel p", "--threads", "2"};
    QTest::newRow("gcc, launcher") << QStringList{"--compiler", "gcc", "--on", "env"};
  }

  void samplesFindTheNestThatDoesTheWork() {
    QFETCH(QStringList, options);
    const Finished ran =
        runEspalier(QStringList{"run", home_.write("nests.c", twoNests), "--explain", "--json",
                                "--param", "n=1000", "--seconds", "0", "-e", "vectorize i"} +
                    options);
    QVERIFY2(ran.exit == 0, qPrintable(ran.err));
    const nlohmann::json json = ran.json();
    QVERIFY2(json.at("loops").is_array(), json.at("notes").dump().c_str());
    for (const nlohmann::json& version : {json, json.at("before")}) {
      const nlohmann::json& loops = version.at("loops");
      QCOMPARE(std::ssize(loops), 3);
      QCOMPARE(loops[2].at("name").get<std::string>(), "q");
      QVERIFY2(loops[0].at("share") < 0.2 && loops[2].at("share") > 0.8, loops.dump().c_str());
      QVERIFY(version.at("roofline").at("peak_gflops") > 0);
      QVERIFY(version.at("roofline").at("bandwidth_gbs") > 0);
    }
    const auto hottest = [](const nlohmann::json& lines) -> int {
      const auto share = [](const nlohmann::json& line) -> double { return line.at("share"); };
      return std::ranges::max(lines.get<std::vector<nlohmann::json>>(), {}, share).at("line");
    };
    QCOMPARE(hottest(json.at("before").at("lines")), 8);
    ESPALIER_CONTAINS(
        asText(json.at("code").get<std::string>()).split('\n').at(hottest(json.at("lines")) - 1),
        "wave(");
    QVERIFY(json.at("remarks").front().at("vectorised").get<bool>());
    QVERIFY(!json.at("remarks").back().at("vectorised").get<bool>());
  }

  void aLoopShowsItsStridesAndWorkingSet() {
    Engine engine = engineOf(product);
    const auto rowsOf = [&](const Steps& steps, const char* loop) {
      QStringList rows;
      for (const AccessPattern& one :
           workingSetOf(engine, steps, loop, {.sizes = {{"n", 1024}}}).accesses)
        rows << asText(fmt::format("{}|{}|{}|{}", one.text, one.strideText(),
                                   formatBytes(one.iterationBytes), formatBytes(one.runBytes)));
      rows.sort();
      return rows;
    };
    QCOMPARE(rowsOf({}, "k"), (QStringList{"A[i][k]|8 B|64 B|8 KB", "B[k][j]|8 KB|64 B|64 KB",
                                           "C[i][j]|the same|64 B|64 B"}));
    QCOMPARE(rowsOf({}, "i"), (QStringList{"A[i][k]|8 KB|8 KB|8 MB", "B[k][j]|the same|8 MB|8 MB",
                                           "C[i][j]|8 KB|8 KB|8 MB"}));
    QCOMPARE(rowsOf({"tile i 32 32 32"}, "k_tile"),
             (QStringList{"A[i][k]|next block|8 KB|256 KB", "B[k][j]|next block|8 KB|256 KB",
                          "C[i][j]|the same|8 KB|8 KB"}));
  }

  void anIterationOfAStencilTouchesSeveralRows() {
    Engine engine = engineOf(R"(void f(int n, double A[n][1024], double B[n][1024]) {
      for (int i = 1; i < n - 1; i++)
        for (int j = 0; j < 1024; j++)
          A[i][j] = B[i - 1][j] + B[i][j] + B[i + 1][j];
    })");
    QCOMPARE(workingSetOf(engine, {}, "i", {.sizes = {{"n", 500}}}).iterationBytes, 4 * 8192);
  }

  void aPackedPanelIsCountedOnce() {
    Engine engine = engineOf(product);
    const WorkingSet set = workingSetOf(
        engine,
        stepsOf("permute j k i; tile j 240 256; permute i j k; tile i 8 24; permute k i j; "
                "pack B i_tile j_tile2 S0:k S0:j"),
        "S0:k", {.sizes = {{"n", 1200}}});
    QCOMPARE(set.accesses.at(0).text, "B_pack");
    QCOMPARE(set.accesses[0].runBytes, 256 * 24 * 8);
  }

  void missesAreNotShownForTilesTooLargeToSimulate() {
    Engine engine = engineOf(product);
    const Scene large = cacheScene(compareCaches(engine, {"tile i 256 256 256"}));
    QVERIFY(large.shapes.empty());
    ESPALIER_CONTAINS(toSvg(large), "tiles of 256");
    QVERIFY(!cacheScene(compareCaches(engine, {"tile i 8 8 8"})).shapes.empty());
  }

  void aPlanKeepsItsStagesWhenSavedAndReported() {
    Session session({.input = loadText("kernel.c", R"(
      void f(int n, double A[n][n], double B[n][n]) {
        for (int j = 0; j < n; j++)
          for (int i = 0; i < n; i++)
            A[i][j] += B[i][j];
      })"),
                     .settings = {.sizes = {{"n", 2000}}, .threads = 1}},
                    60);
    session.take(session.judge({{"optimize"}}));
    const int last = session.history().current();
    const NamedPlan plan = session.history().at(last).plan.value();
    QCOMPARE(plan.name, "optimize");
    QCOMPARE(plan.steps(), std::ssize(session.steps()));
    QCOMPARE(plan.stages.at(0).title, "Loop order for S0");
    QCOMPARE(plan.stages.at(0).reason,
             "j runs innermost, so A[i][j] and B[i][j] no longer jump from row to row.");
    QCOMPARE(session.history().planAround(1), last);

    Workspace workspace = session.workspace();
    NamedPlan timed = plan;
    timed.baseline = 0.5;
    timed.stages[0].seconds = 0.125;
    workspace.history().setPlan(last, timed);
    Explanation explanation;
    explanation.after = {.shares = {.lines = {{3, 0.75}}}, .roofline = {.bound = Bound::Latency}};
    workspace.history().addMeasurement(last,
                                       {.explanation = std::make_shared<Explanation>(explanation)});
    const std::string path = home_.path("plan.espalier").toStdString();
    saveWorkspace(workspace, path);
    History opened = openWorkspace(path).history();
    const TimeAccount& kept = opened.at(last).measurements.at(0).explanation->after;
    QCOMPARE(kept.shares.lines.at(3), 0.75);
    QCOMPARE(toString(kept.roofline.bound), "latency");

    Report report{.states = std::vector<Report::State>(plan.steps() + 1)};
    addPlans(report, opened);
    QCOMPARE(report.states[0].plan, "");
    QCOMPARE(report.states.back().plan, "optimize");
    QCOMPARE(report.states[1].stage, "Loop order for S0");
    ESPALIER_CONTAINS(report.states[1].reason, "125 ms: 4.00 times as fast");

    opened.retire({workspace.input, 0}, "the source changed");
    QCOMPARE(opened.at(last).plan->gainOf(0), 0.0);

    std::vector<HistoryState> damaged = workspace.history().states();
    damaged[last].plan->stages.push_back({1});
    QCOMPARE(messageOf<std::invalid_argument>([&] { return History(damaged, 0, {}); }),
             QString("state %1 ends a plan whose steps do not lead to it").arg(last));
  }

  void aReasonNamesTheSizesThatItAssumes() {
    Engine engine = engineOf(product);
    const Steps tiles = stepsOf("permute j k i; tile j 32 64");
    ESPALIER_CONTAINS(stagesOf(engine, {}, tiles, {}).at(0).reason, "That is at n = 1200.");
    QVERIFY(!stagesOf(engine, {}, tiles, {.sizes = {{"n", 1024}}}).at(0).reason.ends_with("1024."));
  }

  void fusionsWithAShiftBetweenThemAreOneStage() {
    Engine engine = engineOf(R"(void f(int n, double A[n], double B[n], double C[n]) {
      for (int i = 0; i < n; i++) A[i] = 1;
      for (int j = 0; j < n; j++) B[j] = A[j];
      for (int k = 0; k < n; k++) C[k] = B[k];
    })");
    QCOMPARE(std::ssize(stagesOf(engine, {}, stepsOf("fuse i j; shift k 1; fuse S0:i S2:k"), {})),
             1);
  }

  void preparingStepsJoinTheStageThatTheyServe() {
    Engine engine = engineOf(product);
    QStringList found;
    for (const PlanStage& stage :
         stagesOf(engine, {},
                  stepsOf("permute j k i; tile j 32 64; permute i j k; tile i 4 8; permute k i j; "
                          "isolate i_tile; pack B i_tile; parallel j_tile"),
                  {.sizes = {{"n", 1024}}, .threads = 3}))
      found << asText(fmt::format("{}|{}|{}", stage.steps, stage.title, stage.reason));
    QCOMPARE(found.size(), 4);
    QVERIFY2(found[0].startsWith("2|Cache tiles for S0|A tile uses 16 KB of B, and not 8 MB"),
             qPrintable(found[0]));
    ESPALIER_CONTAINS(found[1], "4|Register tiles for S0|4 × 8 elements of C stay in registers "
                                "throughout k");
    ESPALIER_CONTAINS(found[2], "1|Packing for S0|The part of B");
    ESPALIER_CONTAINS(found[3], "1|Threads for S0|The iterations of j_tile are shared among 3");
  }
};

QTEST_GUILESS_MAIN(ExplainingTest)
#include "explaining_test.moc"
