// Which candidate wins depends on the clock, so these tests ask only what holds for any winner.

#include "core/engine/tuning.h"
#include "core/search/tuner/proposer.h"
#include "tests/support/cli.h"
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
  void itSaysSoIfNothingWins();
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

std::vector<Steps> proposals(Stepper& kernel, unsigned seed) {
  tuner::Proposer proposer(
      kernel.engine().state({}),
      {.target = targetFor({.threads = 1}), .sizes = {{"m", 500}, {"n", 4'000'000}}},
      {kernel.engine().input()}, 60, seed);
  std::vector<Steps> all;
  for (auto candidate = proposer.next(); candidate && all.size() < 8; candidate = proposer.next())
    all.push_back(toStrings(candidate->steps));
  return all;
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

void TunerTest::itSaysSoIfNothingWins() {
  Stepper kernel(recurrence);
  const TuneResult result = tuneState(kernel.engine(), {}, patiently(1000));
  QVERIFY(result.recipe.empty());
  QVERIFY(result.measurement.verified);
  QVERIFY2(result.summary.ends_with("None is faster than the starting point."),
           result.summary.c_str());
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
