#include "core/measure/glue_code.h"

#include "core/lower/region_function.h"
#include "core/model/expr_text.h"
#include "core/print/text.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

namespace espalier {
namespace {

const char* const exported = "__attribute__((visibility(\"default\")))";

Expr storageOf(int variable) {
  return build::literal(fmt::format("espalier_variables[{}]", variable), Type::pointerTo({}));
}

/// The driver's own object for a variable of this type.
Expr objectIn(int variable, const Type& type) {
  return build::unary(Operator::Dereference,
                      build::cast(Type::pointerTo(type), storageOf(variable)));
}

/// Declares the region's variables as copies of the driver's: all, or just those that are numbers.
std::string copyVariables(const RegionDescription& region, bool numbersOnly) {
  std::string text;
  for (int at = 0; const Variable& variable : region.variables) {
    if (variable.type.isNumber() || !numbersOnly)
      text += fmt::format("  {} = {};\n", declarationOf(variable.type, variable.name),
                          toC(objectIn(at, variable.type)));
    ++at;
  }
  return text;
}

/// A path from the place's variable, as one from the driver's storage at the driver's subscripts.
std::string inStorage(const RegionDescription& region, const Place& place, const Expr& path) {
  const Variable& root = region.variables[place.variable];
  return toC(rewritten(path, [&](const Expr& node) -> std::optional<Expr> {
    if (node.kind == Expr::Kind::Subscript)
      return build::literal(fmt::format("espalier_at[{}]", node.value), longType());
    // The length of a row may be a field of another struct than the one that leads to the array.
    const auto variable = std::ranges::find(region.variables, node.text, &Variable::name);
    if (node.kind == Expr::Kind::Variable && variable != region.variables.end() &&
        (node.text == root.name || !variable->type.isNumber()))
      return objectIn(static_cast<int>(variable - region.variables.begin()), variable->type);
    return std::nullopt;
  }));
}

const char* kindOf(const Type& type) {
  switch (type.kind) {
  case Type::Kind::Signed:
    return type.bits <= longType().bits ? "espalier_signed" : "espalier_opaque";
  case Type::Kind::Unsigned:
    return type.bits <= longType().bits ? "espalier_unsigned" : "espalier_opaque";
  case Type::Kind::Bool:
    return "espalier_bool";
  case Type::Kind::Floating:
    return Type::named(type.name) && type.bits >= 32 ? "espalier_real" : "espalier_opaque";
  case Type::Kind::Complex:
    return "espalier_complex";
  default:
    return "espalier_opaque";
  }
}

std::string locator(const RegionDescription& region, const Place& place, size_t index) {
  std::string steps;
  for (int step = 0; const Expr& pointer : place.pointers)
    steps += fmt::format("  if (espalier_step == {})\n    return (void *)&{};\n", step++,
                         inStorage(region, place, pointer));
  return fmt::format(R"(
static void *espalier_locate{0}(void **espalier_variables, int espalier_step,
    const long *espalier_at, struct espalier_type *espalier_type) {{
{1}  *espalier_type = (struct espalier_type){{{2}, sizeof({3})}};
{4}  return (void *)&{5};
}}
)",
                     index, copyVariables(region, true), kindOf(place.element.type),
                     declarationOf(place.element.type), steps,
                     inStorage(region, place, place.element));
}

/// The subscripts are i, j, k, ..., in a block of their own since they may hide variables.
std::string setter(const RegionDescription& region, const Place& place, size_t index) {
  std::string subscripts;
  for (int at = 0; at < place.rank; ++at)
    subscripts += fmt::format("    const long {:c} = espalier_at[{}];\n", 'i' + at, at);
  return fmt::format(
      R"(
static void espalier_set{0}(void **espalier_variables, const long *espalier_at) {{
  struct espalier_type espalier_type;
{1}  {2} =
      espalier_locate{0}(espalier_variables, espalier_element, espalier_at, &espalier_type);
  {{
{3}#line 1 {4}
    *espalier_target = ({5});
  }}
}}
)",
      index, copyVariables(region, false),
      declarationOf(Type::pointerTo(place.element.type.unqualified()), "espalier_target"),
      subscripts, stringLiteral("contents of " + place.label), place.contents);
}

/// The driver's own pointers stay as they are, so a region that moves one gets a copy.
Expr pointerArgument(const RegionDescription& region, int at) {
  const Variable& variable = region.variables[at];
  const Type untyped = Type::pointerTo({});
  Expr pointer = objectIn(at, untyped);
  for (const Parameter& parameter : region.parameters) {
    if (!isPointerDistance(parameter) || parameter.code[0].text != variable.name)
      continue;
    const auto begin = std::ranges::find(region.variables, parameter.code[1].text, &Variable::name);
    const Expr first = objectIn(static_cast<int>(begin - region.variables.begin()), untyped);
    pointer = build::cast(untyped, build::binary(build::cast(begin->type, first), Operator::Add,
                                                 objectIn(at, longType())));
  }
  return variable.moved
             ? build::literal(fmt::format("(void *)&(void *){{{}}}", toC(pointer)), untyped)
             : pointer;
}

} // namespace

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
    sizes += fmt::format("sizeof({}), ",
                         variable.type.isPointer() ? "void *" : declarationOf(variable.type));
  return text + fmt::format(R"(
static const long espalier_sizes[] = {{{}0}};
static const struct espalier_place espalier_places[] = {{{}{{0, 0}}}};
{} const struct espalier_glue espalier_glue = {{{}, espalier_sizes, espalier_places}};
)",
                            sizes, table, exported, region.variables.size());
}

std::string entryCode(const RegionDescription& region, const std::string& function) {
  Expr call = build::call(function, {}, {});
  for (int at = 0; const Variable& variable : region.variables) {
    call.operands.push_back(variable.type.isPointer()     ? pointerArgument(region, at)
                            : isPassedByAddress(variable) ? storageOf(at)
                                                          : objectIn(at, variable.type));
    ++at;
  }
  return fmt::format("{} void espalier_call(void **espalier_variables) {{\n  {}\n}}\n", exported,
                     toCStatement(call));
}

} // namespace espalier
