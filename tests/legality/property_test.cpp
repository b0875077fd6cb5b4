// Random kernels under random steps, and in every sixth batch under the planner's. ESPALIER_BATCHES
// and ESPALIER_FIRST_BATCH choose other and more batches than the usual; each batch is a seed.

#include "core/model/state.h"
#include "core/publish/exporting.h"
#include "core/search/planner/planner.h"
#include "tests/support/brute_force.h"
#include "tests/support/cli.h"
#include "tests/support/random_kernel.h"

#include <QTest>
#include <fmt/format.h>
#include <fmt/ranges.h>

using namespace espalier;
using namespace espalier::test;

class PropertyTest : public QObject {
  Q_OBJECT

private Q_SLOTS:
  void verdictsAgreeWithBruteForceAndLegalCodeWithTheOriginal_data();
  void verdictsAgreeWithBruteForceAndLegalCodeWithTheOriginal();
  void cleanupTestCase();
};

namespace {

constexpr int kernelsInBatch = 25;
using Values = std::map<std::string, long>;

std::map<std::string, int> tally;

/// Runs each pair of kernels on the same data, and prints those that differ.
constexpr const char* driver = R"(
#include <stdio.h>
#include <string.h>
typedef unsigned Kernel(PARAMETERS);
extern Kernel *originals[], *transformed[];
static struct { unsigned A[40][40], B[40][40], x[40], y[40]; } a, b;
int main(void) {
  static const int sizes[][2] = {{0, 3}, {1, 1}, {2, 4}, {3, 0}, {4, 7}, {7, 5}, {6, 6}};
  unsigned seed = 1;
  for (int k = 0; originals[k]; k++)
    for (int z = 0; z < 7; z++) {
      for (unsigned *p = (unsigned *)&a; p < (unsigned *)(&a + 1); p++)
        *p = (seed = seed * 1664525u + 1013904223u) >> 7;
      b = a;
      const int n = sizes[z][0], m = sizes[z][1];
      if (originals[k](n, m, 5, 9, a.A, a.B, a.x, a.y) != transformed[k](n, m, 5, 9, b.A, b.B, b.x, b.y) ||
          memcmp(&a, &b, sizeof a))
        return printf("%d", k), 1;
    }
  return 0;
}
)";

/// What is wrong with the verdict, or nothing.
std::string disagreement(const State& state, const Verdict& verdict, Dice& dice) {
  if (verdict.kind == Verdict::Kind::Illegal) {
    const Values values(verdict.witness->params.begin(), verdict.witness->params.end());
    if (!allows(*state.program, values) || findFaultByBruteForce(state, values).empty())
      return fmt::format("illegal ({}), but there is no fault at {}", verdict.reason, values);
    return {};
  }
  for (const Values& values : {Values{{"n", dice.between(0, 3)}, {"m", dice.between(-1, 4)}},
                               Values{{"n", dice.between(5, 6)}, {"m", dice.between(4, 7)}}})
    if (const std::string fault =
            allows(*state.program, values) ? findFaultByBruteForce(state, values) : "";
        !fault.empty())
      return fmt::format("{}, but at {} {}", toString(verdict.kind), values, fault);
  return {};
}

/// Takes a few random steps, and returns the longest legal list of them. Throws at a disagreement.
Steps explore(Engine& engine, Dice& dice) {
  Steps steps;
  Steps legal;
  engine.prepare();
  for (int left = dice.between(2, 5), tries = 0; left > 0 && tries < 40; ++tries) {
    Steps next = steps;
    next.push_back(randomStep(dice, engine.state(steps)));
    try {
      const Verdict verdict = engine.apply(steps, next.back()).verdict;
      --left;
      ++tally[toString(verdict.kind)];
      if (verdict.kind == Verdict::Kind::Unknown)
        continue;
      if (const std::string fault = disagreement(engine.state(next), verdict, dice); !fault.empty())
        throw std::logic_error(fault);
      if (!verdict.refused()) {
        ++tally[next.back().substr(0, next.back().find(' '))];
        legal = next;
      }
      // An illegal state is sometimes kept, for a later step to mend.
      if (!verdict.refused() || dice.percent(20))
        steps = next;
    } catch (const NotApplicable&) {
      continue;
    } catch (const std::exception& error) {
      throw std::runtime_error(
          fmt::format("after -e '{}': {}", fmt::join(next, "' -e '"), error.what()));
    }
  }
  return legal;
}

