#include "core/frontend/ir/c_expression.h"

namespace espalier::ir {
namespace {

/// A value that is used many times over would otherwise grow without bound.
constexpr size_t longestText = 100000;

std::string within(const Expression& value, Precedence needed) {
  if (value.text.size() > longestText)
    throw Unliftable();
  return value.precedence < needed ? "(" + value.text + ")" : value.text;
}

Precedence precedenceOf(const std::string& operation) {
  static const std::map<std::string, Precedence> table = {
      {"||", Precedence::Or},     {"&&", Precedence::And},    {"&", Precedence::Bits},
      {"|", Precedence::Bits},    {"^", Precedence::Bits},    {"<<", Precedence::Shift},
      {">>", Precedence::Shift},  {"+", Precedence::Sum},     {"-", Precedence::Sum},
      {"*", Precedence::Product}, {"/", Precedence::Product}, {"%", Precedence::Product}};
  const auto found = table.find(operation);
  return found == table.end() ? Precedence::Comparison : found->second;
}

/// What an operand must bind like to go without parentheses, as compilers' warnings ask.
Precedence operandPrecedence(Precedence of) {
  switch (of) {
  case Precedence::Or:
  case Precedence::And:
    return Precedence::Comparison;
  case Precedence::Comparison:
    return Precedence::Sum;
  case Precedence::Sum:
    return Precedence::Product;
  default:
    return Precedence::Unary;
  }
}

std::string suffixOf(CType type) {
  if (type.bits < 32)
    return "";
  return std::string(type.kind == CType::Kind::Unsigned ? "u" : "") + (type.bits > 32 ? "L" : "");
}

/// For where no other operand gives a literal its type.
Expression standingAlone(Expression value) {
  if (value.literal && value.type.bits > 64)
    return {fmt::format("({}){}", value.type.name(), value.text), Precedence::Unary, value.type};
  if (value.literal && isDigit(value.text.back()))
    value.text += suffixOf(value.type);
  return value;
}

void readAlso(Expression& result, const Expression& operand) {
  result.reads.insert(operand.reads.begin(), operand.reads.end());
}

} // namespace

Expression integerLiteral(const APInt& value, CType type) {
  const bool isSigned = type.kind == CType::Kind::Signed;
  if (!type.isInteger() || (isSigned ? value.getSignificantBits() : value.getActiveBits()) > 64)
    throw Unliftable();
  Expression result{.text = toString(value, 10, isSigned), .type = type, .literal = value};
  if (isSigned && type.bits >= 32 && value.isMinSignedValue())
    result.text = fmt::format("({}{} - 1)", toString(value + 1, 10, true), suffixOf(type));
  else if ((isSigned ? value.getSignificantBits() : value.getActiveBits() + 1) > 32)
    result.text += suffixOf(type);
  if (result.text.front() == '-')
    result.precedence = Precedence::Unary;
  return result;
}

Expression floatLiteral(const APFloat& value, CType type) {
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
  return value.isNegative() ? unary("-", {.text = text, .type = type})
                            : Expression{.text = text, .type = type};
}

Expression converted(const Expression& value, CType type) {
  if (!type.isNumber() || !value.type.isNumber())
    throw Unliftable();
  if (value.type == type)
    return value;
  const bool fromSigned = value.type.kind == CType::Kind::Signed;
  if (value.literal && type.isInteger())
    return integerLiteral(fromSigned ? value.literal->sextOrTrunc(type.bits)
                                     : value.literal->zextOrTrunc(type.bits),
                          type);
  if (type.bits == 1)
    return binary(value, "&", integerLiteral(APInt(value.type.bits, 1), value.type), type);
  // C promotes what is narrower than an int by itself.
  const bool promoted = value.type.isInteger() && type.kind == CType::Kind::Signed &&
                        value.type.bits < type.bits && type.bits <= 32;
  if (promoted)
    return {value.text, value.precedence, type, value.reads};
  // Of two casts between integers in a row, the first does nothing unless it is the narrower.
  const std::string firstCast = "(" + value.type.name() + ")";
  const bool recast = type.isInteger() && type.bits <= value.type.bits && value.operation == "cast";
  const bool ofIntegers = type.isInteger() && value.type.isInteger();
  return {
      fmt::format("({}){}", type.name(),
                  recast ? value.text.substr(firstCast.size()) : within(value, Precedence::Unary)),
      Precedence::Unary,
      type,
      value.reads,
      {},
      ofIntegers ? "cast" : ""};
}

Expression withSign(const Expression& value, bool isSigned) {
  if (value.type.bits != 1)
    return converted(value, value.type.withSign(isSigned));
  // A truth value with a sign is 0 or -1.
  return isSigned ? unary("-", converted(value, {CType::Kind::Signed, 8})) : value;
}

Expression unary(const std::string& operation, const Expression& operand) {
  const Precedence needed = operand.text.starts_with("-") ? Precedence::Primary : Precedence::Unary;
  return {operation + within(standingAlone(operand), needed), Precedence::Unary, operand.type,
          operand.reads};
}

Expression binary(const Expression& left, const std::string& operation, const Expression& right,
                  CType type) {
  const Precedence precedence = precedenceOf(operation);
  const Precedence needed = operandPrecedence(precedence);
  const bool chains = left.precedence == precedence && precedence != Precedence::Comparison &&
                      (precedence >= Precedence::Sum || left.operation == operation);
  const Expression first =
      precedence == Precedence::Shift || right.literal ? standingAlone(left) : left;
  Expression result{.text = fmt::format("{} {} {}", within(first, chains ? precedence : needed),
                                        operation, within(right, needed)),
                    .precedence = precedence,
                    .type = type,
                    .reads = left.reads,
                    .operation = operation,
                    .left = left.text,
                    .right = right.text};
  readAlso(result, right);
  return result;
}

Expression choice(const Expression& condition, const Expression& yes, const Expression& no) {
  const CType type = yes.literal ? no.type : yes.type;
  const Expression first = no.literal ? standingAlone(converted(yes, type)) : converted(yes, type);
  Expression result{fmt::format("{} ? {} : {}", within(condition, Precedence::Or),
                                within(first, Precedence::Or), converted(no, type).text),
                    Precedence::Choice, type, condition.reads};
  readAlso(result, yes);
  readAlso(result, no);
  return result;
}

Expression call(const std::string& function, const std::vector<Expression>& arguments, CType type) {
  Expression result{.type = type};
  std::vector<std::string> texts;
  for (const Expression& argument : arguments) {
    texts.push_back(within(argument, Precedence::Choice));
    readAlso(result, argument);
  }
  result.text = fmt::format("{}({})", function, fmt::join(texts, ", "));
  return result;
}

std::string printPolynomial(const Polynomial& value, const std::function<Expression(int)>& symbol) {
  constexpr int64_t largestIntFactor = 1 << 15;
  std::vector<std::pair<Polynomial::Monomial, int64_t>> terms(value.terms().begin(),
                                                              value.terms().end());
  std::ranges::sort(terms, {}, [](const auto& term) {
    return std::tuple(term.first.empty(), term.second < 0, -std::ssize(term.first),
                      -std::abs(term.second), term.first);
  });
  if (terms.size() > 1 && terms.front().second < 0 && terms.back().second > 0)
    std::rotate(terms.begin(), terms.end() - 1, terms.end());
  std::string text;
  for (const auto& [monomial, coefficient] : terms) {
    const int64_t size = std::abs(coefficient);
    std::vector<std::string> factors;
    // The IR multiplies in 64 bits, where a product of ints could overflow.
    if (size != 1 || monomial.empty())
      factors.push_back(
          fmt::format("{}{}", size, size > largestIntFactor && !monomial.empty() ? "L" : ""));
    const bool alone = terms.size() == 1 && coefficient == 1 && monomial.size() == 1;
    const bool product = size != 1 || monomial.size() > 1;
    for (const auto [position, factor] : enumerate(monomial)) {
      const Expression operand = position == 0 && monomial.size() > 1
                                     ? converted(symbol(factor), {CType::Kind::Signed, 64})
                                     : symbol(factor);
      factors.push_back(within(operand, alone     ? Precedence::Choice
                                        : product ? Precedence::Unary
                                                  : Precedence::Product));
    }
    text += text.empty() ? (coefficient < 0 ? "-" : "") : (coefficient < 0 ? " - " : " + ");
    text += join(factors, " * ");
  }
  return text.empty() ? "0" : text;
}

} // namespace espalier::ir
