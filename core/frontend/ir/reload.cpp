#include "core/frontend/ir/analyses.h"
#include "core/frontend/ir/normalize.h"

namespace espalier::ir {
namespace {

/// An instruction that leaves `value` in memory, with no write after it up to the end of `block`:
/// a load or a store of the value. It may stand in a block before, if that is the only way in.
Instruction* lastInMemory(Value* value, BasicBlock* block) {
  constexpr int mostBlocks = 4;
  for (int count = 0; block && count < mostBlocks; ++count, block = block->getSinglePredecessor())
    for (Instruction& instruction : reverse(*block)) {
      if (auto* load = dyn_cast<LoadInst>(value); load == &instruction)
        return load->isSimple() ? load : nullptr;
      if (!instruction.mayWriteToMemory())
        continue;
      auto* store = dyn_cast<StoreInst>(&instruction);
      return store && store->isSimple() && store->getValueOperand() == value ? store : nullptr;
    }
  return nullptr;
}

bool reload(PHINode& phi, const Loop& loop, Analyses& analyses) {
  const auto held = [&](BasicBlock* from) {
    return lastInMemory(phi.getIncomingValueForBlock(from), from);
  };
  Instruction* before = held(loop.getLoopPreheader());
  Instruction* after = held(loop.getLoopLatch());
  if (!before || !after)
    return false;
  Value* address = getLoadStorePointerOperand(after);
  if (!loop.isLoopInvariant(address) ||
      analyses.evolution.getSCEV(address) !=
          analyses.evolution.getSCEV(getLoadStorePointerOperand(before)))
    return false;
  IRBuilder<> builder(phi.getParent(), phi.getParent()->getFirstInsertionPt());
  builder.SetCurrentDebugLocation(after->getDebugLoc());
  phi.replaceAllUsesWith(
      builder.CreateAlignedLoad(phi.getType(), address, getLoadStoreAlignment(after)));
  phi.eraseFromParent();
  return true;
}

} // namespace

bool reloadElements(Function& function) {
  Analyses analyses(function);
  bool changed = false;
  for (const Loop* loop : analyses.loops.getLoopsInPreorder())
    if (loop->getLoopPreheader() && loop->getLoopLatch())
      for (PHINode& phi : make_early_inc_range(loop->getHeader()->phis()))
        changed |= reload(phi, *loop, analyses);
  return changed;
}

} // namespace espalier::ir
