#include "core/emit/loop_body.h"

#include "core/model/c_tokens.h"

#include <ranges>

namespace espalier {
namespace {

bool startsThreads(const AstLoop* loop) {
  return loop->pragma.find("parallel") != std::string::npos;
}

/// Whether an innermost loop has several statements, and so many pairs of accesses to tell apart.
bool isCrowded(AstBlock& block) {
  return std::ranges::any_of(block.nodes, [](AstNode& node) {
    if (std::holds_alternative<AstLoop>(node.head) && collect<AstLoop>(node.body).empty())
      return collect<AstCall>(node.body).size() > 1;
    return isCrowded(node.body) || isCrowded(node.otherwise);
  });
}

/// What the statements of a block refer to.
struct Uses {
  std::set<std::string> names;
  std::set<std::string> data;    ///< Variables from outside the region that it accesses.
  std::set<std::string> written; ///< Arrays.
};

Uses usesOf(const Program& program, AstBlock& block) {
  Uses uses;
  for (const AstCall* call : collect<AstCall>(block)) {
    if (!call->statement)
      continue;
    uses.names.merge(namesIn(call->statement->expanded));
    for (const Access& access : call->statement->accesses) {
      if (const Array& array = program.array(access.array); !array.temporary)
        uses.data.insert(array.variable);
      if (access.writes())
        uses.written.insert(access.array);
    }
  }
  return uses;
}

/// A function would get a copy of it.
bool writesOuterScalar(const Program& program, const std::vector<Declared>& around,
                       const Uses& uses) {
  return std::ranges::any_of(uses.written, [&](const std::string& name) {
    const Array& array = program.array(name);
    if (array.temporary)
      return array.rank() == 0 && std::ranges::count(around, &array, &Declared::array) > 0;
    const auto& variables = program.region->variables;
    const auto variable = std::ranges::find(variables, array.variable, &Variable::name);
    return variable == variables.end() || variable->kind == Variable::Kind::Result;
  });
}

/// The variables in scope that the body needs. Empty if one that a type mentions is hidden.
std::vector<Variable> variablesFor(const Program& program, const std::vector<Declared>& around,
                                   const AstBlock& body, Uses uses) {
  std::vector<Variable> scope;
  for (Variable variable : program.region->variables) {
    // The other results are the source's iterators, which generated code declares anew.
    if (variable.kind == Variable::Kind::Result && uses.data.contains(variable.name))
      variable.kind = Variable::Kind::Value;
    if (variable.kind != Variable::Kind::Result)
      scope.push_back(variable);
  }
  for (const Declared& declared : around)
    scope.push_back(declared.variable);

  std::set<std::string> settled;
  for (const Declaration& own : body.declarations)
    settled.insert(own.name);
  std::vector<Variable> needed;
  for (const Variable& variable : scope | std::views::reverse) {
    if (!uses.names.contains(variable.name) || !settled.insert(variable.name).second)
      continue;
    for (const std::string& name : namesIn(variable.declarator)) {
      if (settled.contains(name))
        return {};
      uses.names.insert(name);
    }
    needed.insert(needed.begin(), variable);
  }
  return needed;
}

} // namespace

std::optional<LoopBody> separableBody(const Program& program, AstNode& node,
                                      const std::vector<Declared>& around, const Listing& listing,
                                      int firstLine) {
  const auto& loop = std::get<AstLoop>(node.head);
  const std::vector<AstLoop*> inner = collect<AstLoop>(node.body);
  const bool outermost = std::ranges::count(around, nullptr, &Declared::array) == 1;
  const bool gains = startsThreads(&loop) ? !inner.empty()
                                          : outermost && isCrowded(node.body) &&
                                                std::ranges::none_of(inner, startsThreads);
  if (!gains || !loop.accumulators.empty() || loop.pragma.find("simd") != std::string::npos)
    return {};
  Uses uses = usesOf(program, node.body);
  if (writesOuterScalar(program, around, uses))
    return {};
  for (const CodeLine& line : listing.lines | std::views::drop(firstLine))
    uses.names.merge(namesIn(line.text));
  LoopBody body{firstLine, static_cast<int>(listing.lines.size()) - 1, startsThreads(&loop),
                variablesFor(program, around, node.body, uses)};
  return body.variables.empty() ? std::nullopt : std::optional(body);
}

} // namespace espalier
