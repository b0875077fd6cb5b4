#include "core/frontend/ir/analyses.h"
#include "core/frontend/ir/normalize.h"
#include "core/frontend/ir/shapes.h"
#include "core/model/math_functions.h"

namespace espalier::ir {
namespace {

constexpr unsigned largestCallee = 400;
constexpr unsigned largestGrowth = 50000;

class Inliner {
public:
  /// Whether the function is small, has no loop, and calls only others like it.
  bool dissolves(const Function* callee) {
    if (!callee || callee->isDeclaration() || callee->isInterposable() || callee->isVarArg())
      return false;
    // While its calls are looked at, a function counts as unfit, which stops recursion.
    if (const auto [known, fresh] = fit_.emplace(callee, false); !fresh)
      return known->second;
    SmallVector<std::pair<const BasicBlock*, const BasicBlock*>> backEdges;
    FindFunctionBackedges(*callee, backEdges);
    return fit_[callee] = backEdges.empty() && callee->getInstructionCount() <= largestCallee &&
                          all_of(instructions(*callee), [&](const Instruction& instruction) {
                            const auto* call = dyn_cast<CallBase>(&instruction);
                            return !call || harmless(*call);
                          });
  }

private:
  bool harmless(const CallBase& call) {
    return isa<IntrinsicInst>(call) || call.doesNotReturn() ||
           isMathFunction(call.getCalledFunction()) || dissolves(call.getCalledFunction());
  }

  std::map<const Function*, bool> fit_;
};

} // namespace

bool isMathName(StringRef name) {
  return mathFunctionNamed(name).has_value();
}

bool isMathFunction(const Function* callee) {
  if (!callee || !callee->isDeclaration() || callee->isVarArg())
    return false;
  // The name alone proves nothing: a program may have a `void logl(int level)` of its own.
  const std::optional<MathFunction> known = mathFunctionNamed(callee->getName());
  return known && isStoredAs(callee->getReturnType(), known->result) &&
         std::ranges::equal(callee->getFunctionType()->params(), known->arguments, isStoredAs);
}

void simplifyCalls(Function& function) {
  std::vector<CallBase*> open;
  for (Instruction& instruction : instructions(function))
    if (auto* call = dyn_cast<CallBase>(&instruction))
      open.push_back(call);
  Inliner inliner;
  for (unsigned growth = 0; !open.empty() && growth < largestGrowth;) {
    CallBase* call = open.back();
    open.pop_back();
    const Function* callee = call->getCalledFunction();
    if (!inliner.dissolves(callee))
      continue;
    InlineFunctionInfo inlined;
    if (InlineFunction(*call, inlined, false, nullptr, false).isSuccess()) {
      append_range(open, inlined.InlinedCallSites);
      growth += callee->getInstructionCount();
    }
  }
  for (Instruction& instruction : instructions(function))
    if (auto* call = dyn_cast<CallBase>(&instruction);
        call && isMathFunction(call->getCalledFunction())) {
      call->setDoesNotAccessMemory();
      call->setDoesNotThrow();
    }
}

} // namespace espalier::ir
