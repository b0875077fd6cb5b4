#include "core/project/whole_runs.h"

#include "core/measure/statistics.h"
#include "core/print/text.h"

#include <fmt/format.h>

namespace espalier {
namespace {

std::string firstDifference(const std::string& expected, const std::string& found) {
  const std::vector<std::string> before = linesOf(expected);
  const std::vector<std::string> after = linesOf(found);
  const auto [old, now] = std::ranges::mismatch(before, after);
  constexpr std::size_t shown = 200;
  return fmt::format("line {} of the output changed\nfrom: {}\n  to: {}", old - before.begin() + 1,
                     old == before.end() ? "(its end)" : old->substr(0, shown),
                     now == after.end() ? "(its end)" : now->substr(0, shown));
}

} // namespace

WholeRuns::WholeRuns(Project project, ProjectCopy& copy)
    : project_(std::move(project)), copy_(copy) {
  copy_.build({"the build", project_.build});
  const Ending first = copy_.run(runLine());
  seconds_ = first.seconds;
  if (!project_.check.empty())
    copy_.run({"the check of the original", project_.check});
  else if (copy_.run(runLine()).output == first.output)
    expected_ = first.output;
  copy_.keep("original");
  adopt();
}

std::string WholeRuns::describeCheck() const {
  if (!project_.check.empty())
    return "Each change had to pass the check: " + project_.check;
  return expected_ ? "Each change had to give the original's exit status and output."
                   : "Two runs of the original print different text, so each change only had to "
                     "give its exit status. Give --check to test the results.";
}

/// A version that takes many times as long as the original counts as hung.
ShellLine WholeRuns::runLine() const {
  return {.what = "the run", .text = project_.run, .limit = seconds_ > 0 ? 10 * seconds_ + 10 : 0};
}

void WholeRuns::buildAndCheck(const Sources& changed) {
  copy_.build({"the build", project_.build}, changed);
  const Ending ending = copy_.run(runLine());
  if (!project_.check.empty())
    copy_.run({"the check", project_.check});
  if (expected_ && ending.output != *expected_)
    throw CommandFailed(firstDifference(*expected_, ending.output));
}

Measurement WholeRuns::raceWithBest(double seconds) const {
  return race([&] { return copy_.runKept("best", runLine()); },
              [&] { return copy_.run(runLine()); }, seconds, false);
}

Measurement WholeRuns::measureBest(double seconds) const {
  return race([&] { return copy_.runKept("original", runLine()); },
              [&] { return copy_.runKept("best", runLine()); }, seconds, true);
}

Measurement WholeRuns::race(const std::function<Ending()>& before,
                            const std::function<Ending()>& after, double seconds,
                            bool untilTight) const {
  constexpr std::size_t leastPairs = 3;
  // Stopping at the first clear result of few pairs would take too many flukes for gains.
  constexpr std::size_t surePairs = 5;
  constexpr std::size_t mostPairs = 40;
  const Machine machine = copy_.machine().probe();
  Measurement result{.verified = true,
                     .machine =
                         (machine.host.empty() ? "" : machine.host + ": ") + machine.processor};
  std::array<std::vector<double>, 2> times;
  double spent = 0;
  for (std::size_t pairs = 1;; ++pairs) {
    // Taking turns to go first cancels a drift in the machine's speed.
    for (const std::size_t side : {pairs % 2, 1 - pairs % 2})
      spent += times.at(side).emplace_back((side == 0 ? before() : after()).seconds);
    if (pairs < leastPairs)
      continue;
    const Speedup speedup = compareTimes(times[0], times[1]);
    result.speedup = speedup.value;
    result.speedupLow = speedup.low;
    result.speedupHigh = speedup.high;
    const bool settled = speedup.tight || (!untilTight && result.measurable());
    // However long a run takes, three pairs say too little of a gain that they leave in doubt.
    const bool late = spent > seconds && (pairs >= surePairs || result.measurable());
    if ((settled && pairs >= surePairs) || late || pairs == mostPairs)
      break;
  }
  result.original = summarise(times[0]);
  result.transformed = summarise(times[1]);
  return result;
}

} // namespace espalier
