#include "core/frontend/ir/scalar_facts.h"

#include "core/frontend/ir/debug_info.h"

namespace espalier::ir {
namespace {

/// An optimiser may keep i + 1 in the phi, and leave the name with `phi - 1`.
void nameInduction(Induction& induction, const Instruction& phi) {
  using namespace PatternMatch;
  induction.label = labelOf(&phi);
  if (variableOf(&phi))
    return;
  for (const User* user : phi.users())
    if (const APInt* offset = nullptr;
        match(user, m_Add(m_Specific(&phi), m_APInt(offset))) && variableOf(user) &&
        cast<Instruction>(user)->getParent() == phi.getParent() &&
        (offset->getSExtValue() != induction.step || induction.step < 0)) {
      induction.offset = offset->getSExtValue();
      induction.label = labelOf(user);
    }
}

} // namespace

ScalarFacts::ScalarFacts(const Outline& outline, Analyses& analyses, const Region& region)
    : analyses_(analyses), region_(region) {
  for (const Loop* loop : analyses.loops.getLoopsInPreorder())
    inductions_[loop] = findInduction(*loop, outline);
}

Induction ScalarFacts::findInduction(const Loop& loop, const Outline& outline) const {
  SmallVector<BasicBlock*> exiting;
  loop.getExitingBlocks(exiting);
  std::vector<const Value*> conditions;
  for (const BasicBlock* block : exiting)
    if (const Value* condition = conditionOf(*block->getTerminator()))
      conditions.push_back(condition);
  const ValueSet tested = sliceOf(conditions);

  Induction best;
  int bestScore = 0;
  for (PHINode& phi : loop.getHeader()->phis()) {
    const unsigned bits = phi.getType()->isIntegerTy() ? phi.getType()->getIntegerBitWidth() : 0;
    const auto* walk =
        bits > 1 && bits <= 64 ? dyn_cast<SCEVAddRecExpr>(evolution().getSCEV(&phi)) : nullptr;
    const auto* step =
        walk ? dyn_cast<SCEVConstant>(walk->getStepRecurrence(evolution())) : nullptr;
    if (!step || walk->getLoop() != &loop || step->getAPInt().isMinSignedValue())
      continue;
    Induction induction{.phi = &phi,
                        .start = evolution().getSCEVAtScope(walk->getStart(), loop.getParentLoop()),
                        .step = step->getAPInt().getSExtValue(),
                        .mayWrap = bits < 64 && !walk->hasNoSignedWrap()};
    nameInduction(induction, *outline.originalOf(&phi));
    const int score =
        tested.contains(&phi) ? 2 + !induction.label.empty() : !induction.label.empty();
    if (score > bestScore && isAffine(induction.start, loop.getParentLoop())) {
      best = induction;
      bestScore = score;
    }
  }
  return best;
}

const Loop* ScalarFacts::loopIterating(const Value* value, const Loop* scope) const {
  while (scope && inductionOf(scope).phi != value)
    scope = scope->getParentLoop();
  return scope;
}

bool ScalarFacts::isFormula(const Value* value, Loop* scope) const {
  if (!evolution().isSCEVable(value->getType()))
    return false;
  const SCEV* formula = evolution().getSCEVAtScope(const_cast<Value*>(value), scope);
  return !isa<SCEVCouldNotCompute>(formula) &&
         !polly::hasScalarDepsInsideRegion(formula, &region_, scope, false, {});
}

bool ScalarFacts::isRecomputable(const Value* value, Loop* scope) const {
  const auto* operation = dyn_cast<Instruction>(value);
  if (!operation || !region_.contains(operation))
    return true;
  if (const auto known = recomputable_.find({value, scope}); known != recomputable_.end())
    return known->second;
  const bool pure =
      value->getType()->isIntOrPtrTy() &&
      isa<BinaryOperator, CastInst, ICmpInst, SelectInst, MinMaxIntrinsic, GetElementPtrInst>(
          value);
  return recomputable_[{value, scope}] =
             isFormula(value, scope) ||
             (pure && all_of(operation->operand_values(),
                             [&](const Value* operand) { return isRecomputable(operand, scope); }));
}

bool ScalarFacts::isAffine(const SCEV* value, Loop* scope) const {
  if (polly::InvariantLoadsSetTy loads;
      !polly::isAffineExpr(&region_, scope, value, evolution(), &loads) || !loads.empty())
    return false;
  return all_of(polly::getParamsInAffineExpr(&region_, scope, value, evolution()),
                [](const SCEV* parameter) {
                  return isa<SCEVUnknown>(parameter) &&
                         isa<Argument>(cast<SCEVUnknown>(parameter)->getValue()) &&
                         parameter->getType()->isIntegerTy();
                });
}

} // namespace espalier::ir
