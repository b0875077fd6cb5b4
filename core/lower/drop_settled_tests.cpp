#include "core/lower/helpers.h"
#include "core/lower/passes.h"
#include "core/model/isl_id.h"
#include "core/model/isl_tools.h"

#include <isl/aff.h>

#include <ranges>

namespace espalier {
namespace {

/// What holds at one place in the code. The loops' variables count as parameters.
class KnownFacts {
public:
  explicit KnownFacts(const Lowering& lowering) : holds_(lowering.parameters.known()) {
    for (const auto& [name, meaning] : lowering.parameters.meanings())
      symbols_.emplace_back(*meaning.leaf, symbolNamed(name));
  }

  void addCounter(const Expr& variable) {
    forget(variable.text);
    symbols_.emplace_back(variable, symbolNamed("loop " + std::to_string(counters_++)));
  }

  void forget(const std::string& variable) {
    std::erase_if(symbols_, [&](const auto& symbol) { return mentions(symbol.first, variable); });
  }

  /// A choice is left out, since each would double the work below it.
  void add(const Expr& condition) {
    if (const std::optional<isl::set> values = where(condition);
        values && values->n_basic_set() == 1)
      holds_ = holds_.intersect(*values);
  }

  bool imply(const Expr& condition) const {
    const std::optional<isl::set> values = where(condition);
    return values && holds_.is_subset(*values);
  }

private:
  static isl::pw_aff symbolNamed(const std::string& name) {
    return isl::manage(
        isl_pw_aff_param_on_domain_id(anyParameters().release(), idNamed(name).release()));
  }

  /// None unless it is affine in the symbols.
  std::optional<isl::pw_aff> valueOf(const Expr& expr) const {
    if (const auto known = std::ranges::find(symbols_, expr, &Symbol::first);
        known != symbols_.end())
      return known->second;
    if (expr.type.kind != Type::Kind::Signed)
      return std::nullopt;
    if (expr.kind == Expr::Kind::Integer)
      return anyParameters().pw_aff_on_domain(expr.value);
    if (expr.kind == Expr::Kind::Cast || expr.kind == Expr::Kind::Conversion)
      return expr.type.holds(expr[0].type) ? valueOf(expr[0]) : std::nullopt;
    const bool binary = expr.kind == Expr::Kind::Binary;
    const std::optional<isl::pw_aff> left = binary ? valueOf(expr[0]) : std::nullopt;
    const std::optional<isl::pw_aff> right = left ? valueOf(expr[1]) : std::nullopt;
    if (right && expr.is(Operator::Add))
      return left->add(*right);
    if (right && expr.is(Operator::Subtract))
      return left->sub(*right);
    if (right && expr.is(Operator::Multiply) && expr[0].bare().kind == Expr::Kind::Integer)
      return left->mul(*right);
    return std::nullopt;
  }

  std::optional<isl::set> where(const Expr& condition) const {
    if (condition.kind != Expr::Kind::Binary)
      return std::nullopt;
    if (condition.is(Operator::Or) || condition.is(Operator::And)) {
      const std::optional<isl::set> left = where(condition[0]);
      const std::optional<isl::set> right = where(condition[1]);
      if (!left || !right)
        return std::nullopt;
      return condition.is(Operator::Or) ? left->unite(*right) : left->intersect(*right);
    }
    const std::optional<isl::pw_aff> left = valueOf(condition[0]);
    const std::optional<isl::pw_aff> right = left ? valueOf(condition[1]) : std::nullopt;
    switch (right ? condition.op : Operator::None) {
    case Operator::Less:
      return left->lt_set(*right);
    case Operator::LessEqual:
      return left->le_set(*right);
    case Operator::Greater:
      return left->gt_set(*right);
    case Operator::GreaterEqual:
      return left->ge_set(*right);
    case Operator::Equal:
      return left->eq_set(*right);
    default:
      return std::nullopt;
    }
  }

