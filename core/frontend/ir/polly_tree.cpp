#include "core/frontend/ir/commands.h"
#include "core/frontend/ir/own_scop.h"

#include <isl/schedule.h>
#include <llvm/Analysis/TargetTransformInfo.h>
#include <llvm/MC/TargetRegistry.h>
#include <llvm/Support/TargetSelect.h>
#include <llvm/Target/TargetMachine.h>
#include <nlohmann/json.hpp>
#include <polly/DeLICM.h>
#include <polly/ForwardOpTree.h>
#include <polly/ScheduleOptimizer.h>
#include <polly/Simplify.h>

namespace espalier::ir {
namespace {

using nlohmann::json;

/// Polly sizes the blocks of a matrix product by the target's registers and caches.
std::unique_ptr<TargetMachine> machineFor(const Module& module) {
  InitializeNativeTarget();
  std::string error;
  const Target* target = TargetRegistry::lookupTarget(module.getTargetTriple(), error);
  return std::unique_ptr<TargetMachine>(
      target ? target->createTargetMachine(module.getTargetTriple(), "", "", {}, {}) : nullptr);
}

std::string treeOf(const polly::Scop& scop) {
  const std::unique_ptr<char, decltype(&std::free)> text(
      isl_schedule_to_str(scop.getScheduleTree().get()), std::free);
  return text.get();
}

/// For each of our statements, the name of Polly's that does its work.
std::vector<std::string> counterpartNames(polly::Scop& scop, const OwnScop& own) {
  std::vector<std::string> names(own.counts().size());
  std::set<int> stored;
  for (const polly::ScopStmt* statement : statementsInOrder(scop)) {
    const std::optional<int> ours = own.counterpartOf(*statement);
    if (!ours || stored.contains(*ours) || statement->getNumIterators() != own.depthOf(*ours))
      continue;
    names[*ours] = statement->getBaseName();
    if (any_of(instructionsOf(*statement), std::mem_fn(&Instruction::mayWriteToMemory)))
      stored.insert(*ours);
  }
  if (is_contained(names, ""))
    throw Unsupported("Polly cuts the region into other loops and statements", "");
  return names;
}

json optimized(polly::Scop& scop, const OwnScop& own, const json& request) {
  json reply = {{"parameters", json::array()}};
  const std::vector<std::string> names = counterpartNames(scop, own);
  for (const auto [name, counts] : zip_equal(names, own.counts()))
    reply["instances"].push_back(polly::stringFromIslObj(
        isl::map(scop.getIslCtx(), counts)
            .set_tuple_id(isl::dim::out, isl::id::alloc(scop.getIslCtx(), name, nullptr))));
  for (const std::string name : request.at("parameters"))
    if (const auto equal = own.inItsParameters(scop, isl::id::alloc(scop.getIslCtx(), name, {})))
      reply["parameters"].push_back(polly::stringFromIslObj(*equal));

  if (request.at("simplify")) {
    polly::runSimplify(scop, 0);
    polly::runForwardOpTree(scop);
    polly::runDeLICM(scop);
    polly::runSimplify(scop, 1);
  }
  const std::string before = treeOf(scop);
  const Function& function = scop.getFunction();
  const std::unique_ptr<TargetMachine> machine = machineFor(*function.getParent());
  TargetTransformInfo target = machine ? machine->getTargetTransformInfo(function)
                                       : TargetTransformInfo(function.getDataLayout());
  polly::DependenceAnalysis::Result dependences = polly::runDependenceAnalysis(scop);
  polly::runIslScheduleOptimizer(scop, &target, dependences);
  reply["tree"] = treeOf(scop);
  reply["changed"] = reply["tree"] != before;
  reply["packs"] = any_of(scop, std::mem_fn(&polly::ScopStmt::isCopyStmt));
  return reply;
}

} // namespace

json scheduleWithPolly(const json& request) {
  const LocatedRegion region(request);
  const OwnScop own(region);
  json reply;
  // Numbered parameters cannot be taken for ours.
  own.model([&](polly::Scop& scop, bool) { reply = optimized(scop, own, request); },
            OwnScop::Naming::Numbers);
  return reply;
}

} // namespace espalier::ir
