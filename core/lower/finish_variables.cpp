#include "core/lower/passes.h"
#include "core/model/check.h"

namespace espalier {
namespace {

using code::Block;
using code::Node;

bool uses(const Node& node, const std::string& name) {
  bool found = false;
  const auto search = [&](const Expr& expr) { found = found || mentions(expr, name); };
  code::forEachExpr({{node.head}}, search);
  code::forEachExpr(node.body, search);
  code::forEachExpr(node.otherwise, search);
  return found;
}

/// Makes the first statement after `from` that uses the scalar its declaration, if it can be that.
bool joinInitialiser(Block::iterator from, Block::iterator end, const std::string& name) {
  const auto first = std::find_if(from, end, [&](const Node& node) { return uses(node, name); });
  auto* instance = first == end ? nullptr : first->as<code::Instance>();
  if (!instance)
    return false;
  const Expr& code = instance->code;
  const bool initialises = code.kind == Expr::Kind::Assign && code.op == Operator::None &&
                           code[0].kind == Expr::Kind::Variable && code[0].text == name &&
                           !mentions(code[1], name);
  instance->declares = instance->declares || initialises;
  return initialises;
}

void joinInitialisers(Block& block) {
  for (auto node = block.begin(); node != block.end();) {
    joinInitialisers(node->body);
    joinInitialisers(node->otherwise);
    auto* declaration = node->as<code::Declare>();
    const bool vector = declaration && declaration->variable.type.isVector();
    const bool joined = declaration && !declaration->value &&
                        (declaration->variable.type.isNumber() || vector) &&
                        joinInitialiser(node + 1, block.end(), declaration->variable.text);
    // Compilers cannot always see that a step's scalar is written before it is read.
    if (declaration && declaration->array && declaration->array->localDepth == 0 &&
        declaration->variable.type.isNumber())
      declaration->value = build::integer(0);
    // A masked assignment keeps the other lanes, and so reads them.
    if (vector && !declaration->value)
      declaration->value = build::literal("{0}", declaration->variable.type);
    node = joined ? block.erase(node) : node + 1;
  }
}

} // namespace

void finishVariables(Lowering& lowering, Lowered& code) {
  joinInitialisers(code.loops);
  const std::vector<Variable>& variables = lowering.program.region->variables;
  for (const FinalValue& last : lowering.program.finalValues) {
    const isl::set where = last.value.domain().params();
    if (where.is_disjoint(lowering.program.context))
      continue;
    const auto variable = std::ranges::find(variables, last.variable, &Variable::name);
    ensure(variable != variables.end(), "a final value belongs to a variable of the region");
    const std::shared_ptr<const Expr>& computed =
        std::ranges::find(lowering.program.region->finalValues, last.variable,
                          &FinalValueDescription::variable)
            ->code;
    if (variable->type.isPointer() || (computed && computed->type.isPointer()))
      continue;
    const Expr assignment =
        build::assign(build::variable(variable->name, variable->type),
                      computed ? *computed : toExpr(lowering.parameters.value(last.value)));
    code::append(code.loops,
                 code::when(lowering.parameters.conditions(where), {{code::Evaluate{assignment}}}));
  }
}

} // namespace espalier
