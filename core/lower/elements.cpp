#include "core/lower/elements.h"

#include "core/model/error.h"

#include <fmt/format.h>

#include <ranges>

namespace espalier {
namespace {

using Kind = Expr::Kind;

/// The value of a plain number that is small enough to compute with.
std::optional<long> numberIn(const Expr& expr) {
  const Expr& node = expr.kind == Kind::Conversion ? expr[0] : expr;
  constexpr long small = 1L << 30;
  return node.kind == Kind::Integer && node.value > -small && node.value < small
             ? std::optional(node.value)
             : std::nullopt;
}

bool isSum(const Expr& expr) {
  return expr.is(Operator::Add) || expr.is(Operator::Subtract);
}

/// `left op right` on integers that do not overflow, without the terms that change nothing.
Expr folded(const Expr& left, Operator op, const Expr& right) {
  const std::optional<long> a = numberIn(left);
  const std::optional<long> b = numberIn(right);
  const long sign = op == Operator::Subtract ? -1 : 1;
  if (op == Operator::Multiply) {
    if (a == 0 || b == 0 || (a && b))
      return build::integer(a.value_or(0) * b.value_or(0));
    if (a == 1 || b == 1)
      return a == 1 ? right : left;
  } else if (op == Operator::Add || op == Operator::Subtract) {
    if (a && b)
      return build::integer(*a + sign * *b);
    if (b == 0 || (a == 0 && sign > 0))
      return b == 0 ? left : right;
    if (const auto inner = isSum(left) ? numberIn(left[1]) : std::nullopt; b && inner) {
      const long total = (left.is(Operator::Add) ? *inner : -*inner) + sign * *b;
      if (total == 0)
        return left[0].bare();
      return build::binary(left[0], total < 0 ? Operator::Subtract : Operator::Add,
                           build::integer(std::abs(total), left[1].bare().type));
    }
  }
  return build::binary(left, op, right);
}

/// The same, and computed in at least as many bits as `type` has.
Expr foldedIn(const Type& type, const Expr& left, Operator op, const Expr& right) {
  const auto plain = [](const Expr& expr) {
    Expr result = expr.kind == Kind::Conversion ? expr[0] : expr;
    result.parenthesized = result.parenthesized && result.kind == Kind::Binary;
    return result;
  };
  Expr result = folded(plain(left), op, plain(right));
  const bool narrower = result.type.bits < type.bits ||
                        (result.type.bits == type.bits && type.bits < longType().bits &&
                         result.type.kind != type.kind);
  if (result.kind != Kind::Binary || !narrower)
    return result;
  const Type wide = type.bits < longType().bits ? longType() : type;
  const Expr& first = result[0].bare();
  return build::binary(first.kind == Kind::Integer ? build::integer(first.value, wide)
                                                   : build::cast(wide, result[0]),
                       result.op, plain(result[1]));
}

class Substituter {
public:
  explicit Substituter(const code::Instance& instance) : instance_(instance) {}

  /// `affine` tells that only the node's mathematical value matters.
  Expr visit(const Expr& node, bool affine) {
    if (node.kind == Kind::Variable)
      return variable(node, affine);
    if (node.kind == Kind::Macro)
      return macro(node, affine);
    if (node.kind == Kind::Index && node.reference >= 0 && !isExact(node.reference) && macros_ == 0)
      return inexactElement(node);
    Expr copy = node;
    const int before = changes_;
    const bool inside = node.reference >= 0 ? isExact(node.reference) : affine && keepsValue(node);
    for (Expr& operand : copy.operands)
      operand = visit(operand, inside);
    if (!inside || changes_ == before || copy.kind != Kind::Binary || !copy.type.isInteger() ||
        macros_ > 0)
      return copy;
    Expr result = foldedIn(node.type, copy[0], copy.op, copy[1]);
    result.parenthesized = node.parenthesized && isSum(result);
    return result;
  }

private:
  bool isExact(int reference) const {
    const auto& accesses = instance_.statement->accesses;
    const auto access = std::ranges::find(accesses, reference, &Access::reference);
    return access != accesses.end() && access->exact;
  }

  /// The signed sums at the top of its subscripts do not wrap, whatever their terms are.
  Expr inexactElement(const Expr& node) {
    Expr copy = node;
    copy.operands = {node[0].kind == Kind::Index && node[0].reference < 0 ? inexactElement(node[0])
                                                                          : visit(node[0], false),
                     signedSum(node[1])};
    return copy;
  }

  Expr signedSum(const Expr& node) {
    if (node.type.kind != Type::Kind::Signed || !isSum(node))
      return visit(node, node.type.kind == Type::Kind::Signed && node.kind == Kind::Variable);
    const int before = changes_;
    const Expr left = signedSum(node[0]);
    const Expr right = signedSum(node[1]);
    return changes_ == before ? node : foldedIn(node.type, left, node.op, right);
  }

