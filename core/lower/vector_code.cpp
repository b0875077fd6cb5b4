#include "core/lower/vector_code.h"

#include "core/lower/helpers.h"
#include "core/lower/speculation.h"
#include "core/lower/vector_conversions.h"
#include "core/lower/vector_helpers.h"

#include <climits>

namespace espalier {
namespace {

using code::Block;
using Kind = Expr::Kind;

bool isCall(const Expr& node) {
  return node.kind == Kind::Call && node.text != helper::min && node.text != helper::max &&
         pickOf(node) == Pick::None;
}

bool isTest(const Expr& node) {
  return (node.kind == Kind::Binary && node.op >= Operator::Less && node.op <= Operator::Or) ||
         node.is(Operator::Not);
}

bool isElement(const Expr& node) {
  return node.kind == Kind::Index || node.kind == Kind::Member || node.is(Operator::Dereference);
}

/// Whether the operation can trap, overflow, or raise a floating-point exception.
bool canFail(Operator op, const Type& operands) {
  if (operands.isFloating())
    return true;
  return (op >= Operator::Divide && op <= Operator::ShiftRight) ||
         (operands.kind == Type::Kind::Signed &&
          (op <= Operator::Multiply || op == Operator::Negate));
}

/// A scalar that can be evaluated whatever the conditions around it are.
bool isHarmless(const Expr& scalar) {
  const Expr& node = scalar.meaning();
  const bool converts = node.kind == Kind::Cast || node.kind == Kind::Conversion;
  if (node.is(Operator::Negate) || converts)
    return node[0].bare().kind == Kind::Integer || node[0].bare().kind == Kind::Literal ||
           (converts && node[0].type.isInteger() && isHarmless(node[0]));
  return node.kind == Kind::Integer || node.kind == Kind::Literal || node.kind == Kind::Variable;
}

Expr withoutConversion(const Expr& expr) {
  return expr.kind == Kind::Conversion ? expr[0] : expr;
}

Expr operation(const Expr& left, Operator op, const Expr& right, const Type& type) {
  return {Kind::Binary, type, op, {left, right}};
}

class Writer {
public:
  Writer(const code::Instance& instance, const Lanes& lanes, long copy,
         const VectorSetting& setting, VectorNeeds& needs)
      : instance_(instance), lanes_(lanes), copy_(copy), setting_(setting), needs_(needs) {}

  std::optional<Block> run() {
    return statement(instance_.code) ? std::optional(std::move(block_)) : std::nullopt;
  }

  Expr value(Block& before) {
    const Expr result = vector(instance_.code);
    code::append(before, std::move(block_));
    return result;
  }

private:
  bool statement(const Expr& whole) {
    const Expr& node = whole.meaning();
    if (node.kind == Kind::Block)
      return std::ranges::all_of(node.operands, [&](const Expr& part) { return statement(part); });
    if (node.kind == Kind::If)
      return !anyNode(node[0], [](const Expr& part) { return part.stores(); }) && branch(node);
    // `a = b = 0` is two statements.
    if (node.kind == Kind::Assign && node.op == Operator::None && node[1].kind == Kind::Assign &&
        node[1].op == Operator::None && isHarmless(node[1][1]))
      return statement(node[1]) && statement(build::assign(node[0], node[1][1]));
    if (!node.stores() || !fitsLanes(node[0].type) ||
        std::ranges::any_of(node.operands, [](const Expr& operand) {
          return anyNode(operand, [](const Expr& part) { return part.stores(); });
        }))
      return false;
    if (node.kind == Kind::Assign)
      return fitsLanes(node[1].type) && assign(node);
    const bool adds = node.op == Operator::PreIncrement || node.op == Operator::PostIncrement;
    return assign(
        build::assign(node[0], build::integer(1), adds ? Operator::Add : Operator::Subtract));
  }

