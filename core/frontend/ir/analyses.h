#pragma once

#include "core/frontend/ir/llvm.h"

namespace espalier::ir {

/// LLVM's analyses of a function. They hold until its control flow changes.
struct Analyses {
  explicit Analyses(Function& function);

  DominatorTree dominators;
  PostDominatorTree postDominators;
  LoopInfo loops;
  TargetLibraryInfoImpl libraryTable;
  TargetLibraryInfo library;
  AssumptionCache assumes;
  ScalarEvolution evolution;
  DominanceFrontier frontier;
  RegionInfo regions;
};

/// Runs a pipeline of function passes, spelled as for opt.
void runPasses(Function& function, const std::string& pipeline);

/// Calls `work` with the alias analysis that opt uses.
void withAliasAnalysis(Function& function, const std::function<void(AAResults&)>& work);

/// Sets one of LLVM's or Polly's command-line options for this process.
void setOption(StringRef name, StringRef value);

using ValueSet = SmallPtrSet<const Value*, 16>;

/// The roots and all that they are computed from. A load's address is not part of its value.
ValueSet sliceOf(const std::vector<const Value*>& roots);

/// The condition of a branch or switch, or null.
Value* conditionOf(const Instruction& instruction);

/// The pointers through which a load, store, memset or memcpy accesses memory.
SmallVector<Use*, 2> addressesOf(Instruction& instruction);

/// Whether the value is computed from memory or floating-point numbers, and so is not affine.
bool dependsOnData(const Value* value);

} // namespace espalier::ir
