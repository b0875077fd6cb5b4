#include "core/frontend/ir/narrow_counters.h"

#include "core/frontend/ir/analyses.h"

namespace espalier::ir {
namespace {

using Ranges = std::vector<RangeAssumption>;

/// Makes the conditions on `narrow` use its twin.
void compareTwin(Value* narrow, Value* wide, const ValueSet& control, Ranges& ranges) {
  const int64_t values = int64_t{1} << narrow->getType()->getIntegerBitWidth();
  for (User* user : SmallVector<User*>(narrow->users())) {
    auto* comparison = dyn_cast<ICmpInst>(user);
    const bool extends =
        isa<ZExtInst, SExtInst>(user) && user->getType()->getIntegerBitWidth() >= 32;
    if (!control.contains(user) ||
        !(extends || (comparison && comparison->getOperand(0) == narrow)))
      continue;
    IRBuilder<> builder(cast<Instruction>(user));
    const bool isSigned = comparison ? comparison->isSigned() : isa<SExtInst>(user);
    user->replaceAllUsesWith(
        extends ? builder.CreateSExt(wide, user->getType())
                : builder.CreateICmp(
                      comparison->getSignedPredicate(), wide,
                      builder.CreateIntCast(comparison->getOperand(1), wide->getType(), isSigned)));
    const int64_t least = isSigned ? -values / 2 : 0;
    ranges.push_back({wide, builder.GetInsertBlock(), least, least + values - 1});
  }
}

void widen(PHINode& phi, const Loop& loop, ScalarEvolution& evolution, const ValueSet& control,
           Outline& outline, Ranges& ranges) {
  const auto* walk = dyn_cast<SCEVAddRecExpr>(evolution.getSCEV(&phi));
  const auto* step = walk ? dyn_cast<SCEVConstant>(walk->getStepRecurrence(evolution)) : nullptr;
  auto* next = dyn_cast<Instruction>(phi.getIncomingValueForBlock(loop.getLoopLatch()));
  if (!step || walk->getLoop() != &loop || !next || isa<PHINode>(next))
    return;
  const bool isSigned =
      any_of(concat<User*>(to_vector(phi.users()), to_vector(next->users())), [](const User* user) {
        return isa<SExtInst>(user) || (isa<ICmpInst>(user) && cast<ICmpInst>(user)->isSigned());
      });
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
  compareTwin(&phi, twin, control, ranges);
  compareTwin(next, stepped, control, ranges);
  phi.replaceAllUsesWith(builder.CreateTrunc(twin, phi.getType()));
  phi.eraseFromParent();
}

} // namespace

Ranges widenCounters(Outline& outline) {
  const auto isNarrow = [](const Instruction& value) {
    return isa<PHINode>(value) &&
           (value.getType()->isIntegerTy(8) || value.getType()->isIntegerTy(16));
  };
  if (none_of(instructions(*outline.function), isNarrow))
    return {};
  Ranges ranges;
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
        widen(phi, *loop, analyses.evolution, control, outline, ranges);
  return ranges;
}

} // namespace espalier::ir
