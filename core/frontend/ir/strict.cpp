#include "core/frontend/ir/commands.h"
#include "core/frontend/ir/parsing.h"

#include <nlohmann/json.hpp>

namespace espalier::ir {
namespace {

void separate(IntrinsicInst& fused) {
  IRBuilder<> builder(&fused);
  Value* product = builder.CreateFMul(fused.getArgOperand(0), fused.getArgOperand(1));
  fused.replaceAllUsesWith(builder.CreateFAdd(product, fused.getArgOperand(2)));
  fused.eraseFromParent();
}

} // namespace

nlohmann::json makeStrict(const nlohmann::json& request) {
  LLVMContext context;
  const std::unique_ptr<Module> module =
      parseModule(context, "the region's IR", request.at("module"));
  for (Function& function : *module)
    for (Instruction& instruction : make_early_inc_range(instructions(function))) {
      if (isa<FPMathOperator>(instruction))
        instruction.copyFastMathFlags(FastMathFlags());
      if (isa<OverflowingBinaryOperator>(instruction))
        instruction.dropPoisonGeneratingFlags();
      if (auto* call = dyn_cast<IntrinsicInst>(&instruction);
          call && call->getIntrinsicID() == Intrinsic::fmuladd)
        separate(*call);
    }
  return {{"module", printModule(*module)}};
}

} // namespace espalier::ir
