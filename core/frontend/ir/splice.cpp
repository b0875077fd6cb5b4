#include "core/frontend/ir/commands.h"
#include "core/frontend/ir/entry_conditions.h"
#include "core/frontend/ir/located.h"
#include "core/frontend/ir/parsing.h"
#include "core/model/error.h"

#include <llvm/IR/Verifier.h>
#include <llvm/Linker/Linker.h>
#include <llvm/Transforms/Utils/PromoteMemToReg.h>
#include <llvm/Transforms/Utils/SSAUpdater.h>
#include <nlohmann/json.hpp>

namespace espalier::ir {
namespace {

/// The functions of the compiled code, once they are in the user's module.
struct Replacement {
  Function* run = nullptr;
  Function* spares = nullptr;
};

/// Makes the compiled code agree with the user's on the target, and tidies it.
void adapt(Module& code, const Function& host) {
  const Module& module = *host.getParent();
  const Triple::ArchType architecture = module.getTargetTriple().getArch();
  if (architecture != Triple::UnknownArch && architecture != code.getTargetTriple().getArch())
    throw Error(fmt::format(
        "cannot export as llvm: the module is for {}, and not for this machine. Try: --format c",
        module.getTargetTriple().str()));
  for (Function& function : code) {
    if (function.isDeclaration())
      continue;
    runPasses(function, "sroa,simplifycfg");
    for (const char* attribute : {"target-cpu", "target-features", "tune-cpu"}) {
      function.removeFnAttr(attribute);
      if (host.hasFnAttribute(attribute))
        function.addFnAttr(host.getFnAttribute(attribute));
    }
  }
  code.setTargetTriple(module.getTargetTriple());
  code.setDataLayout(module.getDataLayout());
  while (!code.named_metadata_empty())
    code.eraseNamedMetadata(&*code.named_metadata_begin());
}

Replacement link(const std::string& text, Function& host) {
  Module& module = *host.getParent();
  std::unique_ptr<Module> code = parseModule(host.getContext(), "the transformed code", text);
  adapt(*code, host);
  if (Linker::linkModules(module, std::move(code)))
    throw Error("cannot export as llvm: the transformed code does not link with the module");
  const Replacement replacement{module.getFunction("espalier_transformed"),
                                module.getFunction("espalier_spares")};
  for (Function* function : {replacement.run, replacement.spares}) {
    function->setLinkage(GlobalValue::InternalLinkage);
    function->setName(host.getName() + "." + function->getName());
  }
  // The new code may start threads and allocate memory.
  for (const Attribute::AttrKind inferred :
       {Attribute::Memory, Attribute::NoSync, Attribute::NoFree})
    host.removeFnAttr(inferred);
  return replacement;
}

/// Puts a call of the replacement before a region, which stays for when the call declines.
class Splicer {
public:
  Splicer(const FoundRegion& region, const Replacement& replacement)
      : stretch_(region.stretch), replacement_(replacement),
        builder_(stretch_.function().getContext()) {
    Analyses analyses(stretch_.function());
    conditions_ = entryConditions(region, analyses);
    const std::unique_ptr<Outline> outlined = outline(stretch_, analyses);
    ports_ = outlined->ports;
    repeatable_ = outlined->repeatable;
    instructions_ = stretch_.instructions();
    inside_.insert_range(instructions_);
  }

  void run() {
    noteLaterUses();
    openEntry();
    computeArguments();
    for (LoadInst* load : loads_)
      requireSpared(*load);
    require(builder_.CreateIsNotNull(call(replacement_.run, {})));
    rejoin();
  }

private:
  void noteLaterUses() {
    for (PHINode& phi : stretch_.exit()->phis())
      for (const Use& use : phi.incoming_values())
        if (stretch_.contains(phi.getIncomingBlock(use)))
          exitValues_[&phi] = inside_.contains(use) ? PoisonValue::get(phi.getType()) : use.get();
    for (Instruction* instruction : instructions_)
      for (Use& use : instruction->uses())
        if (!stretch_.holds(use))
          laterUses_[instruction].push_back(&use);
  }

  void openEntry() {
    BasicBlock* entry = stretch_.entry();
    BasicBlock* before = entry;
    if (stretch_.startsWithLoop()) {
      SmallSetVector<BasicBlock*, 4> outside;
      for (BasicBlock* block : predecessors(entry))
        if (!stretch_.contains(block))
          outside.insert(block);
      before = SplitBlockPredecessors(entry, outside.getArrayRef(), ".before");
    }
    original_ = before->splitBasicBlock(before->getTerminator(), "espalier.original");
    before->getTerminator()->eraseFromParent();
    builder_.SetInsertPoint(before);
  }

  /// Goes on only if the condition holds, and else runs the original.
  void require(Value* condition) {
    BasicBlock* next =
        BasicBlock::Create(builder_.getContext(), "espalier.try", &stretch_.function(), original_);
    builder_.CreateCondBr(condition, next, original_);
    builder_.SetInsertPoint(next);
  }

  /// The value, computed here if the region would compute it. `cautious` gives way to the original
  /// where that could fail.
  Value* repeat(Value* value, bool cautious) {
    if (!inside_.contains(value))
      return value;
    if (const auto known = repeated_.find(value); known != repeated_.end())
      return known->second;
    Instruction* copy = cast<Instruction>(value)->clone();
    for (Use& operand : copy->operands())
      operand.set(repeat(operand, cautious));
    copy->dropUBImplyingAttrsAndMetadata();
    if (auto* load = dyn_cast<LoadInst>(copy); load && cautious) {
      Value* object = getUnderlyingObject(load->getPointerOperand());
      if (!isa<AllocaInst, GlobalVariable>(object))
        require(builder_.CreateIsNotNull(object));
      loads_.push_back(load);
    } else if (cautious && copy->isIntDivRem() && !isa<Constant>(copy->getOperand(1))) {
      require(builder_.CreateICmpSGT(copy->getOperand(1), Constant::getNullValue(copy->getType())));
    }
    return repeated_[value] = builder_.Insert(copy);
  }

