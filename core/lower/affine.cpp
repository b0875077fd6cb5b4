#include "core/lower/affine.h"

#include "core/model/check.h"
#include "core/model/isl_tools.h"

#include <isl/set.h>

#include <cmath>

namespace espalier {
namespace {

using Op = Affine::Op;

Affine asSum(const Affine& expr) {
  return expr.op == Op::Sum ? expr : Affine{.operands = {expr}, .factors = {1}};
}

bool isExtreme(const Affine& expr) {
  return expr.op == Op::Min || expr.op == Op::Max;
}

/// A lone min or max takes the factor and constant inside: -max(a, b) + 1 is min(1 - a, 1 - b).
Affine tidied(const Affine& sum) {
  if (sum.operands.size() != 1)
    return sum;
  Affine only = sum.operands.front();
  if (sum.factors.front() == 1 && sum.constant == 0)
    return only;
  if (!isExtreme(only))
    return sum;
  for (Affine& operand : only.operands)
    operand = sum.factors.front() * operand + Affine::number(sum.constant);
  if (sum.factors.front() < 0)
    only.op = only.op == Op::Min ? Op::Max : Op::Min;
  return only;
}

/// The constant bounds that `known` sets to a parameter, within `range`.
Range narrowed(Range range, const isl::set& known, const std::string& name) {
  const int position = isl_set_find_dim_by_name(known.get(), isl_dim_param, name.c_str());
  if (position < 0 || isUniverse(known))
    return range;
  const isl::set values = isl::manage(isl_set_move_dims(
      isl_set_from_params(known.copy()), isl_dim_set, 0, isl_dim_param, position, 1));
  if (const isl::val least = leastOf(values, 0); least.is_int())
    range.least = std::max<long double>(range.least, isl_val_get_d(least.get()));
  if (const isl::val most = greatestOf(values, 0); most.is_int())
    range.most = std::min<long double>(range.most, isl_val_get_d(most.get()));
  return range;
}

void addConjuncts(const Affine& condition, std::vector<Expr>& to) {
  if (condition.op == Op::And)
    for (const Affine& operand : condition.operands)
      addConjuncts(operand, to);
  else if (condition.op != Op::AtLeastZero || condition.operands.front().range().least < 0)
    to.push_back(toExpr(condition));
}

} // namespace

Range Range::of(const Type& integer) {
  if (integer.kind == Type::Kind::Bool)
    return {0, 1};
  const bool isSigned = integer.kind == Type::Kind::Signed;
  const long double count = std::ldexp(1.0L, static_cast<int>(integer.bits) - (isSigned ? 1 : 0));
  return {isSigned ? -count : 0, count - 1};
}

Type Range::narrowestType() const {
  for (const Type& type : {intType(), longType()})
    if (const Range room = of(type); least >= room.least && most <= room.most)
      return type;
  return Type::integer(128);
}

bool Affine::mentions(const std::set<std::string>& variables) const {
  return (leaf && std::ranges::any_of(
                      variables,
                      [&](const std::string& name) { return espalier::mentions(*leaf, name); })) ||
         std::ranges::any_of(operands,
                             [&](const Affine& operand) { return operand.mentions(variables); });
}

Range Affine::range() const {
  std::vector<Range> parts;
  for (const Affine& operand : operands)
    parts.push_back(operand.range());
  const auto least = [&] { return std::ranges::minmax(parts, {}, &Range::least); };
  const auto most = [&] { return std::ranges::minmax(parts, {}, &Range::most); };
  const auto number = static_cast<long double>(constant);
  switch (op) {
  case Op::Leaf:
    return values;
  case Op::Sum: {
    Range sum{number, number};
    for (std::size_t i = 0; i < parts.size(); ++i) {
      sum.least += factors[i] * (factors[i] > 0 ? parts[i].least : parts[i].most);
      sum.most += factors[i] * (factors[i] > 0 ? parts[i].most : parts[i].least);
    }
    return sum;
  }
  case Op::Min:
    return {least().min.least, most().min.most};
  case Op::Max:
    return {least().max.least, most().max.most};
  case Op::FloorDiv:
  case Op::Div:
    return {std::floor(parts[0].least / number), std::ceil(parts[0].most / number)};
  case Op::Mod:
    return {parts[0].least < 0 ? 1 - number : 0, number - 1};
  case Op::Select:
    return {std::min(parts[1].least, parts[2].least), std::max(parts[1].most, parts[2].most)};
  default:
    return {0, 1};
  }
}

Affine operator+(const Affine& left, const Affine& right) {
  Affine sum = asSum(left);
  const Affine added = asSum(right);
  sum.constant += added.constant;
  for (std::size_t i = 0; i < added.operands.size(); ++i) {
    const auto at = std::ranges::find(sum.operands, added.operands[i]) - sum.operands.begin();
    if (at == std::ssize(sum.operands)) {
      sum.operands.push_back(added.operands[i]);
      sum.factors.push_back(added.factors[i]);
    } else if (sum.factors[at] + added.factors[i] != 0) {
      sum.factors[at] += added.factors[i];
    } else {
      sum.operands.erase(sum.operands.begin() + at);
      sum.factors.erase(sum.factors.begin() + at);
    }
  }
  return tidied(sum);
}

Affine operator*(long factor, const Affine& value) {
  if (factor == 0)
    return Affine::number(0);
  Affine sum = asSum(value);
  sum.constant *= factor;
  for (long& own : sum.factors)
    own *= factor;
  return tidied(sum);
}

Affine operator-(const Affine& left, const Affine& right) {
  return left + -1 * right;
}

Affine lessOrEqual(const Affine& left, const Affine& right) {
  return {.op = Op::AtLeastZero, .operands = {right - left}};
}

Affine fromIsl(const isl::ast_expr& expr, const Meanings& meanings) {
  if (expr.isa<isl::ast_expr_int>())
    return Affine::number(toLong(expr.as<isl::ast_expr_int>().val()));
  if (expr.isa<isl::ast_expr_id>()) {
    const std::string name = expr.as<isl::ast_expr_id>().id().name();
    const auto known = meanings.find(name);
    return known != meanings.end()
               ? known->second
               : Affine::of(build::variable(name, intType()), Range::of(intType()));
  }
  const auto operation = expr.as<isl::ast_expr_op>();
  std::vector<Affine> args;
  for (int i = 0; i < static_cast<int>(operation.n_arg()); ++i)
    args.push_back(fromIsl(operation.arg(i), meanings));
  const auto divided = [&](Op op) {
    return Affine{.op = op, .operands = {args[0]}, .constant = args[1].constant};
  };
  switch (isl_ast_expr_op_get_type(expr.get())) {
  case isl_ast_expr_op_and:
  case isl_ast_expr_op_and_then:
    return {Op::And, args};
  case isl_ast_expr_op_or:
  case isl_ast_expr_op_or_else:
    return {Op::Or, args};
  case isl_ast_expr_op_max:
    return {Op::Max, args};
  case isl_ast_expr_op_min:
    return {Op::Min, args};
  case isl_ast_expr_op_minus:
    return -1 * args[0];
  case isl_ast_expr_op_add:
    return args[0] + args[1];
  case isl_ast_expr_op_sub:
    return args[0] - args[1];
  case isl_ast_expr_op_mul:
    return args[0].isNumber() ? args[0].constant * args[1] : args[1].constant * args[0];
  case isl_ast_expr_op_fdiv_q:
    return divided(Op::FloorDiv);
  case isl_ast_expr_op_div:
  case isl_ast_expr_op_pdiv_q:
    return divided(Op::Div);
  case isl_ast_expr_op_pdiv_r:
  case isl_ast_expr_op_zdiv_r:
    return divided(Op::Mod);
  case isl_ast_expr_op_cond:
  case isl_ast_expr_op_select:
    return {Op::Select, args};
  case isl_ast_expr_op_eq:
    return {Op::Zero, {args[0] - args[1]}};
  case isl_ast_expr_op_le:
    return lessOrEqual(args[0], args[1]);
  case isl_ast_expr_op_lt:
    return lessOrEqual(args[0] + Affine::number(1), args[1]);
  case isl_ast_expr_op_ge:
    return lessOrEqual(args[1], args[0]);
  case isl_ast_expr_op_gt:
    return lessOrEqual(args[1] + Affine::number(1), args[0]);
  default:
    throw InternalError("isl made an expression that has no meaning in C: " + expr.to_C_str());
  }
}

ParameterValues::ParameterValues(const Program& program, isl::set known, bool moderate)
    : known_(known) {
  for (const Parameter& parameter : program.region->parameters) {
    const Type& type = parameter.code.type;
    Range range = Range::of(type);
    if (moderate)
      range = {std::max<long double>(range.least, -largestModerate),
               std::min<long double>(range.most, largestModerate)};
    // isl's expressions take integers to be signed.
    const bool wraps = type.kind == Type::Kind::Unsigned && type.bits >= intType().bits;
    meanings_[parameter.name] =
        Affine::of(wraps ? build::cast(range.narrowestType(), parameter.code) : parameter.code,
                   narrowed(range, known, parameter.name));
  }
}

Affine ParameterValues::value(const isl::pw_aff& function) const {
  const isl::set known = known_.intersect(function.domain().params().space().universe_set());
  return fromIsl(
      isl::ast_build::from_context(known).expr_from(function.gist_params(known).coalesce()),
      meanings_);
}

std::vector<Expr> ParameterValues::conditions(const isl::set& values) const {
  const isl::set known = known_.intersect(values.params().space().universe_set());
  std::vector<Expr> all;
  if (!known.is_subset(values.params()))
    addConjuncts(fromIsl(isl::ast_build::from_context(known).expr_from(
                             known.space().universe_set().intersect(values.params())),
                         meanings_),
                 all);
  return all;
}

} // namespace espalier
