#include "core/workspace/workspace.h"

#include "core/model/expr_text.h"
#include "core/steps/parameter_names.h"

#include <algorithm>

namespace espalier {
namespace {

/// Removes from `settings` those that name something of the region, and returns them.
RegionSettings takeApplicable(RegionSettings& settings, const RegionDescription& region) {
  RegionSettings applicable;
  for (const std::string& name : sizeNames(region))
    applicable.sizes.insert(settings.sizes.extract(name));
  for (const ArrayDescription& array : region.arrays)
    for (const std::string& name : {array.name, array.label}) {
      applicable.contents.insert(settings.contents.extract(name));
      applicable.extents.insert(settings.extents.extract(name));
    }
  return applicable;
}

} // namespace

void Workspace::setSettingsAside() {
  RegionSettings& aside = setAside[region];
  for (const auto& [name, value] : std::exchange(settings.sizes, {}))
    aside.sizes[name] = value;
  for (const auto& [name, value] : std::exchange(settings.contents, {}))
    aside.contents[name] = value;
  for (const auto& [name, value] : std::exchange(settings.extents, {}))
    aside.extents[name] = value;
}

void Workspace::choose(int position) {
  setSettingsAside();
  if (position != region)
    pending = {};
  region = position;
  RegionSettings own = takeApplicable(setAside[region], input->file.regions.at(region));
  settings.sizes = std::move(own.sizes);
  settings.contents = std::move(own.contents);
  settings.extents = std::move(own.extents);
  std::erase_if(setAside, [](const auto& entry) { return entry.second.empty(); });
}

void Workspace::stopAwaiting() {
  for (VanishedRegion& gone : vanished)
    gone.chosen = false;
}

RegionSettings Workspace::staleSettings() const {
  const auto found = setAside.find(region);
  return found == setAside.end() ? RegionSettings() : found->second;
}

void Workspace::forgetStale() {
  vanished.clear();
  for (auto& [position, history] : histories)
    history.forgetStale();
  for (auto& [position, aside] : setAside)
    aside = takeApplicable(aside, input->file.regions.at(position));
}

std::vector<std::string> sizeNames(const RegionDescription& region) {
  std::vector<std::string> names;
  for (const Parameter& parameter : region.parameters)
    names.push_back(parameter.name);
  const std::map<std::string, std::string> aliases = parameterAliases(region);
  const auto add = [&](const std::string& name) {
    if (std::ranges::count(names, name) == 0 && !aliases.contains(name))
      names.push_back(name);
  };
  for (const Variable& variable : region.variables)
    if (variable.kind == Variable::Kind::Value)
      add(variable.name);
  for (const Derivation& derivation : region.derivations)
    for (const Expr& operand : operandsOf(derivation))
      add(toC(operand));
  return names;
}

std::vector<std::shared_ptr<const Input>> earlierInputs(const Workspace& workspace) {
  std::vector<std::shared_ptr<const Input>> inputs;
  const auto add = [&](const RegionVersion& version) {
    if (version.input && std::ranges::count(inputs, version.input) == 0)
      inputs.push_back(version.input);
  };
  const auto addPast = [&](const History& history) {
    for (const HistoryState& state : history.states())
      for (const PastState& then : state.past)
        add(then.version);
  };
  for (const auto& [region, history] : workspace.histories)
    addPast(history);
  for (const VanishedRegion& region : workspace.vanished) {
    add(region.last);
    addPast(region.history);
  }
  return inputs;
}

Workspace withInputs(Workspace workspace, const InputChange& change) {
  for (const std::shared_ptr<const Input>& input : earlierInputs(workspace)) {
    const std::shared_ptr<const Input> changed = change(input, true);
    for (auto& [region, history] : workspace.histories)
      history.replaceInput(input, changed);
    for (VanishedRegion& region : workspace.vanished) {
      region.history.replaceInput(input, changed);
      if (region.last.input == input)
        region.last.input = changed;
    }
  }
  workspace.input = change(workspace.input, false);
  return workspace;
}

} // namespace espalier