  bool branch(const Expr& node) {
    const bool otherwise = node.operands.size() > 2;
    if (!mask_ && !lanes_.varies(node[0])) {
      code::Node test{code::If{{node[0]}}};
      const std::vector<Expr> certain = certain_;
      const auto arm = [&](const Expr& part, Block& body) {
        std::swap(block_, body);
        const bool done = statement(part);
        std::swap(block_, body);
        std::erase_if(certain_,
                      [&](const Expr& one) { return std::ranges::count(certain, one) == 0; });
        return done;
      };
      if (!arm(node[1], test.body) || (otherwise && !arm(node[2], test.otherwise)))
        return false;
      block_.push_back(std::move(test));
      return true;
    }
    const Expr holds = named("holds", truth(node[0]));
    return under(holds, [&] { return statement(node[1]); }) &&
           (!otherwise || under(inverse(holds), [&] { return statement(node[2]); }));
  }

  bool assign(const Expr& node) {
    const Expr& target = node[0];
    const std::optional<Expr> place = placeOf(target);
    const bool masked = mask_ && !lanes_.isOwn(target);
    if (mask_ && !masked && !place)
      return false;
    noteCertain(target);
    if (!place || (masked && !lanes_.suitsMasks(target, *setting_.target))) {
      storeByLane(node);
    } else if (node.op != Operator::None && !mask_ && target.type.name == node[1].type.name) {
      block_.push_back(
          instanceOf({Kind::Assign, place->type, node.op, {*place, operand(node[1])}}));
    } else {
      Expr value =
          vector(node.op == Operator::None
                     ? node[1]
                     : build::conversion(target.type, build::binary(target, node.op, node[1])));
      needs_.storesInMasks = needs_.storesInMasks || masked;
      if (masked)
        block_.push_back(instanceOf(inMask(helper::storeWhere, named("value", value), target, {})));
      else
        block_.push_back(instanceOf({Kind::Assign,
                                     place->type,
                                     Operator::None,
                                     {*place, mask_ ? select(*mask_, value, *place) : value}}));
    }
    std::erase_if(certain_, [&](const Expr& one) {
      return !rootOf(target) || (mentions(one, rootOf(target)->text) && !(one == target));
    });
    return true;
  }

  /// Computes the values together, and assigns them one by one.
  void storeByLane(const Expr& assignment) {
    const auto inLane = [&](const Expr& all) { return build::index(all, lanes_.lane()); };
    Expr one = assignment;
    one.operands = {lanes_.inLane(assignment[0], copy_),
                    inLane(named("value", vector(assignment[1])))};
    Block body = {instanceOf(one)};
    if (mask_)
      body = code::when({inLane(named("holds", *mask_))}, std::move(body));
    needs_.branchesByLane = needs_.branchesByLane || mask_;
    block_.push_back(overLanes(lanes_, std::move(body)));
  }

  /// A load or a store of the element in the lanes of the mask.
  Expr inMask(const char* helper, const Expr& first, const Expr& element, const Type& result) {
    const Expr mask = named("holds", converted(*mask_, maskOf(element.type.bits)));
    return build::call(helper, {first, mask, lanes_.lane(), lanes_.inLane(element, copy_)}, result);
  }

  code::Node instanceOf(const Expr& code) const {
    code::Instance part = instance_;
    part.code = code;
    part.code.parenthesized = false;
    return part.statement ? code::Node{std::move(part)} : code::Node{code::Evaluate{part.code}};
  }

  Type vectorOf(const Type& element) const {
    needs_.widestBits = std::max(needs_.widestBits, element.bits);
    return Type::vectorOf(element, lanes_.width());
  }

  Type maskOf(long bits) const { return Type::vectorOf(Type::integer(bits), lanes_.width()); }

  Expr named(const std::string& wanted, const Expr& value) {
    if (value.kind == Kind::Variable)
      return value;
    Expr variable = build::variable(setting_.name(wanted), value.type);
    variable.type.isConst = true;
    block_.push_back({code::Declare{variable, value}});
    return variable;
  }

  /// The lanes as something to read and to assign, if they lie side by side.
  std::optional<Expr> placeOf(const Expr& element) const {
    const Expr& node = element.meaning();
    if (lanes_.isOwn(node)) {
      for (const Expr* part = &node; part->kind == Kind::Index; part = &(*part)[0].meaning())
        if (lanes_.varies((*part)[1]))
          return std::nullopt;
      vectorOf(node.type);
      return lanes_.inCopy(node, copy_);
    }
    if (!lanes_.walksInSequence(node, isExact(node)))
      return std::nullopt;
    const Type type = vectorOf(node.type);
    Expr first = lanes_.inCopy(element, copy_);
    first.parenthesized = false;
    return Expr{Kind::Unary,
                type,
                Operator::Dereference,
                {build::cast(Type::pointerTo(helper::unaligned(type, node.type.isConst)),
                             build::unary(Operator::AddressOf, first))}};
  }

