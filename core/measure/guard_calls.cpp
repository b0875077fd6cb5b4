#include "core/measure/guard_calls.h"

#include "core/model/isl_context.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <climits>

namespace espalier {
namespace {

constexpr unsigned long firstCorner = 0;
constexpr unsigned long lastCorner = ~0UL;
constexpr unsigned long lastRow = 1;

/// What the last pointer on the way to the place's elements leads to, without array types.
const Type& unitOf(const Place& place) {
  const Type* type = &place.pointers.back().type.target();
  while (type->isArray())
    type = &type->target();
  return *type;
}

/// C lets only objects of one type share memory. Integers may be subscripts, which a store through
/// the other array would send out of bounds.
bool canShare(const Place& first, const Place& second, bool subscriptsFromData) {
  const Type& unit = unitOf(first);
  return unit.unqualified() == unitOf(second).unqualified() && unit.bytes() > 0 &&
         (unit.isFloating() || !subscriptsFromData);
}

/// The greatest and, if it is negative, the least value of an integer type.
std::vector<std::pair<long, std::string>> extremesOf(const Type& type) {
  const long bits = std::min(type.bits, longType().bits);
  const unsigned long ones = ~0UL >> (longType().bits - bits);
  if (type.kind != Type::Kind::Signed)
    return {{std::min<unsigned long>(ones, LONG_MAX), fmt::to_string(ones)}};
  const auto most = static_cast<long>(ones / 2);
  return {{most, fmt::to_string(most)}, {-most - 1, fmt::to_string(-most - 1)}};
}

} // namespace

GuardCalls::GuardCalls(const Program& original, const TestData& data)
    : original_(original), data_(data), places_(data.places()),
      small_(trialAt(data.sizer().small())) {}

Trial GuardCalls::trialAt(const Sizes& sizes) const {
  return {.sizes = sizes,
          .footprints = data_.sizer().workload().footprints(sizes),
          .flavour = data_.likelyFlavour()};
}

std::optional<int> GuardCalls::movablePlace(const Array& array) const {
  const auto place = std::ranges::find(places_, array.name, &Place::array);
  if (place == places_.end() || place->pointers.empty() || !isUsed(*place, small_.sizes))
    return std::nullopt;
  // Its block must hold no size and no pointer, since the other array would overwrite them.
  const Expr& pointer = place->pointers.back();
  const bool plain = std::ranges::all_of(places_, [&](const Place& other) {
    return std::ranges::count(other.pointers, pointer) == 0 ||
           (other.parameter.empty() && other.pointers.back() == pointer);
  });
  return plain ? std::optional(static_cast<int>(place - places_.begin())) : std::nullopt;
}

std::vector<Trial>
GuardCalls::overlapping(const std::set<std::pair<std::string, std::string>>& exempt) const {
  std::vector<std::pair<const Array*, const Array*>> pairs = original_.possibleOverlaps();
  for (const Array& array : original_.arrays)
    if (array.layout == Layout::Rows && array.pointer && original_.writes(array))
      pairs.emplace_back(&array, &array);
  std::vector<Overlap> placed;
  for (const auto& [first, second] : pairs) {
    const std::optional<int> host = movablePlace(*first);
    const std::optional<int> guest = movablePlace(*second);
    if (host && guest && !exempt.contains({first->label, second->label}) &&
        !exempt.contains({second->label, first->label}) &&
        canShare(places_[*host], places_[*guest], small_.footprints.indexLimit > 0))
      placed.push_back({.host = *host, .guest = *guest, .unit = unitOf(places_[*host]).bytes()});
  }

  // Each pair gets its first call before any gets a second, as there may be no time for all.
  std::vector<Trial> trials;
  for (const auto& [hostCorner, guestCorner, shift] :
       {std::tuple(firstCorner, firstCorner, 1), std::tuple(firstCorner, firstCorner, -1),
        std::tuple(firstCorner, firstCorner, 0), std::tuple(lastCorner, firstCorner, 0),
        std::tuple(firstCorner, lastCorner, 0)})
    for (Overlap overlap : placed) {
      const Place& host = places_[overlap.host];
      const bool rows = overlap.host == overlap.guest;
      const auto [firstRow, finalRow] =
          rows ? small_.footprints.boxes.at(host.array).front() : std::pair(0L, 0L);
      if (rows && (hostCorner != guestCorner || firstRow == finalRow))
        continue;
      overlap.hostCorner = hostCorner;
      overlap.guestCorner = rows ? lastRow : guestCorner;
      overlap.shift = shift;
      trials.emplace_back(small_).oddity = {
          .description =
              rows ? fmt::format("two rows of {} overlap", host.label)
                   : fmt::format("{} and {} overlap", host.label, places_[overlap.guest].label),
          .overlap = overlap};
    }
  return trials;
}

bool GuardCalls::isUsed(const Place& place, const Sizes& sizes) const {
  const auto& parameters = original_.region->parameters;
  if (const auto parameter = std::ranges::find(parameters, place.parameter, &Parameter::name);
      parameter != parameters.end())
    return parameter->readable.empty() ||
           !fixedAt(isl::set(islContext(), parameter->readable), sizes).is_empty();
  return place.array.empty() ||
         !fixedAt(original_.footprint(original_.array(place.array)), sizes).is_empty();
}

std::vector<Trial> GuardCalls::withNullPointers(const std::vector<Sizes>& all) const {
  std::vector<Trial> trials;
  for (const Sizes& sizes : all) {
    std::vector<Expr> followed;
    for (const Place& place : places_)
      if (!place.pointers.empty() && isUsed(place, sizes))
        std::ranges::copy(place.pointers, std::back_inserter(followed));
    OddCall call;
    std::vector<std::string> labels;
    for (int at = 0; at < std::ssize(places_); ++at) {
      const Place& place = places_[at];
      if (place.pointers.empty())
        continue;
      // An array that the driver passes as a pointer is never null in the user's file.
      const auto pointer =
          std::find_if(place.pointers.begin() + (rootOf(place.element)->type.isArray() ? 1 : 0),
                       place.pointers.end(), [&](const Expr& candidate) {
                         return std::ranges::count(followed, candidate) == 0;
                       });
      if (pointer == place.pointers.end())
        continue;
      call.nulls.emplace_back(at, pointer - place.pointers.begin());
      labels.push_back(place.label);
    }
    if (labels.empty())
      continue;
    call.description = fmt::format("null pointers stand for {}", fmt::join(labels, ", "));
    trials.emplace_back(trialAt(sizes)).oddity = call;
  }
  return trials;
}

/// The model does not show a parameter that is the length of a row.
bool GuardCalls::shapesMemory(const Parameter& parameter) const {
  bool found = false;
  for (const Place& place : places_) {
    if (!place.parameter.empty())
      continue;
    forEachNode(place.element, [&](const Expr& node) { found = found || node == parameter.code; });
    found =
        found || std::ranges::count(variablesIn(original_.region->variables[place.variable].type),
                                    parameter.code) > 0;
  }
  return found;
}

bool GuardCalls::behavesAlike(const Sizes& first, const Sizes& second) const {
  for (const Parameter& parameter : original_.region->parameters)
    if (!parameter.factors.empty() && productAt(parameter, first) != productAt(parameter, second))
      return false;
  const auto alike = [&](const isl::set& set) {
    return fixedAt(set, first).is_equal(fixedAt(set, second));
  };
  return alike(original_.context) &&
         std::ranges::all_of(original_.statements, alike, &Statement::domain) &&
         std::ranges::all_of(original_.arrays,
                             [&](const Array& array) { return alike(original_.footprint(array)); });
}

std::vector<Trial> GuardCalls::withExtremeValues() const {
  // Well beyond the small sizes, and within every type.
  constexpr long moderate = 101;
  std::vector<Trial> trials;
  for (const Parameter& parameter : original_.region->parameters) {
    if (!parameter.code.type.isInteger() || shapesMemory(parameter) ||
        std::ranges::count(places_, parameter.name, &Place::parameter) == 0)
      continue;
    for (const auto& [value, digits] : extremesOf(parameter.code.type)) {
      Sizes standIn = small_.sizes;
      standIn[parameter.name] = value > 0 ? moderate : -moderate;
      Sizes extreme = small_.sizes;
      extreme[parameter.name] = value;
      if (behavesAlike(standIn, extreme) && data_.sizer().nearest(standIn) == standIn)
        trials.emplace_back(trialAt(standIn)).oddity = {
            .description = fmt::format("{} is {}", parameter.name, digits),
            .extreme = std::pair(parameter.name, digits)};
    }
  }
  return trials;
}

} // namespace espalier
