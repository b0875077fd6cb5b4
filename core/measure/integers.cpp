#include "core/measure/integers.h"

#include "core/model/expr_text.h"
#include "core/model/isl_tools.h"
#include "core/steps/parameter_names.h"

#include <isl/aff.h>
#include <isl/set.h>

#include <algorithm>
#include <climits>

namespace espalier {
namespace {

using Positions = std::set<std::size_t>;

std::optional<std::size_t> positionOf(const Expr& node, const std::vector<Integer>& integers) {
  const std::string key = sizeKey(node);
  const auto found = std::ranges::find_if(
      integers, [&](const Integer& integer) { return sizeKey(integer.code) == key; });
  return found == integers.end() ? std::nullopt
                                 : std::optional<std::size_t>(found - integers.begin());
}

/// Without the casts and conversions between integer types.
const Expr& plain(const Expr& node) {
  const Expr& bare = node.bare();
  return bare.kind == Expr::Kind::Cast ? plain(bare[0]) : bare;
}

/// The integers that the node reads.
Positions readBy(const Expr& node, const std::vector<Integer>& integers) {
  if (const std::optional<std::size_t> position = positionOf(plain(node), integers))
    return {*position};
  Positions read;
  for (const Expr& operand : plain(node).operands)
    read.merge(readBy(operand, integers));
  return read;
}

/// What the definitions do with each integer, directly or through one that it defines.
struct Uses {
  explicit Uses(const std::vector<Integer>& integers) {
    for (const Integer& integer : integers)
      if (integer.definition)
        forEachNode(*integer.definition, [&](const Expr& node) { note(node, integers); });
    for (Positions* positions : {&factors, &dividends})
      for (std::size_t before = 0; std::exchange(before, positions->size()) != positions->size();)
        for (const std::size_t position : Positions(*positions))
          if (const std::optional<Expr>& definition = integers[position].definition)
            for (const Expr& operand : plain(*definition).operands)
              positions->merge(readBy(operand, integers));
    std::erase_if(factors, [&](std::size_t position) { return dividends.contains(position); });
  }

  void note(const Expr& node, const std::vector<Integer>& integers) {
    if (node.kind != Expr::Kind::Binary)
      return;
    Positions left = readBy(node[0], integers);
    Positions right = readBy(node[1], integers);
    if (node.is(Operator::Divide) || node.is(Operator::ShiftRight))
      dividends.insert(left.begin(), left.end());
    if (node.is(Operator::Multiply) && (left.empty() || right.empty()))
      return;
    if (node.is(Operator::Multiply))
      factors.merge(left);
    if (node.op >= Operator::Multiply && node.op <= Operator::ShiftRight)
      factors.merge(right);
  }

  Positions factors;
  Positions dividends;
};

/// Fixes the coordinates of a point one by one.
class Settler {
public:
  Settler(const isl::set& points, const std::vector<Integer>& integers, const Aim& aim)
      : points_(points), integers_(integers), aim_(aim), uses_(integers), values_(integers.size()) {
    for (std::size_t at = 0; at < integers.size(); ++at)
      if (integers[at].definition)
        pending_.push_back(at);
  }

  /// Factors aim at a `share`-th of their values. Returns how many definitions were dropped.
  int run(long share) {
    share_ = share;
    define(false);
    settleGrowing([&](std::size_t at) { return isFree(at) && uses_.factors.contains(at); });
    define(false);
    settleGrowing([&](std::size_t at) { return isFree(at); });
    define(true);
    settleGrowing([&](std::size_t at) { return !uses_.dividends.contains(at); });
    settleGrowing([](std::size_t) { return true; });
    for (std::size_t at = 0; at < values_.size(); ++at)
      settle(at);
    return dropped_;
  }

  std::vector<long> values() const {
    std::vector<long> all;
    for (const std::optional<long>& value : values_)
      all.push_back(*value);
    return all;
  }

  /// Whether smaller factors could make a difference.
  bool canShrink() const { return canShrink_; }

private:
  bool isFree(std::size_t at) const {
    return !integers_[at].definition && !uses_.dividends.contains(at);
  }

