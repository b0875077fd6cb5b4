#include "core/frontend/ir/boundary.h"

#include "core/frontend/ir/debug_info.h"

namespace espalier::ir {
namespace {

using namespace PatternMatch;

/// Whether Polly follows the operation, given that it follows the operands.
bool isAffine(const Instruction& operation) {
  if (!all_of(operation.operand_values(), [](const Value* operand) {
        return operand->getType()->isIntegerTy() || isa<Function>(operand);
      }))
    return false;
  const bool byConstant =
      operation.getNumOperands() == 2 && isa<ConstantInt>(operation.getOperand(1));
  switch (operation.getOpcode()) {
  case Instruction::Mul:
    return byConstant || isa<ConstantInt>(operation.getOperand(0));
  case Instruction::Shl:
  case Instruction::LShr:
  case Instruction::SDiv:
  case Instruction::SRem:
  case Instruction::UDiv:
  case Instruction::URem:
    return byConstant;
  case Instruction::And:
  case Instruction::Or:
  case Instruction::Xor:
    return operation.getType()->isIntegerTy(1) || match(&operation, m_Not(m_Value()));
  case Instruction::Trunc:
    return !operation.getType()->isIntegerTy(1);
  case Instruction::ZExt:
  case Instruction::SExt:
    return !operation.getOperand(0)->getType()->isIntegerTy(1);
  case Instruction::Select:
    return match(&operation, m_CombineOr(m_LogicalOp(), m_CombineOr(m_SMin(m_Value(), m_Value()),
                                                                    m_SMax(m_Value(), m_Value()))));
  case Instruction::Call:
    return isa<MinMaxIntrinsic>(operation) && cast<MinMaxIntrinsic>(operation).isSigned();
  default:
    return isa<AddOperator, SubOperator, ICmpInst>(operation);
  }
}

/// The difference of two pointers, in bytes or in elements.
bool isDistance(const Value* value) {
  const auto bytes = m_Sub(m_PtrToInt(m_Value()), m_PtrToInt(m_Value()));
  return match(value, m_CombineOr(bytes, m_Exact(m_BinOp(bytes, m_ConstantInt()))));
}

class BoundaryFinder {
public:
  BoundaryFinder(const Stretch& stretch, Analyses& analyses)
      : stretch_(stretch), analyses_(analyses), invariants_(stretch, analyses) {}

  Boundary find() {
    findSteering();
    for (Instruction* instruction : stretch_.instructions())
      if (isRoot(*instruction))
        need(instruction);
    findOutputs();
    findFacts();
    sortPorts();
    return boundary_;
  }

private:
  void findSteering() {
    std::vector<const Value*> conditions;
    std::vector<const Value*> addresses;
    for (Instruction* instruction : stretch_.instructions()) {
      if (const Value* condition = conditionOf(*instruction))
        conditions.push_back(condition);
      for (const Use* address : addressesOf(*instruction))
        addresses.push_back(address->get());
      if (const auto* transfer = dyn_cast<MemIntrinsic>(instruction))
        addresses.push_back(transfer->getLength());
    }
    control_ = sliceOf(conditions);
    addresses_ = sliceOf(addresses);
  }

  bool isRoot(Instruction& instruction) {
    if (const auto* promise = dyn_cast<AssumeInst>(&instruction)) {
      const bool usable =
          !promise->hasOperandBundles() && !dependsOnData(promise->getArgOperand(0));
      boundary_.hasPromises |= usable;
      return usable;
    }
    if (polly::isIgnoredIntrinsic(&instruction) || isa<NoAliasScopeDeclInst>(instruction))
      return false;
    return instruction.isTerminator() || instruction.mayWriteToMemory() ||
           (isa<CallBase>(instruction) && instruction.mayReadFromMemory());
  }

  bool readsOnlyNumbers(const Value* value) {
    return none_of(sliceOf({value}), [&](const Value* part) {
      return stretch_.computes(part) && isa<LoadInst>(part) && !part->getType()->isIntOrPtrTy() &&
             !readsVariable(*cast<LoadInst>(part));
    });
  }

  bool readsVariable(const LoadInst& load) {
    const auto* slot = dyn_cast<AllocaInst>(load.getPointerOperand());
    return slot && storageOf(*slot, stretch_, analyses_.loops).scalar;
  }

  /// Whether the outlined function works the value out from others, so that the model sees how.
  bool seenThrough(const Instruction& operation) {
    if ((isa<GetElementPtrInst, BitCastInst>(operation) && operation.getType()->isPointerTy()) ||
        invariants_.loadsRow(&operation))
      return true;
    const bool product = operation.getOpcode() == Instruction::Mul &&
                         operation.getType()->isIntegerTy() && !control_.contains(&operation);
    return !isDistance(&operation) && (isAffine(operation) || product);
  }

  /// `int n = f() + 1` is better known as n than by the call.
  static bool hidesOnlyNameless(const Instruction& operation) {
    return operation.getType()->isIntegerTy() && variableOf(&operation) &&
           any_of(operation.operand_values(), [](const Value* operand) {
             return isa<CallBase>(operand) && !isa<IntrinsicInst>(operand) && !variableOf(operand);
           });
  }

  bool isInput(const Value* value) {
    const auto* operation = dyn_cast<Instruction>(value);
    if (!operation)
      return isa<Argument, GlobalVariable>(value);
    if (!stretch_.computes(value))
      return !seenThrough(*operation) || hidesOnlyNameless(*operation);
    if (!invariants_.invariant(value))
      return false;
    if (const auto* load = dyn_cast<LoadInst>(value); load && readsVariable(*load))
      return true;
    return (control_.contains(value) || addresses_.contains(value)) &&
           value->getType()->isIntOrPtrTy() && !seenThrough(*operation) && readsOnlyNumbers(value);
  }

