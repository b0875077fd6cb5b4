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

std::string signatureOf(const std::vector<Variable>& variables, const std::string& start,
                        bool restricted) {
  constexpr size_t width = 100;
  std::string text = start + "(";
  const std::string margin(text.size(), ' ');
  size_t lineStart = 0;
  for (const Variable& variable : variables) {
    const std::string next = parameter(variable, restricted);
    if (&variable == &variables.front()) {
      text += next;
    } else if (text.size() - lineStart + next.size() + 5 <= width) {
      text += ", " + next;
    } else {
      lineStart = text.size() + 2;
      text += ",\n" + margin + next;
    }
  }
  return text + (variables.empty() ? "void)" : ")");
}

std::string callOf(const std::vector<Variable>& variables, const std::string& name) {
  std::vector<std::string> arguments;
  for (const Variable& variable : variables)
    arguments.push_back(parameterName(variable));
  return fmt::format("{}({});\n", name, fmt::join(arguments, ", "));
}

} // namespace

std::string declaration(const Variable& variable, const std::string& name) {
  return replaceAll(variable.declarator, "$", name);
}

std::string signature(const RegionDescription& region, const std::string& name, bool restricted) {
  return signatureOf(region.variables, "void " + name, restricted);
}

std::string forwardingCall(const RegionDescription& region, const std::string& name) {
  return callOf(region.variables, name);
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

Outlined outline(const Listing& listing, const std::string& stem, const std::string& taken,
                 const std::string& indent) {
  Outlined result;
  int line = 0;
  int number = 0;
  for (const LoopBody& body : listing.bodies) {
    for (; line < body.firstLine; ++line)
      result.code += listing.lines[line].text + '\n';
    std::string name;
    do
      name = ++number == 1 ? stem : stem + std::to_string(number);
    while (findIdentifier(taken, name) != std::string::npos);
    const std::string& first = listing.lines[line].text;
    const std::string margin = first.substr(0, first.find_first_not_of(" \t"));
    result.code += margin + callOf(body.variables, name);
    result.functions += signatureOf(body.variables, "static void " + name, true) + " {\n";
    for (; line <= body.lastLine; ++line) {
      const std::string& text = listing.lines[line].text;
      result.functions +=
          (text.starts_with(margin) ? indent + text.substr(margin.size()) : text) + '\n';
    }
    result.functions += "}\n\n";
  }
  for (; line < std::ssize(listing.lines); ++line)
    result.code += listing.lines[line].text + '\n';
  return result;
}

Listing withThreadedBodiesOnly(Listing listing) {
  std::erase_if(listing.bodies, [](const LoopBody& body) { return !body.threaded; });
  return listing;
}

} // namespace espalier
