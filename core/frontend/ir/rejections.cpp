#include "core/frontend/ir/rejections.h"

#include "core/frontend/ir/debug_info.h"

namespace espalier::ir {
namespace {

bool leadsNowhere(const BasicBlock* block) {
  return any_of(successors(block),
                [](const BasicBlock* next) { return isa<UnreachableInst>(next->getTerminator()); });
}

/// The branch that leaves the loop from its middle, if it has several ways out.
const Instruction* earlyExit(const Loop& loop) {
  SmallVector<BasicBlock*> exiting;
  loop.getExitingBlocks(exiting);
  if (exiting.size() < 2)
    return nullptr;
  const auto byData = find_if(exiting, [](const BasicBlock* block) {
    const Value* condition = conditionOf(*block->getTerminator());
    return !condition || dependsOnData(condition) || leadsNowhere(block);
  });
  return (byData == exiting.end() ? exiting.back() : *byData)->getTerminator();
}

Unsupported exitsEarly(const Instruction& branch, const std::string& at) {
  if (leadsNowhere(branch.getParent()))
    return {"the loop can end the program or throw" + at,
            "check before the loop; -DNDEBUG removes assert", "early-exit"};
  return {"the loop can exit early" + at,
          "let it run to its end, and put the rest of its body under an if", "early-exit"};
}

Unsupported neverEnds() {
  return {"the loop never ends", "give it a counter and a bound", "loop-form"};
}

template <typename Predicate>
const Instruction* firstIn(const BasicBlock& block, Predicate predicate) {
  const auto found = find_if(block, predicate);
  return found == block.end() ? nullptr : &*found;
}

} // namespace

std::string Explainer::at(const Instruction* copy) const {
  const Instruction* original = copy ? outline_.originalOf(copy) : nullptr;
  return original ? places_.mention(*original) : "";
}

Unsupported Explainer::badBound(const Loop& loop) const {
  if (const Instruction* exit = earlyExit(loop))
    return exitsEarly(*exit, at(exit));
  const BasicBlock* exiting = loop.getExitingBlock();
  if (!exiting)
    return neverEnds();
  const Instruction* test = exiting->getTerminator();
  if (const Value* condition = conditionOf(*test); condition && dependsOnData(condition))
    return {"the number of iterations depends on data" + at(test),
            "count to a bound that is known before the loops start", "bound"};
  return {
      "the loop's bound or step is not affine" + at(test),
      "step by a constant, to a bound that is a sum of iterators and sizes, each times a constant",
      "bound"};
}

Unsupported Explainer::badCall(const BasicBlock& block) const {
  const auto* call = cast_or_null<CallBase>(firstIn(block, [](const Instruction& instruction) {
    return isa<CallBase>(instruction) && !isa<MemIntrinsic>(instruction) &&
           !polly::isIgnoredIntrinsic(&instruction) &&
           (instruction.mayReadOrWriteMemory() || !isa<CallInst>(instruction));
  }));
  const Function* callee = call ? call->getCalledFunction() : nullptr;
  if (!callee)
    return {"the loop calls a function through a pointer" + at(call),
            "write the function's work into the loop", "unknown-call"};
  if (callee->getIntrinsicID() == Intrinsic::stacksave)
    return {"the loop declares an array of variable size" + at(call), "declare it before the loop",
            "declaration"};
  return {fmt::format("the loop calls {}{}, whose effects are not known", functionName(*callee),
                      at(call)),
          "move the call out of the loop; libm and small functions of this file without loops are "
          "fine",
          "unknown-call"};
}

Unsupported Explainer::unknownArray(const Instruction& access) const {
  return {"which array a pointer leads to is only known at run time" + at(&access),
          "use subscripts of pointers that do not change in the loop", "pointer"};
}

Unsupported Explainer::noModel() const {
  if (none_of(instructions(*outline_.function), IsaPred<StoreInst, MemIntrinsic>))
    return {"nothing uses what the loop computes", "store its result", "no-effect"};
  return {"the loop may never end, its counter always wraps around, or its conditions are too "
          "intricate",
          "use signed counters, and fewer conditions", "bound"};
}

Unsupported Explainer::refusal(const polly::RejectLog* log) const {
  using Kind = polly::RejectReasonKind;
  if (!log || !log->hasErrors())
    return noModel();
  const polly::RejectReason& reason = **log->begin();
  const BasicBlock& block = *reason.getRemarkBB();
  const Loop* loop = loops_.getLoopFor(&block);
  const Instruction* branch = block.getTerminator();
  switch (reason.getKind()) {
  case Kind::LoopBound:
  case Kind::LoopHasNoExit:
  case Kind::LoopHasMultipleExits:
    return loop ? badBound(*loop) : noModel();
  case Kind::UndefCond:
  case Kind::InvalidCond:
  case Kind::UndefOperand:
  case Kind::NonAffBranch:
    if (loop && loop->isLoopExiting(&block))
      return badBound(*loop);
    return {"a condition that is not affine decides whether a loop runs" + at(branch),
            "move the condition inside the innermost loop", "condition"};
  case Kind::FuncCall:
    return badCall(block);
  case Kind::InvalidTerminator:
    if (isa<InvokeInst>(branch))
      return badCall(block);
    if (isa<UnreachableInst>(branch))
      return exitsEarly(*branch, at(branch));
    [[fallthrough]];
  case Kind::IrreducibleRegion:
  case Kind::IndirectPredecessor:
  case Kind::LoopOnlySomeLatches:
    return {"the loop has jumps that are not those of for and if" + at(branch),
            "write it without goto", "jump"};
  case Kind::NonSimpleMemoryAccess:
    return {"the loop accesses volatile or atomic memory" +
                at(firstIn(block,
                           [](const Instruction& access) {
                             return access.isVolatile() || access.isAtomic();
                           })),
            "work on a plain copy", "volatile"};
  case Kind::NoBasePtr:
  case Kind::UndefBasePtr:
  case Kind::VariantBasePtr:
  case Kind::IntToPtr:
    return unknownArray(*branch);
  case Kind::Alloca:
    return {"the loop allocates memory" + at(firstIn(block, IsaPred<AllocaInst>)),
            "allocate it before the loop", "declaration"};
  default:
    return {"the loop holds an operation that cannot be modelled" +
                at(firstIn(block,
                           [](const Instruction& other) {
                             return !isa<LoadInst, StoreInst>(other) && other.mayWriteToMemory();
                           })),
            "keep to arithmetic, and plain reads and writes of arrays"};
  }
}

Unsupported notEnclosed(const Loop& loop, const Places& places) {
  if (const Instruction* exit = earlyExit(loop))
    return exitsEarly(*exit, places.mention(*exit));
  if (loop.hasNoExitBlocks())
    return neverEnds();
  return {"the loop has jumps that are not those of for and if", "write it without goto", "jump"};
}

std::optional<std::string> adviceOnOptimized(const Function& function) {
  const auto unrolled = [](const Instruction& instruction) {
    MDNode* properties = instruction.getMetadata(LLVMContext::MD_loop);
    return instruction.getName().contains("niter") ||
           (properties && findOptionMDForLoopID(properties, "llvm.loop.isvectorized"));
  };
  if (none_of(instructions(function), unrolled))
    return {};
  return "this IR has been vectorised or unrolled; compile with -O0 -g, or add -fno-vectorize "
         "-fno-slp-vectorize -fno-unroll-loops";
}

} // namespace espalier::ir
