#include "core/lower/code.h"

namespace espalier::code {
namespace {

/// Calls `visit` on the expressions of the node itself, without those of its bodies.
template <typename AnyNode, typename Visit>
void forEachOwnExpr(AnyNode& node, const Visit& visit) {
  if (auto* loop = node.template as<For>()) {
    visit(loop->start);
    visit(loop->condition);
    if (loop->stride)
      visit(*loop->stride);
    for (auto& clause : loop->reductions)
      visit(clause.variable);
  } else if (auto* branch = node.template as<If>()) {
    std::ranges::for_each(branch->conditions, visit);
  } else if (auto* instance = node.template as<Instance>()) {
    visit(instance->code);
  } else if (auto* declaration = node.template as<Declare>()) {
    visit(declaration->variable);
    if (declaration->value)
      visit(*declaration->value);
  } else if (auto* statement = node.template as<Evaluate>()) {
    visit(statement->expr);
  }
}

void addFree(const Block& block, std::set<std::string> declared, std::vector<Expr>& found) {
  for (const Node& node : block) {
    if (const auto* declaration = node.as<Declare>())
      declared.insert(declaration->variable.text);
    if (const auto* instance = node.as<Instance>(); instance && instance->declares)
      declared.insert(instance->code[0].text);
    std::set<std::string> inside = declared;
    if (const auto* loop = node.as<For>())
      inside.insert(loop->variable.text);
    forEachOwnExpr(node, [&](const Expr& expr) {
      for (const Expr& variable : variablesIn(expr))
        if (!inside.contains(variable.text) &&
            std::ranges::count(found, variable.text, &Expr::text) == 0)
          found.push_back(variable);
    });
    addFree(node.body, inside, found);
    addFree(node.otherwise, inside, found);
  }
}

} // namespace

void append(Block& to, Block more) {
  std::ranges::move(more, std::back_inserter(to));
}

Block when(std::vector<Expr> conditions, Block body) {
  if (conditions.empty())
    return body;
  Block result;
  result.push_back({If{std::move(conditions)}, std::move(body)});
  return result;
}

void forEachExpr(const Block& block, const std::function<void(const Expr&)>& visit) {
  for (const Node& node : block) {
    forEachOwnExpr(node, visit);
    forEachExpr(node.body, visit);
    forEachExpr(node.otherwise, visit);
  }
}

void rewriteAll(Block& block, const Replacer& replace) {
  for (Node& node : block) {
    forEachOwnExpr(node, [&](Expr& expr) { expr = rewritten(expr, replace); });
    rewriteAll(node.body, replace);
    rewriteAll(node.otherwise, replace);
  }
}

std::vector<Expr> freeVariables(const Block& block) {
  std::vector<Expr> found;
  addFree(block, {}, found);
  return found;
}

} // namespace espalier::code
