#include "core/frontend/ir/stretch.h"

namespace espalier::ir {

std::optional<Stretch> Stretch::between(BasicBlock* entry, BasicBlock* exit) {
  if (!exit || entry == exit)
    return {};
  SmallPtrSet<BasicBlock*, 32> seen = {exit};
  std::vector<BasicBlock*> blocks;
  for (BasicBlock* block : post_order_ext(entry, seen))
    blocks.push_back(block);
  Stretch stretch;
  stretch.blocks_.insert(blocks.rbegin(), blocks.rend());
  stretch.exit_ = exit;
  const auto inside = [&](const BasicBlock* block) { return stretch.contains(block); };
  for (BasicBlock* block : blocks)
    if (isa<ReturnInst, ResumeInst>(block->getTerminator()) ||
        (block != entry && !all_of(predecessors(block), inside)))
      return {};
  if (none_of(predecessors(exit), inside))
    return {};
  stretch.wholeEntry_ = any_of(predecessors(entry), inside);
  return stretch;
}

std::vector<Instruction*> Stretch::instructions() const {
  std::vector<Instruction*> all;
  for (BasicBlock* block : blocks_)
    for (Instruction& instruction : *block)
      if (computes(&instruction))
        all.push_back(&instruction);
  return all;
}

bool Stretch::contains(const Loop* loop) const {
  return loop && all_of(loop->blocks(), [&](const BasicBlock* block) { return contains(block); });
}

bool Stretch::holds(const Use& use) const {
  const auto* phi = dyn_cast<PHINode>(use.getUser());
  return phi ? contains(phi->getIncomingBlock(use)) : computes(use.getUser());
}

bool Stretch::computes(const Value* value) const {
  const auto* instruction = dyn_cast<Instruction>(value);
  return instruction && contains(instruction->getParent()) &&
         (wholeEntry_ || instruction->getParent() != entry() || instruction->isTerminator());
}

} // namespace espalier::ir
