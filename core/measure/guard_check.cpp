#include "core/measure/guard_check.h"

#include "core/measure/guard_calls.h"
#include "core/measure/own_pragmas.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

namespace espalier {
namespace {

/// The calls of one kind may together take this many instances and bytes, which is about 0.1 s.
constexpr double workOfAKind = 2e7;
/// What a call costs in the same units, however small it is.
constexpr double leastWork = 1e5;
/// A call that the original does not survive costs a new process, and one that hangs it far more.
constexpr double workOfACrash = workOfAKind / 8;
constexpr double originalSeconds = 2;

} // namespace

/// The user's own loop pragmas promise that arrays are apart. Also, the fallback may be built with
/// OpenMP where the original is not, and then it need not give the same results.
bool GuardCheck::hasDirectives() const {
  return !pragmasIn(*setup_.original.program->region, setup_.input.file.pragmas).empty();
}

std::optional<std::string> GuardCheck::run(const std::vector<Sizes>& awkward) {
  const Program& original = *setup_.original.program;
  // An export is refused if it has a pair that cannot be tested.
  std::set exempt(builds_.untestable.begin(), builds_.untestable.end());
  for (const auto& [first, second] : state_.program->distinct)
    if (original.findArray(first) && original.findArray(second))
      exempt.emplace(original.findArray(first)->label, original.findArray(second)->label);

  std::vector<Trial> overlapping;
  std::vector<Trial> null;
  std::vector<Trial> extreme;
  setup_.analyse([&] {
    const GuardCalls calls(original, data_);
    if (!hasDirectives())
      overlapping = calls.overlapping(exempt);
    null = calls.withNullPointers(awkward);
    // No build of IR tells whether an extreme value makes the original overflow.
    if (!setup_.input.frontEnd().hasModule)
      extreme = calls.withExtremeValues();
  });
  if (auto difference = compareAll(std::move(overlapping), overlapping_))
    return difference;
  if (auto difference = compareAll(std::move(null), null_))
    return difference;
  return compareAll(std::move(extreme), extreme_);
}

std::optional<std::string> GuardCheck::compareAll(std::vector<Trial> trials, int& compared) {
  double work = 0;
  std::map<Sizes, double> instances;
  for (Trial& trial : trials) {
    if (!instances.contains(trial.sizes))
      setup_.analyse(
          [&] { instances[trial.sizes] = data_.sizer().workload().instances(trial.sizes); });
    const double cost = std::max(leastWork, instances[trial.sizes] + trial.footprints.bytes);
    if (work + cost > workOfAKind)
      continue;
    work += cost;
    trial.limit = originalSeconds;
    try {
      data_.loadWithResults(trial);
    } catch (const Crashed&) {
      work += workOfACrash;
      continue;
    } catch (const Hung&) {
      break;
    }
    if (const auto difference = compare(trial, compared);
        difference && isValid(trial) && controlAgrees(trial))
      return fmt::format("{}, in a call where {}", *difference, trial.oddity.description);
  }
  return {};
}

std::optional<std::string> GuardCheck::compare(const Trial& trial, int& compared) {
  constexpr double patience = 5 * originalSeconds;
  Driver& driver = data_.driver();
  try {
    driver.run(builds_.strict.version, builds_.strict.threads, 1, patience);
  } catch (const Crashed& failure) {
    return failure.what();
  } catch (const Hung& failure) {
    return failure.what();
  }
  // With no work to do, the user's pragmas change nothing.
  if (driver.fallback() && hasDirectives() && trial.census.changed > 0)
    return {};
  std::optional<std::string> difference = driver.compare(tolerance_);
  compared += difference ? 0 : 1;
  return difference;
}

/// The original may survive a call that C does not define, as when a bound overflows. It takes
/// another build to tell, so this is asked only after a difference.
bool GuardCheck::isValid(const Trial& trial) {
  const Version trapping = builder_.trappingOriginal();
  data_.load(trial);
  try {
    data_.driver().run(trapping, 1, 1, 5 * trial.limit);
  } catch (const Crashed&) {
    return false;
  }
  return !hasDirectives() || !data_.crashesTimedOriginal(trial);
}

bool GuardCheck::controlAgrees(Trial& trial) {
  if (!control_)
    return true;
  const Version control = control_();
  data_.loadWithResults(trial);
  try {
    data_.driver().run(control, builds_.strict.threads, 1, 5 * trial.limit);
  } catch (const Crashed&) {
    return false;
  }
  return !data_.driver().compare(tolerance_);
}

std::string GuardCheck::summary() const {
  std::vector<std::string> kinds;
  for (const auto& [count, kind] :
       {std::pair(overlapping_, "overlapping arrays"), std::pair(null_, "null pointers"),
        std::pair(extreme_, "an extreme value")})
    if (count > 0)
      kinds.push_back(fmt::format("{} with {}", count, kind));
  const int all = overlapping_ + null_ + extreme_;
  return all == 0 ? ""
                  : fmt::format(" {} {} too: {}.", all,
                                all == 1 ? "unusual call matches" : "unusual calls match",
                                fmt::join(kinds, ", "));
}

} // namespace espalier