  void settleGrowing(const std::function<bool(std::size_t)>& wanted) {
    for (std::size_t at = 0; at < integers_.size(); ++at)
      if (integers_[at].effect == Integer::Effect::Grows && wanted(at))
        settle(at);
  }

  /// Takes the first value from the aim on, or else the last before it.
  long settle(std::size_t at) {
    if (values_[at])
      return *values_[at];
    long target = aim_(at, largest_);
    if (uses_.factors.contains(at) && target > 1) {
      target = std::max(target / share_, 1L);
      canShrink_ = canShrink_ || target > 1;
    }
    const auto dimension = static_cast<int>(at);
    const isl::set above = atLeast(points_, at, target);
    const long value =
        toLong(above.is_empty() ? greatestOf(points_, dimension) : leastOf(above, dimension));
    points_ = withValue(points_, at, value);
    if (integers_[at].effect == Integer::Effect::Grows)
      largest_ = std::max(largest_, value);
    return *(values_[at] = value);
  }

  /// Adds the definitions that are affine; with `forcing` all, by settling what they need.
  void define(bool forcing) {
    forcing_ = forcing;
    std::erase_if(pending_, [&](std::size_t at) {
      const std::optional<isl::pw_aff> value = computed(plain(*integers_[at].definition), at);
      if (!value)
        return false;
      const isl::set defined =
          points_.intersect(dimension(points_.space(), static_cast<int>(at)).eq_set(*value));
      if (defined.is_empty())
        ++dropped_;
      else
        points_ = defined.coalesce();
      return true;
    });
  }

  isl::pw_aff constant(long value) const {
    return points_.space().zero_aff_on_domain().add_constant(value);
  }

  long unsettledIn(const Expr& node) const {
    return std::ranges::count_if(readBy(node, integers_),
                                 [&](std::size_t at) { return !values_[at]; });
  }

  /// The value of a factor or divisor, which is at least `least` if the points allow that.
  std::optional<long> fixed(const Expr& node, long least) {
    if (unsettledIn(node) > 0 && !forcing_)
      return {};
    const std::optional<isl::pw_aff> value = affine(node);
    if (!value)
      return {};
    if (const isl::set fitting = points_.intersect(value->ge_set(constant(least)));
        !fitting.is_empty())
      points_ = fitting;
    for (const std::size_t at : readBy(node, integers_))
      settle(at);
    const isl::val result = value->intersect_domain(points_).max_val();
    return result.is_int() && result.abs().le(largestModerate) ? std::optional(toLong(result))
                                                               : std::nullopt;
  }

  std::optional<isl::pw_aff> affine(const Expr& node) { return computed(plain(node), {}); }

  /// `defined` is the integer whose definition the node is, and which may have it for its code.
  std::optional<isl::pw_aff> computed(const Expr& node, std::optional<std::size_t> defined) {
    if (node.kind == Expr::Kind::Integer)
      return constant(node.value);
    if (const std::optional<std::size_t> at = positionOf(node, integers_); at && at != defined)
      return dimension(points_.space(), static_cast<int>(*at));
    if (node.kind == Expr::Kind::Binary && node.op >= Operator::Multiply &&
        node.op <= Operator::ShiftRight)
      return scaled(node);
    std::vector<isl::pw_aff> operands;
    for (const Expr& operand : node.operands) {
      const std::optional<isl::pw_aff> value = affine(operand);
      if (!value)
        return {};
      operands.push_back(*value);
    }
    if (node.kind == Expr::Kind::Select)
      return operands[0].cond(operands[1], operands[2]);
    if (node.is(Operator::Negate))
      return operands[0].neg();
    return node.kind == Expr::Kind::Binary ? combined(node.op, operands[0], operands[1])
                                           : std::nullopt;
  }

  static std::optional<isl::pw_aff> combined(Operator op, const isl::pw_aff& left,
                                             const isl::pw_aff& right) {
    switch (op) {
    case Operator::Add:
      return left.add(right);
    case Operator::Subtract:
      return left.sub(right);
    case Operator::Less:
      return left.lt_set(right).indicator_function();
    case Operator::LessEqual:
      return left.le_set(right).indicator_function();
    case Operator::Greater:
      return left.gt_set(right).indicator_function();
    case Operator::GreaterEqual:
      return left.ge_set(right).indicator_function();
    case Operator::Equal:
      return left.eq_set(right).indicator_function();
    case Operator::NotEqual:
      return left.ne_set(right).indicator_function();
    default:
      return {};
    }
  }

