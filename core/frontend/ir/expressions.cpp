#include "core/frontend/ir/expressions.h"

#include <climits>

namespace espalier::ir {
namespace {

/// A value that is used many times over would otherwise grow without bound.
constexpr int mostNodes = 20000;

int sizeOf(const Expr& value) {
  int nodes = 1;
  for (const Expr& operand : value.operands)
    nodes += sizeOf(operand);
  return nodes;
}

/// The product of a monomial's symbols and `coefficient`.
Expr productOf(int64_t coefficient, const Polynomial::Monomial& monomial,
               const std::function<Expr(int)>& symbol) {
  constexpr int64_t largestIntFactor = 1 << 15;
  if (monomial.empty())
    return build::integer(coefficient);
  // The IR multiplies in 64 bits, where a product of ints could overflow.
  Expr product = symbol(monomial.front());
  if (monomial.size() > 1)
    product = converted(product, longType());
  if (coefficient == -1)
    product = build::unary(Operator::Negate, product);
  else if (coefficient != 1)
    product = build::binary(build::integer(coefficient, std::abs(coefficient) > largestIntFactor
                                                            ? longType()
                                                            : intType()),
                            Operator::Multiply, product);
  for (const int factor : drop_begin(monomial))
    product = build::binary(product, Operator::Multiply, symbol(factor));
  return product;
}

} // namespace

Expr integerLiteral(const APInt& value, const Type& type) {
  const bool isSigned = type.kind == Type::Kind::Signed && value.getBitWidth() > 1;
  if (!type.isInteger() || (isSigned ? value.getSignificantBits() : value.getActiveBits()) > 64)
    throw Unliftable();
  const long bits = isSigned ? value.getSExtValue() : static_cast<long>(value.getZExtValue());
  return type.bits > 64 ? build::cast(type, build::integer(bits, Type::integer(64, isSigned)))
                        : build::integer(bits, type);
}

Expr floatLiteral(const APFloat& value, const Type& type) {
  const std::string suffix = type.bits == 32 ? "f" : type.bits == 64 ? "" : "l";
  const APFloat size = abs(value);
  std::string text;
  if (size.isNaN() && !size.bitwiseIsEqual(APFloat::getQNaN(size.getSemantics())))
    throw Unliftable();
  if (!size.isFinite()) {
    text = size.isNaN() ? "__builtin_nan" + suffix + "(\"\")" : "__builtin_inf" + suffix + "()";
  } else if (type.bits > 64) {
    std::array<char, 64> digits{};
    size.convertToHexString(digits.data(), 0, false, APFloat::rmNearestTiesToEven);
    text = digits.data() + std::string("L");
  } else {
    text = type.bits == 32 ? fmt::format("{}", size.convertToFloat())
                           : fmt::format("{}", size.convertToDouble());
    text += (text.find_first_of(".e") == std::string::npos ? ".0" : "") + suffix;
  }
  const Expr literal = build::literal(text, type);
  return value.isNegative() ? build::unary(Operator::Negate, literal) : literal;
}

std::optional<APInt> constantOf(const Expr& value) {
  if (value.kind != Expr::Kind::Integer)
    return {};
  return APInt(64, value.value, true).trunc(value.type.bits);
}

Expr withoutSuffix(const Expr& value) {
  const long least = value.type.kind == Type::Kind::Signed ? -INT_MAX : 0;
  return value.kind == Expr::Kind::Integer && value.value >= least && value.value <= INT_MAX
             ? build::integer(value.value)
             : value;
}

Expr converted(const Expr& value, const Type& type) {
  if (!type.isNumber() || !value.type.isNumber())
    throw Unliftable();
  if (value.type == type)
    return value;
  if (!type.isInteger() || !value.type.isInteger())
    return build::cast(type, value);
  if (const std::optional<APInt> constant = constantOf(value))
    return integerLiteral(value.type.kind == Type::Kind::Signed ? constant->sextOrTrunc(type.bits)
                                                                : constant->zextOrTrunc(type.bits),
                          type);
  // C promotes what is narrower than an int by itself.
  if (type.kind == Type::Kind::Signed && value.type.bits < type.bits && type.bits <= 32)
    return build::conversion(type, value);
  // Of two casts between integers in a row, the first does nothing unless it is the narrower.
  if (value.kind == Expr::Kind::Cast && value[0].type.isInteger() && type.bits <= value.type.bits)
    return converted(value[0], type);
  return build::cast(type, value);
}

Expr withSign(const Expr& value, bool isSigned) {
  return converted(value, Type::integer(value.type.bits, isSigned));
}

Expr asSigned(const Expr& value, const llvm::Type* type) {
  return type->isIntegerTy(1) ? build::unary(Operator::Negate, value) : withSign(value, true);
}

Expr binary(const Expr& left, Operator op, const Expr& right) {
  if (sizeOf(left) + sizeOf(right) > mostNodes)
    throw Unliftable();
  const bool keepsSuffix =
      op == Operator::ShiftLeft || op == Operator::ShiftRight || constantOf(right);
  const Expr result =
      build::binary(keepsSuffix ? left : withoutSuffix(left), op, withoutSuffix(right));
  return op >= Operator::Less ? result : build::conversion(left.type, result);
}

Expr choice(const Expr& condition, const Expr& yes, const Expr& no) {
  const Type type = constantOf(yes) ? no.type : yes.type;
  const Expr first = converted(yes, type);
  return build::conversion(type,
                           build::select(condition, constantOf(no) ? first : withoutSuffix(first),
                                         withoutSuffix(converted(no, type))));
}

Expr sumOf(const Polynomial& value, const std::function<Expr(int)>& symbol) {
  std::vector<std::pair<Polynomial::Monomial, int64_t>> terms(value.terms().begin(),
                                                              value.terms().end());
  if (terms.empty())
    return build::integer(0);
  std::ranges::sort(terms, {}, [](const auto& term) {
    return std::tuple(term.first.empty(), term.second < 0, -std::ssize(term.first),
                      -std::abs(term.second), term.first);
  });
  if (terms.front().second < 0 && terms.back().second > 0)
    std::rotate(terms.begin(), terms.end() - 1, terms.end());
  Expr sum = productOf(terms.front().second, terms.front().first, symbol);
  for (const auto& [monomial, coefficient] : drop_begin(terms))
    sum = build::binary(sum, coefficient < 0 ? Operator::Subtract : Operator::Add,
                        productOf(std::abs(coefficient), monomial, symbol));
  return sum;
}

} // namespace espalier::ir
