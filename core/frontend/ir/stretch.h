#pragma once

#include "core/frontend/ir/llvm.h"

namespace espalier::ir {

/// Part of a function with one way in and one way out.
class Stretch {
public:
  /// The code from `entry` up to `exit`, if that is such a part. Unless `entry` is the header of
  /// one of its loops, only the branch at its end belongs to it.
  static std::optional<Stretch> between(BasicBlock* entry, BasicBlock* exit);

  BasicBlock* entry() const { return blocks_.front(); }
  BasicBlock* exit() const { return exit_; }
  Function& function() const { return *exit_->getParent(); }
  Instruction* first() const { return wholeEntry_ ? &entry()->front() : entry()->getTerminator(); }
  /// Each block stands after those that dominate it.
  ArrayRef<BasicBlock*> blocks() const { return blocks_.getArrayRef(); }
  std::vector<Instruction*> instructions() const;

  bool contains(const BasicBlock* block) const { return blocks_.contains(block); }
  bool contains(const Loop* loop) const;
  /// False for what is no instruction.
  bool computes(const Value* value) const;
  /// A phi uses its operand at the end of the block that it comes from.
  bool holds(const Use& use) const;
  /// Whether `entry` is the header of one of its loops.
  bool startsWithLoop() const { return wholeEntry_; }

private:
  SetVector<BasicBlock*> blocks_;
  BasicBlock* exit_ = nullptr;
  bool wholeEntry_ = false;
};

} // namespace espalier::ir
