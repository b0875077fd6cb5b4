#include "core/frontend/ir/addresses.h"

namespace espalier::ir {
namespace {

/// Addresses wrap around at this width, so arithmetic of it needs no promise not to.
constexpr unsigned addressBits = 64;

/// Sums and products of iterators and arguments, with a true product among them: `i * m + j`.
bool isProductOfCounts(const Value* value, const ScalarFacts& facts, Loop* scope) {
  return isa<BinaryOperator, PHINode>(value) && value->getType()->isIntegerTy(32) &&
         facts.isFormula(value, scope) &&
         !facts.isAffine(facts.evolution().getSCEVAtScope(const_cast<Value*>(value), scope), scope);
}

} // namespace

Polynomial Addresses::polynomial(const Symbol& symbol) {
  if (!is_contained(symbols_, symbol))
    symbols_.push_back(symbol);
  return Polynomial::term({static_cast<int>(find(symbols_, symbol) - symbols_.begin())});
}

Polynomial Addresses::leaf(Value* value) {
  Loop* scope = facts_.loopOf(*access_);
  const SCEV* formula = facts_.evolution().getSCEVAtScope(value, scope);
  if (!facts_.isRecomputable(value, scope)) {
    // This use makes Polly bring the value to the statement.
    value = anchors_.emplace_back(new FreezeInst(value, "", access_->getIterator()));
    formula = nullptr;
  }
  return polynomial({.value = value, .formula = formula});
}

std::optional<Polynomial> Addresses::expandOperation(const Instruction& operation, bool trusted) {
  const auto operand = [&](int position) {
    return expand(operation.getOperand(position), trusted);
  };
  const bool exact = trusted || operation.getType()->isIntegerTy(addressBits) ||
                     (isa<OverflowingBinaryOperator>(operation) && operation.hasNoSignedWrap());
  switch (operation.getOpcode()) {
  case Instruction::Add:
    return exact ? std::optional(operand(0) + operand(1)) : std::nullopt;
  case Instruction::Sub:
    return exact ? std::optional(operand(0) - operand(1)) : std::nullopt;
  case Instruction::Mul:
    return exact ? std::optional(operand(0) * operand(1)) : std::nullopt;
  case Instruction::Shl:
    if (const auto* bits = dyn_cast<ConstantInt>(operation.getOperand(1));
        exact && bits && bits->getValue().ult(62))
      return operand(0) * (int64_t{1} << bits->getZExtValue());
    return {};
  case Instruction::Or:
    return cast<PossiblyDisjointInst>(operation).isDisjoint()
               ? std::optional(operand(0) + operand(1))
               : std::nullopt;
  case Instruction::SExt:
  case Instruction::ZExt:
    if (isProductOfCounts(operation.getOperand(0), facts_, facts_.loopOf(*access_))) {
      const auto* product = dyn_cast<OverflowingBinaryOperator>(operation.getOperand(0));
      const bool promised = product && product->hasNoSignedWrap();
      trustsProducts_ |= !promised;
      return expand(operation.getOperand(0), true);
    }
    return isa<SExtInst>(operation) || operation.hasNonNeg()
               ? std::optional(expand(operation.getOperand(0)))
               : std::nullopt;
  default:
    return {};
  }
}

Polynomial Addresses::expand(Value* value, bool trusted) {
  if (const auto* constant = dyn_cast<ConstantInt>(value);
      constant && constant->getBitWidth() <= addressBits)
    return constant->getSExtValue();
  if (isa<Argument>(value))
    return polynomial({.kind = Symbol::Kind::Parameter, .value = value});
  if (const auto known = expanded_.find(value); known != expanded_.end())
    return known->second;
  Loop* scope = facts_.loopOf(*access_);
  std::optional<Polynomial> result;
  if (const Loop* loop = facts_.loopIterating(value, scope);
      loop && !facts_.inductionOf(loop).mayWrap)
    result = polynomial({Symbol::Kind::Iterator, loop}) - facts_.inductionOf(loop).offset;
  else if (isa<PHINode>(value) && facts_.isFormula(value, scope))
    result = expand(facts_.evolution().getSCEVAtScope(value, scope), trusted);
  else if (const auto* operation = dyn_cast<Instruction>(value))
    result = expandOperation(*operation, trusted);
  return expanded_[value] = result ? *result : leaf(value);
}

Polynomial Addresses::expand(const SCEV* formula, bool trusted) {
  if (const auto* constant = dyn_cast<SCEVConstant>(formula))
    return expand(constant->getValue());
  if (const auto* unknown = dyn_cast<SCEVUnknown>(formula))
    return expand(unknown->getValue());
  if (isa<SCEVSignExtendExpr>(formula))
    return expand(formula->operands().front());
  const auto* operation = dyn_cast<SCEVNAryExpr>(formula);
  const bool exact = operation && (trusted || formula->getType()->isIntegerTy(addressBits) ||
                                   operation->hasNoSignedWrap());
  if (exact && isa<SCEVAddExpr, SCEVMulExpr>(formula)) {
    Polynomial result = expand(operation->getOperand(0), trusted);
    for (const SCEV* operand : drop_begin(operation->operands()))
      result = isa<SCEVAddExpr>(formula) ? result + expand(operand, trusted)
                                         : result * expand(operand, trusted);
    return result;
  }
  if (const auto* walk = dyn_cast<SCEVAddRecExpr>(formula);
      exact && walk && walk->isAffine() && walk->getLoop()->contains(access_))
    return expand(walk->getStart(), trusted) +
           expand(walk->getOperand(1), trusted) *
               polynomial({Symbol::Kind::Count, walk->getLoop()});
  return polynomial({.formula = formula});
}

bool Addresses::followStep(GetElementPtrInst& step, Reference& reference) {
  if (!follow(step.getPointerOperand(), reference) || !step.getType()->isPointerTy())
    return false;
  if (!reference.indexedAs)
    reference.indexedAs = step.getSourceElementType();
  const DataLayout& layout = step.getDataLayout();
  for (auto index = gep_type_begin(step); index != gep_type_end(step); ++index) {
    if (index.isStruct()) {
      const unsigned field = cast<ConstantInt>(index.getOperand())->getZExtValue();
      reference.offset =
          reference.offset +
          layout.getStructLayout(index.getStructType())->getElementOffset(field).getFixedValue();
    } else if (const TypeSize stride = index.getSequentialElementStride(layout); stride.isFixed()) {
      reference.offset = reference.offset + expand(index.getOperand()) * stride.getFixedValue();
    } else {
      return false;
    }
  }
  return true;
}

bool Addresses::follow(Value* pointer, Reference& reference) {
  if (isa<Argument, AllocaInst>(pointer)) {
    reference.base = pointer;
    return true;
  }
  if (const auto* cast = dyn_cast<BitCastInst>(pointer))
    return follow(cast->getOperand(0), reference);
  if (auto* step = dyn_cast<GetElementPtrInst>(pointer))
    return followStep(*step, reference);
  if (auto* row = dyn_cast<LoadInst>(pointer)) {
    if (!follow(row->getPointerOperand(), reference))
      return false;
    const auto subscript = reference.offset.dividedBy(row->getDataLayout().getPointerSize());
    reference.rows.push_back(subscript.value_or(0));
    reference.offset = 0;
    reference.indexedAs = nullptr;
    return subscript.has_value();
  }
  ScalarEvolution& evolution = facts_.evolution();
  const SCEV* formula = evolution.getSCEVAtScope(pointer, facts_.loopOf(*access_));
  const auto* base = dyn_cast<SCEVUnknown>(evolution.getPointerBase(formula));
  if (!base || base->getValue() == pointer || !follow(base->getValue(), reference))
    return false;
  reference.offset = reference.offset + expand(evolution.removePointerBase(formula));
  return true;
}

/// Deletes what only the addresses needed, lest Polly pass it from statement to statement.
void Addresses::sweep(Function& function) {
  SetVector<Instruction*> live(anchors_.begin(), anchors_.end());
  for (Instruction& instruction : instructions(function))
    if (instruction.isTerminator() || instruction.mayWriteToMemory() || isa<CallBase>(instruction))
      live.insert(&instruction);
  for (const Symbol& symbol : symbols_)
    if (symbol.formula) {
      SetVector<Value*> used;
      polly::findValues(symbol.formula, facts_.evolution(), used);
      for (Value* value : used)
        if (auto* instruction = dyn_cast<Instruction>(value))
          live.insert(instruction);
    }
  for (size_t at = 0; at < live.size(); ++at)
    for (Value* operand : live[at]->operand_values())
      if (auto* instruction = dyn_cast<Instruction>(operand))
        live.insert(instruction);

  std::vector<Instruction*> dead;
  for (Instruction& instruction : instructions(function))
    if (!live.contains(&instruction) &&
        !facts_.isRecomputable(&instruction, facts_.loopOf(instruction)))
      dead.push_back(&instruction);
  std::erase_if(references_,
                [&](const Reference& reference) { return !live.contains(reference.instruction); });
  for (Instruction* instruction : dead) {
    instruction->replaceAllUsesWith(Constant::getNullValue(instruction->getType()));
    instruction->eraseFromParent();
  }
}

const Instruction* Addresses::takeFrom(Function& function) {
  std::vector<Use*> addresses;
  for (Instruction& instruction : instructions(function))
    for (Use* address : addressesOf(instruction)) {
      if (std::exchange(access_, &instruction) != &instruction)
        expanded_.clear();
      Reference reference{.instruction = &instruction,
                          .writes = !isa<LoadInst>(instruction) &&
                                    address == addressesOf(instruction).back()};
      if (const auto* transfer = dyn_cast<MemIntrinsic>(&instruction)) {
        reference.bytes = expand(transfer->getLength());
      } else {
        reference.type = getLoadStoreType(&instruction);
        reference.bytes =
            function.getDataLayout().getTypeAllocSize(reference.type).getKnownMinValue();
      }
      if (!follow(*address, reference) || (reference.type && reference.type->isScalableTy()))
        return &instruction;
      references_.push_back(reference);
      addresses.push_back(address);
    }
  for (const auto& [address, reference] : zip(addresses, references_)) {
    address->set(reference.base);
    if (auto* transfer = dyn_cast<MemIntrinsic>(reference.instruction))
      transfer->setLength(uint64_t{1});
  }
  sweep(function);
  return nullptr;
}

} // namespace espalier::ir