  static bool keepsValue(const Expr& node) {
    return node.kind == Kind::Index || node.kind == Kind::Member || node.kind == Kind::Conversion ||
           node.is(Operator::Dereference) || node.is(Operator::AddressOf) ||
           (node.kind == Kind::Binary && node.op <= Operator::Remainder);
  }

  Expr variable(const Expr& node, bool affine) {
    const auto found = instance_.values.find(node.text);
    if (found == instance_.values.end())
      return node;
    const Type type = node.type.unqualified();
    Expr value = toExpr(found->second);
    const bool isNumber = value.kind == Kind::Integer;
    const bool wideEnough = value.type.bits > type.bits || type.bits < intType().bits ||
                            (value.type.bits == type.bits &&
                             (type.kind == Type::Kind::Signed || type.bits > intType().bits));
    // Outside macros, an operation that has become too narrow is widened itself.
    if (!(affine && (wideEnough || macros_ == 0)) && value.type.name != type.name) {
      value = isNumber && (type == longType() || type.name == "unsigned int")
                  ? build::integer(value.value, type)
                  : build::cast(type, value);
      cast_.insert(node.text);
    }
    if (value.kind != Kind::Variable || value.text != node.text) {
      ++changes_;
      uncovered_ = uncovered_ || node.hidden;
    }
    return value;
  }

  Expr macro(const Expr& node, bool affine) {
    Substituter inner(instance_);
    inner.macros_ = 1;
    Expr copy = node;
    copy.operands.front() = inner.visit(node[0], affine);
    changes_ += inner.changes_;
    if (inner.uncovered_)
      return copy[0];
    ++macros_;
    for (Expr& argument : copy.operands | std::views::drop(1))
      argument = visit(argument, node.text.empty() && !inner.cast_.contains(argument.text));
    --macros_;
    return copy;
  }

  const code::Instance& instance_;
  int changes_ = 0;
  int macros_ = 0;             ///< How many enclose the node.
  bool uncovered_ = false;     ///< A variable that a macro hides was replaced.
  std::set<std::string> cast_; ///< The variables whose values needed a cast somewhere.
};

} // namespace

Expr variableOf(const Array& temporary, const ParameterValues& parameters) {
  Type type = temporary.type;
  for (const std::optional<isl::pw_aff>& extent : temporary.extents | std::views::reverse) {
    if (!extent)
      throw Error(
          fmt::format("the size of {} is not known, so it cannot be declared", temporary.label));
    type = Type::arrayOf(type, toExpr(parameters.value(*extent)));
  }
  return build::variable(rootOf(temporary.element)->text, type);
}

Expr pathOf(const Array& array, const ParameterValues& parameters) {
  if (!array.temporary)
    return array.element;
  Expr path = variableOf(array, parameters);
  for (int position = 0; position < array.rank(); ++position)
    path = build::index(path, build::subscript(position));
  return path;
}

Expr elementAt(const Expr& path, const std::vector<Expr>& subscripts, const Type& arithmetic) {
  return rewritten(path, [&](const Expr& node) -> std::optional<Expr> {
    if (node.kind == Kind::Subscript)
      return subscripts.at(node.value);
    if (node.kind != Kind::Binary || !node.type.isInteger() || subscriptsIn(node) == 0)
      return std::nullopt;
    Expr left = elementAt(node[0].bare(), subscripts, arithmetic);
    if (node.op == Operator::Multiply && !numberIn(left) && left.type.name != arithmetic.name)
      left = build::cast(arithmetic, left);
    return foldedIn(arithmetic, left, node.op, elementAt(node[1].bare(), subscripts, arithmetic));
  });
}

bool isPiecewise(const Statement& statement, const Access& access) {
  const auto namesAnother = [&](const Access& other) {
    return other.reference == access.reference && other.array != access.array;
  };
  return access.exact && !access.conditional && !access.rewritten && access.reference >= 0 &&
         isl_map_n_basic_map(access.relation.get()) > 1 &&
         std::ranges::none_of(statement.accesses, namesAnother) &&
         access.relation.domain().is_equal(statement.domain) &&
         access.relation.is_single_valued() &&
         !isl::map(access.relation.affine_hull()).is_single_valued();
}

Expr withReferences(const Expr& code, const std::map<int, Expr>& replacements) {
  return rewritten(code, [&](const Expr& node) {
    const auto found = node.reference < 0 ? replacements.end() : replacements.find(node.reference);
    return found == replacements.end() ? std::nullopt : std::optional(found->second);
  });
}

Expr withIterators(const Expr& part, const code::Instance& instance) {
  return instance.values.empty() ? part : Substituter(instance).visit(part, false);
}

} // namespace espalier
