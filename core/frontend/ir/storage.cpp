#include "core/frontend/ir/storage.h"

#include "core/frontend/ir/debug_info.h"

#include <llvm/Analysis/CaptureTracking.h>
#include <llvm/Transforms/Utils/PromoteMemToReg.h>

namespace espalier::ir {
namespace {

/// Whether some path from `start` loads the scalar before it stores it.
bool liveAt(const AllocaInst& slot, const Instruction* start) {
  std::vector<const Instruction*> open = {start};
  for (ValueSet seen; !open.empty();) {
    const Instruction* at = open.back();
    open.pop_back();
    const BasicBlock* block = at->getParent();
    while (at && !is_contained(at->operand_values(), &slot))
      at = at->getNextNode();
    if (at && !isa<StoreInst, LifetimeIntrinsic>(at))
      return true;
    if (!at)
      for (const BasicBlock* next : successors(block))
        if (seen.insert(next).second)
          open.push_back(&next->front());
  }
  return false;
}

/// The instructions that use the variable or a pointer into it.
SetVector<const Instruction*> usersOf(const AllocaInst& slot) {
  SetVector<const Instruction*> users;
  users.insert(&slot);
  for (size_t at = 0; at < users.size(); ++at)
    if (users[at]->getType()->isPointerTy() && !isa<LoadInst>(users[at]))
      for (const User* user : users[at]->users())
        users.insert(cast<Instruction>(user));
  users.remove(&slot);
  return users;
}

/// Whether the source declares the variable in the body of the loop, which holds all its uses.
bool declaredIn(const AllocaInst& slot, const Loop& loop) {
  if (any_of(slot.users(), IsaPred<LifetimeIntrinsic>))
    return true;
  const auto* variable = cast_or_null<DILocalVariable>(variableOf(&slot));
  const MDNode* properties = loop.getLoopID();
  const auto* start = properties && properties->getNumOperands() > 1
                          ? dyn_cast_or_null<DILocation>(properties->getOperand(1))
                          : nullptr;
  if (!variable || !start || start->getInlinedAt())
    return false;
  const DIScope* around = start->getScope()->getNonLexicalBlockFileScope();
  for (const DIScope* scope = variable->getScope()->getNonLexicalBlockFileScope();
       isa<DILexicalBlockBase>(scope); scope = scope->getScope())
    if (scope->getScope() == around)
      return true;
  return false;
}

bool holdsNumbers(const llvm::Type* type) {
  while (type->isArrayTy())
    type = type->getArrayElementType();
  return type->isIntegerTy() || type->isFloatingPointTy();
}

} // namespace

Storage storageOf(const AllocaInst& slot, const Stretch& stretch, const LoopInfo& loops) {
  const llvm::Type* type = slot.getAllocatedType();
  if (!holdsNumbers(type) || slot.isArrayAllocation() || PointerMayBeCaptured(&slot, true))
    return {};
  Storage storage{.scalar = !type->isArrayTy() && isAllocaPromotable(&slot)};
  if (storage.scalar) {
    storage.liveOut = liveAt(slot, &stretch.exit()->front());
    storage.local = !storage.liveOut && !liveAt(slot, stretch.first());
  }

  const SetVector<const Instruction*> users = usersOf(slot);
  const auto inside =
      find_if(users, [&](const Instruction* user) { return stretch.computes(user); });
  const Loop* loop = inside == users.end() ? nullptr : loops.getLoopFor((*inside)->getParent());
  for (; stretch.contains(loop); loop = loop->getParentLoop()) {
    const auto confined = [&](const Instruction* user) { return loop->contains(user); };
    // Where the source does not say, a variable lives as briefly as its values allow.
    const bool unseen =
        !variableOf(&slot) && storage.local && !liveAt(slot, &loop->getHeader()->front()) &&
        all_of(users,
               [&](const Instruction* user) { return confined(user) || !stretch.computes(user); });
    if (storage.localDepth > 0 || unseen || (all_of(users, confined) && declaredIn(slot, *loop)))
      ++storage.localDepth;
  }
  if (storage.localDepth > 0) {
    storage.local = true;
    storage.liveOut = false;
  }
  return storage;
}

} // namespace espalier::ir