  /// Passes load and store only elements that the model knows exactly.
  bool isExact(const Expr& element) const {
    if (!instance_.statement)
      return true;
    const auto& accesses = instance_.statement->accesses;
    const auto access = std::ranges::find(accesses, element.reference, &Access::reference);
    return element.reference >= 0 && access != accesses.end() && access->exact;
  }

  /// Calls `write` for the lanes of the present mask in which `holds` is set too.
  template <typename Write>
  auto under(const Expr& holds, const Write& write) -> decltype(write()) {
    const std::optional<Expr> outer = mask_;
    mask_ = outer ? operation(holds, Operator::BitAnd, converted(*outer, holds.type), holds.type)
                  : holds;
    auto result = write();
    mask_ = outer;
    return result;
  }

  /// Whether every lane has evaluated it already.
  bool isCertain(const Expr& expr) const { return std::ranges::count(certain_, expr) > 0; }

  /// Whether the lanes that are left out may load the element too.
  bool isSafeLoad(const Expr& node) const {
    if (!isElement(node) || node.reference < 0 || !instance_.statement)
      return false;
    const auto& accesses = instance_.statement->accesses;
    const auto read = std::ranges::find(accesses, node.reference, &Access::reference);
    return std::ranges::count(accesses, node.reference, &Access::reference) == 1 &&
           instance_.statement->domain.is_subset(read->relation.domain()) &&
           canAlwaysBeRead(*setting_.program, *read);
  }

  void noteCertain(const Expr& expr) {
    if (!mask_ && !anyNode(expr, isCall))
      certain_.push_back(expr);
  }

  Expr vector(const Expr& expr) {
    if (mask_ && (isCertain(expr) || isSafeLoad(expr.meaning()))) {
      const std::optional<Expr> mask = std::exchange(mask_, std::nullopt);
      const Expr value = vector(expr);
      mask_ = mask;
      return value;
    }
    std::optional<Expr> value;
    if (!lanes_.varies(expr) && (!mask_ || isHarmless(expr)))
      value = broadcast(vectorOf(expr.type), scalar(expr));
    else
      value = atOnce(expr.meaning());
    noteCertain(expr);
    return value ? *value : laneByLane(expr);
  }

  /// The scalar as a vector's operator takes it, which converts nothing by itself.
  Expr scalar(const Expr& expr) const {
    const Type lane = vectorOf(expr.type).target();
    const Expr plain = withoutConversion(expr);
    const bool small = plain.kind == Kind::Integer && plain.type.name == intType().name &&
                       plain.value >= 0 && plain.value <= SCHAR_MAX;
    const bool typed =
        plain.type.name == lane.name && (!setting_.castsScalars || plain.kind == Kind::Literal);
    return small || typed ? plain : build::cast(lane, plain);
  }

  /// One side of an operator whose other side is a vector.
  Expr operand(const Expr& expr) {
    if (mask_ || lanes_.varies(expr))
      return vector(expr);
    noteCertain(expr);
    return scalar(expr);
  }

  Expr laneByLane(const Expr& expr) {
    Expr one = withoutConversion(lanes_.inLane(expr, copy_));
    if (mask_) {
      one = build::select(build::index(named("holds", *mask_), lanes_.lane()), one,
                          build::integer(0));
      needs_.branchesByLane = true;
    }
    const Type type = vectorOf(expr.type);
    return build::call(helper::each, {nameOf(type), lanes_.lane(), one}, type);
  }

