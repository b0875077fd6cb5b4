#include "core/frontend/ir/parameters.h"

#include "core/frontend/ir/debug_info.h"

#include <isl/set.h>

namespace espalier::ir {
namespace {

isl::set withoutUnused(const isl::set& values) {
  return isl::manage(isl_set_drop_unused_params(values.coalesce().release()));
}

/// -2^bits <= p < 2^bits for each parameter p of `of`.
isl::set box(const isl::set& of, const std::function<unsigned(const std::string&)>& bits) {
  isl::set result = isl::set::universe(of.get_space());
  for (unsigned at = 0; at < unsignedFromIslSize(of.dim(isl::dim::param)); ++at) {
    const isl::val limit =
        isl::val(of.ctx(), bits(of.get_dim_id(isl::dim::param, at).get_name())).pow2();
    result = result.lower_bound_val(isl::dim::param, at, limit.neg())
                 .upper_bound_val(isl::dim::param, at, limit.sub(1));
  }
  return result;
}

bool isUniverse(const isl::set& values) {
  return values.complement().is_empty();
}

bool hasHugeNumber(const isl::set& values) {
  constexpr int mostDigits = 7;
  int digits = 0;
  return any_of(polly::stringFromIslObj(values), [&](char letter) {
    return (digits = isDigit(letter) ? digits + 1 : 0) > mostDigits;
  });
}

class ConditionFinder {
public:
  explicit ConditionFinder(const Spaces& spaces) : spaces_(spaces), scop_(spaces.nest().scop()) {}

  Conditions find() {
    isl::set context = spaces_.renamed(scop_.getContext());
    // Polly drops what it is told of parameters that only subscripts have.
    for (const Instruction& instruction : *spaces_.nest().outline().start)
      if (isa<AssumeInst>(instruction))
        context =
            context.intersect(spaces_.renamed(whereTrue(instruction.getOperand(0)))).coalesce();
    const isl::set valid =
        spaces_.renamed(scop_.getAssumedContext().subtract(scop_.getInvalidContext()))
            .subtract(spaces_.invalid());
    if (!scop_.hasFeasibleRuntimeContext() || valid.intersect(context).is_empty())
      throw Unsupported("a counter or subscript wraps around whatever the sizes are",
                        "use wider, signed integers", "bound");
    result_.known = result_.valid =
        withoutUnused(context.intersect(typeRanges(context)).coalesce().gist(typeRanges(context)));
    const Outline& outline = spaces_.nest().outline();
    if (outline.hasPromises && !isUniverse(result_.known)) {
      result_.assumptions.push_back(
          assumptionThat("what __builtin_assume promises holds", result_.known));
      result_.assumptions.back().tested = false;
    }
    assumeValid(valid, context.intersect(typeRanges(valid)));
    if (spaces_.nest().addresses().trustsProducts())
      result_.assumptions.push_back({.text = "32-bit products in subscripts do not wrap around",
                                     .tested = false,
                                     .shapesCode = true});
    return result_;
  }

private:
  /// The parameter values that satisfy the condition, or more.
  isl::set whereTrue(const Value* condition) const {
    const isl::set all(scop_.getIslCtx(), "{ : }");
    if (const auto* logic = dyn_cast<BinaryOperator>(condition);
        logic && logic->getOpcode() != Instruction::Xor) {
      const isl::set left = whereTrue(logic->getOperand(0));
      const isl::set right = whereTrue(logic->getOperand(1));
      return logic->getOpcode() == Instruction::And ? left.intersect(right) : left.unite(right);
    }
    const auto* comparison = dyn_cast<ICmpInst>(condition);
    if (!comparison || comparison->isUnsigned())
      return all;
    const ScalarFacts& facts = spaces_.nest().facts();
    std::vector<isl::pw_aff> sides;
    for (Value* side : comparison->operands()) {
      const SCEV* formula = facts.evolution().getSCEV(side);
      if (!facts.isAffine(formula, nullptr))
        return all;
      sides.push_back(scop_.getPwAffOnly(formula));
    }
    const auto where = [&](int order, const isl::set& values) {
      const bool holds =
          ICmpInst::compare(APInt(2, order, true), APInt(2, 0), comparison->getPredicate());
      return holds ? values.params() : all.complement();
    };
    return where(-1, sides[0].lt_set(sides[1]))
        .unite(where(0, sides[0].eq_set(sides[1])))
        .unite(where(1, sides[0].gt_set(sides[1])));
  }