  using Symbol = std::pair<Expr, isl::pw_aff>;
  std::vector<Symbol> symbols_;
  isl::set holds_;
  int counters_ = 0;
};

/// The operands of an &&. `i < MIN(a, b)` counts as `i < a && i < b`.
std::vector<Expr> conjunctsOf(const Expr& condition) {
  std::vector<Expr> parts;
  if (condition.is(Operator::And)) {
    parts = condition.operands;
  } else if (condition.kind == Expr::Kind::Binary && condition.op >= Operator::Less &&
             condition.op <= Operator::GreaterEqual) {
    const Expr& bound = condition[1].bare();
    if (bound.kind == Expr::Kind::Call &&
        bound.text == (condition.op <= Operator::LessEqual ? helper::min : helper::max))
      for (const Expr& operand : bound.operands)
        parts.push_back(build::binary(condition[0].bare(), condition.op, operand.bare()));
  }
  if (parts.empty())
    return {condition};
  std::vector<Expr> all;
  for (const Expr& part : parts)
    std::ranges::move(conjunctsOf(part), std::back_inserter(all));
  return all;
}

/// Leaves out what the facts imply, and adds the rest to them.
std::vector<Expr> unsettled(const std::vector<Expr>& conditions, KnownFacts& facts) {
  std::vector<Expr> open;
  for (const Expr& condition : conditions) {
    const std::vector<Expr> parts = conjunctsOf(condition);
    std::vector<Expr> kept;
    for (const Expr& part : parts)
      if (!facts.imply(part)) {
        kept.push_back(part);
        facts.add(part);
      }
    if (kept.size() == parts.size())
      open.push_back(condition);
    else
      std::ranges::move(kept, std::back_inserter(open));
  }
  return open;
}

bool hasJumps(const code::Block& body) {
  bool found = false;
  code::forEachExpr(body, [&](const Expr& whole) {
    forEachNode(whole,
                [&](const Expr& part) { found = found || part.kind == Expr::Kind::Control; });
  });
  return found;
}

/// Whether its own bound stops it before a second iteration, as in a tile that is one block long.
bool endsAfterOne(const code::For& loop, const KnownFacts& inside) {
  const Expr second =
      build::binary(loop.variable, loop.step > 0 ? Operator::Less : Operator::Greater,
                    build::binary(loop.start, Operator::Add, build::integer(loop.step)));
  return !loop.stride && !loop.concurrent() && !loop.inTeam && inside.imply(second);
}

void makeSingle(code::For& loop, KnownFacts facts) {
  const Expr atStart = rewritten(loop.condition, [&](const Expr& part) {
    return part == loop.variable ? std::optional(loop.start) : std::nullopt;
  });
  const std::vector<Expr> tests = unsettled(conjunctsOf(atStart), facts);
  loop.single = true;
  loop.condition = tests.empty() ? build::integer(1) : tests.front();
  for (const Expr& test : tests | std::views::drop(1))
    loop.condition = build::binary(loop.condition, Operator::And, test);
}

bool declaresNothing(const code::Block& block) {
  return std::ranges::none_of(block, [](const code::Node& node) {
    const auto* instance = node.as<code::Instance>();
    return node.as<code::Declare>() || node.as<code::Evaluate>() ||
           (instance && instance->declares);
  });
}

/// Loops stay loops unless `singles` is set, and so do those of the first `collapsed` levels.
void dropSettled(code::Block& block, KnownFacts facts, bool singles, int collapsed = 0) {
  code::Block out;
  for (code::Node& node : block) {
    KnownFacts inside = facts;
    auto* loop = node.as<code::For>();
    auto* branch = node.as<code::If>();
    const bool tested = branch && !branch->conditions.empty();
    if (const auto* declaration = node.as<code::Declare>()) {
      facts.forget(declaration->variable.text);
    } else if (const auto* instance = node.as<code::Instance>(); instance && instance->declares) {
      facts.forget(instance->code[0].text);
    } else if (loop) {
      inside.addCounter(loop->variable);
      const Operator onward = loop->step > 0 ? Operator::GreaterEqual : Operator::LessEqual;
      for (const Expr& fact : {build::binary(loop->variable, onward, loop->start), loop->condition})
        for (const Expr& part : conjunctsOf(fact))
          inside.add(part);
      if (singles && collapsed == 0 && endsAfterOne(*loop, inside) && !hasJumps(node.body))
        makeSingle(*loop, facts);
    } else if (tested) {
      if (std::vector<Expr> open = unsettled(branch->conditions, inside);
          !open.empty() || node.otherwise.empty())
        branch->conditions = std::move(open);
    }
    dropSettled(node.body, inside, singles, loop ? std::max(collapsed, loop->collapse) - 1 : 0);
    dropSettled(node.otherwise, facts, singles);
    if (tested && branch->conditions.empty() && declaresNothing(node.body))
      code::append(out, std::move(node.body));
    else
      out.push_back(std::move(node));
  }
  block = std::move(out);
}

} // namespace

void dropSettledTests(Lowering& lowering, Lowered& code) {
  dropSettled(code.loops, KnownFacts(lowering), false);
}

void dropSettledLoops(Lowering& lowering, Lowered& code) {
  dropSettled(code.loops, KnownFacts(lowering), true);
}

} // namespace espalier
