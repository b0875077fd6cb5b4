#include "core/measure/places.h"

#include "core/measure/own_pragmas.h"
#include "core/model/error.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

namespace espalier {
namespace {

void addParameters(const RegionDescription& region, std::vector<Place>& places) {
  for (const Parameter& parameter : region.parameters) {
    const Expr element = isPointerDistance(parameter)
                             ? build::variable(parameter.code[0].text, longType())
                             : parameter.code;
    const Expr* root = rootOf(element);
    const auto variable =
        std::ranges::find(region.variables, root ? root->text : "", &Variable::name);
    if (variable != region.variables.end() && parameter.factors.empty())
      places.push_back({.label = parameter.name,
                        .element = element,
                        .variable = static_cast<int>(variable - region.variables.begin()),
                        .parameter = parameter.name});
  }
}

void addArrays(const Program& program, std::vector<Place>& places) {
  const auto& variables = program.region->variables;
  for (const Array& array : program.arrays) {
    const auto variable = std::ranges::find(variables, array.variable, &Variable::name);
    if (variable == variables.end() ||
        std::ranges::count(places, array.element, &Place::element) > 0)
      continue;
    const bool written = !program.footprint(array, true).is_empty();
    const bool compared = array.liveOut || array.rank() > 0;
    places.push_back(
        {.label = array.label,
         .element = array.element,
         .rank = array.rank(),
         .variable = static_cast<int>(variable - variables.begin()),
         .role = !written   ? Place::Role::Input
                 : compared ? Place::Role::Result
                            : Place::Role::Scratch,
         .array = array.name,
         .value = array.element.kind == Expr::Kind::Variable ? variable->value : std::nullopt});
  }
}

/// Those that the model holds no access to: iterators, and values that statements only mention.
void addOtherVariables(const Program& program, std::vector<Place>& places) {
  const auto& variables = program.region->variables;
  for (int at = 0; at < std::ssize(variables); ++at) {
    const Variable& variable = variables[at];
    if (variable.kind == Variable::Kind::Memory ||
        std::ranges::count(places, at, &Place::variable) > 0)
      continue;
    const bool kept =
        std::ranges::count(program.finalValues, variable.name, &FinalValue::variable) > 0;
    places.push_back({.label = variable.name,
                      .element = build::variable(variable.name, variable.type),
                      .variable = at,
                      .role = variable.kind == Variable::Kind::Value ? Place::Role::Input
                              : kept                                 ? Place::Role::Result
                                                                     : Place::Role::Scratch,
                      .value = variable.value});
  }
}

void setContents(const std::map<std::string, std::string>& contents, std::vector<Place>& places) {
  for (const auto& [label, expression] : contents) {
    std::vector<std::string> labels;
    for (Place& place : places) {
      if (!place.parameter.empty() || place.role == Place::Role::Scratch)
        continue;
      labels.push_back(place.label);
      if (place.label == label)
        place.contents = expression;
    }
    if (std::ranges::count(labels, label) == 0)
      throw Error(
          fmt::format("cannot set the contents of {}: there is no such array; there are: {}", label,
                      fmt::join(labels, ", ")));
  }
}

} // namespace

bool isPointerDistance(const Parameter& parameter) {
  return parameter.code.is(Operator::Subtract) && !parameter.code[0].type.isNumber();
}

std::vector<Place> placesOf(const Program& original,
                            const std::map<std::string, std::string>& contents) {
  std::vector<Place> places;
  addParameters(*original.region, places);
  addArrays(original, places);
  addOtherVariables(original, places);
  for (Place& place : places) {
    const Variable& root = original.region->variables[place.variable];
    // The driver passes an array as a pointer.
    place.pointers = pointersOn(place.element);
    if (root.type.isPointer() && rootOf(place.element)->type.isArray())
      place.pointers.insert(place.pointers.begin(), build::variable(root.name, root.type));
  }
  setContents(contents, places);
  return places;
}

Place::Role roleIn(const Program& program, const Place& place) {
  if (place.role != Place::Role::Result || place.array.empty())
    return place.role;
  const auto& arrays = program.region->arrays;
  const ArrayInfo& described = *std::ranges::find(arrays, place.array, &ArrayInfo::name);
  if (isThreadScratch(*program.region, described))
    return Place::Role::Scratch;
  if (described.liveOut)
    return place.role;
  const Array* array = program.findArray(place.array);
  const bool redirected = std::ranges::any_of(program.statements, [](const Statement& statement) {
    return std::ranges::any_of(statement.accesses, [](const Access& access) {
      return access.rewritten && access.writes();
    });
  });
  return array == nullptr || array->temporary || redirected ? Place::Role::Scratch : place.role;
}

} // namespace espalier