  /// A product, quotient, remainder or shift.
  std::optional<isl::pw_aff> scaled(const Expr& node) {
    constexpr long widestShift = 40;
    const bool product = node.is(Operator::Multiply);
    const bool shift = node.op >= Operator::ShiftLeft;
    const int side = product && unsettledIn(node[0]) < unsettledIn(node[1]) ? 0 : 1;
    std::optional<long> by = fixed(node[side], product || shift ? 0 : 1);
    const std::optional<isl::pw_aff> other = by ? affine(node[1 - side]) : std::nullopt;
    if (!other || (shift && (*by < 0 || *by > widestShift)) || (!product && !shift && *by <= 0))
      return {};
    by = shift ? 1L << *by : *by;
    if (product || node.is(Operator::ShiftLeft))
      return other->scale(*by);
    if (shift)
      return other->scale_down(*by).floor();
    return node.is(Operator::Divide) ? other->tdiv_q(constant(*by)) : other->tdiv_r(constant(*by));
  }

  isl::set points_;
  const std::vector<Integer>& integers_;
  const Aim& aim_;
  Uses uses_;
  std::vector<std::optional<long>> values_;
  std::vector<std::size_t> pending_; ///< Those whose definitions are not yet in the points.
  long largest_ = 1;
  long share_ = 1;
  int dropped_ = 0;
  bool forcing_ = false;
  bool canShrink_ = false;
};

} // namespace

std::string sizeKey(const Expr& code) {
  Expr bare = code.bare();
  bare.parenthesized = false;
  return toC(bare);
}

std::vector<Integer> integersOf(const RegionDescription& region, const Sizes& given) {
  std::vector<Integer> integers;
  for (const Parameter& parameter : region.parameters)
    integers.push_back({parameter.name, parameter.code, parameter.value, true,
                        parameter.factors.empty() ? std::nullopt : std::optional(parameter.code)});
  const auto add = [&](const Expr& code) -> Integer& {
    if (const std::optional<std::size_t> known = positionOf(code, integers))
      return integers[*known];
    Integer& added = integers.emplace_back(Integer{sizeKey(code), code});
    const auto variable = std::ranges::find(region.variables, added.name, &Variable::name);
    if (variable != region.variables.end() && variable->value)
      added.value = static_cast<long>(*variable->value);
    return added;
  };
  for (const Derivation& derivation : region.derivations) {
    for (const Expr& operand : operandsOf(derivation))
      add(operand);
    if (derivation.value.kind == Expr::Kind::Integer)
      add(derivation.target).value = derivation.value.value;
    else
      add(derivation.target).definition = derivation.value;
  }
  for (const Variable& variable : region.variables)
    if (variable.kind == Variable::Kind::Value && variable.type.isNumber() &&
        given.contains(variable.name))
      add(build::variable(variable.name, variable.type));
  return integers;
}

std::vector<long> closestPoint(const isl::set& points, const std::vector<Integer>& integers,
                               const Aim& aim) {
  std::vector<long> best;
  // A product may not fit where its factors have the values that they aim at.
  for (long share = 1, fewest = LONG_MAX;; share *= 2) {
    Settler settler(points, integers, aim);
    if (const int dropped = settler.run(share); dropped < fewest) {
      fewest = dropped;
      best = settler.values();
    }
    if (fewest == 0 || !settler.canShrink())
      return best;
  }
}

std::set<std::size_t> factorsAmong(const std::vector<Integer>& integers) {
  return Uses(integers).factors;
}

isl::set atLeast(const isl::set& points, std::size_t position, long value) {
  return isl::manage(
      isl_set_lower_bound_val(points.copy(), isl_dim_set, position, toVal(value).release()));
}

isl::set atMost(const isl::set& points, std::size_t position, long value) {
  return isl::manage(
      isl_set_upper_bound_val(points.copy(), isl_dim_set, position, toVal(value).release()));
}

isl::set withValue(const isl::set& points, std::size_t position, long value) {
  return atMost(atLeast(points, position, value), position, value);
}

} // namespace espalier