  isl::set typeRanges(const isl::set& of) const {
    return box(of, [&](const std::string& name) {
      const auto port = find_if(spaces_.nest().outline().ports, [&](const Port& each) {
        return spaces_.nameOf(each.copy) == name;
      });
      return port->copy->getType()->getIntegerBitWidth() - 1;
    });
  }

  /// A simple part of `valid`: corners in which some statement never runs are given up.
  isl::set simplest(const isl::set& valid, const isl::set& given) const {
    isl::set busy = given;
    for (size_t statement = 0; statement < spaces_.nest().statements().size(); ++statement)
      if (const isl::set both = busy.intersect(spaces_.domain(statement).params()).coalesce();
          !both.intersect(valid).is_empty())
        busy = both.simple_hull();
    const isl::set whole = valid.intersect(given).coalesce();
    if (given.is_subset(whole))
      return isl::set::universe(given.get_space());
    for (const isl::set& part : {whole.gist(given), valid.intersect(busy).coalesce().gist(given)})
      if (unsignedFromIslSize(part.coalesce().n_basic_set()) == 1) {
        // Constraints that only say that the loops run can often go again.
        const isl::set wider = part.gist(busy);
        return wider.intersect(given).is_subset(valid) ? wider : part;
      }
    return whole.gist(given);
  }

  void assume(const std::string& what, const isl::set& condition) {
    if (isUniverse(condition))
      return;
    result_.assumptions.push_back(assumptionThat(what, condition));
    result_.assumptions.back().shapesCode = true;
    result_.valid = result_.valid.intersect(condition).coalesce();
  }

  /// Constraints near the ends of the types' ranges make way for a plain limit on the sizes.
  void assumeValid(const isl::set& valid, const isl::set& given) {
    const std::string what =
        scop_.hasErrorBlock()
            ? "no error path is taken, no integer wraps around and every loop ends"
            : "no integer wraps around and every loop ends";
    const isl::set exact = withoutUnused(simplest(valid, given));
    if (hasHugeNumber(exact))
      for (const unsigned bits : {30, 28, 24, 20, 15}) {
        const isl::set moderate = box(exact, [&](const std::string&) { return bits; }).gist(given);
        const isl::set rest = withoutUnused(simplest(valid, given.intersect(moderate)));
        if (hasHugeNumber(rest) || rest.intersect(moderate).intersect(given).is_empty())
          continue;
        assume(what, rest);
        assume("sizes are too small to overflow", moderate.gist(rest));
        return;
      }
    assume(what, exact);
  }

  const Spaces& spaces_;
  polly::Scop& scop_;
  Conditions result_;
};

/// The value itself, or what was stored in the variable that it is loaded from, if only one thing
/// was.
const Value* settled(const Value* value) {
  const auto* load = dyn_cast<LoadInst>(value);
  if (!load || !isa<AllocaInst>(load->getPointerOperand()))
    return value;
  const Value* stored = nullptr;
  for (const User* user : load->getPointerOperand()->users()) {
    const auto* store = dyn_cast<StoreInst>(user);
    if (store ? stored != nullptr : !isa<LoadInst, LifetimeIntrinsic>(user))
      return value;
    if (store)
      stored = store->getValueOperand();
  }
  return stored ? stored : value;
}

} // namespace

Conditions findConditions(const Spaces& spaces) {
  return ConditionFinder(spaces).find();
}

AssumptionDescription assumptionThat(const std::string& what, const isl::set& condition) {
  const std::string text = polly::stringFromIslObj(withoutUnused(condition));
  return {fmt::format("{}: {}", what, StringRef(text).split(':').second.rtrim("} ").ltrim().str()),
          text};
}

std::optional<double> valuePassedFor(const Value* argument) {
  if (!isa<Argument>(argument))
    return {};
  const unsigned position = cast<Argument>(argument)->getArgNo();
  const Function* function = cast<Argument>(argument)->getParent();
  for (const User* user : function->users()) {
    const auto* call = dyn_cast<CallBase>(user);
    if (!call || call->getCalledFunction() != function)
      continue;
    const Value* passed = settled(call->getArgOperand(position));
    if (const auto* integer = dyn_cast<ConstantInt>(passed);
        integer && integer->getBitWidth() <= 64)
      return integer->getBitWidth() == 1 ? integer->getZExtValue()
                                         : static_cast<double>(integer->getSExtValue());
    if (const auto* real = dyn_cast<ConstantFP>(passed);
        real && (real->getType()->isDoubleTy() || real->getType()->isFloatTy()) &&
        real->getValue().isFinite())
      return real->getValue().convertToDouble();
  }
  return {};
}

} // namespace espalier::ir
