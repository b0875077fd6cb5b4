#include "core/frontend/ir/own_scop.h"

#include "core/frontend/ir/spaces.h"

#include <isl/aff.h>
#include <polly/CodePreparation.h>

namespace espalier::ir {
namespace {

/// Polly sees the shape of an array of constant size only in a single getelementptr.
void mergeSubscripts(Function& function) {
  for (Instruction& instruction : instructions(function)) {
    auto* inner = dyn_cast<GetElementPtrInst>(&instruction);
    auto* outer = inner ? dyn_cast<GetElementPtrInst>(inner->getPointerOperand()) : nullptr;
    if (!outer || !inner->getSourceElementType()->isArrayTy() ||
        outer->getResultElementType() != inner->getSourceElementType() ||
        !PatternMatch::match(inner->getOperand(1), PatternMatch::m_Zero()))
      continue;
    SmallVector<Value*> indices(outer->indices());
    append_range(indices, drop_begin(inner->indices()));
    inner->replaceAllUsesWith(GetElementPtrInst::Create(
        outer->getSourceElementType(), outer->getPointerOperand(), indices,
        outer->getNoWrapFlags() & inner->getNoWrapFlags(), "element", inner->getIterator()));
  }
}

/// Polly's own region around all of our stores.
polly::Scop& findScop(polly::ScopDetection& detection, polly::ScopInfo& scops,
                      const std::vector<const Instruction*>& stores) {
  for (const Region* region : detection)
    if (all_of(stores, [&](const Instruction* store) { return region->contains(store); }))
      if (polly::Scop* scop = scops.getScop(region))
        return *scop;
  throw Unsupported("by itself, Polly does not find the whole region; it cannot follow row "
                    "pointers, nor subscripts that are not affine in arrays that may overlap",
                    "");
}

} // namespace

OwnScop::OwnScop(const LocatedRegion& region) : function_(region.stretch().function()) {
  {
    Analyses analyses(function_);
    const std::unique_ptr<Outline> outlined = outline(region.stretch(), analyses);
    Nest nest(*outlined, {}, region.found->errorPaths);
    Names names;
    const Spaces spaces(nest, names);
    for (const auto [position, statement] : enumerate(nest.statements())) {
      counts_.push_back(polly::stringFromIslObj(
          isl::map(spaces.counts(position).as_map()).intersect_domain(spaces.domain(position))));
      depths_.push_back(statement.loops.size());
      lastInBlock_[cast_or_null<BasicBlock>(
          outlined->originals.lookup(statement.polly->getEntryBlock()))] = position;
    }
    for (Instruction& copy : instructions(*outlined->function))
      if (const int statement = nest.statementOf(&copy);
          statement >= 0 && outlined->originalOf(&copy))
        statements_[outlined->originalOf(&copy)] = statement;
    for (const Port& port : outlined->ports)
      parameters_[spaces.nameOf(port.copy)] = port.value;
  }
  function_.removeFnAttr(Attribute::OptimizeNone);
  if (region.normalized)
    mergeSubscripts(function_);
}

void OwnScop::model(const std::function<void(polly::Scop&, bool)>& work, Naming naming) const {
  std::vector<const Instruction*> stores;
  for (const Instruction* instruction : make_first_range(statements_))
    if (instruction->mayWriteToMemory() && !polly::isIgnoredIntrinsic(instruction))
      stores.push_back(instruction);
  restorePollyDefaults();
  for (const auto& [name, value] : options)
    setOption(name, value);
  if (naming == Naming::Numbers)
    setOption("polly-use-llvm-names", "false");
  {
    Analyses stale(function_);
    polly::runCodePreparation(function_, &stale.dominators, &stale.loops, nullptr);
  }
  withAliasAnalysis(function_, [&](AAResults& aliases) {
    Analyses analyses(function_);
    OptimizationRemarkEmitter remarks(&function_, nullptr);
    polly::ScopDetection detection(analyses.dominators, analyses.evolution, analyses.loops,
                                   analyses.regions, aliases, remarks);
    detection.detect(function_);
    polly::ScopInfo scops(function_.getDataLayout(), detection, analyses.evolution, analyses.loops,
                          aliases, analyses.dominators, analyses.assumes, remarks);
    work(findScop(detection, scops, stores), range_size(detection) == 1);
  });
}

std::optional<int> OwnScop::counterpartOf(const polly::ScopStmt& statement) const {
  std::set<int> writers;
  std::optional<int> other;
  for (const Instruction* instruction : instructionsOf(statement))
    if (const auto found = statements_.find(instruction); found != statements_.end()) {
      other = found->second;
      if (instruction->mayWriteToMemory())
        writers.insert(found->second);
    }
  if (writers.size() > 1)
    throw Unsupported(fmt::format("Polly takes S{} and S{} as one statement", *writers.begin(),
                                  *writers.rbegin()),
                      "");
  if (const auto found = lastInBlock_.find(statement.getEntryBlock());
      !other && found != lastInBlock_.end())
    other = found->second;
  return writers.empty() ? other : *writers.begin();
}

std::optional<isl::set> OwnScop::inItsParameters(polly::Scop& scop, const isl::id& ours) const {
  Value* value = parameters_.at(ours.get_name());
  const SCEV* formula = value ? scop.getSE()->getSCEV(value) : nullptr;
  if (polly::InvariantLoadsSetTy loads;
      !formula || !polly::isAffineExpr(&scop.getRegion(), nullptr, formula, *scop.getSE(), &loads))
    return std::nullopt;
  const isl::pw_aff theirs = scop.getPwAffOnly(formula);
  return isl::manage(isl_pw_aff_param_on_domain_id(
                         isl_set_universe(theirs.domain().get_space().release()), ours.copy()))
      .eq_set(theirs)
      .params();
}

} // namespace espalier::ir
