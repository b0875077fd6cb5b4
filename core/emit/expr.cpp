#include "core/emit/expr.h"

#include "core/model/error.h"
#include "core/model/isl_tools.h"

#include <fmt/format.h>

#include <climits>

namespace espalier {
namespace {

using Op = Expr::Op;

Expr asSum(const Expr& expr) {
  return expr.op == Op::Sum ? expr : Expr{.operands = {expr}, .factors = {1}};
}

// Numbers that could push an int of ordinary size over its limit are written as long.
bool isLarge(long constant) {
  return std::abs(constant) > 1L << 28;
}
bool isLargeFactor(long factor) {
  return std::abs(factor) > 1024;
}

bool isExtreme(const Expr& expr) {
  return expr.op == Op::Min || expr.op == Op::Max;
}

/// A lone min or max takes the factor and constant inside: -max(a, b) + 1 is min(1 - a, 1 - b).
Expr tidied(const Expr& sum) {
  if (sum.operands.size() != 1)
    return sum;
  Expr only = sum.operands.front();
  if (sum.factors.front() == 1 && sum.constant == 0)
    return only;
  if (!isExtreme(only))
    return sum;
  for (Expr& operand : only.operands)
    operand = sum.factors.front() * operand + Expr::number(sum.constant);
  if (sum.factors.front() < 0)
    only.op = only.op == Op::Min ? Op::Max : Op::Min;
  return only;
}

enum Precedence { Choice, Either, Both, Compare, Additive, Multiplicative, Primary };

Precedence precedenceOf(const Expr& expr) {
  switch (expr.op) {
  case Op::Sum:
    if (expr.isNumber())
      return expr.constant < 0 ? Additive : Primary;
    return expr.operands.size() == 1 && expr.constant == 0 && expr.factors.front() > 0
               ? Multiplicative
               : Additive;
  case Op::Div:
  case Op::Mod:
    return Multiplicative;
  case Op::Select:
    return Choice;
  case Op::And:
    return Both;
  case Op::Or:
    return Either;
  case Op::Zero:
  case Op::AtLeastZero:
    return Compare;
  default:
    return Primary;
  }
}

} // namespace

bool Expr::isLong() const {
  const bool large = isNumber() ? std::abs(constant) > INT_MAX : op == Op::Sum && isLarge(constant);
  return longName || large || std::ranges::any_of(factors, isLargeFactor) ||
         std::ranges::any_of(operands, &Expr::isLong);
}

bool Expr::mentions(const std::set<std::string>& names) const {
  return names.contains(name) || std::ranges::any_of(operands, [&](const Expr& operand) {
           return operand.mentions(names);
         });
}

Expr operator+(const Expr& left, const Expr& right) {
  Expr sum = asSum(left);
  const Expr added = asSum(right);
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

Expr operator*(long factor, const Expr& value) {
  if (factor == 0)
    return Expr::number(0);
  Expr sum = asSum(value);
  sum.constant *= factor;
  for (long& own : sum.factors)
    own *= factor;
  return tidied(sum);
}

Expr operator-(const Expr& left, const Expr& right) {
  return left + -1 * right;
}

Expr lessOrEqual(const Expr& left, const Expr& right) {
  return {.op = Op::AtLeastZero, .operands = {right - left}};
}

Meanings parameterMeanings(const Program& program) {
  Meanings meanings;
  for (const Parameter& parameter : program.region->parameters) {
    const std::string& type = parameter.type;
    const bool narrow =
        type.find("char") != std::string::npos || type.find("short") != std::string::npos;
    const bool isUnsigned = !narrow && type.find("unsigned") != std::string::npos;
    const std::string& code = parameter.code.empty() ? parameter.name : parameter.code;
    meanings[parameter.name] = Expr::named(isUnsigned ? "(long)" + code : code,
                                           isUnsigned || type.find("long") != std::string::npos);
  }
  return meanings;
}

Expr fromIsl(const isl::ast_expr& expr, const Meanings& meanings) {
  if (expr.isa<isl::ast_expr_int>())
    return Expr::number(toLong(expr.as<isl::ast_expr_int>().val()));
  if (expr.isa<isl::ast_expr_id>()) {
    const std::string name = expr.as<isl::ast_expr_id>().id().name();
    const auto known = meanings.find(name);
    return known == meanings.end() ? Expr::named(name, false) : known->second;
  }
  const auto operation = expr.as<isl::ast_expr_op>();
  std::vector<Expr> args;
  for (int i = 0; i < static_cast<int>(operation.n_arg()); ++i)
    args.push_back(fromIsl(operation.arg(i), meanings));
  const auto divided = [&](Op op) {
    return Expr{.op = op, .operands = {args[0]}, .constant = args[1].constant};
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
    return lessOrEqual(args[0] + Expr::number(1), args[1]);
  case isl_ast_expr_op_ge:
    return lessOrEqual(args[1], args[0]);
  case isl_ast_expr_op_gt:
    return lessOrEqual(args[1] + Expr::number(1), args[0]);
  default:
    throw Error("isl made an expression that has no meaning in C: " + expr.to_C_str());
  }
}

std::string ExprPrinter::print(const Expr& expr, bool inLong) {
  const auto part = [&](int position, int precedence) {
    return within(expr.operands[position], precedence, inLong);
  };
  switch (expr.op) {
  case Op::Name:
    return expr.name;
  case Op::Sum:
    return sum(expr, inLong);
  case Op::Div:
    return fmt::format("{} / {}", part(0, Multiplicative), expr.constant);
  case Op::Mod:
    return fmt::format("{} % {}", part(0, Multiplicative), expr.constant);
  case Op::Select:
    return fmt::format("{} ? {} : {}", part(0, Either), part(1, Either), part(2, Choice));
  case Op::And:
    return fmt::format("{} && {}", part(0, Both), part(1, Both));
  // Compilers warn of && within || without parentheses.
  case Op::Or:
    return fmt::format("{} || {}", part(0, expr.operands[0].op == Op::Or ? Either : Compare),
                       part(1, Compare));
  case Op::Zero:
  case Op::AtLeastZero:
    return comparison(expr, inLong);
  default:
    return call(expr, inLong);
  }
}

std::string ExprPrinter::operand(const Expr& expr) {
  return within(expr, Primary, false);
}

std::string ExprPrinter::within(const Expr& expr, int precedence, bool inLong) {
  const std::string text = print(expr, inLong);
  return precedenceOf(expr) < precedence ? "(" + text + ")" : text;
}

std::string ExprPrinter::sum(const Expr& expr, bool inLong) {
  std::vector<std::size_t> order;
  for (const bool positive : {true, false})
    for (std::size_t i = 0; i < expr.operands.size(); ++i)
      if ((expr.factors[i] > 0) == positive)
        order.push_back(i);
  const bool constantFirst =
      order.empty() || (expr.factors[order.front()] < 0 && expr.constant > 0);
  const char* suffix = !order.empty() && isLarge(expr.constant) ? "L" : "";
  std::string text = constantFirst ? std::to_string(expr.constant) + suffix : "";
  for (const std::size_t i : order) {
    const Expr& term = expr.operands[i];
    const long size = std::abs(expr.factors[i]);
    const bool widen = inLong && !term.isLong();
    const bool cast = widen && size == 1 && i == order.front() && order.size() > 1 &&
                      !expr.operands[order[1]].isLong();
    const bool leadingMinus = text.empty() && expr.factors[i] < 0;
    text += expr.factors[i] < 0 ? (text.empty() ? "-" : " - ") : (text.empty() ? "" : " + ");
    if (size != 1)
      text += fmt::format("{}{} * ", size, widen || isLargeFactor(size) ? "L" : "");
    text += (cast ? "(long)" : "") +
            within(term, size != 1 || cast || leadingMinus ? Primary : Multiplicative, inLong);
  }
  if (!constantFirst && expr.constant != 0)
    text += fmt::format(" {} {}{}", expr.constant < 0 ? '-' : '+', std::abs(expr.constant), suffix);
  return text;
}

std::string ExprPrinter::comparison(const Expr& expr, bool inLong) {
  const Expr difference = asSum(expr.operands.front());
  Expr gains;
  Expr losses;
  for (std::size_t i = 0; i < difference.operands.size(); ++i) {
    Expr& side = difference.factors[i] > 0 ? gains : losses;
    side = side + std::abs(difference.factors[i]) * difference.operands[i];
  }
  const auto written = [&](const Expr& left, const char* op, const Expr& right) {
    return fmt::format("{} {} {}", within(left, Additive, inLong), op,
                       within(right, Additive, inLong));
  };
  const Expr constant = Expr::number(difference.constant);
  const bool equal = expr.op == Op::Zero;
  if (gains.isNumber())
    return written(losses, equal ? "==" : "<=", constant);
  if (losses.isNumber() || equal)
    return written(gains, equal ? "==" : ">=", losses - constant);
  return difference.constant < 0 ? written(losses, "<", gains + constant + Expr::number(1))
                                 : written(losses, "<=", gains + constant);
}

std::string ExprPrinter::call(const Expr& expr, bool inLong) {
  if (expr.op == Op::FloorDiv) {
    preamble_.insert("#define FLOOR_DIV(n, d) ((n) < 0 ? -(((d) - 1 - (n)) / (d)) : (n) / (d))");
    return fmt::format("FLOOR_DIV({}, {})", print(expr.operands.front(), inLong), expr.constant);
  }
  const char* name = expr.op == Op::Min ? "MIN_OF" : "MAX_OF";
  preamble_.insert(fmt::format("#define {}(a, b) ((a) {} (b) ? (a) : (b))", name,
                               expr.op == Op::Min ? '<' : '>'));
  // Macros repeat their arguments, so a balanced tree expands to far less than a chain.
  const auto half = [&](auto begin, auto end) {
    return print(end - begin == 1 ? *begin : Expr{expr.op, {begin, end}}, inLong);
  };
  const auto middle = expr.operands.begin() + std::ssize(expr.operands) / 2;
  return fmt::format("{}({}, {})", name, half(expr.operands.begin(), middle),
                     half(middle, expr.operands.end()));
}

} // namespace espalier
