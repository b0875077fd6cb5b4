#include "ui/document/carry_over.h"

#include "ui/document/attempt.h"

namespace espalier::ui {
namespace {

bool sameReading(const Input& a, const Input& b) {
  return a.text == b.text && a.flags == b.flags && a.kind == b.kind && a.module == b.module &&
         a.file.regions.size() == b.file.regions.size() &&
         std::ranges::equal(a.file.headers, b.file.headers, {}, &StoredFile::text,
                            &StoredFile::text);
}

std::optional<int> matchingRegion(const Input& old, int region, const Input& input) {
  if (old.file.regions.empty())
    return std::nullopt;
  const std::string& function = old.file.regions.at(region).function;
  auto earlier = std::count_if(old.file.regions.begin(), old.file.regions.begin() + region,
                               [&](const auto& other) { return other.function == function; });
  for (size_t at = 0; at < input.file.regions.size(); ++at)
    if (input.file.regions[at].function == function && earlier-- == 0)
      return static_cast<int>(at);
  // The function was renamed.
  if (old.file.regions.size() == input.file.regions.size())
    return region;
  return std::nullopt;
}

/// Takes one step from `from`, if it passes.
std::optional<int> extend(History& history, int from, const std::string& step, bool forced,
                          Engine& engine, const Cancel& cancel) {
  const Attempt outcome =
      attempt(engine, history.stepsTo(from), {step}, forced ? Steps{step} : Steps{}, cancel);
  if (outcome.stop)
    return std::nullopt;
  history.goTo(from);
  return history.add(step, outcome.taken.front().verdict);
}

History replayed(const History& old, Engine& engine, const Cancel& cancel) {
  History history;
  std::vector<std::optional<int>> now(old.size());
  now[History::original] = History::original;
  for (int state = 1; state < old.size(); ++state)
    if (const HistoryState& at = old.at(state); now[at.parent])
      now[state] = extend(history, *now[at.parent], at.step, at.verdict && at.verdict->refused(),
                          engine, cancel);
  for (const int state : old.pathTo(old.current()))
    if (now[state])
      history.goTo(*now[state]);
  return history;
}

void dropUnknownNames(RunSettings& settings, const RegionDescription& region) {
  std::erase_if(settings.sizes, [&](const auto& size) {
    return std::ranges::count(region.parameters, size.first, &Parameter::name) == 0;
  });
  std::erase_if(settings.contents, [&](const auto& contents) {
    return std::ranges::count(region.arrays, contents.first, &ArrayInfo::name) == 0;
  });
}

} // namespace

CarriedOver carryOver(const Workspace& old, const Steps& more,
                      const std::shared_ptr<const Input>& input, double timeLimit,
                      const Cancel& cancel) {
  if (sameReading(*old.input, *input) && !input->file.regions.empty())
    return {old, more};
  const std::optional<int> chosen = matchingRegion(*old.input, old.region, *input);
  Workspace workspace{input, chosen ? *chosen : chooseRegion(*input), old.settings};
  dropUnknownNames(workspace.settings, input->file.regions[workspace.region]);
  for (const auto& [region, history] : old.histories) {
    const auto match =
        region == old.region ? workspace.region : matchingRegion(*old.input, region, *input);
    if (match && (region == old.region || match != workspace.region)) {
      Engine engine(input, *match, timeLimit);
      workspace.histories[*match] = replayed(history, engine, cancel);
    }
  }
  const Steps wanted = concatenated(old.history().steps(), more);
  Steps left(wanted.begin() + workspace.history().steps().size(), wanted.end());
  return {std::move(workspace), std::move(left)};
}

} // namespace espalier::ui