  std::optional<Expr> atOnce(const Expr& node) {
    if (node.kind == Kind::Variable && node.type.isInteger() && lanes_.strideOf(node, true))
      return counter(node, node.type);
    if (mask_ && isElement(node) && !lanes_.varies(node))
      return sharedLoad(node);
    if (node.kind == Kind::Variable || isElement(node))
      return !mask_ || (node.kind == Kind::Variable && lanes_.isOwn(node)) ? placeOf(node)
                                                                           : maskedLoad(node);
    if (isTest(node)) {
      const Expr holds = converted(truth(node), vectorOf(node.type));
      return operation(holds, Operator::BitAnd, build::integer(1), holds.type);
    }
    if (node.kind == Kind::Select)
      return choice(node);
    if (!std::ranges::all_of(node.operands, fitsLanes, &Expr::type))
      return std::nullopt;
    // A wide counter would set the number of lanes.
    if (node.type.isInteger() && (node.kind == Kind::Cast || node.kind == Kind::Conversion) &&
        node[0].type.bits > node.type.bits && !mask_ && lanes_.strideOf(node[0], false))
      return converted(counter(node[0], Type::integer(node.type.bits, false)), vectorOf(node.type));
    if (convertsIntegers(node) && node.type.bits < intType().bits &&
        node.type.bits < node[0].type.bits)
      return converted(lowBits(node[0], Type::integer(node.type.bits, false)), vectorOf(node.type));
    if (node.kind == Kind::Cast || node.kind == Kind::Conversion)
      return converted(idleAsOne(node[0], node[0].type.isFloating()), vectorOf(node.type));
    if (node.is(Operator::Plus))
      return vector(node[0]);
    if (node.is(Operator::Negate) || node.is(Operator::Complement))
      return Expr{Kind::Unary,
                  vectorOf(node.type),
                  node.op,
                  {idleAsOne(node[0], !node.type.isFloating() && canFail(node.op, node.type))}};
    if (node.kind == Kind::Binary && node.op <= Operator::BitXor)
      return arithmetic(node, vectorOf(node.type));
    if (isSquareRoot(node))
      return root(node);
    if (pickOf(node) == Pick::Magnitude)
      return magnitude(node[0]);
    // Comparing a NaN raises an exception that fmin and fmax do not.
    if (pickOf(node) != Pick::None &&
        (!instance_.statement || instance_.statement->threadBound.empty()))
      return extreme(node);
    return std::nullopt;
  }

  /// An element that is the same in all lanes is loaded if any of them gets to it.
  Expr sharedLoad(const Expr& element) {
    const Expr mask =
        named("holds",
              converted(*mask_, maskOf(std::max(mask_->type.target().bits, 64 / lanes_.width()))));
    const Type type = vectorOf(element.type);
    const Expr value =
        build::select(build::call(helper::any, {mask}, intType()), element, build::integer(0));
    return named("loaded", broadcast(type, build::cast(type.target(), value)));
  }

  std::optional<Expr> maskedLoad(const Expr& element) {
    if (!lanes_.suitsMasks(element, *setting_.target))
      return std::nullopt;
    const Type type = vectorOf(element.type);
    return named("loaded", inMask(helper::loadWhere, nameOf(type), element, type));
  }

  /// C widens short integers, but the low bits of sums and products need no wider lanes.
  Expr lowBits(const Expr& expr, const Type& narrow) {
    const Expr& node = expr.meaning();
    if (!lanes_.varies(node) && (!mask_ || isHarmless(node)))
      return broadcast(vectorOf(narrow), build::cast(narrow, withoutConversion(expr)));
    const bool fits = std::ranges::all_of(node.operands, fitsLanes, &Expr::type);
    if (fits && convertsIntegers(node) && node.type.bits >= narrow.bits)
      return lowBits(node[0], narrow);
    if (fits && node.kind == Kind::Select && (mask_ || lanes_.varies(node[0]))) {
      const Expr holds = named("holds", truth(node[0]));
      const Expr yes = under(holds, [&] { return lowBits(node[1], narrow); });
      return select(holds, yes, under(inverse(holds), [&] { return lowBits(node[2], narrow); }));
    }
    const bool wraps =
        node.kind == Kind::Binary && (node.op <= Operator::Multiply ||
                                      (node.op >= Operator::BitAnd && node.op <= Operator::BitXor));
    if (!fits || !wraps)
      return converted(vector(expr), vectorOf(narrow));
    const Expr left = lowBits(node[0], narrow);
    return operation(left, node.op, lowBits(node[1], narrow), vectorOf(narrow));
  }

