#include "core/measure/places.h"

#include "core/emit/c_text.h"
#include "core/emit/function.h"
#include "core/model/error.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

namespace espalier {
namespace {

constexpr size_t none = std::string::npos;

/// The variable that comes first in the expression, or -1.
int rootVariable(const RegionDescription& region, const std::string& code) {
  const auto& variables = region.variables;
  const auto position = [&](const Variable& variable) {
    return findIdentifier(code, variable.name);
  };
  const auto first = std::ranges::min_element(variables, {}, position);
  return first == variables.end() || position(*first) == none
             ? -1
             : static_cast<int>(first - variables.begin());
}

int subscriptsIn(const std::string& code, int rank) {
  while (rank > 0 && code.find(fmt::format("${}", rank - 1)) == none)
    --rank;
  return rank;
}

/// Whatever is subscripted or followed in `grid->rows[$0][$1]`: grid, grid->rows, grid->rows[$0].
void findSteps(const Variable& root, Place& place) {
  if (root.kind == Variable::Kind::Memory)
    place.steps.emplace_back(root.name, 0);
  const size_t start = place.element.find_first_not_of('*');
  const std::string chain = place.element.substr(start);
  // What starts with a cast is no lvalue, and leads through one pointer only.
  if (!chain.starts_with(root.name) && !chain.starts_with("(*" + root.name))
    return;
  int depth = 0;
  for (size_t at = 1; at <= chain.size(); ++at) {
    depth += (chain[at - 1] == '(' || chain[at - 1] == '[') -
             (chain[at - 1] == ')' || chain[at - 1] == ']');
    const std::string prefix = chain.substr(0, at);
    const bool followed =
        at == chain.size() ? start > 0 : chain[at] == '[' || chain.compare(at, 2, "->") == 0;
    if (depth == 0 && followed && prefix != root.name)
      place.steps.emplace_back(prefix, subscriptsIn(prefix, place.rank));
  }
}

void addParameters(const RegionDescription& region, std::vector<Place>& places) {
  for (const Parameter& parameter : region.parameters)
    if (const int variable = rootVariable(region, parameter.code);
        variable >= 0 && parameter.factors.empty())
      places.push_back({.label = parameter.name,
                        .element = parameter.code,
                        .variable = variable,
                        .parameter = parameter.name});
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
    places.push_back({.label = array.label,
                      .element = array.element,
                      .rank = array.rank(),
                      .variable = static_cast<int>(variable - variables.begin()),
                      .role = !written   ? Place::Role::Input
                              : compared ? Place::Role::Result
                                         : Place::Role::Scratch,
                      .array = array.name,
                      .value = array.element == variable->name ? variable->value : std::nullopt});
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
                      .element = variable.name,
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

/// Declares the variables that `code` needs, as copies of the driver's.
std::string copyVariables(const RegionDescription& region, std::string code) {
  std::string text;
  for (auto at = std::ssize(region.variables) - 1; at >= 0; --at) {
    const Variable& variable = region.variables[at];
    if (findIdentifier(code, variable.name) == none)
      continue;
    const std::string type =
        variable.kind == Variable::Kind::Memory ? "void *" : "__typeof__(" + variable.name + ")";
    text.insert(0, fmt::format("  {} = *({} *)espalier_variables[{}];\n",
                               declaration(variable, variable.name), type, at));
    code += ' ' + variable.declarator;
  }
  return text;
}

std::string withSubscripts(std::string code, int rank) {
  for (int at = rank - 1; at >= 0; --at)
    code = replaceAll(code, fmt::format("${}", at), fmt::format("espalier_at[{}]", at));
  return code;
}

std::string locator(const RegionDescription& region, const Place& place, size_t index) {
  const std::string& root = region.variables[place.variable].name;
  std::string choice;
  for (size_t step = 0; step < place.steps.size(); ++step) {
    const std::string pointer = withSubscripts(place.steps[step].first, place.rank);
    choice += fmt::format("espalier_step == {} ? {}({}) :\n      ", step,
                          pointer == root ? "(char *)&" : "ESPALIER_IF_POINTER", pointer);
  }
  return fmt::format(R"(
static void *espalier_locate{0}(void **espalier_variables, int espalier_step,
    const long *espalier_at, struct espalier_type *espalier_type) {{
{1}  *espalier_type = ESPALIER_TYPE_OF({2});
  return espalier_rebase({3}(char *)&({2}),
      &{4}, sizeof {4}, espalier_variables[{5}]);
}}
)",
                     index, copyVariables(region, place.element),
                     withSubscripts(place.element, place.rank), choice, root, place.variable);
}

/// The subscripts are i, j, k, ..., in a block of their own since they may hide variables.
std::string setter(const RegionDescription& region, const Place& place, size_t index) {
  const std::string element = withSubscripts(place.element, place.rank);
  std::string subscripts;
  for (int at = 0; at < place.rank; ++at)
    subscripts += fmt::format("    const long {:c} = espalier_at[{}];\n", 'i' + at, at);
  return fmt::format(R"(
static void espalier_set{0}(void **espalier_variables, const long *espalier_at) {{
  struct espalier_type espalier_type;
{1}  __typeof__(((void)0, {2})) *espalier_target =
      espalier_locate{0}(espalier_variables, espalier_element, espalier_at, &espalier_type);
  {{
{3}#line 1 {4}
    *espalier_target = ({5});
  }}
}}
)",
                     index, copyVariables(region, place.element + ' ' + place.contents), element,
                     subscripts, stringLiteral("contents of " + place.label), place.contents);
}

const char* const exported = "__attribute__((visibility(\"default\")))";

} // namespace

