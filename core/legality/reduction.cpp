// Recognises reductions on the typed body. The types decide as much as the shape does: `n += 0.5`
// rounds at each step, and `if ((unsigned)x > m) m = x` compares other values than it stores.

#include "core/legality/reduction.h"

#include "core/model/control_forms.h"
#include "core/model/isl_tools.h"
#include "core/model/library_calls.h"

#include <algorithm>
#include <array>

namespace espalier {
namespace {

using Kind = Expr::Kind;
using Op = Reduction::Op;

std::optional<Op> associative(Operator op) {
  switch (op) {
  case Operator::Add:
  case Operator::Subtract:
    return Op::Sum;
  case Operator::Multiply:
    return Op::Product;
  case Operator::BitAnd:
    return Op::And;
  case Operator::BitOr:
    return Op::Or;
  case Operator::BitXor:
    return Op::Xor;
  default:
    return std::nullopt;
  }
}

bool converts(const Expr& node) {
  return node.kind == Kind::Conversion || node.kind == Kind::Cast;
}

/// If not, parts that are written alike may differ, as in `if (x[k++] > m) m = x[k++]`.
bool changesOneThing(const Expr& update) {
  int changes = 0;
  forEachNode(update, [&](const Expr& node) {
    const auto isNumber = [](const Expr& argument) { return argument.type.isNumber(); };
    if (node.stores() || (node.kind == Kind::Call && !std::ranges::all_of(node.operands, isNumber)))
      ++changes;
  });
  return changes == 1;
}

/// Whether all its writes are in sight, and it has no directive, so that a lock may go around it.
bool isPlain(const Statement& statement) {
  bool directed = statement.exclusive;
  forEachNode(*statement.body,
              [&](const Expr& node) { directed = directed || form::is(node, form::directed); });
  return !directed && statement.unknownCalls.empty() &&
         std::ranges::none_of(statement.accesses, [](const Access& access) {
           return access.writes() && access.reference < 0;
         });
}

class Recogniser {
public:
  explicit Recogniser(const Expr& target) : target_(target), type_(target.type) {}

  /// The operator, and the node that stores.
  std::optional<std::pair<Op, const Expr*>> statement(const Expr& whole) const {
    const Expr& node = whole.meaning();
    if (node.kind == Kind::Block && node.operands.size() == 1)
      return statement(node[0]);
    if (node.kind == Kind::If && node.operands.size() == 2)
      return holdsTarget(node[0]) ? guardedChoice(node[0], node[1]) : statement(node[1]);
    if (!node.stores() || node[0] != target_)
      return std::nullopt;
    const std::optional<Op> op = node.kind != Kind::Assign   ? Op::Sum
                                 : node.op == Operator::None ? assigned(node[1])
                                 : holdsTarget(node[1]) || !carriesTarget(node[1].type)
                                     ? std::nullopt
                                     : associative(node.op);
    return op ? std::optional(std::pair(*op, &node)) : std::nullopt;
  }

  /// The same for an update among other work, none of which names the target.
  std::optional<std::pair<Op, const Expr*>> amongOthers(const Expr& whole) const {
    const Expr& node = whole.meaning();
    const auto holds = [&](const Expr& part) { return holdsTarget(part); };
    if (node.kind != Kind::Block && !form::is(node, form::skippable) &&
        (node.kind != Kind::If || holds(node[0])))
      return changesOneThing(node) ? statement(node) : std::nullopt;
    return std::ranges::count_if(node.operands, holds) == 1
               ? amongOthers(*std::ranges::find_if(node.operands, holds))
               : std::nullopt;
  }

private:
  bool holdsTarget(const Expr& expr) const {
    bool found = false;
    forEachNode(expr, [&](const Expr& node) { found = found || node == target_; });
    return found;
  }

  /// Whether sums and products in this type come to the target's, but for wrapping or rounding.
  bool carriesTarget(const Type& type) const {
    return type_.isInteger() ? type.isInteger() && type.bits >= type_.bits
                             : type.isFloating() && (type.kind == type_.kind);
  }

  /// Without the conversions that keep the order of values. For integers those change no value.
  const Expr& ordered(const Expr& whole) const {
    const Expr& node = whole.meaning();
    const bool rounds = type_.isFloating() && node.type.kind == Type::Kind::Floating;
    return converts(node) && (rounds || node.type.holds(node[0].type)) ? ordered(node[0]) : node;
  }

  std::optional<Op> assigned(const Expr& whole) const {
    const Expr* value = &whole.meaning();
    while (converts(*value) && carriesTarget(value->type))
      value = &(*value)[0].meaning();
    if (value->kind == Kind::Select)
      return chosen((*value)[0], (*value)[1], (*value)[2]);
    return value->kind == Kind::Call ? called(*value) : folding(*value);
  }

  /// The operator by which a value folds something into the target, as in `a + target - b`.
  std::optional<Op> folding(const Expr& node) const {
    const std::optional<Op> op = node.kind == Kind::Binary ? associative(node.op) : std::nullopt;
    if (!op || !carriesTarget(node.type) || holdsTarget(node[0]) == holdsTarget(node[1]) ||
        (node.op == Operator::Subtract && holdsTarget(node[1])))
      return std::nullopt;
    const Expr* inner = &node[holdsTarget(node[0]) ? 0 : 1].meaning();
    while (converts(*inner) && carriesTarget(inner->type))
      inner = &(*inner)[0].meaning();
    return *inner == target_ || folding(*inner) == op ? op : std::nullopt;
  }

