#include "core/frontend/c/value_code.h"

#include "core/frontend/c/walks.h"

#include <isl/ast.h>
#include <isl/ast_build.h>

namespace espalier::c {
namespace {

bool isNumber(const Code& code, long value) {
  return code.bare().kind == Code::Kind::Integer && code.bare().value == value;
}

/// `left op right` in long. Steps replace iterators, so a cast is put on the right if it can be.
Code wide(const Code& left, Operator op, const Code& right) {
  if (left.type.bits >= longType().bits || right.type.bits >= longType().bits)
    return build::binary(left, op, right);
  const auto widened = [](const Code& operand) {
    return operand.kind == Code::Kind::Integer ? build::integer(operand.value, longType())
                                               : build::cast(longType(), operand);
  };
  return left.kind == Code::Kind::Integer ? build::binary(widened(left), op, right)
                                          : build::binary(left, op, widened(right));
}

Code plus(const Code& left, const Code& right) {
  if (isNumber(left, 0) || isNumber(right, 0))
    return isNumber(left, 0) ? right : left;
  return wide(left, Operator::Add, right);
}

class Translator {
public:
  Translator(const isl::set& points, Scope& scope)
      : points_(points.is_disjoint(scope.assumed()) ? points
                                                    : points.intersect(scope.assumed()).coalesce()),
        scope_(scope) {}

  const isl::set& points() const { return points_; }

  Code value(const isl::pw_aff& function) const {
    const isl::set context = contextFor(function.domain());
    return translate(
        isl::ast_build::from_context(context).expr_from(function.gist(context).coalesce()));
  }

  Code truth(const isl::set& condition) const {
    const isl::set context = contextFor(condition);
    return translate(isl::ast_build::from_context(context).expr_from(
        isl::set::universe(context.space()).intersect(condition).gist(context)));
  }

private:
  isl::set contextFor(const isl::set& other) const {
    return points_.intersect(isl::set::universe(other.space()));
  }

  /// In a statement, the name of an iterator whose first value is a parameter means the iterator.
  void requireUnhidden(const VarDecl* variable) const {
    if (variable && scope_.tracked(variable) && !scope_.walks().fromEntry.contains(variable))
      throw Refusal{"a subscript depends on the value that " + variable->getNameAsString() +
                        " has before its loop",
                    "Give the loop an iterator of its own.", "subscript"};
  }

  Code leaf(const isl::id& id) const {
    const auto iterator = scope_.walks().iterators.find(id.get());
    if (iterator == scope_.walks().iterators.end())
      requireUnhidden(scope_.parameter(id).key.root);
    const Code code =
        iterator != scope_.walks().iterators.end() ? iterator->second.code : scope_.need(id).code;
    const bool wraps =
        code.type.kind == espalier::Type::Kind::Unsigned && code.type.bits >= intType().bits;
    return wraps ? build::cast(longType(), code) : code;
  }

  Code translate(const isl::ast_expr& expr) const {
    if (isl_ast_expr_get_type(expr.get()) == isl_ast_expr_int)
      return build::integer(isl::manage(isl_ast_expr_get_val(expr.get())).num_si());
    if (isl_ast_expr_get_type(expr.get()) == isl_ast_expr_id)
      return leaf(isl::manage(isl_ast_expr_get_id(expr.get())));
    std::vector<Code> operands;
    for (int at = 0; at < isl_ast_expr_op_get_n_arg(expr.get()); ++at)
      operands.push_back(translate(isl::manage(isl_ast_expr_op_get_arg(expr.get(), at))));
    const isl_ast_expr_op_type op = isl_ast_expr_op_get_type(expr.get());
    if (op == isl_ast_expr_op_minus)
      return build::unary(Operator::Negate, operands[0].type.bits < longType().bits
                                                ? build::cast(longType(), operands[0])
                                                : operands[0]);
    if (op == isl_ast_expr_op_cond || op == isl_ast_expr_op_select)
      return build::select(operands[0], operands[1], operands[2]);
    Code result = operands[0];
    for (const Code& operand : llvm::drop_begin(operands))
      result = operation(op, result, operand);
    return result;
  }

