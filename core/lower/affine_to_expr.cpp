// Chooses the C types in which generated integer expressions are computed.

#include "core/lower/affine.h"

#include "core/lower/helpers.h"

namespace espalier {
namespace {

using Op = Affine::Op;

struct Bounded {
  Expr expr;
  Range range;
};

Bounded number(long value) {
  return {build::integer(value),
          {static_cast<long double>(value), static_cast<long double>(value)}};
}

/// The operation, in a type that holds `range`. A suffix widens a number, and a cast all else.
Bounded compute(Bounded left, Operator op, Bounded right, const Range& range) {
  const Type needed = range.narrowestType();
  if (needed.bits > std::max({left.expr.type.bits, right.expr.type.bits, intType().bits})) {
    Expr& operand = right.expr.kind == Expr::Kind::Integer ? right.expr : left.expr;
    operand = operand.kind == Expr::Kind::Integer && needed == longType()
                  ? build::integer(operand.value, needed)
                  : build::cast(needed, operand);
  }
  return {build::binary(left.expr, op, right.expr), range};
}

Bounded product(long factor, const Affine& value) {
  Bounded operand{toExpr(value), value.range()};
  const Range range =
      Affine{.operands = {Affine::of(operand.expr, operand.range)}, .factors = {factor}}.range();
  if (factor == 1)
    return operand;
  if (factor != -1)
    return compute(number(factor), Operator::Multiply, operand, range);
  const Type needed = range.narrowestType();
  return {build::unary(Operator::Negate, needed.bits > std::max(operand.expr.type.bits, 32L)
                                             ? build::cast(needed, operand.expr)
                                             : operand.expr),
          range};
}

Bounded add(const Bounded& left, const Bounded& right, bool subtract) {
  const Range& a = left.range;
  const Range& b = right.range;
  return subtract ? compute(left, Operator::Subtract, right, {a.least - b.most, a.most - b.least})
                  : compute(left, Operator::Add, right, {a.least + b.least, a.most + b.most});
}

/// What is added comes before what is subtracted.
Expr sum(const Affine& value) {
  std::vector<std::size_t> order;
  for (const bool positive : {true, false})
    for (std::size_t i = 0; i < value.operands.size(); ++i)
      if ((value.factors[i] > 0) == positive)
        order.push_back(i);
  const bool constantFirst =
      order.empty() || (value.factors[order.front()] < 0 && value.constant > 0);
  std::optional<Bounded> total;
  if (constantFirst)
    total = number(value.constant);
  for (const std::size_t i : order) {
    const long factor = value.factors[i];
    total = total ? add(*total, product(std::abs(factor), value.operands[i]), factor < 0)
                  : product(factor, value.operands[i]);
  }
  if (!constantFirst && value.constant != 0)
    total = add(*total, number(std::abs(value.constant)), value.constant < 0);
  return total->expr;
}

/// Puts each term on the side where it is positive.
Expr comparison(const Affine& test) {
  const Affine& tested = test.operands.front();
  const Affine difference =
      tested.op == Op::Sum ? tested : Affine{.operands = {tested}, .factors = {1}};
  Affine gains;
  Affine losses;
  for (std::size_t i = 0; i < difference.operands.size(); ++i) {
    Affine& side = difference.factors[i] > 0 ? gains : losses;
    side = side + std::abs(difference.factors[i]) * difference.operands[i];
  }
  const bool equal = test.op == Op::Zero;
  const auto compare = [&](const Affine& left, Operator op, const Affine& right) {
    return build::binary(toExpr(left), equal ? Operator::Equal : op, toExpr(right));
  };
  const Affine constant = Affine::number(difference.constant);
  if (gains.isNumber())
    return compare(losses, Operator::LessEqual, constant);
  if (losses.isNumber() || equal)
    return compare(gains, Operator::GreaterEqual, losses - constant);
  return difference.constant < 0
             ? compare(losses, Operator::Less, gains + constant + Affine::number(1))
             : compare(losses, Operator::LessEqual, gains + constant);
}

/// Macros repeat their arguments, so a balanced tree expands to far less than a chain.
Expr extreme(const Affine& value) {
  const auto half = [&](auto begin, auto end) {
    return toExpr(end - begin == 1 ? *begin : Affine{value.op, {begin, end}});
  };
  const auto middle = value.operands.begin() + std::ssize(value.operands) / 2;
  const Expr left = half(value.operands.begin(), middle);
  const Expr right = half(middle, value.operands.end());
  return build::call(value.op == Op::Min ? helper::min : helper::max, {left, right},
                     build::binary(left, Operator::Add, right).type);
}

} // namespace

Expr toExpr(const Affine& value) {
  const auto part = [&](int position) { return toExpr(value.operands.at(position)); };
  const Expr divisor = build::integer(value.constant);
  switch (value.op) {
  case Op::Leaf:
    return *value.leaf;
  case Op::Sum:
    return sum(value);
  case Op::Min:
  case Op::Max:
    return extreme(value);
  case Op::FloorDiv:
  case Op::Div: {
    const Expr quotient = build::binary(part(0), Operator::Divide, divisor);
    return value.op == Op::Div || value.operands.front().range().least >= 0
               ? quotient
               : build::call(helper::floorDivide, {part(0), divisor}, quotient.type);
  }
  case Op::Mod:
    return build::binary(part(0), Operator::Remainder, divisor);
  case Op::Select:
    return build::select(part(0), part(1), part(2));
  case Op::And:
  case Op::Or:
    return build::binary(part(0), value.op == Op::And ? Operator::And : Operator::Or, part(1));
  default:
    return comparison(value);
  }
}

} // namespace espalier
