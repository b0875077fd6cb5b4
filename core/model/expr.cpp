#include "core/model/expr.h"

#include <algorithm>

namespace espalier {
namespace {

using Kind = Expr::Kind;

/// `uncovered` becomes true if a hidden node is replaced.
Expr rewritten(const Expr& node, const Replacer& replace, bool& uncovered) {
  if (std::optional<Expr> replacement = replace(node)) {
    uncovered = uncovered || node.hidden;
    return std::move(*replacement);
  }
  Expr copy{node.kind,      node.type,          node.op,    {}, node.value, node.text, node.pieces,
            node.reference, node.parenthesized, node.hidden};
  bool inside = false;
  for (const Expr& operand : node.operands) {
    copy.operands.push_back(rewritten(operand, replace, inside));
    if (node.kind == Kind::Macro && inside)
      return std::move(copy.operands.front());
  }
  uncovered = uncovered || inside;
  return copy;
}

void addVariables(const Expr& root, std::vector<Expr>& found);

void addVariables(const Type& type, std::vector<Expr>& found) {
  if (type.extent)
    addVariables(*type.extent, found);
  for (const Type& inner : type.inner)
    addVariables(inner, found);
}

void addVariables(const Expr& root, std::vector<Expr>& found) {
  forEachNode(root, [&](const Expr& node) {
    if (node.kind == Kind::Cast)
      addVariables(node.type, found);
    if (node.kind != Kind::Variable || std::ranges::count(found, node.text, &Expr::text) > 0)
      return;
    addVariables(node.type, found);
    found.push_back(build::variable(node.text, node.type));
  });
}

bool continuesPath(const Expr& node) {
  return node.kind == Kind::Index || node.kind == Kind::Member || node.is(Operator::Dereference);
}

} // namespace

bool Expr::isStatement() const {
  const Kind own = meaning().kind;
  return own == Kind::If || own == Kind::Block || own == Kind::Control;
}

const Expr& Expr::bare() const {
  return kind == Kind::Macro || kind == Kind::Conversion ? operands.front().bare() : *this;
}

bool Expr::operator==(const Expr& other) const {
  const Expr& a = meaning();
  const Expr& b = other.meaning();
  const bool named = a.kind != Kind::Integer && a.kind != Kind::Cast;
  return a.kind == b.kind && a.op == b.op && a.value == b.value && a.type.name == b.type.name &&
         (!named || a.text == b.text) && a.pieces == b.pieces && a.operands == b.operands;
}

void forEachNode(const Expr& root, const std::function<void(const Expr&)>& visit) {
  visit(root.meaning());
  for (const Expr& operand : root.meaning().operands)
    forEachNode(operand, visit);
}

Expr rewritten(const Expr& root, const Replacer& replace) {
  bool uncovered = false;
  return rewritten(root, replace, uncovered);
}

const Expr* findReference(const Expr& root, int reference) {
  const Expr* found = nullptr;
  forEachNode(root, [&](const Expr& node) {
    if (!found && reference >= 0 && node.reference == reference)
      found = &node;
  });
  return found;
}

std::vector<Expr> variablesIn(const Expr& root) {
  std::vector<Expr> found;
  addVariables(root, found);
  return found;
}

std::vector<Expr> variablesIn(const Type& type) {
  std::vector<Expr> found;
  addVariables(type, found);
  return found;
}

bool mentions(const Expr& root, const std::string& variable) {
  const Expr& node = root.meaning();
  return (node.kind == Kind::Variable && node.text == variable) ||
         std::ranges::any_of(node.operands,
                             [&](const Expr& operand) { return mentions(operand, variable); });
}

std::set<std::string> namesIn(const Expr& root) {
  std::set<std::string> names;
  forEachNode(root, [&](const Expr& node) {
    if (node.kind == Kind::Variable || node.kind == Kind::Name || node.kind == Kind::Call)
      names.insert(node.text);
  });
  return names;
}

Expr withSubscripts(const Expr& path, const std::vector<Expr>& subscripts) {
  return rewritten(path, [&](const Expr& node) {
    return node.kind == Kind::Subscript ? std::optional(subscripts.at(node.value)) : std::nullopt;
  });
}

const Expr* rootOf(const Expr& path) {
  const Expr& node = path.meaning();
  if (continuesPath(node) || node.kind == Kind::Cast)
    return rootOf(node[0]);
  return node.kind == Kind::Variable ? &node : nullptr;
}

std::vector<Expr> pointersOn(const Expr& path) {
  const Expr& node = path.meaning();
  if (!continuesPath(node))
    return {};
  std::vector<Expr> pointers = pointersOn(node[0]);
  if (node[0].type.isPointer())
    pointers.push_back(node[0]);
  return pointers;
}

int subscriptsIn(const Expr& path) {
  long count = 0;
  forEachNode(path, [&](const Expr& node) {
    if (node.kind == Kind::Subscript)
      count = std::max(count, node.value + 1);
  });
  return static_cast<int>(count);
}

} // namespace espalier
