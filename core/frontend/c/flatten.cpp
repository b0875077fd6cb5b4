#include "core/frontend/c/flatten.h"

#include "core/frontend/c/shapes.h"
#include "core/frontend/c/value_code.h"
#include "core/frontend/unsupported.h"

#include <fmt/format.h>

namespace espalier::c {
namespace {

/// `operand` times a product of sizes, one size after the other, so that it is computed in long.
Code scaled(Code operand, const Sum& size, const Offsets& offsets, const isl::set& runs,
            Scope& scope) {
  const auto times = [&](const Code& factor) {
    operand = build::binary(operand, Operator::Multiply, factor);
  };
  if (size == 1)
    return operand;
  if (size.degree() == 1) {
    const isl::pw_aff value = *offsets.valueOf(size);
    llvm::for_each(symbolsIn(value), [&](const isl::id& id) { scope.need(id); });
    times(isLinear(value) ? scope.operandCode(value) : codeOf(value, runs, scope));
  } else if (size.terms().size() == 1 && size.terms().begin()->second == 1) {
    for (const int symbol : size.terms().begin()->first)
      operand = scaled(operand, Sum::term({symbol}), offsets, runs, scope);
  } else {
    times(codeOf(offsets.polynomialOf(size), runs, scope));
  }
  return operand;
}

Code offsetCode(const Shape& shape, int first, const Offsets& offsets, const isl::set& runs,
                Scope& scope) {
  std::optional<Code> sum;
  const auto add = [&](const Code& term) {
    sum = sum ? build::binary(*sum, Operator::Add, term) : term;
  };
  Code rows = build::subscript(first);
  for (size_t at = 1; at < shape.dimensions.size(); ++at) {
    const auto& [stride, extent, _] = shape.dimensions[at];
    const Sum& above = shape.dimensions[at - 1].stride;
    const Code own = build::subscript(first + static_cast<int>(at));
    if (extent && *extent * stride == above) {
      rows = build::binary(scaled(rows, *extent, offsets, runs, scope), Operator::Add, own);
    } else {
      add(scaled(rows, above, offsets, runs, scope));
      rows = own;
    }
  }
  add(scaled(rows, shape.dimensions.back().stride, offsets, runs, scope));
  if (shape.start != 0)
    add(codeOf(offsets.polynomialOf(shape.start), runs, scope));
  return *sum;
}

/// Empty if what the shape takes for granted cannot hold.
std::optional<Unflattened> adopt(const Shape& shape, const isl::set& sizes, const FlatArray& array,
                                 const Offsets& offsets, Scope& scope) {
  Unflattened result{.values = {offsets.whole.size(), std::vector<std::optional<isl::pw_aff>>()}};
  isl::set runs = never();
  for (int position = 0; position < std::ssize(offsets.whole); ++position)
    runs = runs.unite(overParameters(offsets.domain(position))).coalesce();
  isl::set broken = runs.subtract(sizes);
  for (const isl::pw_aff& room : shape.room)
    broken = broken.unite(runs.intersect(room.lt_set(constant(0))));
  for (const Shape::Dimension& dimension : shape.dimensions) {
    const std::optional<isl::pw_aff>& extent = result.extents.emplace_back(
        dimension.extent ? valueWithProducts(offsets.polynomialOf(*dimension.extent), scope)
                         : std::nullopt);
    for (const auto [position, subscript] : llvm::enumerate(dimension.subscripts)) {
      result.values[position].push_back(subscript ? offsets.valueOf(*subscript) : std::nullopt);
      // An access to any element of an empty row would pass for no access.
      if (extent && !subscript)
        broken = broken.unite(overParameters(offsets.domain(static_cast<int>(position)))
                                  .intersect(extent->le_set(constant(0))));
    }
  }
  const bool apart =
      llvm::any_of(result.extents, [](const auto& extent) { return extent.has_value(); });
  if (!scope.avoid(broken.coalesce(), runs,
                   apart ? fmt::format("the rows of {} do not overlap", array.label)
                         : fmt::format("the strides of {} are not negative", array.label)))
    return std::nullopt;
  result.offset = offsetCode(shape, array.firstDimension, offsets, runs, scope);
  return result;
}

} // namespace

std::optional<Unflattened> unflatten(const std::vector<Subscript>& subscripts,
                                     const FlatArray& array, Scope& scope,
                                     RowAssumptions& assumed) {
  isl::set sizes = always();
  std::vector<Subscript> usual = subscripts;
  for (Subscript& subscript : usual)
    for (Term& term : subscript.value)
      if (!term.strides.empty())
        term = forLargeSizes({term}, sizes).front();
      else if (!term.factor.isa_aff() && !hasUnknowns({term}) &&
               !scope.assumed().is_disjoint(subscript.where))
        term.factor = *affineValue(simplified({term}, scope.assumed().intersect(subscript.where)));
  try {
    Offsets offsets(usual);
    RowAssumptions withShape = assumed;
    const std::optional<Shape> shape = findShape(offsets, array.written, scope, withShape);
    std::optional<Unflattened> result =
        shape ? adopt(*shape, sizes, array, offsets, scope) : std::nullopt;
    if (result)
      assumed = withShape;
    return result;
  } catch (const Unsupported&) {
    return std::nullopt;
  }
}

} // namespace espalier::c