  std::optional<Op> called(const Expr& call) const {
    static constexpr std::array<std::pair<std::string_view, Op>, 6> functions = {
        {{"fmin", Op::Min},
         {"fminf", Op::Min},
         {"fminl", Op::Min},
         {"fmax", Op::Max},
         {"fmaxf", Op::Max},
         {"fmaxl", Op::Max}}};
    const auto* known = std::ranges::find(functions, libraryFunctionOf(call),
                                          &std::pair<std::string_view, Op>::first);
    if (known == functions.end() || call.operands.size() != 2 ||
        type_.kind != Type::Kind::Floating || !isTargetAndOther(ordered(call[0]), ordered(call[1])))
      return std::nullopt;
    return known->second;
  }

  bool isTargetAndOther(const Expr& a, const Expr& b) const {
    const auto fits = [&](const Expr& other) {
      const bool small = other.kind == Kind::Integer && other.value >= 0 && other.value <= 127;
      return !holdsTarget(other) && (type_.isFloating() || small || type_.holds(other.type));
    };
    return (a == target_ && fits(b)) || (b == target_ && fits(a));
  }

  /// Min or Max, if choosing `then` when `test` holds, and else `otherwise`, is that of the target.
  std::optional<Op> chosen(const Expr& test, const Expr& then, const Expr& otherwise) const {
    const Expr& comparison = test.bare();
    const bool less = comparison.is(Operator::Less) || comparison.is(Operator::LessEqual);
    if ((!less && !comparison.is(Operator::Greater) && !comparison.is(Operator::GreaterEqual)) ||
        !isTargetAndOther(ordered(then), ordered(otherwise)))
      return std::nullopt;
    const Expr& left = ordered(comparison[0]);
    const Expr& right = ordered(comparison[1]);
    if (left == ordered(then) && right == ordered(otherwise))
      return less ? Op::Min : Op::Max;
    if (right == ordered(then) && left == ordered(otherwise))
      return less ? Op::Max : Op::Min;
    return std::nullopt;
  }

  /// `if (x > m) m = x;`
  std::optional<std::pair<Op, const Expr*>> guardedChoice(const Expr& test,
                                                          const Expr& whole) const {
    const Expr& node = whole.meaning();
    if (node.kind == Kind::Block && node.operands.size() == 1)
      return guardedChoice(test, node[0]);
    if (node.kind != Kind::Assign || node.op != Operator::None || node[0] != target_)
      return std::nullopt;
    const std::optional<Op> op = chosen(test, node[1], target_);
    return op ? std::optional(std::pair(*op, &node)) : std::nullopt;
  }

  const Expr& target_;
  const Type& type_;
};

std::optional<Reduction> reductionBy(const Statement& statement, int position) {
  const Access& write = statement.accesses[position];
  const Expr* target = findReference(*statement.body, write.reference);
  if (!target || (!target->type.isInteger() && !target->type.isFloating()) ||
      std::ranges::count_if(statement.accesses, [&](const Access& other) {
        return other.writes() && (other.array == write.array || other.reference == write.reference);
      }) != 1)
    return std::nullopt;
  const Recogniser recogniser(*target);
  auto found = std::ranges::count_if(statement.accesses, &Access::writes) == 1
                   ? recogniser.statement(*statement.body)
                   : std::nullopt;
  const bool alone = found.has_value();
  if (!alone && isPlain(statement))
    found = recogniser.amongOthers(*statement.body);
  if (!found)
    return std::nullopt;

  const auto [op, update] = *found;
  Reduction reduction{op,
                      write.array,
                      {position},
                      target->type.isInteger(),
                      alone && update->op != Operator::None,
                      update};
  for (int at = 0; const Access& access : statement.accesses) {
    if (!access.writes() && access.array == write.array)
      if (const Expr* read = findReference(*statement.body, access.reference);
          read && *read == *target)
        reduction.accesses.push_back(at);
    ++at;
  }
  return reduction;
}

} // namespace

std::string toString(Reduction::Op op) {
  static constexpr std::array names = {"+", "*", "&", "|", "^", "min", "max"};
  return names.at(static_cast<std::size_t>(op));
}

std::optional<Reduction> findReduction(const Statement& statement) {
  if (!statement.body || statement.generated || statement.touchesAnything ||
      !statement.exits.empty())
    return std::nullopt;
  std::vector<Reduction> all;
  for (int position = 0; position < std::ssize(statement.accesses); ++position)
    if (statement.accesses[position].writes())
      if (const std::optional<Reduction> reduction = reductionBy(statement, position))
        all.push_back(*reduction);
  if (all.empty())
    return std::nullopt;
  // Of several updates, it is the first that meets an element twice.
  return *std::find_if(all.begin(), all.end() - 1, [&](const Reduction& reduction) {
    const Access& write = statement.accesses[reduction.accesses.front()];
    return !(write.lifetime ? joinRanges(write.relation, *write.lifetime) : write.relation)
                .is_injective();
  });
}

std::optional<Reduction> reorderableReduction(const Statement& statement) {
  std::optional<Reduction> reduction = findReduction(statement);
  return reduction && (reduction->exact || statement.reassociated) ? reduction : std::nullopt;
}

} // namespace espalier