  Port portFor(Value* value) {
    if (!value->getType()->isPointerTy())
      return {Port::Kind::Number, value};
    const auto* slot = dyn_cast<AllocaInst>(value);
    const Storage storage = slot ? storageOf(*slot, stretch_, analyses_.loops) : Storage();
    return {storage.local    ? Port::Kind::Local
            : storage.scalar ? Port::Kind::Scalar
                             : Port::Kind::Memory,
            value, storage};
  }

  void addInput(Value* value) {
    const auto [known, fresh] =
        byIdentity_.emplace(invariants_.identity(value), boundary_.ports.size());
    if (fresh)
      boundary_.ports.push_back(portFor(value));
    else if (stretch_.computes(boundary_.ports[known->second].value) && !stretch_.computes(value))
      boundary_.ports[known->second].value = value;
    boundary_.inputs[value] = known->second;
  }

  void need(Value* value) {
    if (!seen_.insert(value).second)
      return;
    if (isInput(value)) {
      addInput(value);
      return;
    }
    if (!isa<Instruction, ConstantExpr>(value))
      return;
    for (Value* operand : cast<User>(value)->operand_values())
      need(operand);
    if (stretch_.computes(value))
      boundary_.kept.insert(value);
    else if (auto* operation = dyn_cast<Instruction>(value))
      boundary_.prologue.insert(operation);
  }

  void findOutputs() {
    for (PHINode& phi : stretch_.exit()->phis()) {
      SetVector<Value*> incoming;
      for (const Use& use : phi.incoming_values())
        if (stretch_.contains(phi.getIncomingBlock(use)))
          incoming.insert(use);
      if (phi.use_empty() || (incoming.size() == 1 && !stretch_.computes(incoming.front())))
        continue;
      for (Value* value : incoming)
        need(value);
      boundary_.ports.push_back({Port::Kind::Output, &phi});
    }
    for (Instruction* instruction : stretch_.instructions()) {
      if (all_of(instruction->uses(), [&](const Use& use) { return stretch_.holds(use); }))
        continue;
      if (invariants_.invariant(instruction)) {
        boundary_.repeatable.push_back(instruction);
      } else {
        need(instruction);
        boundary_.ports.push_back({Port::Kind::Output, instruction});
      }
    }
  }

  /// Whether the value follows from the inputs that there are, with no wrap-around in doubt.
  bool followsFromInputs(const Value* value) {
    if (isa<ConstantInt>(value))
      return true;
    const auto* operation = dyn_cast<Instruction>(value);
    if (isInput(value))
      return value->getType()->isIntegerTy() && byIdentity_.contains(invariants_.identity(value));
    if (!operation || !isAffine(*operation))
      return false;
    const auto* comparison = dyn_cast<ICmpInst>(value);
    const bool exact =
        comparison ? !comparison->isUnsigned()
                   : match(value, m_LogicalOp()) || isa<SExtInst>(value) ||
                         operation->getOpcode() == Instruction::SRem ||
                         (isa<OverflowingBinaryOperator>(value) && operation->hasNoSignedWrap());
    return exact && all_of(operation->operand_values(),
                           [&](const Value* operand) { return followsFromInputs(operand); });
  }

  bool addFact(Value* condition, bool holds) {
    if (isa<Constant>(condition) || !followsFromInputs(condition))
      return false;
    need(condition);
    boundary_.facts.push_back({condition, holds});
    return true;
  }

  void findFacts() {
    const DominatorTree& dominators = analyses_.dominators;
    for (const DomTreeNode* node = dominators.getNode(stretch_.entry()); node;
         node = node->getIDom()) {
      BasicBlock* block = node->getBlock();
      for (Instruction& instruction : *block)
        if (isa<AssumeInst>(instruction) && !stretch_.computes(&instruction))
          boundary_.hasPromises |= addFact(instruction.getOperand(0), true);
      const auto* branch = dyn_cast<BranchInst>(block->getTerminator());
      if (block == stretch_.entry() || !branch || !branch->isConditional())
        continue;
      for (const int side : {0, 1})
        if (dominators.dominates(BasicBlockEdge(block, branch->getSuccessor(side)),
                                 stretch_.entry()))
          addFact(branch->getCondition(), side == 0);
    }
  }

  /// Integers go first, since the types of arrays mention them, and arguments keep their order.
  void sortPorts() {
    std::vector<int> order(boundary_.ports.size());
    std::iota(order.begin(), order.end(), 0);
    std::ranges::sort(order, {}, [&](int position) {
      const Port& port = boundary_.ports[position];
      const auto* argument = dyn_cast<Argument>(port.value);
      return std::tuple(port.kind, !port.value->getType()->isIntegerTy(),
                        argument ? argument->getArgNo() : ~0U, position);
    });
    const std::vector<Port> unsorted = boundary_.ports;
    std::ranges::transform(order, boundary_.ports.begin(),
                           [&](int position) { return unsorted[position]; });
    for (auto& [value, position] : boundary_.inputs)
      position = std::ranges::find(order, position) - order.begin();
  }

  const Stretch& stretch_;
  Analyses& analyses_;
  Invariants invariants_;
  ValueSet control_;   ///< What conditions are computed from.
  ValueSet addresses_; ///< What addresses are computed from.
  ValueSet seen_;
  std::map<int, int> byIdentity_;
  Boundary boundary_;
};

} // namespace

Boundary findBoundary(const Stretch& stretch, Analyses& analyses) {
  return BoundaryFinder(stretch, analyses).find();
}

} // namespace espalier::ir
