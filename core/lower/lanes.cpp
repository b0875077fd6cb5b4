#include "core/lower/lanes.h"

#include "core/model/library_calls.h"

#include <climits>

namespace espalier {
namespace {

using Kind = Expr::Kind;

/// The variable whose own storage a path names; null if it leads through a pointer or a field.
const Expr* storageOf(const Expr& path) {
  const Expr& node = path.meaning();
  if (node.kind == Kind::Index && node[0].type.isArray())
    return storageOf(node[0]);
  return node.kind == Kind::Variable ? &node : nullptr;
}

Expr plus(const Expr& value, long number) {
  return number == 0 ? value
                     : build::binary(value, number < 0 ? Operator::Subtract : Operator::Add,
                                     build::integer(std::abs(number)));
}

/// The number in `variable + number` or `variable - number`.
std::optional<long> offsetIn(const Expr& sum) {
  if (!(sum.is(Operator::Add) || sum.is(Operator::Subtract)) || sum[0].kind != Kind::Variable ||
      sum[0].type.name != sum.type.name)
    return std::nullopt;
  const Expr& number = sum[1].kind == Kind::Conversion ? sum[1][0] : sum[1];
  if (number.kind != Kind::Integer || std::abs(number.value) > SHRT_MAX)
    return std::nullopt;
  return sum.is(Operator::Add) ? number.value : -number.value;
}

} // namespace

bool anyNode(const Expr& root, const std::function<bool(const Expr&)>& test) {
  bool found = false;
  forEachNode(root, [&](const Expr& node) { found = found || test(node); });
  return found;
}

bool fitsLanes(const Type& type) {
  // Whether a plain char has a sign depends on the build.
  return (type.isInteger() && type.bits <= longType().bits && type.name != "char" &&
          Type::named(type.name)) ||
         type.name == "float" || type.name == "double";
}

bool isSquareRoot(const Expr& node) {
  return libraryFunctionOf(node) == (node.type.bits > 32 ? "sqrt" : "sqrtf");
}

Pick pickOf(const Expr& node) {
  static const std::map<std::string_view, Pick> functions = {
      {"abs", Pick::Magnitude},  {"labs", Pick::Magnitude},  {"llabs", Pick::Magnitude},
      {"fabs", Pick::Magnitude}, {"fabsf", Pick::Magnitude}, {"fmin", Pick::Least},
      {"fminf", Pick::Least},    {"fmax", Pick::Greatest},   {"fmaxf", Pick::Greatest}};
  const auto known = functions.find(libraryFunctionOf(node));
  // Without a prototype, an argument need not have the type of the result.
  const auto isAlike = [&](const Expr& operand) { return operand.type.name == node.type.name; };
  return known != functions.end() && std::ranges::all_of(node.operands, isAlike) &&
                 node.operands.size() == (known->second == Pick::Magnitude ? 1 : 2)
             ? known->second
             : Pick::None;
}

Lanes::Lanes(const Expr& variable, long first, long copies, long width, Expr lane)
    : first_(first), copies_(copies), width_(width), lane_(std::move(lane)),
      strides_{{variable.text, 1}} {}

void Lanes::follow(const std::string& name, long stride) {
  own_.erase(name);
  strides_.erase(name);
  if (stride != 0)
    strides_[name] = stride;
}

void Lanes::own(const std::string& name, std::vector<Expr> variables) {
  strides_.erase(name);
  own_[name] = std::move(variables);
}

bool Lanes::knows(const std::string& name) const {
  return strides_.contains(name) || own_.contains(name);
}

bool Lanes::isOwn(const Expr& expr) const {
  const Expr* variable = storageOf(expr);
  return variable && own_.contains(variable->text);
}

bool Lanes::varies(const Expr& expr) const {
  return std::ranges::any_of(variablesIn(expr),
                             [&](const Expr& variable) { return knows(variable.text); });
}

std::optional<long> Lanes::strideOf(const Expr& expr, bool neverWraps) const {
  const Expr& node = expr.meaning();
  if (!varies(node))
    return 0;
  const bool keepsValue =
      node.type.isPointer() ||
      (node.type.isInteger() && node.type.bits >= intType().bits &&
       (neverWraps || node.type.kind == Type::Kind::Signed || node.type.bits > intType().bits));
  if (!keepsValue)
    return std::nullopt;
  if (node.kind == Kind::Variable)
    return strides_.contains(node.text) ? std::optional(strides_.at(node.text)) : std::nullopt;
  if (node.kind == Kind::Cast || node.kind == Kind::Conversion)
    return node.type.isInteger() && node[0].type.isInteger() &&
                   (neverWraps || node.type.bits >= node[0].type.bits)
               ? strideOf(node[0], neverWraps)
               : std::nullopt;
  if (node.is(Operator::AddressOf))
    return strideOfElement(node[0], neverWraps);
  if (node.kind != Kind::Binary || node.op > Operator::Multiply)
    return std::nullopt;
  const std::optional<long> left = strideOf(node[0], neverWraps);
  const std::optional<long> right = strideOf(node[1], neverWraps);
  if (!left || !right)
    return std::nullopt;
  if (node.op != Operator::Multiply)
    return node.op == Operator::Add ? *left + *right : *left - *right;
  const Expr& factor = node[*left == 0 ? 0 : 1].bare();
  return factor.kind == Kind::Integer && std::abs(factor.value) <= SHRT_MAX
             ? std::optional(factor.value * (*left + *right))
             : std::nullopt;
}

std::optional<long> Lanes::strideOfElement(const Expr& element, bool neverWraps) const {
  const Expr& node = element.meaning();
  if (node.is(Operator::Dereference))
    return strideOf(node[0], neverWraps);
  if (node.kind != Kind::Index || !(node[0].type.isPointer() || node[0].type.isArray()))
    return std::nullopt;
  const std::optional<long> base = strideOf(node[0], neverWraps);
  const std::optional<long> position = strideOf(node[1], neverWraps);
  return base && position ? std::optional(*base + *position) : std::nullopt;
}

bool Lanes::walksInSequence(const Expr& element, bool neverWraps) const {
  return strideOfElement(element, neverWraps) == 1;
}

bool Lanes::suitsMasks(const Expr& element, const Target& target) const {
  constexpr long avx = 32;
  // Lanes are then counted in a long, in which an unsigned subscript would not wrap.
  return (target.vectorBytes > avx ||
          (target.vectorBytes == avx && element.type.bits >= intType().bits)) &&
         !isOwn(element) && walksInSequence(element, false);
}

bool Lanes::holdsBetweenEnds(const Expr& condition) const {
  return isConvex(condition, false);
}

bool Lanes::isConvex(const Expr& condition, bool negated) const {
  const Expr& node = condition.meaning();
  if (!varies(node))
    return true;
  if (node.is(Operator::Not))
    return isConvex(node[0], !negated);
  if (node.is(negated ? Operator::Or : Operator::And))
    return isConvex(node[0], negated) && isConvex(node[1], negated);
  // Unsigned values may wrap on the way from one end to the other.
  return node.kind == Kind::Binary && node.op >= Operator::Less &&
         node.op <= Operator::GreaterEqual && node[0].type.kind == Type::Kind::Signed &&
         strideOf(node[0], false) && strideOf(node[1], false);
}

Expr Lanes::inIteration(const Expr& expr, long offset) const {
  Lanes moved = *this;
  moved.first_ = offset;
  return moved.inCopy(expr, 0);
}

Expr Lanes::at(const Expr& expr, long copy, bool inLane) const {
  const auto moved = [&](const Expr& variable, long offset) {
    const long stride = strides_.at(variable.text);
    Expr start = plus(variable, offset + stride * (first_ + copy * width_));
    if (!inLane)
      return start;
    return build::binary(
        start, Operator::Add,
        stride == 1 ? lane_ : build::binary(build::integer(stride), Operator::Multiply, lane_));
  };
  const bool stays = !inLane && first_ + copy * width_ == 0;
  return rewritten(expr, [&](const Expr& node) -> std::optional<Expr> {
    if (node.kind != Kind::Macro && isOwn(node)) {
      const Expr whole = ownElement(node, copy, inLane);
      return inLane ? build::index(whole, lane_) : whole;
    }
    if (stays)
      return std::nullopt;
    if (node.kind == Kind::Variable && strides_.contains(node.text))
      return moved(node, 0);
    if (const auto offset = offsetIn(node); offset && strides_.contains(node[0].text))
      return moved(node[0], *offset);
    return std::nullopt;
  });
}

Expr Lanes::ownElement(const Expr& path, long copy, bool inLane) const {
  const Expr& node = path.meaning();
  return node.kind == Kind::Variable
             ? own_.at(node.text).at(copy)
             : build::index(ownElement(node[0], copy, inLane), at(node[1], copy, inLane));
}

} // namespace espalier
