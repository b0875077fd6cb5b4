#include "core/measure/replay.h"

#include "core/load/files.h"
#include "core/model/error.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

namespace espalier {
namespace {

/// What the call has for the place. An edit of the source may have changed its type or rank.
const CapturedArray* arrayFor(const CapturedCall& call, const Place& place) {
  const auto found = std::ranges::find(call.arrays, place.label, &CapturedArray::label);
  return found != call.arrays.end() && place.parameter.empty() &&
                 found->type == place.element.type.name && std::ssize(found->box) == place.rank
             ? &*found
             : nullptr;
}

bool takesElements(const Replayed& replayed, const Place& place) {
  const CapturedArray* array = arrayFor(*replayed.call, place);
  return array != nullptr && array->stored && place.contents.empty() &&
         !(replayed.integersOnly && place.element.type.isFloating());
}

double bytesOf(const Box& box, const Place& place) {
  auto bytes = static_cast<double>(place.element.type.bytes());
  for (const auto& [first, last] : box)
    bytes *= static_cast<double>(std::max(last - first + 1, 0L));
  return bytes;
}

std::string elementsOf(const Replayed& replayed, const CapturedArray& array, const Place& place) {
  const std::string path = replayed.capture->dataFile(
      replayed.call - replayed.capture->calls.data(), &array - replayed.call->arrays.data());
  std::string elements = readIfPresent(path).value_or("");
  if (static_cast<double>(elements.size()) != bytesOf(array.box, place))
    throw InputError(fmt::format("{}: the captured contents of {} are missing or damaged. Profile "
                                 "the project again, or remove {} to run on random data",
                                 path, array.label, replayed.capture->folder));
  return elements;
}

} // namespace

Replayed replayedAt(const RunSettings& settings, const RegionDescription& region,
                    const Sizes& sizes) {
  if (settings.capture && settings.capture->fits(region))
    for (const CapturedCall& call : settings.capture->calls)
      if (std::ranges::includes(sizes, call.sizes))
        return {settings.capture, &call};
  return {};
}

void coverCall(const Replayed& replayed, const std::vector<Place>& places, Footprints& footprints) {
  for (const Place& place : places) {
    const CapturedArray* array = replayed.call ? arrayFor(*replayed.call, place) : nullptr;
    if (array == nullptr || place.rank == 0)
      continue;
    Box& box = footprints.boxes.at(place.array);
    const double before = bytesOf(box, place);
    for (int dimension = 0; auto& [first, last] : box) {
      const auto [from, to] = array->box[dimension++];
      first = before > 0 ? std::min(first, from) : from;
      last = before > 0 ? std::max(last, to) : to;
    }
    footprints.bytes += bytesOf(box, place) - before;
  }
}

std::string replayRequest(const Replayed& replayed, const std::vector<Place>& places) {
  std::vector<std::pair<const Place*, const CapturedArray*>> parts;
  for (const Place& place : places)
    if (const CapturedArray* array = arrayFor(*replayed.call, place))
      parts.emplace_back(&place, array);
  std::string line = fmt::to_string(parts.size());
  std::string elements;
  for (const auto& [place, array] : parts) {
    const auto host =
        std::ranges::find(parts, array->host, [](const auto& part) { return part.second->label; });
    const bool stored = takesElements(replayed, *place);
    line += fmt::format(" {} {:d} {} {}", place - places.data(), stored,
                        host == parts.end() ? -1 : host - parts.begin(), array->offset);
    for (const auto& [first, last] : array->box)
      line += fmt::format(" {} {}", first, last);
    if (stored)
      elements += elementsOf(replayed, *array, *place);
  }
  return line + '\n' + elements;
}

std::vector<std::string> notesOnReplay(const Replayed& replayed, const std::vector<Place>& places) {
  std::vector<std::string> notes = {
      replayed.integersOnly
          ? "The integers are those of a captured call. Its other data is random, since with the "
            "captured values the original's results would prove nothing."
          : "The data is that of a captured call."};
  std::vector<std::string> random;
  for (const Place& place : places) {
    const CapturedArray* array = arrayFor(*replayed.call, place);
    if (array != nullptr && !array->host.empty())
      notes.push_back(fmt::format("In that call, {} overlaps {}.", array->label, array->host));
    if (place.rank > 0 && place.contents.empty() && (array == nullptr || !array->stored))
      random.push_back(place.label);
  }
  if (!random.empty())
    notes.push_back(fmt::format("The contents of {} were not captured, and are random.",
                                fmt::join(random, ", ")));
  return notes;
}

} // namespace espalier
