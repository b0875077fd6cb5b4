#include "core/frontend/ir/nest.h"

#include "core/frontend/ir/choices.h"

#include "core/frontend/ir/rejections.h"

#include <llvm/Support/CommandLine.h>
#include <polly/ScopBuilder.h>

namespace espalier::ir {
namespace {

/// LLVM lists only the smallest regions, so this one may have to be added.
Region& regionBetween(BasicBlock* entry, BasicBlock* exit, Analyses& analyses) {
  for (Region* region = analyses.regions.getRegionFor(entry); region; region = region->getParent())
    if (region->getEntry() == entry && region->getExit() == exit)
      return *region;
  auto* region = new Region(entry, exit, &analyses.regions, &analyses.dominators);
  analyses.regions.getTopLevelRegion()->addSubRegion(region, true);
  return *region;
}

/// Whether the IR promises that no bound, condition or subscript wraps around. Scalar evolution
/// forgets such promises, and Polly would assume each one again.
bool neverWraps(Function& function) {
  std::vector<const Value*> conditions;
  std::vector<const Value*> roots;
  for (Instruction& instruction : instructions(function)) {
    if (const Value* condition = conditionOf(instruction); condition && !dependsOnData(condition))
      conditions.push_back(condition);
    for (const Use* address : addressesOf(instruction))
      roots.push_back(address->get());
    if (const auto* transfer = dyn_cast<MemIntrinsic>(&instruction))
      roots.push_back(transfer->getLength());
  }
  const auto promised = [](const Value* value) {
    const auto* operation = dyn_cast<Instruction>(value);
    return !operation || !isa<OverflowingBinaryOperator, TruncInst>(value) ||
           operation->hasNoSignedWrap();
  };
  return all_of(sliceOf(conditions), promised) && all_of(sliceOf(roots), [&](const Value* value) {
           return promised(value) || value->getType()->isIntegerTy(64);
         });
}

void configurePolly(bool ignoreWrapping, ErrorPaths errorPaths) {
  for (const char* option :
       {"polly-process-unprofitable", "polly-ignore-aliasing", "polly-allow-nonaffine"})
    setOption(option, "true");
  for (const char* option : {"polly-analyze-read-only-scalars", "polly-detect-reductions",
                             "polly-delinearize", "polly-invariant-load-hoisting"})
    setOption(option, "false");
  setOption("polly-stmt-granularity", "store");
  setOption("polly-ignore-integer-wrapping", ignoreWrapping ? "true" : "false");
  setOption("polly-allow-error-blocks", errorPaths == ErrorPaths::AssumeAway ? "true" : "false");
}

void appendLeaves(const isl::schedule_node& node, std::vector<polly::ScopStmt*>& order) {
  for (unsigned child = 0; child < unsignedFromIslSize(node.n_children()); ++child)
    appendLeaves(node.child(child), order);
  if (node.isa<isl::schedule_node_leaf>())
    for (const isl::set& instances : node.get_universe_domain().get_set_list())
      order.push_back(static_cast<polly::ScopStmt*>(instances.get_tuple_id().get_user()));
}

} // namespace

void restorePollyDefaults() {
  for (const auto& [name, option] : cl::getRegisteredOptions())
    if (name.starts_with("polly-") && option->getNumOccurrences() > 0)
      option->reset();
}

std::vector<const Instruction*> instructionsOf(const polly::ScopStmt& statement) {
  if (statement.isBlockStmt())
    return {statement.insts_begin(), statement.insts_end()};
  std::vector<const Instruction*> all;
  for (const BasicBlock* block : statement.getRegion()->blocks())
    append_range(all, make_pointer_range(*block));
  return all;
}

std::vector<polly::ScopStmt*> statementsInOrder(polly::Scop& scop) {
  std::vector<polly::ScopStmt*> order;
  appendLeaves(scop.getScheduleTree().get_root(), order);
  return order;
}

Nest::Nest(Outline& outline, const Places& places, ErrorPaths errorPaths)
    : outline_(outline), lazy_(flattenChoices(*outline.function)), ranges_(widenCounters(outline)),
      analyses_(*outline.function), region_(regionBetween(outline.start, outline.end, analyses_)),
      facts_(outline, analyses_, region_), addresses_(facts_), aliases_(analyses_.library),
      remarks_(outline.function, nullptr),
      detection_(analyses_.dominators, analyses_.evolution, analyses_.loops, analyses_.regions,
                 aliases_, remarks_) {
  configurePolly(neverWraps(*outline.function), errorPaths);
  const Instruction* lost = addresses_.takeFrom(*outline.function);
  const Explainer explainer(outline, analyses_.loops, places);
  detection_.ValidRegions.insert(&region_);
  if (!detection_.isMaxRegionInScop(region_))
    throw explainer.refusal(detection_.lookupRejectionLog(&region_));
  if (lost)
    throw explainer.unknownArray(*lost);
  scop_ = polly::ScopBuilder(&region_, analyses_.assumes, aliases_, outline.module->getDataLayout(),
                             analyses_.dominators, analyses_.loops, detection_, analyses_.evolution,
                             remarks_)
              .getScop();
  if (!scop_)
    throw explainer.noModel();
  findStatements();
}

void Nest::findStatements() {
  const std::vector<polly::ScopStmt*> order = statementsInOrder(*scop_);
  const auto isNeededRead = [&](polly::MemoryAccess* access) {
    return access->isScalarKind() && access->isRead() &&
           !facts_.isRecomputable(access->getAccessValue(),
                                  access->getStatement()->getSurroundingLoop());
  };
  std::set<const polly::ScopArrayInfo*> read;
  const auto isNeededWrite = [&](polly::MemoryAccess* access) {
    return access->isWrite() &&
           (access->isArrayKind() || read.contains(access->getScopArrayInfo()));
  };
  for (size_t before = -1; std::exchange(before, read.size()) != read.size();)
    for (polly::ScopStmt* statement : reverse(order))
      if (any_of(*statement, isNeededWrite))
        for (polly::MemoryAccess* access : make_filter_range(*statement, isNeededRead))
          read.insert(access->getScopArrayInfo());

  for (polly::ScopStmt* statement : order) {
    if (none_of(*statement, isNeededWrite))
      continue;
    NestStatement& kept = statements_.emplace_back(NestStatement{statement});
    for (unsigned depth = 0; depth < statement->getNumIterators(); ++depth)
      kept.loops.push_back(statement->getLoopForDimension(depth));
    for (polly::MemoryAccess* access : *statement)
      if (access->isScalarKind() && (isNeededRead(access) || isNeededWrite(access)))
        kept.scalars.push_back(access);
  }
}

int Nest::statementOf(Instruction* instruction) const {
  const auto found =
      std::ranges::find(statements_, scop_->getStmtFor(instruction), &NestStatement::polly);
  return found == statements_.end() ? -1 : found - statements_.begin();
}

bool Nest::isConditional(Instruction* instruction) const {
  return lazy_.contains(instruction) ||
         !analyses_.postDominators.dominates(instruction->getParent(),
                                             scop_->getStmtFor(instruction)->getEntryBlock());
}

} // namespace espalier::ir
