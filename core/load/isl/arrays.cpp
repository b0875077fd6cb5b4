#include "core/load/isl/region.h"

#include "core/model/isl_id.h"

#include <QString>
#include <fmt/format.h>
#include <isl/id_to_ast_expr.h>

#include <algorithm>

namespace espalier::isltext {
namespace {

struct Footprint {
  isl::set elements;
  bool written = false;
};

struct Extent {
  isl::pw_aff value;
  std::string code;
};

const std::string extentFunctions =
    "static inline long espalier_extent_max(long a, long b) { return a > b ? a : b; }\n"
    "static inline long espalier_extent_floor(long n, long d) { return (n < 0 ? n - d + 1 : n) / "
    "d; }\n";

std::string codeOf(const isl::aff& value, const std::vector<Parameter>& parameters) {
  isl::ast_expr expression = isl::ast_build::from_context(value.domain().params()).expr_from(value);
  isl_id_to_ast_expr* names = isl_id_to_ast_expr_alloc(value.ctx().get(), 0);
  for (const Parameter& parameter : parameters)
    names = isl_id_to_ast_expr_set(names, idNamed(parameter.name).release(),
                                   isl_ast_expr_from_id(idNamed(parameter.code).release()));
  expression = isl::manage(isl_ast_expr_substitute_ids(expression.release(), names));
  return QString::fromStdString(expression.to_C_str())
      .replace("floord(", "espalier_extent_floor(")
      .toStdString();
}

/// A size that holds every subscript of the dimension, for all parameter values; nothing if a
/// subscript can be negative or has no bound.
std::optional<Extent> extentOf(const isl::set& elements, int dimension,
                               const std::vector<Parameter>& parameters) {
  const isl::set negative =
      isl::manage(isl_set_upper_bound_si(elements.copy(), isl_dim_set, dimension, -1));
  if (!negative.is_empty() ||
      isl_set_dim_has_upper_bound(elements.get(), isl_dim_set, dimension) != isl_bool_true)
    return {};
  isl_pw_aff* highest = isl_set_dim_max(elements.copy(), dimension);
  if (!highest)
    return {};
  std::vector<isl::aff> bounds;
  for (const isl::aff& piece : piecesOf(isl::manage(highest)))
    bounds.push_back(piece.add_constant(1));
  // Prefer one piece that covers the others wherever the array is used.
  const isl::set used = elements.params();
  for (const isl::aff& bound : bounds)
    if (std::ranges::all_of(bounds, [&](const isl::aff& other) {
          return used.is_subset(bound.ge_set(other).params());
        }))
      return Extent{bound.floor(), codeOf(bound.floor(), parameters)};
  std::optional<isl::pw_aff> largest;
  std::vector<std::string> codes;
  for (const isl::aff& bound : bounds) {
    largest = largest ? largest->max(bound.floor()) : bound.floor();
    codes.push_back(codeOf(bound.floor(), parameters));
  }
  if (!largest)
    return {};
  std::string code = codes.front();
  for (std::size_t next = 1; next < codes.size(); ++next)
    code = fmt::format("espalier_extent_max({}, {})", code, codes[next]);
  return Extent{largest->coalesce(), code};
}

std::vector<std::pair<std::string, Footprint>>
footprintsOf(const Source& source, const std::vector<PlacedStatement>& statements) {
  std::vector<std::pair<std::string, Footprint>> arrays;
  for (const PlacedStatement& statement : statements)
    for (const PlacedAccess& access : statement.accesses) {
      const isl::set elements = access.relation.range();
      const std::string& name = access.info.array;
      if (name.empty() || elements.is_wrapping())
        source.fail(access.position, "an access must lead to a named array, as in S[i] -> A[i]");
      auto found = std::ranges::find(arrays, name, [](const auto& array) { return array.first; });
      if (found == arrays.end())
        found = arrays.insert(found, {name, {elements}});
      Footprint& footprint = found->second;
      if (footprint.elements.tuple_dim() != elements.tuple_dim())
        source.fail(access.position,
                    fmt::format("{} has {} subscripts here, and {} elsewhere", name,
                                elements.tuple_dim(), footprint.elements.tuple_dim()));
      footprint.elements = footprint.elements.unite(elements).coalesce();
      footprint.written = footprint.written || access.info.kind != AccessKind::Read;
    }
  return arrays;
}

/// Bodies cannot run on an array that cannot be declared.
void dropBodies(RegionDescription& region, const std::string& array) {
  for (StatementDescription& statement : region.statements) {
    if (!statement.typed.empty())
      region.note =
          fmt::format("It cannot run: a subscript of {} can be negative or has no bound.", array);
    statement.typed.clear();
    statement.expanded.clear();
    for (AccessDescription& access : statement.accesses)
      access.typed = access.expanded = std::nullopt;
  }
}

} // namespace

void describeArrays(const Source& source, const std::vector<PlacedStatement>& statements,
                    RegionDescription& region) {
  std::string declarators;
  for (const auto& [name, footprint] : footprintsOf(source, statements)) {
    const int rank = static_cast<int>(footprint.elements.tuple_dim());
    ArrayDescription array;
    array.name = name;
    array.label = array.element = array.variable = userName(name);
    Variable variable{array.variable, Variable::Kind::Memory,
                      rank > 1 ? "double (*$)" : "double *$"};
    if (rank == 0)
      variable = {array.variable,
                  footprint.written ? Variable::Kind::Result : Variable::Kind::Value, "double $"};
    for (int dimension = 0; dimension < rank; ++dimension) {
      const auto extent = extentOf(footprint.elements, dimension, region.parameters);
      array.element += fmt::format("[${}]", dimension);
      array.extents.push_back(extent ? printed(extent->value) : "");
      if (dimension > 0 && extent)
        variable.declarator += "[" + extent->code + "]";
      else if (dimension > 0)
        dropBodies(region, array.label);
    }
    declarators += variable.declarator;
    region.arrays.push_back(std::move(array));
    region.variables.push_back(std::move(variable));
  }
  region.source.prelude = "#include <float.h>\n#include <math.h>\n";
  if (declarators.find("espalier_extent_") != std::string::npos)
    region.source.prelude += extentFunctions;
}

} // namespace espalier::isltext
