#include "core/lower/passes.h"

#include <algorithm>

namespace espalier {
namespace {

using code::Block;
using code::For;
using Kind = Expr::Kind;

/// Whether it picks one of several pointer variables, by a condition that reads no memory.
bool isChoice(const Expr& expr) {
  if (expr.kind != Kind::Select || !expr.type.isPointer() || !expr.type.target().isNumber() ||
      expr[1].kind != Kind::Variable)
    return false;
  bool plain = true;
  forEachNode(expr[0], [&](const Expr& node) {
    const bool divides = (node.is(Operator::Divide) || node.is(Operator::Remainder)) &&
                         node[1].bare().kind != Kind::Integer;
    plain = plain && node.reference < 0 && node.type.isInteger() && !node.stores() && !divides &&
            node.kind != Kind::Call && node.kind != Kind::Name && node.kind != Kind::Opaque;
  });
  const auto picked = [](const Expr& branch) {
    return branch.kind == Kind::Variable || isChoice(branch);
  };
  return plain && picked(expr[1]) && picked(expr[2]);
}

class BufferNamer {
public:
  explicit BufferNamer(Lowering& lowering) : lowering_(lowering) {}

  void visit(Block& block) {
    std::vector<Expr> declared;
    for (std::size_t at = 0; at < block.size(); ++at) {
      const For* loop = block[at].as<For>();
      // Nothing may stand between the loops that OpenMP collapses.
      if (loop && loop->collapse > 1)
        continue;
      if (!loop || !code::collect<For>(block[at].body).empty()) {
        visit(block[at].body);
        visit(block[at].otherwise);
        continue;
      }
      for (const Expr& choice : replaceChoices(block[at])) {
        if (std::ranges::count(declared, choice) > 0)
          continue;
        declared.push_back(choice);
        block.insert(block.begin() + static_cast<long>(at++),
                     {code::Declare{variableFor(choice), choice}});
      }
    }
  }

private:
  /// Those that the loop does not change.
  std::vector<Expr> replaceChoices(code::Node& loop) {
    const std::vector<Expr> outer = code::freeVariables({loop});
    std::vector<Expr> found;
    code::rewriteAll(loop.body, [&](const Expr& node) -> std::optional<Expr> {
      if (!isChoice(node) || std::ranges::any_of(variablesIn(node), [&](const Expr& variable) {
            return std::ranges::count(outer, variable.text, &Expr::text) == 0;
          }))
        return std::nullopt;
      found.push_back(node);
      return variableFor(node);
    });
    return found;
  }

  Expr variableFor(const Expr& choice) {
    auto known = std::ranges::find(names_, choice, &std::pair<Expr, std::string>::first);
    if (known == names_.end())
      known = names_.emplace(known, choice, lowering_.freshName(choice[1].text + "_now"));
    Type target = choice.type.target();
    forEachNode(choice, [&](const Expr& node) {
      target.isConst = target.isConst || (node.type.isPointer() && node.type.target().isConst);
    });
    return build::variable(known->second, Type::pointerTo(target));
  }

  Lowering& lowering_;
  std::vector<std::pair<Expr, std::string>> names_;
};

} // namespace

void namePointers(Lowering& lowering, Lowered& code) {
  BufferNamer(lowering).visit(code.loops);
}

} // namespace espalier
