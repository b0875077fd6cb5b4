#include "core/lower/vector_conversions.h"

#include "core/lower/lanes.h"
#include "core/lower/vector_helpers.h"

namespace espalier {

Expr nameOf(const Type& vector) {
  return build::literal(vector.name, vector);
}

bool convertsIntegers(const Expr& node) {
  return (node.kind == Expr::Kind::Cast || node.kind == Expr::Kind::Conversion) &&
         node.type.isInteger() && node[0].type.isInteger();
}

Expr inNarrowestType(Expr test) {
  const auto widens = [](const Expr& side) {
    return convertsIntegers(side.meaning()) && side.type.holds(side.meaning()[0].type);
  };
  if (widens(test[0]) && widens(test[1]) && fitsLanes(test[0].meaning()[0].type) &&
      test[0].meaning()[0].type.name == test[1].meaning()[0].type.name)
    test.operands = {test[0].meaning()[0], test[1].meaning()[0]};
  return test;
}

// gcc converts lane by lane unless the width at most doubles or halves, so this takes steps.
Expr converted(const Expr& value, const Type& wanted) {
  const Type& from = value.type.target();
  const Type& to = wanted.target();
  if (from.name == to.name)
    return value;
  const long width = wanted.bits / to.bits;
  if (value.is(Operator::Dereference) && from.bits < intType().bits && to.bits > from.bits) {
    const Type wide =
        to.isInteger() && to.bits <= intType().bits ? wanted : Type::vectorOf(intType(), width);
    const Type half =
        Type::vectorOf(Type::integer(2 * from.bits, from.kind == Type::Kind::Signed), width);
    return converted(build::call(helper::widen, {nameOf(wide), nameOf(half), value}, wide), wanted);
  }
  if (value.is(Operator::Dereference) && from.name == "float" && to.name == "double")
    return build::call(helper::toDouble, {nameOf(wanted), value}, wanted);
  Type step = to;
  if (from.isFloating() && to.isInteger() && to.bits < intType().bits)
    step = intType();
  else if (from.isInteger() && from.bits < intType().bits && to.isFloating())
    step = Type::integer(2 * from.bits,
                         2 * from.bits == intType().bits || from.kind == Type::Kind::Signed);
  else if (from.isInteger() && to.isInteger() && to.bits > 2 * from.bits)
    step = Type::integer(2 * from.bits, from.kind == Type::Kind::Signed);
  else if (from.isInteger() && to.isInteger() && 2 * to.bits < from.bits)
    step = Type::integer(from.bits / 2, from.kind == Type::Kind::Signed);
  const Type type = Type::vectorOf(step, width);
  return converted(build::call("__builtin_convertvector", {value, nameOf(type)}, type), wanted);
}

} // namespace espalier