  Expr magnitude(const Expr& operand) {
    const Type bits = maskOf(operand.type.bits);
    if (operand.type.isFloating()) {
      const Expr noSign = build::integer(operand.type.bits > 32 ? LONG_MAX : INT_MAX);
      return build::cast(vectorOf(operand.type), operation(build::cast(bits, vector(operand)),
                                                           Operator::BitAnd, noSign, bits));
    }
    const Expr value = named("value", idleAsOne(operand, true));
    const Type type = value.type.unqualified();
    // Both compilers know this for the one instruction.
    const Expr sign =
        operation(value, Operator::ShiftRight, build::integer(operand.type.bits - 1), type);
    return operation(operation(value, Operator::Add, sign, type), Operator::BitXor, sign, type);
  }

  /// A NaN gives way to the other operand.
  Expr extreme(const Expr& call) {
    const Expr left = named("value", idleAsOne(call[0], true));
    const Expr right = named("value", idleAsOne(call[1], true));
    const Type bits = maskOf(call.type.bits);
    const Operator wins = pickOf(call) == Pick::Least ? Operator::Less : Operator::Greater;
    const auto test = [&](const Expr& first, Operator op) {
      return build::cast(bits, operation(first, op, right, bits));
    };
    return select(
        operation(test(left, wins), Operator::BitOr, test(right, Operator::NotEqual), bits), left,
        right);
  }

  /// A value that grows evenly from lane to lane: its first, plus a vector that compilers fold.
  Expr counter(const Expr& value, const Type& element) const {
    const Type type = vectorOf(element);
    const long stride = *lanes_.strideOf(value, true);
    const Expr step =
        stride == 1 ? lanes_.lane()
                    : build::binary(build::integer(stride), Operator::Multiply, lanes_.lane());
    return operation(build::call(helper::each, {nameOf(type), lanes_.lane(), step}, type),
                     Operator::Add, build::cast(type.target(), lanes_.inCopy(value, copy_)), type);
  }

  /// The operand of an operation, with 1 in the lanes that must not do it if it `fails`.
  Expr idleAsOne(const Expr& expr, bool fails) {
    const Expr& node = expr.meaning();
    const bool ofOnes =
        node.type.isFloating() && !isCertain(expr) &&
        (node.is(Operator::Multiply) || node.is(Operator::Divide) || isSquareRoot(node));
    const Expr value = vector(expr);
    return mask_ && fails && !ofOnes
               ? select(*mask_, value, broadcast(value.type.unqualified(), build::integer(1)))
               : value;
  }

  Expr arithmetic(const Expr& node, const Type& result) {
    const Type type = vectorOf(node[0].type);
    // Without a sign, the lanes that are left out cannot overflow.
    if (mask_ && node.op <= Operator::Multiply && node.type.kind == Type::Kind::Signed) {
      const Type wrapping = vectorOf(Type::integer(node.type.bits, false));
      const Expr left = build::cast(wrapping, vector(node[0]));
      return build::cast(
          result, operation(left, node.op, build::cast(wrapping, vector(node[1])), wrapping));
    }
    const bool fails = canFail(node.op, node[0].type);
    const bool plain = !mask_ && node[0].type.name == node[1].type.name;
    const Expr left = plain && lanes_.varies(node[1]) && node.op != Operator::ShiftLeft &&
                              node.op != Operator::ShiftRight
                          ? operand(node[0])
                          : idleAsOne(node[0], fails);
    const Expr right = plain ? operand(node[1]) : converted(idleAsOne(node[1], fails), type);
    return operation(left, node.op, right, result);
  }

  Expr root(const Expr& call) {
    const Expr square = named("square", idleAsOne(call[0], true));
    const Expr root =
        named("root", build::call(helper::squareRoot(square.type), {square}, square.type));
    const Expr failed = build::cast(maskOf(call.type.bits),
                                    build::call(helper::rootFailed, {square, root}, intType()));
    const Expr& all = setting_.failedRoots;
    block_.push_back(
        instanceOf({Kind::Assign, all.type, Operator::BitOr, {all, converted(failed, all.type)}}));
    needs_.takesRoots = true;
    return root;
  }

