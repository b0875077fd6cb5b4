#include "core/emit/function.h"

#include "core/emit/c_text.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

namespace espalier {
namespace {

bool isResult(const Variable& variable) {
  return variable.kind == Variable::Kind::Result;
}

std::string parameterName(const Variable& variable) {
  return isResult(variable) ? variable.name + "_result" : variable.name;
}

std::string parameter(const Variable& variable, bool restricted) {
  const std::string name = parameterName(variable);
  if (isResult(variable))
    return declaration(variable, (restricted ? "*restrict " : "*") + name);
  const bool qualify = restricted && variable.kind == Variable::Kind::Memory &&
                       variable.declarator.find("restrict $") == std::string::npos;
  return declaration(variable, qualify ? "restrict " + name : name);
}

/// Whether the declaration is of one of the region's variables, which a function gets from outside.
bool declaresVariable(const RegionDescription& region, const std::string& text) {
  const std::string head = text.substr(0, text.find('['));
  return std::ranges::any_of(region.variables, [&](const Variable& variable) {
    return findIdentifier(head, variable.name) != std::string::npos;
  });
}

std::string loadResults(const RegionDescription& region) {
  std::string text;
  for (const Variable& variable : region.variables)
    if (isResult(variable))
      text +=
          fmt::format("{} = *{};\n", declaration(variable, variable.name), parameterName(variable));
  return text;
}

} // namespace

std::string declaration(const Variable& variable, const std::string& name) {
  return replaceAll(variable.declarator, "$", name);
}

std::string signature(const RegionDescription& region, const std::string& name, bool restricted) {
  constexpr size_t width = 100;
  std::string text = "void " + name + "(";
  const std::string margin(text.size(), ' ');
  size_t lineStart = 0;
  for (const Variable& variable : region.variables) {
    const std::string next = parameter(variable, restricted);
    if (&variable == &region.variables.front()) {
      text += next;
    } else if (text.size() - lineStart + next.size() + 5 <= width) {
      text += ", " + next;
    } else {
      lineStart = text.size() + 2;
      text += ",\n" + margin + next;
    }
  }
  return text + (region.variables.empty() ? "void)" : ")");
}

std::string forwardingCall(const RegionDescription& region, const std::string& name) {
  std::vector<std::string> arguments;
  for (const Variable& variable : region.variables)
    arguments.push_back(parameterName(variable));
  return fmt::format("{}({});\n", name, fmt::join(arguments, ", "));
}

std::string regionFunction(const RegionDescription& region, const std::string& name,
                           const std::string& body, bool restricted) {
  std::string before = loadResults(region);
  for (const std::string& text : region.source.declarations)
    if (!declaresVariable(region, text))
      before += text + '\n';
  std::string after;
  for (const Variable& variable : region.variables)
    if (isResult(variable))
      after += fmt::format("*{} = {};\n", parameterName(variable), variable.name);
  // The body may declare variables that hide the parameters.
  const std::string block =
      before.empty() ? body : before + "{\n" + indented(body, "  ") + "}\n" + after;
  return signature(region, name, restricted) + " {\n" + indented(block, "  ") + "}\n";
}

} // namespace espalier
