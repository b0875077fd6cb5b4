#include "core/frontend/ir/outline.h"

#include "core/frontend/ir/boundary.h"
#include "core/frontend/ir/debug_info.h"

namespace espalier::ir {
namespace {

/// Two pointers that are known to lead into one object cannot be two arrays.
void refuseAliases(const std::vector<Port>& ports) {
  std::map<const Value*, const Value*> byObject;
  for (const Port& port : ports) {
    SmallVector<const Value*> objects;
    if (port.kind == Port::Kind::Memory)
      getUnderlyingObjects(port.value, objects, nullptr, 0);
    if (objects.size() != 1)
      continue;
    if (const auto [other, fresh] = byObject.emplace(objects.front(), port.value); !fresh) {
      const std::string label = labelOf(objects.front());
      throw Unsupported(
          fmt::format("the loop reaches {} through two pointers, at a distance that is not known",
                      label.empty() ? "an array" : label),
          "use one pointer, with subscripts", "aliasing");
    }
  }
}

class Outliner {
public:
  Outliner(const Stretch& stretch, Boundary boundary)
      : stretch_(stretch), boundary_(std::move(boundary)),
        builder_(stretch.function().getContext()) {}

  std::unique_ptr<Outline> build() {
    result_->source = &stretch_.function();
    result_->ports = boundary_.ports;
    result_->repeatable = boundary_.repeatable;
    result_->hasPromises = boundary_.hasPromises;
    declareFunction();
    BasicBlock* entry = addBlock("entry");
    result_->start = addBlock("start");
    for (BasicBlock* block : stretch_.blocks()) {
      copies_[block] = addBlock(block->getName());
      result_->originals[copies_[block]] = block;
    }
    finish_ = addBlock("finish");
    result_->end = addBlock("end");

    builder_.SetInsertPoint(entry);
    bindPorts();
    builder_.CreateBr(result_->start);
    builder_.SetInsertPoint(result_->start);
    builder_.SetInsertPoint(builder_.CreateBr(cast<BasicBlock>(copies_[stretch_.entry()])));
    copyCode();
    builder_.SetInsertPoint(finish_);
    builder_.SetInsertPoint(builder_.CreateBr(result_->end));
    storeOutputs();
    builder_.SetInsertPoint(result_->end);
    builder_.CreateRetVoid();
    return std::move(result_);
  }

private:
  BasicBlock* addBlock(const Twine& name) {
    return BasicBlock::Create(builder_.getContext(), name, result_->function);
  }

  void declareFunction() {
    const Module& source = *stretch_.function().getParent();
    result_->module = std::make_unique<Module>("espalier", builder_.getContext());
    result_->module->setDataLayout(source.getDataLayout());
    result_->module->setTargetTriple(source.getTargetTriple());
    std::vector<llvm::Type*> types;
    for (const Port& port : result_->ports) {
      llvm::Type* type =
          port.kind == Port::Kind::Output ? builder_.getPtrTy() : port.value->getType();
      if (port.kind != Port::Kind::Local)
        types.push_back(type->isIntegerTy(1) ? builder_.getInt32Ty() : type);
    }
    result_->function =
        Function::Create(FunctionType::get(builder_.getVoidTy(), types, false),
                         Function::ExternalLinkage, "espalier_original", *result_->module);
    result_->function->setDoesNotThrow();
    for (Argument& argument : result_->function->args())
      if (argument.getType()->isPointerTy())
        argument.addAttr(Attribute::NoAlias);
  }

  void bindPorts() {
    for (auto [position, port] : enumerate(result_->ports))
      port.copy = port.kind == Port::Kind::Local
                      ? builder_.Insert(copyOf(*cast<Instruction>(port.value)))
                      : static_cast<Value*>(result_->function->getArg(position));
  }

  /// Without what ties it to a target or a source, or lets a compiler round differently.
  Instruction* copyOf(Instruction& original) {
    Instruction* copy = original.clone();
    copy->dropUnknownNonDebugMetadata(LLVMContext::MD_tbaa);
    copy->setDebugLoc({});
    if (isa<FPMathOperator>(copy))
      copy->copyFastMathFlags(FastMathFlags());
    if (auto* call = dyn_cast<CallBase>(copy)) {
      const MemoryEffects effects = call->getMemoryEffects();
      call->setAttributes(call->getAttributes().removeFnAttributes(builder_.getContext()));
      call->setMemoryEffects(effects);
    }
    result_->originals[copy] = &original;
    return copy;
  }

