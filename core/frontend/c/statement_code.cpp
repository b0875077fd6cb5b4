#include "core/frontend/c/statement_code.h"

#include "core/frontend/c/control_flow.h"
#include "core/frontend/c/printing.h"
#include "core/model/control_forms.h"
#include "core/model/expr_text.h"

#include <fmt/format.h>

namespace espalier::c {
namespace {

Code control(const std::string& text) {
  return {.kind = Code::Kind::Control, .pieces = {text}};
}

bool continues(const Statement& statement) {
  return llvm::any_of(statement.code, [](const Stmt* code) {
    return llvm::any_of(jumpsOutOf(code), llvm::IsaPred<ContinueStmt>);
  });
}

/// C assigns neither an array nor a list, so those are copied from a variable that they initialise.
Code initialisation(const Statement& statement, const BodyContext& context, const Unit& unit) {
  const VarDecl* variable = statement.declares;
  Code target = variableCode(variable, unit);
  target.type = target.type.unqualified();
  if (const auto found = context.references.find(statement.code[0]);
      found != context.references.end())
    target.reference = found->second;
  const Expr* initial = initialiserOf(variable);
  const Code value = readBody(initial, context, unit);
  const RecordDecl* record = variable->getType()->getAsRecordDecl();
  if (!variable->getType()->isArrayType() && !(record && isa<InitListExpr>(initial)) &&
      !(record && variable->getType()->getAs<RecordType>()->hasConstFields()))
    return build::assign(target, value);
  std::string name = "initial";
  while (target.text == name || namesIn(value).contains(name))
    name += '_';
  const Code declared{.kind = Code::Kind::Control,
                      .operands = {value},
                      .text = form::initialiser,
                      .pieces = {declaration(variable->getType(), name, unit) + " = ", ";"}};
  const Code copied{.kind = Code::Kind::Control,
                    .operands = {target},
                    .pieces = {record ? "__builtin_memcpy(&" : "__builtin_memcpy(",
                               fmt::format(", {0}{1}, sizeof {1});", record ? "&" : "", name)}};
  return build::block({declared, copied});
}

/// What the statement needs before its code: its labels, which may then stand several times in one
/// function, and its own copies of variables.
std::vector<Code> declarationsFor(const Statement& statement, const Unit& unit) {
  std::vector<std::string> labels;
  for (const Stmt* code : statement.code)
    for (const LabelStmt* label : labelsIn(code))
      labels.emplace_back(label->getName());
  std::vector<Code> declarations;
  if (!labels.empty())
    declarations.push_back({.kind = Code::Kind::Control,
                            .text = form::labels,
                            .pieces = {"__label__ " + llvm::join(labels, ", ") + ";"}});
  for (const VarDecl* own : statement.effects.privates)
    declarations.push_back(
        control(declaration(own->getType(), own->getNameAsString(), unit) + ";"));
  return declarations;
}

Code valueOf(const HeaderBound& bound, const BodyContext& context, const Unit& unit) {
  Code value = readBody(bound.value, context, unit);
  // A comparison widens its operand, and an assignment may narrow it.
  if (value.kind == Code::Kind::Conversion)
    value = value.type.holds(value[0].type) ? Code(value[0]) : build::cast(value.type, value[0]);
  value.type = value.type.unqualified();
  if (bound.offset == 0)
    return value;
  return build::binary(build::cast(longType(), value),
                       bound.offset > 0 ? Operator::Add : Operator::Subtract,
                       build::integer(std::abs(bound.offset)));
}

} // namespace

Code bodyOf(const Statement& statement, BodyContext context, const Unit& unit) {
  for (const Stmt* code : statement.code) {
    for (const Stmt* node :
         descendants(statement.declares ? initialiserOf(statement.declares) : code))
      llvm::for_each(declaredBy(node), [&](const VarDecl* own) { context.own.insert(own); });
    for (const Stmt* jump : jumpsOutOf(code))
      if (isa<BreakStmt>(jump))
        context.exits[jump] = statement.exit;
  }
  context.own.insert(statement.effects.privates.begin(), statement.effects.privates.end());
  if (statement.declares)
    return initialisation(statement, context, unit);
  if (statement.isTest)
    return {.kind = Code::Kind::If,
            .operands = {build::unary(Operator::Not, readBody(statement.code[0], context, unit)),
                         {.kind = Code::Kind::Control,
                          .text = form::exitTo(statement.exit),
                          .pieces = {"goto " + statement.exit + ";"}}}};
  std::vector<Code> parts = declarationsFor(statement, unit);
  for (const Stmt* node : statement.code)
    parts.push_back(readBody(node, context, unit));
  if (continues(statement))
    return {.kind = Code::Kind::Control,
            .operands = {build::block(parts)},
            .text = form::skippable,
            .pieces = {"do ", " while (0);"}};
  return parts.size() == 1 ? parts.front() : build::block(parts);
}

std::string displayText(const Statement& statement, const Unit& unit) {
  if (statement.isTest)
    return fmt::format("if (!({})) break;", writtenText(statement.code[0], unit));
  if (statement.declares && !cast<DeclStmt>(statement.code[0])->isSingleDecl())
    return fmt::format("{} {} = {};", statement.declares->getType().getAsString(),
                       statement.declares->getNameAsString(),
                       writtenText(initialiserOf(statement.declares), unit));
  std::vector<std::string> parts;
  for (const Stmt* node : statement.code)
    parts.push_back(writtenText(node, unit) + (isa<Expr>(node) ? ";" : ""));
  const std::string text = llvm::join(parts, " ");
  return continues(statement) && statement.exit.empty() ? "do { " + text + " } while (0);" : text;
}

std::vector<DataBound> boundsOf(const Statement& statement, const BodyContext& context,
                                const Unit& unit) {
  std::vector<DataBound> bounds;
  for (const auto [position, loop] : llvm::enumerate(statement.loops))
    for (const LoopBound& bound : loop.bounds)
      bounds.push_back({bound.kind, bound.name, static_cast<int>(position), loop.step,
                        bound.value ? valueOf(bound, context, unit) : Code()});
  return bounds;
}

} // namespace espalier::c
