#include "core/model/expr.h"

#include <climits>

namespace espalier::build {
namespace {

using Kind = Expr::Kind;

Type promoted(const Type& type) {
  const bool narrow = type.kind == Type::Kind::Bool || (type.isInteger() && type.bits < 32);
  return narrow ? intType() : type.unqualified();
}

bool ranksBelow(const Type& left, const Type& right) {
  const auto rank = [](const Type& type) {
    return std::tuple(type.isFloating(), type.bits, type.kind == Type::Kind::Unsigned);
  };
  return rank(promoted(left)) < rank(promoted(right));
}

/// The type that C's usual arithmetic conversions give two numbers.
Type commonType(const Type& left, const Type& right) {
  if (left.kind == Type::Kind::Complex || right.kind == Type::Kind::Complex) {
    const auto real = [](const Type& type) {
      return type.kind == Type::Kind::Complex
                 ? Type::named(type.name.substr(type.name.find(' ') + 1)).value_or(type)
                 : type;
    };
    const Type wider = ranksBelow(real(left), real(right)) ? real(right) : real(left);
    return Type::named("_Complex " + wider.name)
        .value_or(left.kind == Type::Kind::Complex ? left : right)
        .unqualified();
  }
  return promoted(ranksBelow(left, right) ? right : left);
}

} // namespace

Expr integer(long value) {
  return integer(value, value > INT_MIN && value <= INT_MAX ? intType() : longType());
}

Expr integer(long value, const Type& type) {
  return {.type = type, .value = value};
}

Expr literal(const std::string& text, const Type& type) {
  return {.kind = Kind::Literal, .type = type, .text = text};
}

Expr variable(const std::string& name, const Type& type) {
  return {.kind = Kind::Variable, .type = type, .text = name};
}

Expr subscript(int position) {
  return {.kind = Kind::Subscript, .type = longType(), .value = position};
}

Expr index(const Expr& base, const Expr& position) {
  return {.kind = Kind::Index, .type = base.type.target(), .operands = {base, position}};
}

Expr member(const Expr& object, const std::string& field, const Type& type) {
  const bool arrow = object.type.isPointer() || object.type.isArray();
  return {.kind = Kind::Member,
          .type = type,
          .operands = {arrow ? unary(Operator::Dereference, object) : object},
          .text = field};
}

Expr unary(Operator op, const Expr& operand) {
  switch (op) {
  case Operator::Dereference:
    return operand.is(Operator::AddressOf)
               ? operand[0]
               : Expr{Kind::Unary, operand.type.target(), op, {operand}};
  case Operator::AddressOf:
    return operand.is(Operator::Dereference) && operand[0].type.isPointer()
               ? operand[0]
               : Expr{Kind::Unary, Type::pointerTo(operand.type), op, {operand}};
  case Operator::Not:
    return {Kind::Unary, intType(), op, {operand}};
  case Operator::Negate:
  case Operator::Plus:
  case Operator::Complement:
    return {Kind::Unary, promoted(operand.type), op, {conversion(promoted(operand.type), operand)}};
  default:
    return {Kind::Unary, operand.type.unqualified(), op, {operand}};
  }
}

Expr binary(const Expr& left, Operator op, const Expr& right) {
  const bool truth = op >= Operator::Less && op <= Operator::Or;
  if (op == Operator::Comma)
    return {Kind::Binary, right.type, op, {left, right}};
  if (op == Operator::And || op == Operator::Or || !left.type.isNumber() || !right.type.isNumber())
    return {Kind::Binary,
            truth ? intType() : (left.type.isNumber() ? right : left).type.decayed(),
            op,
            {left, right}};
  const bool shift = op == Operator::ShiftLeft || op == Operator::ShiftRight;
  const Type common = shift ? promoted(left.type) : commonType(left.type, right.type);
  return {Kind::Binary,
          truth ? intType() : common,
          op,
          {conversion(common, left), shift ? right : conversion(common, right)}};
}

Expr assign(const Expr& target, const Expr& value, Operator op) {
  const Expr stored =
      op == Operator::None ? conversion(target.type, value) : binary(target, op, value)[1];
  return {Kind::Assign, target.type.unqualified(), op, {target, stored}};
}

Expr cast(const Type& type, const Expr& operand) {
  return {.kind = Kind::Cast, .type = type.unqualified(), .operands = {operand}};
}

Expr conversion(const Type& type, const Expr& operand) {
  if (!type.isNumber() || !operand.type.isNumber() || type.name == operand.type.name)
    return operand;
  return {.kind = Kind::Conversion, .type = type.unqualified(), .operands = {operand}};
}

Expr spelledConversion(const Type& type, const Expr& operand) {
  if (!type.isNumber() || operand.bare().type.name == type.name)
    return operand;
  return cast(type, operand.kind == Kind::Conversion ? operand[0] : operand);
}

Expr select(const Expr& condition, const Expr& yes, const Expr& no) {
  const Type type = yes.type.isNumber() && no.type.isNumber() ? commonType(yes.type, no.type)
                                                              : yes.type.decayed();
  return {.kind = Kind::Select,
          .type = type,
          .operands = {condition, conversion(type, yes), conversion(type, no)}};
}

Expr call(const std::string& function, const std::vector<Expr>& arguments, const Type& type) {
  return {.kind = Kind::Call, .type = type, .operands = arguments, .text = function};
}

Expr block(const std::vector<Expr>& statements) {
  return {.kind = Kind::Block, .operands = statements};
}

} // namespace espalier::build
