#include "core/frontend/ir/normalize.h"

#include "core/frontend/ir/analyses.h"
#include "core/frontend/ir/debug_info.h"
#include "core/frontend/ir/fortran.h"

#include <llvm/Transforms/Utils/ScalarEvolutionExpander.h>

namespace espalier::ir {
namespace {

/// A data-dependent `if` is one statement with all of its first block, so earlier stores leave it.
void splitBeforeConditions(Function& function) {
  std::vector<Instruction*> cuts;
  for (BasicBlock& block : function) {
    const Value* condition = conditionOf(*block.getTerminator());
    const auto store = find_if(reverse(block), [](const Instruction& instruction) {
      return isa<StoreInst, MemIntrinsic>(instruction);
    });
    if (condition && store != block.rend() && dependsOnData(condition))
      cuts.push_back(store->getNextNode());
  }
  for (Instruction* cut : cuts)
    cut->getParent()->splitBasicBlock(cut, "condition");
}

Value* iterationCounter(const Loop& loop) {
  IRBuilder<> builder(loop.getHeader(), loop.getHeader()->begin());
  PHINode* counter = builder.CreatePHI(builder.getInt64Ty(), 2);
  builder.SetInsertPoint(loop.getLoopLatch()->getTerminator());
  counter->addIncoming(builder.getInt64(0), loop.getLoopPreheader());
  counter->addIncoming(builder.CreateNSWAdd(counter, builder.getInt64(1)), loop.getLoopLatch());
  return counter;
}

/// Rewrites `p < end`, where p walks by a constant stride, to `count < (end - start) / stride`.
void countComparison(ICmpInst& comparison, const Loop& loop, ScalarEvolution& evolution) {
  if (evolution.isLoopInvariant(evolution.getSCEV(comparison.getOperand(0)), &loop))
    comparison.swapOperands();
  const auto* walk = dyn_cast<SCEVAddRecExpr>(evolution.getSCEV(comparison.getOperand(0)));
  if (!walk || walk->getLoop() != &loop)
    return;
  const auto* stride = dyn_cast<SCEVConstant>(walk->getStepRecurrence(evolution));
  IRBuilder<> builder(loop.getLoopPreheader()->getTerminator());
  Value* end = comparison.getOperand(1);
  const SCEV* limit = evolution.getSCEV(end);
  if (!stride || !stride->getType()->isIntegerTy(64))
    return;

  SCEVExpander expander(evolution, "walk", false);
  const auto expand = [&](const SCEV* value) {
    return expander.expandCodeFor(value, value->getType(), builder.GetInsertPoint());
  };
  const SCEV* distance = evolution.getMinusSCEV(limit, walk->getStart());
  const bool oneArray = !isa<SCEVCouldNotCompute>(distance);
  if (!evolution.isLoopInvariant(limit, &loop) ||
      !expander.isSafeToExpandAt(limit, &*builder.GetInsertPoint()))
    return;
  Value* bound =
      oneArray
          ? expand(distance)
          : builder.CreateSub(builder.CreatePtrToInt(expand(limit), stride->getType()),
                              builder.CreatePtrToInt(expand(walk->getStart()), stride->getType()));
  // A loop that runs until two pointers meet is over a whole number of elements.
  const bool inElements = !oneArray && comparison.isEquality();
  if (inElements)
    bound = builder.CreateExactSDiv(bound, stride->getValue());

  Value* reached = iterationCounter(loop);
  builder.SetInsertPoint(&comparison);
  if (!inElements)
    reached = builder.CreateNSWMul(reached, stride->getValue());
  comparison.replaceAllUsesWith(
      builder.CreateICmp(comparison.getSignedPredicate(), reached, bound));
}

/// Gives the loop around this one a formula for each pointer or counter that this one advances, as
/// in `*p++`, since scalar evolution follows no recurrence through an inner loop.
void spellOutLastValues(const Loop& loop, ScalarEvolution& evolution) {
  Loop* parent = loop.getParentLoop();
  if (!parent || !loop.getLoopPreheader())
    return;
  evolution.forgetAllLoops();
  SCEVExpander expander(evolution, "walk", false);
  Instruction* before = loop.getLoopPreheader()->getTerminator();
  const auto afterwards = [&](const Use& use) {
    return !loop.contains(cast<Instruction>(use.getUser()));
  };
  for (BasicBlock* block : loop.blocks())
    for (Instruction& value : *block) {
      if (!evolution.isSCEVable(value.getType()) || none_of(value.uses(), afterwards) ||
          !isa<SCEVAddRecExpr>(evolution.getSCEV(&value)))
        continue;
      const SCEV* last = evolution.getSCEVAtScope(&value, parent);
      if (evolution.isLoopInvariant(last, &loop) && expander.isSafeToExpandAt(last, before))
        value.replaceUsesWithIf(expander.expandCodeFor(last, value.getType(), before), afterwards);
    }
}

} // namespace

void countPointerLoops(Function& function) {
  Analyses analyses(function);
  const SmallVector<Loop*> loops = analyses.loops.getLoopsInPreorder();
  for (Loop* loop : reverse(loops)) {
    spellOutLastValues(*loop, analyses.evolution);
    const BasicBlock* exiting = loop->getExitingBlock();
    if (!exiting || !loop->isLoopSimplifyForm())
      continue;
    Value* condition = conditionOf(*exiting->getTerminator());
    // C++ iterators spell != as the negation of ==.
    PatternMatch::match(condition, PatternMatch::m_Not(PatternMatch::m_Value(condition)));
    auto* comparison = dyn_cast_or_null<ICmpInst>(condition);
    if (comparison && loop->contains(comparison) &&
        comparison->getOperand(0)->getType()->isPointerTy())
      countComparison(*comparison, *loop, analyses.evolution);
  }
}

void normalize(Function& function) {
  function.removeFnAttr(Attribute::OptimizeNone);
  const bool fortran = isFortran(*function.getParent());
  if (fortran)
    prepareFortran(function);
  promoteVariables(function);
  if (fortran)
    simplifyFortran(function);
  runPasses(function, "loop-simplify");
  reloadElements(function);
  countPointerLoops(function);
  runPasses(function, "dce");
  splitBeforeConditions(function);
}

} // namespace espalier::ir
