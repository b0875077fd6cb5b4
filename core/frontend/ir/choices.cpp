#include "core/frontend/ir/choices.h"

namespace espalier::ir {
namespace {

using namespace PatternMatch;

/// A block that only `from` leads to, and that computes what C can write as one expression.
bool isOperand(const BasicBlock* block, const BasicBlock* from) {
  return block->getSinglePredecessor() == from && isa<BranchInst>(block->getTerminator()) &&
         all_of(drop_end(*block), [](const Instruction& instruction) {
           return !isa<PHINode>(instruction) && !instruction.mayWriteToMemory() &&
                  instruction.hasOneUse();
         });
}

class Flattener {
public:
  bool flatten(BasicBlock& block) {
    auto* branch = dyn_cast<BranchInst>(block.getTerminator());
    if (!branch || !branch->isConditional() || branch->getSuccessor(0) == branch->getSuccessor(1) ||
        !dependsOnData(branch->getCondition()))
      return false;
    return flattenTernary(*branch) || flattenShortCircuit(*branch, 0) ||
           flattenShortCircuit(*branch, 1);
  }

  ValueSet lazy;

private:
  void absorb(BasicBlock& operand, BranchInst& branch) {
    for (Instruction& instruction : make_early_inc_range(drop_end(operand))) {
      instruction.moveBefore(branch.getIterator());
      lazy.insert(&instruction);
    }
  }

  bool flattenTernary(BranchInst& branch) {
    BasicBlock* block = branch.getParent();
    std::array<BasicBlock*, 2> last{};
    std::array<BasicBlock*, 2> join{};
    for (const int side : {0, 1}) {
      BasicBlock* next = branch.getSuccessor(side);
      const bool operand = isOperand(next, block) && next->getSingleSuccessor();
      last[side] = operand ? next : block;
      join[side] = operand ? next->getSingleSuccessor() : next;
    }
    if (join[0] != join[1] || join[0] == block)
      return false;
    for (BasicBlock* arm : last)
      if (arm != block)
        absorb(*arm, branch);
    IRBuilder<> builder(&branch);
    for (PHINode& phi : join[0]->phis()) {
      Value* yes = phi.removeIncomingValue(last[0], false);
      Value* no = phi.removeIncomingValue(last[1], false);
      phi.addIncoming(yes == no ? yes : builder.CreateSelect(branch.getCondition(), yes, no),
                      block);
    }
    builder.CreateBr(join[0]);
    branch.eraseFromParent();
    for (BasicBlock* arm : last)
      if (arm != block)
        arm->eraseFromParent();
    MergeBlockIntoPredecessor(join[0]);
    return true;
  }

  bool flattenShortCircuit(BranchInst& branch, int side) {
    BasicBlock* block = branch.getParent();
    BasicBlock* second = branch.getSuccessor(side);
    BasicBlock* shared = branch.getSuccessor(1 - side);
    if (!isOperand(second, block))
      return false;
    auto* next = cast<BranchInst>(second->getTerminator());
    if (!next->isConditional() || next->getSuccessor(1 - side) != shared ||
        next->getSuccessor(side) == shared || any_of(shared->phis(), [&](const PHINode& phi) {
          return phi.getIncomingValueForBlock(block) != phi.getIncomingValueForBlock(second);
        }))
      return false;
    absorb(*second, branch);
    IRBuilder<> builder(&branch);
    branch.setCondition(builder.CreateLogicalOp(side == 0 ? Instruction::And : Instruction::Or,
                                                branch.getCondition(), next->getCondition()));
    branch.setSuccessor(side, next->getSuccessor(side));
    next->getSuccessor(side)->replacePhiUsesWith(second, block);
    shared->removePredecessor(second, true);
    second->eraseFromParent();
    return true;
  }
};

/// The condition, or its negation, made of `icmp`, `and` and `or` where it can be.
Value* plainCondition(Value* condition, bool negated, IRBuilder<>& builder) {
  Value* left = nullptr;
  Value* right = nullptr;
  if (match(condition, m_Not(m_Value(left))))
    return plainCondition(left, !negated, builder);
  if (match(condition, m_LogicalOp(m_Value(left), m_Value(right)))) {
    const bool both = match(condition, m_LogicalAnd()) != negated;
    left = plainCondition(left, negated, builder);
    right = plainCondition(right, negated, builder);
    return both ? builder.CreateAnd(left, right) : builder.CreateOr(left, right);
  }
  if (!negated)
    return condition;
  const auto* comparison = dyn_cast<ICmpInst>(condition);
  return comparison ? builder.CreateICmp(comparison->getInversePredicate(),
                                         comparison->getOperand(0), comparison->getOperand(1))
                    : builder.CreateNot(condition);
}

} // namespace

ValueSet flattenChoices(Function& function) {
  Flattener flattener;
  for (bool changed = true; changed;) {
    changed = false;
    for (BasicBlock& block : function)
      while (flattener.flatten(block))
        changed = true;
  }
  const DominatorTree dominators(function);
  const LoopInfo loops(dominators);
  for (Instruction& instruction : instructions(function)) {
    const bool tests =
        isa<AssumeInst>(instruction) || (isa<BranchInst>(instruction) && conditionOf(instruction));
    if (!tests || dependsOnData(instruction.getOperand(0)))
      continue;
    IRBuilder<> builder(&instruction);
    // Polly lists the second arm of an `if` first, and statements are to be in the source's order.
    const Loop* loop = loops.getLoopFor(instruction.getParent());
    const bool turns =
        isa<BranchInst>(instruction) && !(loop && loop->isLoopExiting(instruction.getParent()));
    instruction.setOperand(0, plainCondition(instruction.getOperand(0), turns, builder));
    if (turns)
      cast<BranchInst>(instruction).swapSuccessors();
  }
  return flattener.lazy;
}

} // namespace espalier::ir