  void requireReached(int port) {
    llvm::Type* wide = builder_.getInt128Ty();
    for (const Inequality& inequality : conditions_.at(port)) {
      if (any_of(make_first_range(inequality.coefficients),
                 [&](int other) { return !arguments_[other]; }))
        continue;
      Value* sum = ConstantInt::getSigned(wide, inequality.constant);
      for (const auto& [other, coefficient] : inequality.coefficients)
        sum =
            builder_.CreateAdd(sum, builder_.CreateMul(builder_.CreateSExt(arguments_[other], wide),
                                                       ConstantInt::getSigned(wide, coefficient)));
      require(builder_.CreateIsNotNeg(sum));
    }
  }

  Value* passed(Value* value) {
    return value->getType()->isIntegerTy(1) ? builder_.CreateZExt(value, builder_.getInt32Ty())
                                            : value;
  }

  llvm::Type* typeInMemory(const Port& output) {
    return output.value->getType()->isIntegerTy(1) ? builder_.getInt32Ty()
                                                   : output.value->getType();
  }

  void computeArguments() {
    arguments_.resize(replacement_.run->arg_size());
    BasicBlock& top = stretch_.function().getEntryBlock();
    for (auto [argument, port] : zip_first(arguments_, ports_))
      if (port.kind == Port::Kind::Output)
        argument = IRBuilder<>(&top, top.begin())
                       .CreateAlloca(typeInMemory(port), nullptr, "espalier.result");
      else if (!inside_.contains(port.value))
        argument = passed(port.value);
    // In the region's order, so that each size is known before what it decides on.
    for (Instruction* instruction : instructions_)
      for (const int port : make_first_range(conditions_))
        if (ports_[port].value == instruction) {
          requireReached(port);
          arguments_[port] = passed(repeat(instruction, true));
        }
  }

  Value* call(Function* function, ArrayRef<Value*> more) {
    std::vector<Value*> arguments = arguments_;
    append_range(arguments, more);
    CallInst* result = builder_.CreateCall(function, arguments);
    result->setAttributes(function->getAttributes().removeFnAttributes(builder_.getContext()));
    for (unsigned position = 0; position < arguments.size(); ++position) {
      function->removeParamAttr(position, Attribute::NoUndef);
      result->removeParamAttr(position, Attribute::NoUndef);
    }
    return result;
  }

  /// What was loaded once must not be among what the region writes.
  void requireSpared(LoadInst& load) {
    if (const auto* slot = dyn_cast<AllocaInst>(load.getPointerOperand());
        slot && isAllocaPromotable(slot))
      return;
    for (const uint64_t byte :
         {uint64_t{0}, load.getDataLayout().getTypeStoreSize(load.getType()).getFixedValue() - 1})
      require(builder_.CreateIsNotNull(
          call(replacement_.spares,
               builder_.CreatePtrAdd(load.getPointerOperand(), builder_.getInt64(byte)))));
  }

  void rejoin() {
    BasicBlock* done = builder_.GetInsertBlock();
    std::map<const Value*, Value*> results;
    for (auto [argument, port] : zip_first(arguments_, ports_))
      if (port.kind == Port::Kind::Output)
        results[port.value] = builder_.CreateTrunc(
            builder_.CreateLoad(typeInMemory(port), argument), port.value->getType());
    for (Instruction* instruction : repeatable_)
      results[instruction] = repeat(instruction, false);
    builder_.CreateBr(stretch_.exit());
    for (PHINode& phi : stretch_.exit()->phis())
      phi.addIncoming(results.contains(&phi) ? results[&phi] : exitValues_.at(&phi), done);
    for (const auto& [instruction, uses] : laterUses_) {
      SSAUpdater updater;
      updater.Initialize(instruction->getType(), instruction->getName());
      updater.AddAvailableValue(instruction->getParent(), instruction);
      updater.AddAvailableValue(done, results.at(instruction));
      for (Use* use : uses)
        updater.RewriteUse(*use);
    }
  }

  const Stretch& stretch_;
  Replacement replacement_;
  IRBuilder<> builder_;
  std::vector<Port> ports_;
  std::vector<Instruction*> repeatable_;
  std::map<int, std::vector<Inequality>> conditions_;
  std::vector<Instruction*> instructions_;
  ValueSet inside_;

  std::map<const PHINode*, Value*> exitValues_; ///< For phis that the region gives no output.
  MapVector<Instruction*, std::vector<Use*>> laterUses_;
  BasicBlock* original_ = nullptr;
  std::vector<Value*> arguments_;
  std::map<const Value*, Value*> repeated_;
  std::vector<LoadInst*> loads_;
};

} // namespace

nlohmann::json replaceRegion(const nlohmann::json& request) {
  const LocatedRegion region(request);
  const Replacement replacement = link(request.at("code"), region.stretch().function());
  Splicer(*region.found, replacement).run();
  if (replacement.spares->use_empty())
    replacement.spares->eraseFromParent();
  std::string complaint;
  if (raw_string_ostream stream(complaint); verifyModule(*region.module, &stream))
    throw Error("cannot export as llvm: the result would not be valid IR: " + complaint);
  return {{"module", printModule(*region.module)}};
}

} // namespace espalier::ir