/// The planner's steps, with some of its questions answered at random. Throws at a disagreement.
Steps plan(Engine& engine, Dice& dice) {
  // With so small a cache, small nests get every pass.
  const planner::Planner planner(engine.state({}),
                                 {.target = {.firstCache = 16, .secondCache = 32, .vectorBytes = 8},
                                  .sizes = {{"n", 16}, {"m", 16}},
                                  .reassociate = true});
  planner::Choices usual;
  planner.plan(usual);
  planner::Answers answers;
  for (const planner::Decision& decision : usual.decisions())
    if (!decision.others.empty() && dice.percent(30))
      answers[decision.question] = dice.pick(decision.others);
  planner::Choices choices(answers);
  const planner::Planned planned = planner.plan(choices);
  if (const std::string fault = disagreement(planned.state, {}, dice); !fault.empty())
    throw std::runtime_error(
        fmt::format("after -e '{}': {}", fmt::join(toStrings(planned.steps), "' -e '"), fault));
  tally["planned"] += static_cast<int>(planned.steps.size());
  return toStrings(planned.steps);
}

int setting(const char* name, int usual) {
  return qEnvironmentVariableIsSet(name) ? qEnvironmentVariableIntValue(name) : usual;
}

} // namespace

void PropertyTest::verdictsAgreeWithBruteForceAndLegalCodeWithTheOriginal_data() {
  QTest::addColumn<int>("seed");
  for (int batch = 0, first = setting("ESPALIER_FIRST_BATCH", 0);
       batch < setting("ESPALIER_BATCHES", 12); ++batch)
    QTest::addRow("batch %d", first + batch) << first + batch;
}

void PropertyTest::verdictsAgreeWithBruteForceAndLegalCodeWithTheOriginal() {
  QFETCH(int, seed);
  Dice dice(seed);
  std::vector<std::string> kernels;
  std::string table;
  for (int k = 0; k < kernelsInBatch; ++k) {
    kernels.push_back(randomKernel(dice, fmt::format("k{}", k)));
    table += fmt::format("k{}, ", k);
  }
  const Scratch scratch;
  const QString path = scratch.write(
      "kernels.c",
      QByteArray::fromStdString(fmt::format("{}unsigned (*TABLE[])({}) = {{{}0}};\n",
                                            fmt::join(kernels, ""), kernelParameters, table)));
  const std::shared_ptr<const Input> input = load({.path = path.toStdString()});
  const std::vector<RegionDescription>& regions = input->file.regions;
  const auto sourceOf = [&](const std::string& function) {
    return kernels.at(std::stoi(function.substr(1)));
  };
  for (const RejectedLoop& loop : input->file.rejected)
    QVERIFY2(loop.reason.find("never runs") != std::string::npos,
             (loop.reason + "\n" + sourceOf(loop.function)).c_str());

  ExportRequest request{.format = "source"};
  for (int k = 0; k < std::ssize(regions); ++k) {
    Engine engine(input, k);
    Dice own(seed * kernelsInBatch + k);
    try {
      request.otherRegions[k] = seed % 6 == 5 ? plan(engine, own) : explore(engine, own);
    } catch (const std::exception& error) {
      QFAIL(fmt::format("{}\n{}", error.what(), sourceOf(regions[k].function)).c_str());
    }
    ++tally["kernels"];
  }

  Engine first(input, 0, 120);
  const std::map<int, Steps> steps = request.otherRegions;
  request.otherRegions.erase(0);
  const QString exported = scratch.write(
      "exported.c", QByteArray::fromStdString(exportText(first, steps.at(0), request)));
  const QString main = scratch.write("main.c", driver);
  for (const QStringList& arguments :
       {QStringList{"-c", "-DTABLE=originals", path, "-o", path + ".o"},
        QStringList{"-fopenmp", "-DTABLE=transformed", QString("-DPARAMETERS=") + kernelParameters,
                    exported, main, path + ".o", "-o", scratch.path("compare")}}) {
    const Finished built = runProgram("gcc", arguments);
    QVERIFY2(built.exit == 0, qPrintable(built.err));
  }
  qputenv("OMP_NUM_THREADS", "3");
  qputenv("OMP_WAIT_POLICY", "passive");
  const Finished compared = runProgram(scratch.path("compare"), {});
  const std::string function = "k" + compared.out.toStdString();
  const auto wrong = static_cast<int>(
      std::ranges::find(regions, function, &RegionDescription::function) - regions.begin());
  QVERIFY2(compared.exit >= 0, "the transformed code crashed");
  if (compared.exit != 0)
    QFAIL(fmt::format("results differ after -e '{}'\n{}", fmt::join(steps.at(wrong), "' -e '"),
                      sourceOf(function))
              .c_str());
}

void PropertyTest::cleanupTestCase() {
  qInfo("%s", fmt::format("{}", tally).c_str());
  if (tally["planned"] > tally["kernels"] && tally["legal"] == 0)
    return; // Only the planner's batches were asked for.
  // Agreement means little unless both verdicts are common.
  QVERIFY(tally["illegal"] * 10 > tally["legal"]);
  QVERIFY(tally["legal"] > tally["kernels"]);
}

QTEST_GUILESS_MAIN(PropertyTest)
#include "property_test.moc"
