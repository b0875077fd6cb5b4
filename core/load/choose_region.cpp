#include "core/load/cxx_fallback.h"
#include "core/load/region_error.h"
#include "core/model/words.h"

#include <fmt/format.h>

#include <algorithm>

namespace espalier {
namespace {

/// The start of a message about a line of the source.
std::string place(const Input& input, int line) {
  const std::string& path = input.origin && line ? input.origin->path : input.path;
  return line ? fmt::format("{}:{}", path, line) : path;
}

std::string listRegions(const Input& input, const std::optional<std::string>& function = {}) {
  std::string list = input.file.regions.empty() ? "" : "\nThe regions are:";
  int number = 0;
  for (const RegionDescription& region : input.file.regions) {
    if (function && !namesFunction(input, *function, region.function))
      continue;
    list += fmt::format("\n  --region {}: {}", number++, counted(region.loops, "loop"));
    if (!region.function.empty())
      list += " in " + region.function;
    if (region.lines.first)
      list += fmt::format(", from line {}", region.lines.first);
  }
  return list;
}

RegionError noRegion(const Input& input, const std::optional<std::string>& function) {
  std::string message;
  std::vector<Diagnostic> places;
  for (const RejectedLoop& loop : input.file.rejected) {
    if (function && !namesFunction(input, *function, loop.function))
      continue;
    const std::string cause = loop.reason + (loop.advice.empty() ? "" : ". " + loop.advice);
    message += fmt::format("{}{}: cannot load this loop of {}: {}", message.empty() ? "" : "\n",
                           place(input, loop.line), loop.function, cause);
    places.push_back({.file = input.origin ? input.origin->path : input.path,
                      .line = loop.line,
                      .message = cause});
  }
  if (message.empty() && input.line != 0 && input.file.regions.empty())
    message = fmt::format("{}: no loop{} holds this line", place(input, input.line),
                          input.frontEnd().hasModule ? " of the IR" : "");
  if (message.empty())
    message = function ? fmt::format("{}: no function {} with a loop nest", input.path, *function)
                       : fmt::format("{}: the file has no loop nest", input.path);
  return RegionError(input, message + listRegions(input), places);
}

} // namespace

int chooseRegion(const Input& input, const std::optional<std::string>& function,
                 std::optional<int> number) {
  const std::vector<RegionDescription>& regions = input.file.regions;
  std::vector<int> candidates;
  for (int index = 0; index < std::ssize(regions); ++index)
    if (!function || namesFunction(input, *function, regions[index].function))
      candidates.push_back(index);
  if (candidates.empty())
    throw noRegion(input, function);
  if (number && (*number < 0 || *number >= std::ssize(candidates)))
    throw RegionError(input, fmt::format("{}: there is no region {}{}{}", input.path, *number,
                                         function ? " in " + *function : "",
                                         listRegions(input, function)));
  if (number)
    return candidates[*number];
  const auto marked =
      std::ranges::find_if(candidates, [&](int index) { return regions[index].marked; });
  if (marked != candidates.end())
    return *marked;
  return *std::ranges::max_element(candidates, {}, [&](int index) { return regions[index].depth; });
}

} // namespace espalier
