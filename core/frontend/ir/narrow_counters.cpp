#include "core/frontend/ir/narrow_counters.h"

#include "core/frontend/ir/analyses.h"

namespace espalier::ir {
namespace {

/// What extending the low `bits` of `wide` gives, in operations that Polly models exactly.
Value* lowBits(Value* wide, unsigned bits, bool isSigned, IRBuilder<>& builder) {
  Value* modulus = builder.getInt32(1U << bits);
  const unsigned bias = isSigned ? 1U << (bits - 1) : 0;
  Value* positive = builder.CreateNSWAdd(builder.CreateSRem(wide, modulus),
                                         builder.getInt32((1U << bits) + bias));
  return builder.CreateNSWSub(builder.CreateSRem(positive, modulus), builder.getInt32(bias));
}

/// Makes the conditions on `narrow` use its twin.
void compareTwin(Value* narrow, Value* wide, const ValueSet& control) {
  const unsigned bits = narrow->getType()->getIntegerBitWidth();
  for (User* user : SmallVector<User*>(narrow->users())) {
    if (!control.contains(user))
      continue;
    IRBuilder<> builder(cast<Instruction>(user));
    if (isa<ZExtInst, SExtInst>(user) && user->getType()->getIntegerBitWidth() >= 32) {
      user->replaceAllUsesWith(
          builder.CreateSExt(lowBits(wide, bits, isa<SExtInst>(user), builder), user->getType()));
    } else if (auto* comparison = dyn_cast<ICmpInst>(user);
               comparison && comparison->getOperand(0) == narrow) {
      Value* bound =
          builder.CreateIntCast(comparison->getOperand(1), wide->getType(), comparison->isSigned());
      Value* value = lowBits(wide, bits, comparison->isSigned(), builder);
      user->replaceAllUsesWith(builder.CreateICmp(comparison->getSignedPredicate(), value, bound));
    }
  }
}

void widen(PHINode& phi, const Loop& loop, ScalarEvolution& evolution, const ValueSet& control,
           Outline& outline) {
  const auto* walk = dyn_cast<SCEVAddRecExpr>(evolution.getSCEV(&phi));
  const auto* step = walk ? dyn_cast<SCEVConstant>(walk->getStepRecurrence(evolution)) : nullptr;
  auto* next = dyn_cast<Instruction>(phi.getIncomingValueForBlock(loop.getLoopLatch()));
  if (!step || walk->getLoop() != &loop || !next || isa<PHINode>(next))
    return;
  const bool isSigned = none_of(phi.users(), IsaPred<ZExtInst>);
  IRBuilder<> builder(loop.getLoopPredecessor()->getTerminator());
  Value* start = builder.CreateIntCast(phi.getIncomingValueForBlock(loop.getLoopPredecessor()),
                                       builder.getInt32Ty(), isSigned);
  PHINode* twin = PHINode::Create(builder.getInt32Ty(), 2, "", phi.getIterator());
  outline.originals[twin] = outline.originalOf(&phi);
  builder.SetInsertPoint(loop.getHeader()->getFirstInsertionPt());
  Value* stepped = builder.CreateNSWAdd(
      twin, ConstantInt::getSigned(twin->getType(), step->getAPInt().getSExtValue()));
  for (BasicBlock* from : phi.blocks())
    twin->addIncoming(loop.contains(from) ? stepped : start, from);
  compareTwin(&phi, twin, control);
  compareTwin(next, stepped, control);
  phi.replaceAllUsesWith(builder.CreateTrunc(twin, phi.getType()));
  phi.eraseFromParent();
}

} // namespace

void widenCounters(Outline& outline) {
  const auto isNarrow = [](const Instruction& value) {
    return isa<PHINode>(value) &&
           (value.getType()->isIntegerTy(8) || value.getType()->isIntegerTy(16));
  };
  if (none_of(instructions(*outline.function), isNarrow))
    return;
  std::vector<const Value*> conditions;
  for (const BasicBlock& block : *outline.function)
    if (const Value* condition = conditionOf(*block.getTerminator()))
      conditions.push_back(condition);
  const ValueSet control = sliceOf(conditions);
  Analyses analyses(*outline.function);
  for (const Loop* loop : analyses.loops.getLoopsInPreorder())
    for (PHINode& phi : make_early_inc_range(loop->getHeader()->phis()))
      if (isNarrow(phi) && control.contains(&phi) && loop->getLoopLatch() &&
          loop->getLoopPredecessor())
        widen(phi, *loop, analyses.evolution, control, outline);
}

} // namespace espalier::ir
