#include "core/steps/catalog.h"

#include "core/steps/anchors.h"
#include "core/steps/edit.h"
#include "core/steps/steps.h"

#include <QString>
#include <fmt/ranges.h>

#include <numeric>

namespace espalier {
namespace {

std::size_t editDistance(const std::string& a, const std::string& b) {
  std::vector<std::size_t> row(b.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (const char letter : a) {
    std::size_t diagonal = row[0]++;
    for (std::size_t j = 1; j < row.size(); ++j)
      diagonal = std::exchange(
          row[j], std::min({row[j] + 1, row[j - 1] + 1, diagonal + (letter == b[j - 1] ? 0 : 1)}));
  }
  return row.back();
}

const Step& findStep(const std::string& verb) {
  const Step& nearest = *std::ranges::min_element(
      catalog(), {}, [&](const Step& step) { return editDistance(verb, step.verb); });
  if (nearest.verb == verb)
    return nearest;
  if (!verb.empty() && editDistance(verb, nearest.verb) <= 2)
    throw NotApplicable(
        fmt::format("there is no step \"{}\". Did you mean {} {}? `espalier steps` lists them all",
                    verb, nearest.verb, nearest.arguments));
  std::vector<std::string> verbs;
  for (const Step& step : catalog())
    verbs.push_back(step.verb);
  throw NotApplicable(
      fmt::format("there is no step \"{}\". The steps are: {}", verb, fmt::join(verbs, ", ")));
}

} // namespace

const std::vector<Step>& catalog() {
  static const std::vector<Step> all = [] {
    std::vector<Step> listed;
    for (const auto list :
         {tileSteps,      bandSteps,     distributeSteps, cutSteps,    detachSteps,
          fuseSteps,      reorderSteps,  affineSteps,     hoistSteps,  hoistConditionSteps,
          extensionSteps, parallelSteps, permissionSteps, unrollSteps, isolateSteps,
          privatizeSteps, packSteps,     insertSteps,     nodeSteps,   setTreeSteps})
      std::ranges::move(list(), std::back_inserter(listed));
    std::vector<Step> steps;
    for (const char* group : {"Loops", "Values", "Hoist", "Parallel", "Code", "Storage", "Nodes"})
      std::ranges::copy_if(listed, std::back_inserter(steps),
                           [&](const Step& step) { return step.group == group; });
    return steps;
  }();
  return all;
}

std::string tidyStep(const std::string& text) {
  return QString::fromStdString(text).simplified().toStdString();
}

State applyStep(const State& state, const std::string& text) {
  const std::string tidy = tidyStep(text);
  const Step& step = findStep(tidy.substr(0, tidy.find(' ')));
  Arguments arguments(state, std::string_view(tidy).substr(step.verb.size()),
                      tidyStep(step.verb + " " + step.arguments));
  State result = step.apply(state, arguments);
  arguments.requireEnd();
  result.tree = reanchor(state.tree, result.tree, tidy);
  if (const std::vector<LoopRef> endless = endlessUnrolling(result.tree);
      !endless.empty() && endless.size() > endlessUnrolling(state.tree).size()) {
    const std::string& name = nameOf(result, endless.front());
    refuse(result, endless.front(),
           fmt::format(
               "cannot {}: {} would be unrolled, but have no small constant number of iterations",
               tidy, name),
           {"loop-type " + name + " default"});
  }
  return result;
}

} // namespace espalier
