// Which candidate wins depends on the clock, so these tests ask only what holds for any winner.

#include "core/engine/tuning.h"
#include "core/search/optimize.h"
#include "core/search/step_table.h"
#include "core/search/tuner/proposer.h"
#include "tests/support/cli.h"
#include "tests/support/kernel.h"
#include "tests/support/kernels.h"
#include "tests/support/stepper.h"

#include <QTest>

using namespace espalier;
using namespace espalier::test;

class TunerTest : public QObject {
  Q_OBJECT

private Q_SLOTS:
  void theSourcesPragmasGiveNoLeaveToReassociate();
  void aSeedFixesTheOrderOfDistinctLegalCandidates();
  void stoppingKeepsTheBestSoFarVerified();
  void stoppingAtOnceClaimsNothing();
  void cancellingThrows();
  void itSaysSoIfItHasNothingToTime();
  void itVariesTheStepsOfAPipeline();
  void itVariesCountsEdgesAndCollapsing();
  void oneRecipeIsVerifiedAtEachSetOfSizes();
  void aPlanWithoutTimeIsEmptyAndSaysWhy();
  void autoWithoutTimeKeepsTheOrderAndSaysWhy();
  void planningReportsEachStepThatItTries();
  void anIllegalStateIsRefused();
  void theCommandPrintsARecipeThatReplays();
};

namespace {

constexpr const char* recurrence = R"(void f(int n, double x[n]) {
  for (int i = 1; i < n; i++)
    x[i] = x[i - 1] * x[i] + 0.25;
})";

/// A budget that no test waits for.
TuneSettings patiently(long n) {
  return {.run = {.sizes = {{"n", n}}, .flags = {"-O1"}, .threads = 1, .seconds = 0.01},
          .budget = 600};
}

std::vector<Steps> proposals(Stepper& kernel, unsigned seed, std::size_t most = 8) {
  tuner::Proposer proposer(
      kernel.engine().state({}),
      {.target = targetFor({.threads = 1}), .sizes = {{"m", 500}, {"n", 4'000'000}}},
      {kernel.engine().input()}, 60, seed);
  std::vector<Steps> all;
  for (auto candidate = proposer.next(); candidate && all.size() < most;
       candidate = proposer.next())
    all.push_back(toStrings(candidate->steps));
  return all;
}

bool has(const Steps& steps, const std::string& start) {
  return std::ranges::any_of(steps,
                             [&](const std::string& step) { return step.starts_with(start); });
}

bool anyHas(const std::vector<Steps>& all, const std::string& start) {
  return std::ranges::any_of(all, [&](const Steps& steps) { return has(steps, start); });
}

} // namespace

void TunerTest::theSourcesPragmasGiveNoLeaveToReassociate() {
  Stepper kernel("void f(int n, double x[n], double s[1]) {\n#pragma clang loop vectorize(enable)\n"
                 "for (int i = 0; i < n; i++) s[0] += x[i];\n}");
  QVERIFY(std::ranges::count(kernel.engine().plan({}, "pragmas").steps, "reassociate S0") == 1);
  for (const Steps& steps : proposals(kernel, 1))
    QVERIFY(std::ranges::count(steps, "reassociate S0") == 0);
}

void TunerTest::aSeedFixesTheOrderOfDistinctLegalCandidates() {
  Stepper kernel(kernels::relaxation);
  const std::vector<Steps> first = proposals(kernel, 1);
  QCOMPARE(std::set(first.begin(), first.end()).size(), 8U);
  for (const Steps& steps : first)
    QVERIFY(!kernel.engine().verdict(steps).refused());
  QVERIFY(proposals(kernel, 1) == first);
  QVERIFY(proposals(kernel, 2) != first);
}

void TunerTest::stoppingKeepsTheBestSoFarVerified() {
  Stepper kernel(kernels::product);
  const Cancel stop;
  TuneProgress last;
  const TuneResult result = tuneState(
      kernel.engine(), {}, patiently(100),
      [&](const TuneProgress& progress) {
        last = progress;
        if (progress.trials.size() == 2)
          stop.request();
      },
      stop);
  QVERIFY2(result.measurement.verified, result.measurement.verification.c_str());
  QCOMPARE(result.trials.size(), 2U);
  QVERIFY(result.recipe.empty() || result.recipe == last.trials.at(last.best).steps);
  QVERIFY2(result.summary.starts_with("Timed 2 candidates"), result.summary.c_str());
}

void TunerTest::stoppingAtOnceClaimsNothing() {
  Stepper kernel(kernels::product);
  const Cancel stop;
  stop.request();
  const TuneResult result = tuneState(kernel.engine(), {}, patiently(100), {}, stop);
  QVERIFY(result.recipe.empty());
  QVERIFY2(result.summary.ends_with("give it more time."), result.summary.c_str());
}

void TunerTest::cancellingThrows() {
  Stepper kernel(kernels::product);
  const Cancel cancel;
  const auto cancelSoon = [&](const TuneProgress& progress) {
    if (!progress.trials.empty())
      cancel.request();
  };
  QVERIFY_THROWS_EXCEPTION(Cancelled,
                           tuneState(kernel.engine(), {}, patiently(100), cancelSoon, {}, cancel));
}

void TunerTest::itSaysSoIfItHasNothingToTime() {
  Stepper kernel(recurrence);
  const TuneResult result = tuneState(kernel.engine(), {}, patiently(1000));
  QVERIFY(result.recipe.empty());
  QVERIFY(result.measurement.verified);
  QVERIFY(result.trials.empty());
  QVERIFY2(result.summary.ends_with("No legal step was found that changes the code."),
           result.summary.c_str());
}

