#include "core/steps/raw.h"

#include <fmt/ranges.h>

namespace espalier {

Path insertionPoint(const State& state, const Path& path) {
  return path.empty() || state.tree.at({path.begin(), path.end() - 1}).branches() ? path + 0 : path;
}

std::vector<Loop> readLoops(const State& state, Arguments& arguments, const Path& path) {
  const auto schedule = arguments.object<isl::multi_union_pw_aff>(
      "a band's schedule, such as [{ S0[i, j] -> [(i + j)] }]");
  const isl::union_set instances = instancesAt(state.tree, path);
  std::vector<Loop> loops;
  for (int member = 0; member < static_cast<int>(schedule.size()); ++member) {
    const isl::union_pw_aff value = floorDivided(schedule.at(member), 1);
    if (const isl::union_set missed = instances.subtract(value.domain()); !missed.is_empty())
      throw NotApplicable(fmt::format("member {} of the schedule gives no value to {}", member,
                                      bareText(toText(missed))));
    loops.push_back({{""}, value});
  }
  if (loops.empty())
    throw NotApplicable("a band needs at least one member");
  return loops;
}

std::string outerTuple(const State& state, const Path& path) {
  std::vector<std::string> names;
  while (names.size() < loopsAbove(state.tree, path).size())
    names.push_back(fmt::format("c{}", names.size()));
  return fmt::format("[{}]", fmt::join(names, ", "));
}

std::string bareText(const std::string& islText) {
  return islText.substr(islText.find('{'));
}

} // namespace espalier
