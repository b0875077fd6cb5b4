#include "core/frontend/ir/fortran.h"

#include "core/frontend/ir/analyses.h"
#include "core/frontend/ir/debug_info.h"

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

void forwardDoVariables(Function& function) {
  const DominatorTree dominators(function);
  const LoopInfo loops(dominators);
  for (const Loop* loop : loops.getLoopsInPreorder())
    for (PHINode& phi : loop->getHeader()->phis()) {
      const auto first = find_if(phi.users(), [&](const User* user) {
        const auto* store = dyn_cast<StoreInst>(user);
        return store && phi.getType()->isIntegerTy() && loop->contains(store) &&
               store->getParent()->getSinglePredecessor() == loop->getHeader() &&
               isa<GlobalVariable, Argument>(store->getPointerOperand());
      });
      if (first == phi.user_end())
        continue;
      auto* store = cast<StoreInst>(*first);
      Value* address = store->getPointerOperand();
      std::vector<Instruction*> users;
      for (User* user : address->users())
        if (auto* access = dyn_cast<Instruction>(user);
            access && loop->contains(access) && access != store)
          users.push_back(access);
      if (!all_of(users,
                  [&](const Instruction* user) {
                    return isa<LoadInst>(user) && user->getType() == phi.getType() &&
                           dominators.dominates(store, user);
                  }) ||
          !loop->getExitBlock() || loop->getExitingBlock() != loop->getHeader() ||
          any_of(loop->blocks(),
                 [](const BasicBlock* block) {
                   return any_of(*block, [](const Instruction& other) {
                     return isa<CallBase>(other) && !isa<IntrinsicInst>(other) &&
                            other.mayReadOrWriteMemory();
                   });
                 }) ||
          none_of(*loop->getExitBlock(), [&](const Instruction& last) {
            return isa<StoreInst>(last) && getLoadStorePointerOperand(&last) == address;
          }))
        continue;
      phi.setName(labelOf(address) + ".");
      for (Instruction* load : users) {
        load->replaceAllUsesWith(&phi);
        load->eraseFromParent();
      }
      store->eraseFromParent();
    }
}

void simplifyFortran(Function& function) {
  runPasses(function, "instsimplify,loop-simplify");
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