std::vector<Place> placesOf(const Program& original,
                            const std::map<std::string, std::string>& contents) {
  std::vector<Place> places;
  addParameters(*original.region, places);
  addArrays(original, places);
  addOtherVariables(original, places);
  for (Place& place : places)
    findSteps(original.region->variables[place.variable], place);
  setContents(contents, places);
  return places;
}

Place::Role roleIn(const Program& program, const Place& place) {
  if (place.role != Place::Role::Result || place.array.empty())
    return place.role;
  const auto& arrays = program.region->arrays;
  if (std::ranges::find(arrays, place.array, &ArrayInfo::name)->liveOut)
    return place.role;
  const Array* array = program.findArray(place.array);
  const bool redirected = std::ranges::any_of(program.statements, [](const Statement& statement) {
    return std::ranges::any_of(statement.accesses, [](const Access& access) {
      return access.rewritten && access.writes();
    });
  });
  return array == nullptr || array->temporary || redirected ? Place::Role::Scratch : place.role;
}

std::string glueCode(const RegionDescription& region, const std::vector<Place>& places) {
  std::string text = "#include <espalier/glue.h>\n";
  if (std::ranges::any_of(places, [](const Place& place) { return !place.contents.empty(); }))
    text += "#include <math.h>\n";
  std::string table;
  for (size_t index = 0; index < places.size(); ++index) {
    const bool set = !places[index].contents.empty();
    text +=
        locator(region, places[index], index) + (set ? setter(region, places[index], index) : "");
    table += fmt::format("{{espalier_locate{}, {}}}, ", index,
                         set ? fmt::format("espalier_set{}", index) : "0");
  }
  std::string sizes;
  for (const Variable& variable : region.variables)
    sizes +=
        fmt::format("sizeof({}), ",
                    variable.kind == Variable::Kind::Memory ? "void *" : declaration(variable, ""));
  return text + fmt::format(R"(
static const long espalier_sizes[] = {{{}0}};
static const struct espalier_place espalier_places[] = {{{}{{0, 0}}}};
{} const struct espalier_glue espalier_glue = {{{}, espalier_sizes, espalier_places}};
)",
                            sizes, table, exported, region.variables.size());
}

std::string entryCode(const RegionDescription& region, const std::string& function) {
  std::vector<std::string> arguments;
  for (const Variable& variable : region.variables) {
    const std::string storage = fmt::format("espalier_variables[{}]", arguments.size());
    if (variable.kind == Variable::Kind::Value)
      arguments.push_back(fmt::format("*({}){}", declaration(variable, "*"), storage));
    else
      arguments.push_back(variable.kind == Variable::Kind::Memory ? "*(void **)" + storage
                                                                  : storage);
  }
  return fmt::format("{} void espalier_call(void **espalier_variables) {{\n  {}({});\n}}\n",
                     exported, function, fmt::join(arguments, ", "));
}

} // namespace espalier
