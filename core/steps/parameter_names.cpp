#include "core/steps/parameter_names.h"

#include "core/model/expr_text.h"

#include <algorithm>

namespace espalier {
namespace {

void addOperands(const Expr& node, std::vector<Expr>& operands) {
  if (rootOf(node.meaning()))
    operands.push_back(node.meaning());
  else
    for (const Expr& operand : node.meaning().operands)
      addOperands(operand, operands);
}

} // namespace

std::map<std::string, std::string> parameterAliases(const RegionDescription& region) {
  std::map<std::string, std::string> aliases;
  for (const Parameter& parameter : region.parameters)
    if (rootOf(parameter.code))
      aliases.emplace(toC(parameter.code), parameter.name);
  // In IR and isl text the variable itself has the underscore that keeps it from being a keyword.
  for (const Parameter& parameter : region.parameters)
    if (const std::string stem = parameter.name.substr(0, parameter.name.size() - 1);
        parameter.name.ends_with('_') &&
        std::ranges::count(region.variables, stem, &Variable::name) == 0)
      aliases.emplace(stem, parameter.name);
  for (const Parameter& parameter : region.parameters)
    aliases.erase(parameter.name);
  return aliases;
}

Sizes inModelNames(const Sizes& sizes, const RegionDescription& region) {
  Sizes renamed = sizes;
  for (const auto& [alias, name] : parameterAliases(region))
    if (const auto given = renamed.extract(alias))
      renamed[name] = given.mapped();
  return renamed;
}

std::vector<Expr> operandsOf(const Derivation& derivation) {
  std::vector<Expr> operands;
  addOperands(derivation.value, operands);
  operands.push_back(derivation.target);
  return operands;
}

} // namespace espalier