  static Code operation(isl_ast_expr_op_type op, const Code& left, const Code& right) {
    static const std::map<isl_ast_expr_op_type, Operator> plain = {
        {isl_ast_expr_op_and, Operator::And},
        {isl_ast_expr_op_and_then, Operator::And},
        {isl_ast_expr_op_or, Operator::Or},
        {isl_ast_expr_op_or_else, Operator::Or},
        {isl_ast_expr_op_div, Operator::Divide},
        {isl_ast_expr_op_pdiv_q, Operator::Divide},
        {isl_ast_expr_op_pdiv_r, Operator::Remainder},
        {isl_ast_expr_op_zdiv_r, Operator::Remainder},
        {isl_ast_expr_op_eq, Operator::Equal},
        {isl_ast_expr_op_le, Operator::LessEqual},
        {isl_ast_expr_op_lt, Operator::Less},
        {isl_ast_expr_op_ge, Operator::GreaterEqual},
        {isl_ast_expr_op_gt, Operator::Greater}};
    switch (op) {
    case isl_ast_expr_op_add:
      return wide(left, Operator::Add, right);
    case isl_ast_expr_op_sub:
      return wide(left, Operator::Subtract, right);
    case isl_ast_expr_op_mul:
      return wide(left, Operator::Multiply, right);
    case isl_ast_expr_op_min:
      return build::select(build::binary(left, Operator::Less, right), left, right);
    case isl_ast_expr_op_max:
      return build::select(build::binary(left, Operator::Greater, right), left, right);
    case isl_ast_expr_op_fdiv_q:
      return build::binary(
          build::select(build::binary(left, Operator::Less, build::integer(0)),
                        wide(left, Operator::Subtract, build::integer(right.value - 1)), left),
          Operator::Divide, right);
    default:
      return build::binary(left, plain.at(op), right);
    }
  }

  isl::set points_;
  Scope& scope_;
};

/// A place without a root is an integer.
Code codeOf(const Place& place, const isl::set& points, Scope& scope) {
  std::vector<std::optional<Code>> subscripts;
  for (const Step& step : place.steps)
    if (!step.field)
      subscripts.push_back(step.stated || &step == &place.steps.back()
                               ? std::optional(codeOf(*step.subscript, points, scope))
                               : std::nullopt);
  if (!place.root)
    return *subscripts.back();
  const Code object = objectCode(place.key(), subscripts, scope.unit);
  if (object.kind != Code::Kind::Index)
    return build::unary(Operator::AddressOf, object);
  return isNumber(object[1], 0) ? object[0] : build::binary(object[0], Operator::Add, object[1]);
}

} // namespace

Code codeOf(const isl::pw_aff& value, const isl::set& points, Scope& scope) {
  return Translator(points, scope).value(value);
}

Code codeOf(const Polynomial& sum, const isl::set& points, Scope& scope) {
  const Translator translator(points, scope);
  Polynomial terms = simplified(sum, translator.points());
  std::ranges::sort(terms, std::greater(), [](const Term& term) { return term.strides.size(); });
  Code result = build::integer(0);
  for (const Term& term : terms) {
    Code code = translator.value(term.factor);
    for (const isl::pw_aff& stride : term.strides)
      code = isNumber(code, 1) ? translator.value(stride)
                               : wide(code, Operator::Multiply, translator.value(stride));
    result = plus(result, code);
  }
  return result;
}

Code codeOf(const Position& position, const isl::set& points, Scope& scope) {
  const Choice& first = position.front();
  Code code = codeOf(first.place, points.intersect(first.where), scope);
  if (position.size() == 1)
    return code;
  return build::select(
      Translator(points, scope).truth(first.where), code,
      codeOf(Position(position.begin() + 1, position.end()), points.subtract(first.where), scope));
}

Code withPlainSubscripts(Code code) {
  if (code.kind == Code::Kind::Macro)
    return code;
  for (Code& operand : code.operands)
    operand = withPlainSubscripts(operand);
  const bool index = code.kind == Code::Kind::Index;
  if ((!index && !code.is(Operator::Dereference)) || !code[0].is(Operator::Add) ||
      !code[0][1].type.isInteger() || code[0][1].type.kind != espalier::Type::Kind::Signed ||
      (index && code[1].type.kind != espalier::Type::Kind::Signed))
    return code;
  Code element = build::index(code[0][0], index ? plus(code[0][1], code[1]) : code[0][1]);
  element.reference = code.reference;
  element.hidden = code.hidden;
  return element;
}

} // namespace espalier::c
