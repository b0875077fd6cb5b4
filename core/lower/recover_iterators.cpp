#include "core/lower/elements.h"
#include "core/lower/passes.h"

namespace espalier {
namespace {

using code::Block;
using code::collect;

/// A number, or a variable plus a number, reads as well in the statement as a name would.
bool deservesName(const Affine& value) {
  if (value.op != Affine::Op::Sum)
    return value.op != Affine::Op::Leaf;
  return value.operands.size() > 1 ||
         (value.operands.size() == 1 &&
          (value.factors.front() != 1 || value.operands.front().op != Affine::Op::Leaf));
}

/// The value for which all the statements in the block use the name, if there is one.
std::optional<Affine> commonValue(const std::vector<code::Instance*>& instances,
                                  const std::string& name) {
  std::optional<Affine> common;
  for (const code::Instance* instance : instances) {
    if (!namesIn(instance->code).contains(name))
      continue;
    const auto found = instance->values.find(name);
    if (found == instance->values.end() || (common && *common != found->second))
      return std::nullopt;
    common = found->second;
  }
  return common;
}

/// Declares, at the start of a loop's body, the iterators whose values are known there. None may
/// hide a variable that one of the `parameters` is read from.
void nameIterators(Block& body, const std::set<std::string>& parameters) {
  const std::vector<code::Instance*> instances = collect<code::Instance>(body);
  std::set<std::string> inner;
  for (const code::For* loop : collect<code::For>(body))
    inner.insert(loop->variable.text);
  for (const code::Instance* instance : instances)
    if (instance->made)
      inner.insert(instance->code[0].text);
  std::vector<std::string> candidates;
  for (const code::Instance* instance : instances)
    for (const auto& [name, value] : instance->values)
      if (deservesName(value) && !value.mentions(inner) && !value.mentions({name}) &&
          !inner.contains(name) && !parameters.contains(name) &&
          std::ranges::count(candidates, name) == 0)
        candidates.push_back(name);

  Block declarations;
  for (const std::string& name : candidates) {
    const std::optional<Affine> value = commonValue(instances, name);
    if (!value || !deservesName(*value) || value->mentions(inner))
      continue;
    const Expr expr = toExpr(*value);
    Expr variable = build::variable(name, expr.type);
    for (code::Instance* instance : instances)
      if (const auto own = instance->values.find(name);
          own != instance->values.end() && own->second == *value)
        own->second = Affine::of(variable, value->range());
    variable.type.isConst = true;
    declarations.push_back({code::Declare{variable, expr}});
  }
  body.insert(body.begin(), declarations.begin(), declarations.end());
}

void visit(Block& block, const std::set<std::string>& parameters) {
  for (code::Node& node : block) {
    if (node.as<code::For>())
      nameIterators(node.body, parameters);
    if (code::Instance* instance = node.as<code::Instance>()) {
      instance->code = withIterators(instance->code, *instance);
      instance->values.clear();
    }
    visit(node.body, parameters);
    visit(node.otherwise, parameters);
  }
}

} // namespace

void recoverIterators(Lowering& lowering, Lowered& code) {
  std::set<std::string> parameters;
  for (const Parameter& parameter : lowering.program.region->parameters)
    parameters.merge(namesIn(parameter.code));
  visit(code.loops, parameters);
}

} // namespace espalier