void TunerTest::itVariesTheStepsOfAPipeline() {
  Stepper kernel(R"(void f(int m, int n, float in[m][n], float out[m][n]) {
  float twice[m][n], across[m][n];
  for (int y = 0; y < m; y++) for (int x = 0; x < n; x++) twice[y][x] = 2 * in[y][x];
  for (int v = 0; v < m; v++) for (int u = 0; u < n; u++) across[v][u] = twice[v][u] + 1;
  for (int i = 1; i < m; i++) for (int j = 0; j < n; j++) out[i][j] = across[i][j] / across[i - 1][j];
})");
  const std::vector<Steps> all = proposals(kernel, 1);
  QVERIFY(has(all.front(), "inline twice") && has(all.front(), "fold across"));
  for (const char* step : {"inline across", "compute-at across", "fold twice"})
    QVERIFY2(anyHas(all, step), step);
}

void TunerTest::itVariesCountsEdgesAndCollapsing() {
  Stepper kernel(R"(void f(int n, float x[n][3], float y[n][3], float z[n], float *w) {
  for (int i = 0; i < n; i++) for (int c = 0; c < 3; c++) y[i][c] = x[i][c] * 2;
  for (int j = 0; j < n; j++) z[j] = x[(j + 1) % n][0];
  for (int k = 0; k < 3 * n; k++) w[k] *= w[k];
})");
  const std::vector<Steps> all = proposals(kernel, 1, 40);
  for (const char* step : {"collapse", "split-edges j", "hold"})
    QVERIFY2(anyHas(all, step), step);
}

void TunerTest::oneRecipeIsVerifiedAtEachSetOfSizes() {
  const Scratch scratch;
  const Finished tuned =
      runEspalier({"tune", scratch.write("product.c", kernels::product), "--json", "--sizes",
                   "n=200", "--sizes", "n=150", "--budget", "6", "--threads", "1"});
  QVERIFY2(tuned.exit == 0, qPrintable(tuned.err));
  const nlohmann::json json = tuned.json();
  QVERIFY(json.at("params").at("n") == 200);
  if (json.at("recipe").empty())
    return; // The machine was too busy for a result.
  QVERIFY(json.at("elsewhere").at(0).at("verified").get<bool>());
  QVERIFY(json.at("elsewhere").at(0).at("params").at("n") == 150);
}

void TunerTest::aPlanWithoutTimeIsEmptyAndSaysWhy() {
  Stepper kernel(kernels::product);
  const CallPlan plan = optimize(kernel.engine().state({}), targetFor({}), planner::Budget(0));
  QVERIFY(plan.steps.empty());
  ESPALIER_CONTAINS(plan.notes.back(), "within the time limit");
}

void TunerTest::autoWithoutTimeKeepsTheOrderAndSaysWhy() {
  // The scheduler takes seconds for so many sweeps.
  QString sweeps;
  for (const char* statement :
       {"A[i][j] = B[i - 1][j] + B[i + 1][j + 1];", "B[i][j] = A[i - 1][j] + A[i + 1][j + 1];"})
    sweeps +=
        QString("for (int i = 1; i < n - 1; i++) for (int j = 1; j < n - 1; j++) ") + statement;
  Stepper kernel("void f(int n, double A[n][n], double B[n][n]) { for (int t = 0; t < n; t++) {" +
                 sweeps.repeated(4) + "} }");
  const CallPlan plan = planStep(kernel.engine().state({}), parseStep("auto"),
                                 {.input = kernel.engine().input(), .seconds = 0});
  QVERIFY(plan.steps.empty());
  ESPALIER_CONTAINS(plan.notes.at(0), "did not end within the time limit");
}

void TunerTest::planningReportsEachStepThatItTries() {
  Stepper kernel(kernels::product);
  Steps reports;
  const Plan plan = kernel.engine().plan(
      {}, "optimize", targetFor({.threads = 1}), {},
      [&](const std::string& activity, double) { reports.push_back(activity); });
  QVERIFY(has(reports, "Planning: " + plan.steps.at(0)));
}

void TunerTest::anIllegalStateIsRefused() {
  Stepper kernel(kernels::diagonal);
  QVERIFY_THROWS_EXCEPTION(Error, tuneState(kernel.engine(), {"interchange i j"}, patiently(10)));
}

void TunerTest::theCommandPrintsARecipeThatReplays() {
  const Scratch scratch;
  const QString source = scratch.write("product.c", kernels::product);
  const QStringList common = {source, "--param", "n=200", "--budget", "4", "-e", "distribute i"};
  const Finished text = runEspalier(QStringList{"tune"} + common);
  QVERIFY2(text.exit == 0, qPrintable(text.err));
  QVERIFY2(text.out.contains("# Verified: ") && text.out.contains("\ndistribute i\n"),
           qPrintable(text.out));
  const QString recipe = scratch.write("tuned.recipe", text.out.toUtf8());
  QCOMPARE(runEspalier({"show", source, "--recipe", recipe}).exit, 0);

  const nlohmann::json json = runEspalier(QStringList{"tune", "--json"} + common).json();
  QVERIFY(json.at("verified").get<bool>());
  QVERIFY(json.at("recipe").at(0) == "distribute i");
  QCOMPARE(json.at("recipe").size(), json.at("steps").size());
}

QTEST_GUILESS_MAIN(TunerTest)
#include "tuner_test.moc"