  /// What stands for `value` in the outlined function. New code goes at the end of its start.
  Value* translate(Value* value) {
    if (const auto known = copies_.find(value); known != copies_.end())
      return known->second;
    IRBuilder<> builder(result_->start->getTerminator());
    if (const auto input = boundary_.inputs.find(value); input != boundary_.inputs.end()) {
      Value* argument = result_->ports[input->second].copy;
      return copies_[value] =
                 value->getType()->isIntegerTy(1) ? builder.CreateIsNotNull(argument) : argument;
    }
    if (isa<BasicBlock>(value))
      return finish_;
    if (const auto* callee = dyn_cast<Function>(value))
      return result_->module->getOrInsertFunction(callee->getName(), callee->getFunctionType())
          .getCallee();
    if (isa<UndefValue>(value))
      return Constant::getNullValue(value->getType());
    if (const auto* expression = dyn_cast<ConstantExpr>(value)) {
      Instruction* copy = expression->getAsInstruction();
      translateOperands(*copy);
      return copies_[value] = builder.Insert(copy);
    }
    return value;
  }

  void translateOperands(Instruction& copy) {
    for (Use& operand : copy.operands())
      operand.set(translate(operand));
  }

  void translatePhi(PHINode& phi) {
    Value* initial = nullptr;
    phi.removeIncomingValueIf(
        [&](unsigned position) {
          if (stretch_.contains(phi.getIncomingBlock(position)))
            return false;
          initial = phi.getIncomingValue(position);
          return true;
        },
        false);
    for (unsigned position = 0; position < phi.getNumIncomingValues(); ++position)
      phi.setIncomingBlock(position, cast<BasicBlock>(copies_[phi.getIncomingBlock(position)]));
    if (initial)
      phi.addIncoming(initial, result_->start);
  }

  void copyCode() {
    for (Instruction* original : boundary_.prologue) {
      Instruction* copy = copyOf(*original);
      translateOperands(*copy);
      copies_[original] = builder_.Insert(copy);
    }
    std::vector<Instruction*> body;
    for (Instruction* original : stretch_.instructions())
      if (boundary_.kept.contains(original)) {
        auto* block = cast<BasicBlock>(copies_[original->getParent()]);
        copies_[original] = body.emplace_back(copyOf(*original));
        body.back()->insertInto(block, block->end());
      }
    for (Instruction* copy : body) {
      if (auto* phi = dyn_cast<PHINode>(copy))
        translatePhi(*phi);
      translateOperands(*copy);
    }
    for (const Fact& fact : boundary_.facts) {
      Value* condition = translate(fact.condition);
      builder_.CreateAssumption(fact.holds ? condition : builder_.CreateNot(condition));
    }
  }

  Value* outputValue(Value* value) {
    auto* phi = dyn_cast<PHINode>(value);
    if (!phi || phi->getParent() != stretch_.exit())
      return translate(value);
    PHINode* copy = PHINode::Create(phi->getType(), 2, "", finish_->begin());
    result_->originals[copy] = phi;
    for (const Use& use : phi->incoming_values())
      if (BasicBlock* from = phi->getIncomingBlock(use); stretch_.contains(from))
        copy->addIncoming(translate(use), cast<BasicBlock>(copies_[from]));
    return copy;
  }

  void storeOutputs() {
    for (const Port& port : result_->ports)
      if (port.kind == Port::Kind::Output) {
        Value* value = outputValue(port.value);
        if (value->getType()->isIntegerTy(1))
          value = builder_.CreateZExt(value, builder_.getInt32Ty());
        builder_.CreateStore(value, port.copy);
      }
    if (finish_->getSinglePredecessor())
      FoldSingleEntryPHINodes(finish_);
  }

  const Stretch& stretch_;
  Boundary boundary_;
  IRBuilder<> builder_;
  std::unique_ptr<Outline> result_ = std::make_unique<Outline>();
  std::map<const Value*, Value*> copies_;
  BasicBlock* finish_ = nullptr; ///< Where the stretch's exit leads.
};

} // namespace

const Port* Outline::portOf(const Value* copy) const {
  const auto found = std::ranges::find(ports, copy, &Port::copy);
  return found == ports.end() ? nullptr : &*found;
}

std::unique_ptr<Outline> outline(const Stretch& stretch, Analyses& analyses) {
  Boundary boundary = findBoundary(stretch, analyses);
  refuseAliases(boundary.ports);
  for (const PHINode& phi : stretch.entry()->phis()) {
    SetVector<const Value*> initial;
    for (const Use& use : phi.incoming_values())
      if (!stretch.contains(phi.getIncomingBlock(use)))
        initial.insert(use);
    if (stretch.computes(&phi) && initial.size() > 1)
      throw Unsupported("the loop is entered from several places", "enter it only at its top",
                        "jump");
  }
  return Outliner(stretch, std::move(boundary)).build();
}

} // namespace espalier::ir
