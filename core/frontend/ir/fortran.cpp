#include "core/frontend/ir/fortran.h"

#include "core/frontend/ir/analyses.h"
#include "core/frontend/ir/debug_info.h"
#include "core/frontend/ir/normalize.h"

namespace espalier::ir {
namespace {

using namespace PatternMatch;

/// Marks the bytes by which a stride exceeds that of a contiguous array. It holds the array's name.
constexpr const char* gapKind = "espalier.gap";

/// flang counts the remaining iterations down beside the loop's variable. This tests the variable
/// instead: `i < start + count * step`.
void testVariable(const Loop& loop) {
  BasicBlock* header = loop.getHeader();
  BasicBlock* latch = loop.getLoopLatch();
  BasicBlock* before = loop.getLoopPreheader();
  auto* test = dyn_cast_or_null<ICmpInst>(conditionOf(*header->getTerminator()));
  auto* left = test ? dyn_cast<PHINode>(test->getOperand(0)) : nullptr;
  if (!latch || !before || !left || left->getParent() != header || variableOf(left) ||
      test->getPredicate() != CmpInst::ICMP_SGT || !match(test->getOperand(1), m_Zero()) ||
      !match(left->getIncomingValueForBlock(latch), m_Sub(m_Specific(left), m_One())))
    return;
  PHINode* variable = nullptr;
  int64_t step = 0;
  // Promotion puts the phis of other counters before flang's own.
  for (PHINode& phi : header->phis())
    if (const APInt* added = nullptr;
        match(phi.getIncomingValueForBlock(latch), m_NSWAdd(m_Specific(&phi), m_APInt(added))) &&
        !added->isZero() && added->getBitWidth() <= left->getType()->getIntegerBitWidth()) {
      variable = &phi;
      step = added->getSExtValue();
    }
  if (!variable)
    return;
  IRBuilder<> builder(before->getTerminator());
  llvm::Type* type = left->getType();
  Value* count = left->getIncomingValueForBlock(before);
  Value* distance = nullptr;
  if (step != -1 || !match(count, m_SDiv(m_Value(distance), m_AllOnes())))
    distance = builder.CreateNSWMul(count, ConstantInt::getSigned(type, step));
  Value* end = builder.CreateNSWAdd(
      builder.CreateSExt(variable->getIncomingValueForBlock(before), type), distance);
  builder.SetInsertPoint(test);
  test->replaceAllUsesWith(builder.CreateICmp(step > 0 ? CmpInst::ICMP_SLT : CmpInst::ICMP_SGT,
                                              builder.CreateSExt(variable, type), end));
  test->eraseFromParent();
  RecursivelyDeleteDeadPHINode(left);
}

/// Has the loop use its counter where it loads its variable, if that is a global or an argument.
/// The variable then gets only its last value, which flang stores after the loop.
void forwardVariable(PHINode& counter, const Loop& loop, const DominatorTree& dominators) {
  const auto first = find_if(counter.users(), [&](const User* user) {
    const auto* store = dyn_cast<StoreInst>(user);
    return store && loop.contains(store) && !isa<AllocaInst>(store->getPointerOperand());
  });
  if (first == counter.user_end())
    return;
  auto* store = cast<StoreInst>(*first);
  Value* address = store->getPointerOperand();
  std::vector<Instruction*> loads;
  for (BasicBlock* block : loop.blocks())
    for (Instruction& other : *block) {
      const bool uses = &other != store && is_contained(other.operand_values(), address);
      if (uses && isa<LoadInst>(other) && other.getType() == counter.getType() &&
          dominators.dominates(store, &other))
        loads.push_back(&other);
      else if (uses || (isa<CallBase>(other) && !isa<IntrinsicInst>(other) &&
                        !isMathFunction(cast<CallBase>(other).getCalledFunction())))
        return;
    }
  if (none_of(*loop.getExitBlock(), [&](const Instruction& last) {
        return isa<StoreInst>(last) && getLoadStorePointerOperand(&last) == address;
      }))
    return;
  counter.setName(labelOf(address) + ".");
  for (Instruction* load : loads) {
    load->replaceAllUsesWith(&counter);
    load->eraseFromParent();
  }
  store->eraseFromParent();
}

/// Keeps a running result in memory, as a variable of the source would be, so that updating it is
/// one statement.
void storeAccumulator(PHINode& phi) {
  BasicBlock& entry = phi.getFunction()->getEntryBlock();
  IRBuilder<> builder(&entry, entry.begin());
  Value* slot = builder.CreateAlloca(phi.getType(), nullptr, "result.");
  for (const Use& incoming : phi.incoming_values()) {
    builder.SetInsertPoint(phi.getIncomingBlock(incoming)->getTerminator());
    builder.CreateStore(incoming, slot);
  }
  for (Use& use : make_early_inc_range(phi.uses())) {
    auto* user = cast<Instruction>(use.getUser());
    const auto* merge = dyn_cast<PHINode>(user);
    builder.SetInsertPoint(merge ? merge->getIncomingBlock(use)->getTerminator() : user);
    use.set(builder.CreateLoad(phi.getType(), slot));
  }
  phi.eraseFromParent();
}

/// Makes a load or store of a complex number into one of each part.
void splitComplex(Instruction& access) {
  auto* type =
      isa<LoadInst, StoreInst>(access) ? dyn_cast<StructType>(getLoadStoreType(&access)) : nullptr;
  if (!type || type->getNumElements() != 2 || !type->containsHomogeneousTypes() ||
      !type->getElementType(0)->isFloatingPointTy() || access.isVolatile())
    return;
  IRBuilder<> builder(&access);
  Value* whole = PoisonValue::get(type);
  for (const unsigned part : {0U, 1U}) {
    Value* address = builder.CreateStructGEP(type, getLoadStorePointerOperand(&access), part);
    if (auto* store = dyn_cast<StoreInst>(&access))
      builder.CreateStore(builder.CreateExtractValue(store->getValueOperand(), part), address);
    else
      whole = builder.CreateInsertValue(whole, builder.CreateLoad(type->getElementType(0), address),
                                        part);
  }
  if (isa<LoadInst>(access))
    access.replaceAllUsesWith(whole);
  access.eraseFromParent();
}

/// flang copies a descriptor for each use. Promotion leaves the parts that nothing reads.
void dropUnreadCopies(Function& function) {
  for (Instruction& slot : function.getEntryBlock())
    if (isa<AllocaInst>(slot) && all_of(slot.uses(), [](const Use& use) {
          return isa<MemCpyInst>(use.getUser()) && use.getOperandNo() == 0;
        }))
      for (User* copy : make_early_inc_range(slot.users()))
        cast<Instruction>(copy)->eraseFromParent();
}

/// The `n` of an array's extent `max(n, 0)`, or null for any other value.
Value* declaredExtent(Value* value) {
  Value* length = nullptr;
  return match(value, m_SMax(m_Value(length), m_Zero())) &&
                 any_of(findDVRValues(value),
                        [](const DbgVariableRecord* record) {
                          return record->getVariable()->isArtificial();
                        })
             ? length
             : nullptr;
}

/// An array of which an element is accessed is not empty, so its extents need no `max`.
class Unclamper {
public:
  Value* of(Value* value) {
    auto* operation = dyn_cast<Instruction>(value);
    if (!operation || !isa<GetElementPtrInst, AddOperator, SubOperator, MulOperator>(value))
      return value;
    if (const auto known = copies_.find(value); known != copies_.end())
      return known->second;
    Instruction* copy = nullptr;
    for (const Use& operand : operation->operands()) {
      Value* extent = declaredExtent(operand);
      if (Value* plain = extent ? extent : of(operand); plain != operand.get()) {
        copy = copy ? copy : operation->clone();
        copy->setOperand(operand.getOperandNo(), plain);
      }
    }
    if (copy)
      copy->insertBefore(operation->getIterator());
    return copies_[value] = copy ? copy : value;
  }

private:
  std::map<const Value*, Value*> copies_;
};

/// Rewrites a stride that is loaded from a descriptor as that of a contiguous array, plus a gap.
void separateGap(LoadInst& load) {
  const std::optional<DescriptorField> field = descriptorField(load);
  if (!field || field->kind != DescriptorField::Kind::Stride || field->elementBytes == 0)
    return;
  const SmallVector<Use*> uses(make_pointer_range(load.uses()));
  const std::string label = labelOf(&load);
  const std::string array = StringRef(label).rsplit('.').first.str();
  IRBuilder<> builder(load.getNextNode());
  Value* dense = ConstantInt::get(load.getType(), field->elementBytes);
  for (int inner = 0; inner < field->dimension; ++inner) {
    const int64_t offset = (inner - field->dimension) * descriptorDimensionBytes - 8;
    Value* address = builder.CreatePtrAdd(load.getPointerOperand(), builder.getInt64(offset));
    dense = builder.CreateNSWMul(dense, builder.CreateLoad(load.getType(), address));
  }
  std::string name = fmt::format("{}_gap{}", array, field->dimension + 1);
  std::ranges::replace(name, '.', '_');
  auto* gap = cast<Instruction>(builder.CreateFreeze(builder.CreateSub(&load, dense), name + "."));
  gap->setMetadata(gapKind,
                   MDNode::get(load.getContext(), MDString::get(load.getContext(), array)));
  Value* stride = builder.CreateNSWAdd(dense, gap);
  for (Use* use : uses)
    use->set(stride);
}

/// Fortran forbids overflow, but flang says so only of some operations. Hashes rely on it, so this
/// stops where a remainder or a mask could bring such a value into range.
void forbidOverflow(Value* value, bool products, ValueSet& seen) {
  auto* operation = dyn_cast<Instruction>(value);
  if (!operation || (isa<MulOperator>(value) && !products) || !seen.insert(value).second)
    return;
  if (isa<AddOperator, SubOperator, MulOperator>(value))
    operation->setHasNoSignedWrap();
  else if (!isa<GetElementPtrInst, SExtInst, ICmpInst, SelectInst>(value) &&
           !(products && (isa<PHINode>(value) || operation->getOpcode() == Instruction::SDiv)) &&
           !value->getType()->isIntegerTy(1))
    return;
  for (Value* operand : operation->operand_values())
    forbidOverflow(operand, products, seen);
}

} // namespace

void prepareFortran(Function& function) {
  for (Instruction& instruction : make_early_inc_range(instructions(function)))
    splitComplex(instruction);
  const DominatorTree dominators(function);
  const LoopInfo loops(dominators);
  for (const Loop* loop : loops.getLoopsInPreorder()) {
    if (!loop->getExitBlock() || loop->getExitingBlock() != loop->getHeader())
      continue;
    const SmallVector<PHINode*> phis(make_pointer_range(loop->getHeader()->phis()));
    // Between the variable and the count stand the results of intrinsics such as `sum`.
    for (size_t at = 1; at + 1 < phis.size(); ++at)
      storeAccumulator(*phis[at]);
    if (!phis.empty())
      forwardVariable(*phis.front(), *loop, dominators);
  }
}

void simplifyFortran(Function& function) {
  runPasses(function, "instsimplify,loop-simplify");
  dropUnreadCopies(function);
  const DominatorTree dominators(function);
  const LoopInfo loops(dominators);
  for (const Loop* loop : loops.getLoopsInPreorder())
    testVariable(*loop);
  for (Instruction* instruction : to_vector(make_pointer_range(instructions(function))))
    if (auto* load = dyn_cast<LoadInst>(instruction))
      separateGap(*load);

  Unclamper unclamper;
  ValueSet seen;
  for (Instruction* instruction : to_vector(make_pointer_range(instructions(function)))) {
    if (isa<LoadInst, StoreInst>(instruction)) {
      Use& address = *addressesOf(*instruction).front();
      address.set(unclamper.of(address));
      forbidOverflow(address, true, seen);
    }
    const Loop* loop = loops.getLoopFor(instruction->getParent());
    if (Value* condition = conditionOf(*instruction))
      forbidOverflow(condition, loop && loop->getHeader() == instruction->getParent(), seen);
  }
  runPasses(function, "instsimplify,dce");
}

std::vector<std::pair<const Port*, std::string>> assumeContiguous(Outline& outline) {
  std::vector<std::pair<const Port*, std::string>> gaps;
  for (const Port& port : outline.ports) {
    const auto* gap = dyn_cast<Instruction>(port.value);
    const MDNode* mark =
        gap && port.kind == Port::Kind::Number ? gap->getMetadata(gapKind) : nullptr;
    if (!mark)
      continue;
    port.copy->replaceAllUsesWith(Constant::getNullValue(port.copy->getType()));
    gaps.emplace_back(&port,
                      cast<MDString>(mark->getOperand(0))->getString().str() + " is contiguous");
  }
  return gaps;
}

} // namespace espalier::ir
