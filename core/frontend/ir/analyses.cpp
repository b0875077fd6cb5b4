#include "core/frontend/ir/analyses.h"

#include <llvm/Passes/PassBuilder.h>
#include <llvm/Support/CommandLine.h>

namespace espalier::ir {
namespace {

struct Managers {
  Managers() {
    builder.registerModuleAnalyses(modules);
    builder.registerCGSCCAnalyses(components);
    builder.registerFunctionAnalyses(functions);
    builder.registerLoopAnalyses(loops);
    builder.crossRegisterProxies(loops, functions, components, modules);
  }

  PassBuilder builder;
  LoopAnalysisManager loops;
  FunctionAnalysisManager functions;
  CGSCCAnalysisManager components;
  ModuleAnalysisManager modules;
};

} // namespace

Analyses::Analyses(Function& function)
    : dominators(function), postDominators(function), loops(dominators),
      libraryTable(function.getParent()->getTargetTriple()), library(libraryTable),
      assumes(function), evolution(function, library, assumes, dominators, loops) {
  frontier.analyze(dominators);
  regions.recalculate(function, &dominators, &postDominators, &frontier);
}

void runPasses(Function& function, const std::string& pipeline) {
  Managers managers;
  FunctionPassManager passes;
  cantFail(managers.builder.parsePassPipeline(passes, pipeline));
  passes.run(function, managers.functions);
}

void withAliasAnalysis(Function& function, const std::function<void(AAResults&)>& work) {
  Managers managers;
  work(managers.functions.getResult<AAManager>(function));
}

void setOption(StringRef name, StringRef value) {
  cl::Option* option = cl::getRegisteredOptions().lookup(name);
  if (!option || option->addOccurrence(0, name, value))
    throw std::runtime_error("this build of LLVM does not take the option -" + name.str());
}

ValueSet sliceOf(const std::vector<const Value*>& roots) {
  ValueSet slice;
  std::vector<const Value*> open = roots;
  while (!open.empty()) {
    const Value* value = open.back();
    open.pop_back();
    if (slice.insert(value).second && isa<Instruction>(value) && !isa<LoadInst>(value))
      append_range(open, cast<Instruction>(value)->operand_values());
  }
  return slice;
}

Value* conditionOf(const Instruction& instruction) {
  if (const auto* branch = dyn_cast<BranchInst>(&instruction))
    return branch->isConditional() ? branch->getCondition() : nullptr;
  const auto* choice = dyn_cast<SwitchInst>(&instruction);
  return choice ? choice->getCondition() : nullptr;
}

SmallVector<Use*, 2> addressesOf(Instruction& instruction) {
  if (isa<LoadInst, MemSetInst>(instruction))
    return {&instruction.getOperandUse(0)};
  if (isa<StoreInst>(instruction))
    return {&instruction.getOperandUse(1)};
  if (isa<MemTransferInst>(instruction))
    return {&instruction.getOperandUse(1), &instruction.getOperandUse(0)};
  return {};
}

bool dependsOnData(const Value* value) {
  return any_of(sliceOf({value}), [](const Value* part) {
    return isa<LoadInst>(part) || part->getType()->isFloatingPointTy() ||
           (isa<CallBase>(part) && !isa<IntrinsicInst>(part));
  });
}

} // namespace espalier::ir
