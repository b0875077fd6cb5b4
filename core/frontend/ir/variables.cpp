#include "core/frontend/ir/analyses.h"
#include "core/frontend/ir/debug_info.h"
#include "core/frontend/ir/normalize.h"

#include <llvm/Analysis/Loads.h>
#include <llvm/Transforms/Utils/PromoteMemToReg.h>

namespace espalier::ir {
namespace {

using Allocas = std::vector<AllocaInst*>;

/// The source's own numbers and arrays, as against pointers, objects and the compiler's
/// temporaries.
Allocas sourceVariables(Function& function) {
  Allocas variables;
  for (Instruction& instruction : function.getEntryBlock()) {
    auto* slot = dyn_cast<AllocaInst>(&instruction);
    if (!slot || slot->getName().starts_with("cleanup.dest"))
      continue;
    const llvm::Type* type = slot->getAllocatedType();
    const bool number = type->isIntegerTy() || type->isFloatingPointTy();
    if (type->isArrayTy() || (type->isStructTy() && isDescriptor(pointeeOf(slot))) ||
        (number && (variableOf(slot) || isAllocaPromotable(slot))))
      variables.push_back(slot);
  }
  return variables;
}

/// LLVM names a second variable `i` as `i7`, with a number that it uses once in a function.
void restoreRepeatedNames(Function& function, const Allocas& variables) {
  const auto stem = [](const Value& value) { return value.getName().rtrim("0123456789"); };
  const auto number = [&](const Value& value) {
    return value.getName().substr(stem(value).size()).str();
  };
  std::map<std::string, int> uses;
  for (const BasicBlock& block : function) {
    ++uses[number(block)];
    for (const Instruction& instruction : block)
      ++uses[number(instruction)];
  }
  for (AllocaInst* slot : variables)
    if (!number(*slot).empty() && uses[number(*slot)] == 1 &&
        any_of(variables, [&](const AllocaInst* other) { return other->getName() == stem(*slot); }))
      slot->setName(stem(*slot).str() + "." + number(*slot));
}

/// Promotes every alloca but `kept`, which a call pins meanwhile.
void promoteAllBut(Function& function, const Allocas& kept) {
  LLVMContext& context = function.getContext();
  Function* pin = Function::Create(FunctionType::get(llvm::Type::getVoidTy(context), true),
                                   Function::ExternalLinkage, "pin", function.getParent());
  for (AllocaInst* slot : kept)
    CallInst::Create(pin, {slot}, "", std::next(slot->getIterator()));
  runPasses(function, "sroa,simplifycfg");
  for (User* call : make_early_inc_range(pin->users()))
    cast<Instruction>(call)->eraseFromParent();
  pin->eraseFromParent();
}

/// std::min and std::max choose between references; this chooses between the values.
void loadBeforeChoosing(Function& function) {
  for (Instruction& instruction : make_early_inc_range(instructions(function))) {
    auto* load = dyn_cast<LoadInst>(&instruction);
    auto* choice =
        load && load->isSimple() ? dyn_cast<SelectInst>(load->getPointerOperand()) : nullptr;
    if (!choice || !all_of(drop_begin(choice->operand_values()), [&](Value* address) {
          return isSafeToLoadUnconditionally(address, load->getType(), load->getAlign(),
                                             load->getDataLayout(), load);
        }))
      continue;
    IRBuilder<> builder(load);
    Value* first =
        builder.CreateAlignedLoad(load->getType(), choice->getTrueValue(), load->getAlign());
    Value* second =
        builder.CreateAlignedLoad(load->getType(), choice->getFalseValue(), load->getAlign());
    load->replaceAllUsesWith(builder.CreateSelect(choice->getCondition(), first, second));
    load->eraseFromParent();
    RecursivelyDeleteTriviallyDeadInstructions(choice);
  }
}

/// As sliceOf, but through the variables too; those on the way are part of it.
ValueSet sliceThrough(std::vector<const Value*> roots, const Allocas& variables) {
  for (ValueSet entered;;) {
    ValueSet slice = sliceOf(roots);
    const size_t before = entered.size();
    for (const Value* value : slice) {
      const Value* slot = isa<LoadInst>(value) ? getLoadStorePointerOperand(value) : nullptr;
      if (is_contained(variables, slot) && entered.insert(slot).second)
        for (const User* user : slot->users())
          if (const auto* store = dyn_cast<StoreInst>(user))
            roots.push_back(store->getValueOperand());
    }
    if (entered.size() == before) {
      for (const AllocaInst* slot : variables)
        if (!entered.contains(slot))
          slice.erase(slot);
      slice.insert_range(entered);
      return slice;
    }
  }
}

/// The variables that loops assign, and that no bound, subscript or affine condition needs.
Allocas dataVariables(Function& function, const Allocas& variables) {
  const DominatorTree dominators(function);
  const LoopInfo loops(dominators);
  const auto isData = [&](const Value* value) {
    const auto* load = dyn_cast<LoadInst>(value);
    return value->getType()->isFloatingPointTy() ||
           (load && loops.getLoopFor(load->getParent()) &&
            !is_contained(variables, load->getPointerOperand()) &&
            !isa<Argument, GlobalVariable>(
                load->getPointerOperand()->stripInBoundsConstantOffsets()));
  };
  std::vector<const Value*> roots;
  for (Instruction& instruction : instructions(function)) {
    for (const Use* address : addressesOf(instruction))
      roots.push_back(address->get());
    const Loop* loop = loops.getLoopFor(instruction.getParent());
    if (const Value* condition = conditionOf(instruction))
      if ((loop && loop->isLoopExiting(instruction.getParent())) ||
          none_of(sliceThrough({condition}, variables), isData))
        roots.push_back(condition);
  }
  const ValueSet steering = sliceThrough(roots, variables);

  Allocas data;
  copy_if(variables, std::back_inserter(data), [&](const AllocaInst* slot) {
    const bool assignedInLoop = any_of(slot->users(), [&](const User* user) {
      return isa<StoreInst>(user) && loops.getLoopFor(cast<StoreInst>(user)->getParent());
    });
    const llvm::Type* type = slot->getAllocatedType();
    return type->isAggregateType() ||
           (assignedInLoop && !(type->isIntegerTy() && steering.contains(slot)));
  });
  return data;
}

/// Without debug information, a variable's name would go with its alloca.
void nameStoredValues(Function& function) {
  for (Instruction& instruction : instructions(function))
    if (auto* store = dyn_cast<StoreInst>(&instruction)) {
      const auto* slot = dyn_cast<AllocaInst>(store->getPointerOperand());
      if (slot && slot->hasName() && isa<Instruction>(store->getValueOperand()) &&
          !isa<AllocaInst>(store->getValueOperand()))
        store->getValueOperand()->setName(slot->getName() + ".value");
    }
}

/// Moves what debug information says of each variable to its alloca, out of blocks that may go.
void keepDeclarations(Function& function) {
  for (Instruction& slot : function.getEntryBlock())
    if (isa<AllocaInst>(slot))
      for (DbgVariableRecord* record : findDVRDeclares(&slot)) {
        record->removeFromParent();
        slot.getParent()->insertDbgRecordAfter(record, &slot);
      }
}

} // namespace

void promoteVariables(Function& function) {
  keepDeclarations(function);
  const Allocas variables = sourceVariables(function);
  restoreRepeatedNames(function, variables);
  nameStoredValues(function);
  simplifyCalls(function);
  promoteAllBut(function, variables);
  loadBeforeChoosing(function);
  promoteAllBut(function, dataVariables(function, variables));
}

} // namespace espalier::ir
