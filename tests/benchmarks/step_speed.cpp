// usage: step-speed FILE... [-- COMPILER-ARGUMENTS]
//
// Times a step with its verdict, and the regenerated code, over seeded walks through the steps that
// the window would offer; then the same in two regions of 200 statements. The peer is the check
// that tools built directly on isl make: flatten the schedule to a map, and compare it with the
// dependences.

#include "core/engine/engine.h"
#include "core/legality/dependences.h"
#include "core/model/isl_context.h"
#include "core/model/lower.h"
#include "core/model/state.h"
#include "core/print/assembly.h"

#include <QCoreApplication>
#include <fmt/format.h>

#include <algorithm>
#include <chrono>
#include <random>

using namespace espalier;

namespace {

struct Times {
  std::vector<double> verdict;
  std::vector<double> peer;
  std::vector<double> code;
};

constexpr double patience = 2; ///< Seconds, after which work is stopped and counts as that long.

double millisecondsOf(const std::function<void()>& work) {
  const auto start = std::chrono::steady_clock::now();
  try {
    runLimited({}, patience, work);
  } catch (const TimedOut&) {
    return 1000 * patience;
  }
  return std::chrono::duration<double, std::milli>(std::chrono::steady_clock::now() - start)
      .count();
}

/// Only the check itself is timed.
double flatCheck(const State& state) {
  isl::union_map dependences = isl::union_map::empty(islContext());
  for (const StatementDependences& between : dependencesOf(state.program))
    dependences = dependences.unite(between.ordered);
  const isl::schedule schedule = lower(state.tree);
  return millisecondsOf([&] {
    const isl::union_map times = schedule.map();
    dependences.is_subset(isl::manage(isl_union_map_lex_lt_union_map(times.copy(), times.copy())));
  });
}

void listLoops(const std::vector<TreeRow>& rows, std::vector<std::string>& targets) {
  for (const TreeRow& row : rows) {
    if (row.kind == TreeRow::Kind::Loop)
      targets.push_back(row.target);
    listLoops(row.children, targets);
  }
}

void walk(const std::shared_ptr<const Input>& input, int walks, Times& times) {
  const std::vector<std::string> verbs = {"tile",  "distribute",  "cut",     "fuse",
                                          "hoist", "interchange", "sink",    "skew",
                                          "shift", "reverse",     "parallel"};
  std::mt19937 dice(1); // NOLINT(bugprone-random-generator-seed): every run takes the same steps
  for (int round = 0; round < walks; ++round) {
    Engine engine(input, chooseRegion(*input));
    engine.prepare();
    Steps steps;
    for (int tries = 0; tries < 4; ++tries) {
      std::vector<std::string> targets;
      listLoops(engine.tree(steps).loops, targets);
      std::vector<StepOffer> offers = engine.offers(steps, {targets.at(dice() % targets.size())});
      std::erase_if(offers, [&](const StepOffer& offer) {
        return !offer.whyNot.empty() || std::ranges::count(verbs, offer.step->verb) == 0;
      });
      const StepOffer& offer = offers.at(dice() % offers.size());
      const StepResult result = engine.apply(steps, offer.fixed + " " + offer.editable);
      times.verdict.push_back(result.ms);
      steps.push_back(result.step);
      times.peer.push_back(flatCheck(engine.state(steps)));
      if (result.verdict.refused())
        steps.pop_back();
      else
        times.code.push_back(millisecondsOf([&] { loopListing(engine.state(steps), Target()); }));
    }
  }
}

void print(const std::string& title, Times times) {
  fmt::print("{}\n", title);
  for (auto& [name, values] : {std::pair{"step and verdict", &times.verdict},
                               {"flat isl check (peer)", &times.peer},
                               {"regenerated code", &times.code}}) {
    std::ranges::sort(*values);
    const auto at = [all = values](double share) {
      return all->empty()
                 ? 0
                 : (*all)[static_cast<std::size_t>(share * static_cast<double>(all->size() - 1))];
    };
    fmt::print("  {:<22} median {:7.1f} ms   95% {:7.1f} ms   most {:7.1f} ms   ({} times)\n", name,
               at(0.5), at(0.95), at(1), values->size());
  }
}

/// 200 stencil statements, each reading what the one before wrote: in one nest, or in one each.
std::shared_ptr<const Input> largeRegion(bool oneNest) {
  constexpr int statements = 200;
  const std::string nest = "for (int i = 1; i < n; i++) for (int j = 1; j < n; j++) ";
  std::string text = "double A0[999][999]";
  std::string body;
  for (int k = 1; k <= statements; ++k) {
    text += fmt::format(", A{}[999][999]", k);
    body += fmt::format("{0}A{1}[i][j] = A{2}[i][j] + A{2}[i - 1][j];\n", oneNest ? "" : nest, k,
                        k - 1);
  }
  return load({.path = "large.c",
               .text = fmt::format("{};\nvoid kernel(int n) {{\n{}{{\n{}}}\n}}\n", text,
                                   oneNest ? nest : "", body)});
}

} // namespace

int main(int argc, char** argv) {
  const QCoreApplication application(argc, argv);
  const std::vector<std::string> arguments(argv + 1, argv + argc);
  const auto dashes = std::ranges::find(arguments, "--");
  try {
    Times times;
    for (auto path = arguments.begin(); path != dashes; ++path)
      walk(load({.path = *path,
                 .flags = {dashes + (dashes == arguments.end() ? 0 : 1), arguments.end()}}),
           6, times);
    print(fmt::format("{} files", dashes - arguments.begin()), times);
    for (const bool oneNest : {false, true}) {
      Times large;
      walk(largeRegion(oneNest), 3, large);
      print(oneNest ? "200 statements in one nest" : "200 statements in 200 nests", large);
    }
  } catch (const Error& error) {
    fmt::print(stderr, "{}\n", error.what());
    return 2;
  }
  return 0;
}