  /// A mask: all bits are set in the lanes where the condition holds.
  Expr truth(const Expr& condition) {
    const Expr& node = condition.meaning();
    if (node.is(Operator::Not))
      return inverse(truth(node[0]));
    if (node.is(Operator::And) || node.is(Operator::Or)) {
      const bool both = node.is(Operator::And);
      const Expr left = named("holds", truth(node[0]));
      const Expr right = under(both ? left : inverse(left), [&] { return truth(node[1]); });
      return operation(left, both ? Operator::BitAnd : Operator::BitOr, converted(right, left.type),
                       left.type);
    }
    const Expr test = inNarrowestType(
        isTest(node) ? node : build::binary(condition, Operator::NotEqual, build::integer(0)));
    if (fitsLanes(test[0].type)) {
      const Type mask = maskOf(test[0].type.bits);
      return build::cast(mask, arithmetic(test, mask));
    }
    const Expr ones = laneByLane(test);
    return {Kind::Unary, ones.type, Operator::Negate, {ones}};
  }

  std::optional<Expr> choice(const Expr& node) {
    if (!fitsLanes(node[1].type) || !fitsLanes(node[2].type))
      return std::nullopt;
    if (!mask_ && !lanes_.varies(node[0])) {
      // Only the chosen side is evaluated, so neither may need statements before this one.
      Block before = std::exchange(block_, {});
      const std::vector<Expr> certain = certain_;
      const auto side = [&](const Expr& part) {
        const Expr value = vector(part);
        certain_ = certain;
        // gcc takes a vector that lies in an array to be of another type.
        return value.kind == Kind::Call ? value : build::cast(value.type, value);
      };
      const Expr chosen{Kind::Select,
                        vectorOf(node.type),
                        Operator::None,
                        {node[0], side(node[1]), side(node[2])}};
      return std::exchange(block_, std::move(before)).empty() ? std::optional(chosen)
                                                              : std::nullopt;
    }
    const Expr holds = named("holds", truth(node[0]));
    const Expr yes = under(holds, [&] { return vector(node[1]); });
    return select(holds, yes, under(inverse(holds), [&] { return vector(node[2]); }));
  }

  Expr select(const Expr& holds, const Expr& yes, const Expr& no) {
    // The macro repeats its arguments, so it is not nested.
    const auto flat = [&](const Expr& value) {
      const bool nests = anyNode(value, [](const Expr& part) {
        return part.kind == Kind::Call &&
               (part.text == helper::select || part.text == helper::each);
      });
      return nests ? named("value", value) : value;
    };
    return build::call(helper::select,
                       {nameOf(yes.type.unqualified()),
                        converted(holds, maskOf(yes.type.target().bits)), flat(yes), flat(no)},
                       yes.type.unqualified());
  }

  static Expr inverse(const Expr& mask) {
    return {Kind::Unary, mask.type.unqualified(), Operator::Complement, {mask}};
  }

  const code::Instance& instance_;
  const Lanes& lanes_;
  long copy_;
  const VectorSetting& setting_;
  VectorNeeds& needs_;
  Block block_;
  std::optional<Expr> mask_; ///< The lanes that evaluate what is being written; none for all.
  std::vector<Expr> certain_;
};

} // namespace

code::Node overLanes(const Lanes& lanes, Block body) {
  return {code::For{.variable = lanes.lane(),
                    .start = build::integer(0),
                    .condition =
                        build::binary(lanes.lane(), Operator::Less, build::integer(lanes.width()))},
          std::move(body)};
}

Expr broadcast(const Type& vector, const Expr& scalar) {
  return build::call(helper::all, {nameOf(vector), scalar}, vector);
}

std::optional<Block> inVectors(const code::Instance& instance, const Lanes& lanes, long copy,
                               const VectorSetting& setting, VectorNeeds& needs) {
  return Writer(instance, lanes, copy, setting, needs).run();
}

Expr valueInVectors(const Expr& value, const Lanes& lanes, long copy, const VectorSetting& setting,
                    VectorNeeds& needs, Block& before) {
  return Writer({.code = value}, lanes, copy, setting, needs).value(before);
}

} // namespace espalier
