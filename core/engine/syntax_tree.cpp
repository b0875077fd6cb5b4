#include "core/engine/code_views.h"

#include "core/lower/helpers.h"
#include "core/lower/lower.h"
#include "core/model/expr_text.h"
#include "core/model/isl_context.h"

#include <fmt/format.h>

namespace espalier {
namespace {

/// isl's name for the operation where it has one, and else one in the same style.
std::string operationOf(Operator op) {
  static const std::map<Operator, std::string> names = {
      {Operator::Add, "add"},           {Operator::Subtract, "sub"},
      {Operator::Multiply, "mul"},      {Operator::Divide, "div"},
      {Operator::Remainder, "rem"},     {Operator::ShiftLeft, "shl"},
      {Operator::ShiftRight, "shr"},    {Operator::BitAnd, "bit_and"},
      {Operator::BitOr, "bit_or"},      {Operator::BitXor, "bit_xor"},
      {Operator::Less, "lt"},           {Operator::LessEqual, "le"},
      {Operator::Greater, "gt"},        {Operator::GreaterEqual, "ge"},
      {Operator::Equal, "eq"},          {Operator::NotEqual, "ne"},
      {Operator::And, "and"},           {Operator::Or, "or"},
      {Operator::Negate, "minus"},      {Operator::Not, "not"},
      {Operator::Dereference, "deref"}, {Operator::AddressOf, "address_of"}};
  return names.contains(op) ? names.at(op) : symbolOf(op);
}

std::string kindOfExpression(const Expr& expr) {
  using Kind = Expr::Kind;
  static const std::map<Kind, std::string> kinds = {
      {Kind::Integer, "int"},   {Kind::Literal, "literal"}, {Kind::Variable, "id"},
      {Kind::Name, "id"},       {Kind::Index, "access"},    {Kind::Member, "member"},
      {Kind::Assign, "assign"}, {Kind::Cast, "cast"},       {Kind::Select, "select"},
      {Kind::Call, "call"},     {Kind::If, "if"},           {Kind::Block, "block"}};
  static const std::map<std::string, std::string> helpers = {
      {helper::min, "min"}, {helper::max, "max"}, {helper::floorDivide, "fdiv_q"}};
  if (expr.kind == Kind::Unary || expr.kind == Kind::Binary)
    return operationOf(expr.op);
  if (expr.kind == Kind::Assign && expr.op != Operator::None)
    return operationOf(expr.op) + "_assign";
  if (expr.kind == Kind::Call && helpers.contains(expr.text))
    return helpers.at(expr.text);
  return kinds.contains(expr.kind) ? kinds.at(expr.kind) : "opaque";
}

SyntaxRow expressionRow(const Expr& whole, const std::string& part = {}) {
  const Expr& expr = whole.bare();
  SyntaxRow row{kindOfExpression(expr), part, toC(expr), declarationOf(expr.type)};
  for (const Expr& operand : expr.operands)
    row.children.push_back(expressionRow(operand));
  return row;
}

std::vector<SyntaxRow> syntaxRows(const code::Block& block);

void addBody(SyntaxRow& row, const code::Block& body) {
  std::ranges::move(syntaxRows(body), std::back_inserter(row.children));
}

SyntaxRow forRow(const code::For& loop, const code::Block& body) {
  SyntaxRow row{
      .kind = "for", .text = loop.variable.text, .loop = loop.origin ? toString(*loop.origin) : ""};
  if (loop.threads)
    row.text += ", on threads";
  if (loop.lanes > 0 || loop.vector)
    row.text += loop.lanes > 0 ? fmt::format(", in vectors of {}", loop.lanes) : ", simd";
  row.children = {expressionRow(loop.start, "init"), expressionRow(loop.condition, "cond"),
                  expressionRow(loop.stride.value_or(build::integer(loop.step)), "inc")};
  addBody(row, body);
  return row;
}

SyntaxRow ifRow(const code::If& branch, const code::Node& node) {
  SyntaxRow row{branch.conditions.empty() ? "block" : "if"};
  for (const Expr& condition : branch.conditions)
    row.children.push_back(expressionRow(condition, "cond"));
  addBody(row, node.body);
  if (!node.otherwise.empty())
    addBody(row.children.emplace_back(SyntaxRow{"else"}), node.otherwise);
  return row;
}

std::vector<SyntaxRow> syntaxRows(const code::Block& block) {
  std::vector<SyntaxRow> rows;
  for (const code::Node& node : block) {
    if (const auto* loop = node.as<code::For>()) {
      rows.push_back(forRow(*loop, node.body));
    } else if (const auto* branch = node.as<code::If>()) {
      rows.push_back(ifRow(*branch, node));
    } else if (const auto* instance = node.as<code::Instance>()) {
      rows.push_back({.kind = "user",
                      .text = (instance->name.empty() ? "" : instance->name + ": ") +
                              toCStatement(instance->code, Spelling::User),
                      .statement = instance->name,
                      .children = {expressionRow(instance->code)}});
    } else if (const auto* declaration = node.as<code::Declare>()) {
      SyntaxRow& row = rows.emplace_back(SyntaxRow{
          "decl", "", declarationOf(declaration->variable.type, declaration->variable.text)});
      if (declaration->value)
        row.children.push_back(expressionRow(*declaration->value, "init"));
    } else if (const auto* evaluation = node.as<code::Evaluate>()) {
      rows.push_back(expressionRow(evaluation->expr));
    } else if (!node.body.empty()) {
      addBody(rows.emplace_back(SyntaxRow{"block"}), node.body);
    }
  }
  return rows;
}

} // namespace

std::vector<SyntaxRow> syntaxTree(Engine& engine, const Steps& steps, const RunSettings& settings,
                                  const Cancel& cancel) {
  const State& state = engine.state(steps, cancel);
  std::vector<SyntaxRow> rows;
  runLimited(cancel, engine.timeLimit(), [&] {
    rows = syntaxRows(lower(state, targetFor(settings), {.loopsOnly = true}).readable);
  });
  return rows;
}

} // namespace espalier
