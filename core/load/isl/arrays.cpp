#include "core/load/isl/region.h"

#include "core/model/check.h"

#include <fmt/format.h>

#include <algorithm>

namespace espalier::isltext {
namespace {

struct Footprint {
  isl::set elements;
  bool written = false;
};

struct Extent {
  isl::pw_aff value;
  Expr code;
};

const std::string extentFunctions =
    "static inline long espalier_extent_max(long a, long b) { return a > b ? a : b; }\n"
    "static inline long espalier_extent_floor(long n, long d) { return (n < 0 ? n - d + 1 : n) / "
    "d; }\n";

Expr codeOf(const isl::ast_expr& value) {
  if (value.isa<isl::ast_expr_int>())
    return build::integer(toLong(value.as<isl::ast_expr_int>().val()));
  if (value.isa<isl::ast_expr_id>())
    return build::variable(userName(value.as<isl::ast_expr_id>().id().name()), intType());
  static const std::map<isl_ast_expr_op_type, Operator> operators = {
      {isl_ast_expr_op_add, Operator::Add},         {isl_ast_expr_op_sub, Operator::Subtract},
      {isl_ast_expr_op_mul, Operator::Multiply},    {isl_ast_expr_op_div, Operator::Divide},
      {isl_ast_expr_op_pdiv_q, Operator::Divide},   {isl_ast_expr_op_pdiv_r, Operator::Remainder},
      {isl_ast_expr_op_zdiv_r, Operator::Remainder}};
  const isl_ast_expr_op_type type = isl_ast_expr_op_get_type(value.get());
  const auto operand = [&](int position) {
    return codeOf(value.as<isl::ast_expr_op>().arg(position));
  };
  if (type == isl_ast_expr_op_minus)
    return build::unary(Operator::Negate, operand(0));
  if (type == isl_ast_expr_op_fdiv_q)
    return build::call("espalier_extent_floor", {operand(0), operand(1)}, longType());
  ensure(operators.contains(type), "an affine function is made of sums, products and divisions");
  return build::binary(operand(0), operators.at(type), operand(1));
}

Expr codeOf(const isl::aff& value) {
  return codeOf(isl::ast_build::from_context(value.domain().params()).expr_from(value));
}

/// A size that holds every subscript of the dimension, for all parameter values; nothing if a
/// subscript can be negative or has no bound.
std::optional<Extent> extentOf(const isl::set& elements, int dimension) {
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
      return Extent{bound.floor(), codeOf(bound.floor())};
  std::optional<isl::pw_aff> largest;
  std::vector<Expr> codes;
  for (const isl::aff& bound : bounds) {
    largest = largest ? largest->max(bound.floor()) : bound.floor();
    codes.push_back(codeOf(bound.floor()));
  }
  if (!largest)
    return {};
  Expr code = codes.front();
  for (std::size_t next = 1; next < codes.size(); ++next)
    code = build::call("espalier_extent_max", {code, codes[next]}, longType());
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
    if (statement.body)
      region.note =
          fmt::format("It cannot run: a subscript of {} can be negative or has no bound.", array);
    statement.body = nullptr;
    for (AccessDescription& access : statement.accesses)
      access.reference = -1;
  }
}

/// Gives the arrays in a body the types that they are declared with.
void declareIn(Expr& node, const std::map<std::string, Type>& types) {
  for (Expr& operand : node.operands)
    declareIn(operand, types);
  if (node.kind == Expr::Kind::Variable && types.contains(node.text))
    node.type = types.at(node.text);
  else if (node.kind == Expr::Kind::Index && !node[0].type.inner.empty())
    node.type = node[0].type.target();
}

} // namespace

void describeArrays(const Source& source, const std::vector<PlacedStatement>& statements,
                    RegionDescription& region) {
  std::map<std::string, Type> types;
  bool callsFunctions = false;
  for (const auto& [name, footprint] : footprintsOf(source, statements)) {
    const int rank = static_cast<int>(footprint.elements.tuple_dim());
    ArrayDescription array;
    array.name = name;
    array.label = array.variable = userName(name);
    array.extents.resize(rank);
    Type type = doubleType();
    for (int dimension = rank - 1; dimension >= 0; --dimension) {
      const auto extent = extentOf(footprint.elements, dimension);
      array.extents[dimension] = extent ? printed(extent->value) : "";
      type = Type::arrayOf(type, extent ? std::optional(extent->code) : std::nullopt);
      if (dimension > 0 && extent)
        forEachNode(extent->code,
                    [&](const Expr& node) { callsFunctions |= node.kind == Expr::Kind::Call; });
      else if (dimension > 0)
        dropBodies(region, array.label);
    }
    array.element = build::variable(array.variable, types[array.variable] = type.decayed());
    for (int dimension = 0; dimension < rank; ++dimension)
      array.element = build::index(array.element, build::subscript(dimension));
    const Variable::Kind kind = rank > 0            ? Variable::Kind::Memory
                                : footprint.written ? Variable::Kind::Result
                                                    : Variable::Kind::Value;
    region.variables.push_back({array.variable, kind, type.decayed()});
    region.arrays.push_back(std::move(array));
  }
  for (StatementDescription& statement : region.statements)
    if (statement.body) {
      Expr body = *statement.body;
      declareIn(body, types);
      statement.body = std::make_shared<const Expr>(std::move(body));
    }
  region.source.prelude = "#include <float.h>\n#include <math.h>\n";
  if (callsFunctions)
    region.source.prelude += extentFunctions;
}

} // namespace espalier::isltext
