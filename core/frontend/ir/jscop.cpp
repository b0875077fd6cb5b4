#include "core/frontend/ir/commands.h"
#include "core/frontend/ir/located.h"
#include "core/frontend/ir/parsing.h"
#include "core/frontend/ir/spaces.h"
#include "core/model/error.h"

#include <isl/map.h>
#include <nlohmann/json.hpp>
#include <polly/CodePreparation.h>
#include <polly/DependenceInfo.h>

namespace espalier::ir {
namespace {

using nlohmann::json;

/// Those with which opt finds the region that is found here.
constexpr std::array<std::pair<const char*, const char*>, 5> pollyOptions = {
    {{"polly-process-unprofitable", "true"},
     {"polly-use-llvm-names", "true"},
     {"polly-stmt-granularity", "store"},
     {"polly-allow-nonaffine", "true"},
     {"polly-invariant-load-hoisting", "true"}}};

[[noreturn]] void refuse(const std::string& why) {
  throw Error("cannot export as jscop: " + why + ". Try: --format llvm");
}

/// The new order in terms that do not depend on the outlined function.
struct Schedule {
  std::vector<std::string> times; ///< For each statement, { [counts] -> [time] }.
  std::vector<size_t> depths;
  std::map<const Instruction*, int> statements; ///< Of the function's instructions.
  std::map<const BasicBlock*, int> lastInBlock;
  std::map<std::string, WeakVH> parameters;
};

Schedule scheduleOverCounts(const FoundRegion& region, const std::vector<std::string>& times) {
  Analyses analyses(region.stretch.function());
  const std::unique_ptr<Outline> outlined = outline(region.stretch, analyses);
  Nest nest(*outlined, {}, region.errorPaths);
  Names names;
  const Spaces spaces(nest, names);
  Schedule schedule;
  for (const auto [position, statement] : enumerate(nest.statements())) {
    const isl::map counts =
        isl::map(spaces.counts(position).as_map()).intersect_domain(spaces.domain(position));
    const isl::map time = isl::map(counts.ctx(), times.at(position))
                              .apply_domain(counts)
                              .gist_domain(counts.range())
                              .coalesce();
    schedule.times.push_back(
        polly::stringFromIslObj(isl::manage(isl_map_drop_unused_params(time.copy()))));
    schedule.depths.push_back(statement.loops.size());
    schedule.lastInBlock[cast_or_null<BasicBlock>(
        outlined->originals.lookup(statement.polly->getEntryBlock()))] = position;
  }
  for (Instruction& copy : instructions(*outlined->function))
    if (const int statement = nest.statementOf(&copy);
        statement >= 0 && outlined->originalOf(&copy))
      schedule.statements[outlined->originalOf(&copy)] = statement;
  for (const Port& port : outlined->ports)
    schedule.parameters[spaces.nameOf(port.copy)] = port.value;
  return schedule;
}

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

/// Writes the schedule for the statements that Polly finds when it is left to itself.
class JscopWriter {
public:
  JscopWriter(polly::Scop& scop, const Schedule& schedule)
      : scop_(scop), schedule_(schedule), order_(statementsInOrder(scop)) {}

  json write(bool forced) {
    const isl::space parameters = scop_.getParamSpace();
    json file = {{"name", scop_.getNameStr()},
                 {"context", scop_.getContextStr()},
                 {"statements", json::array()}};
    polly::Dependences::StatementToIslMapTy times;
    for (polly::ScopStmt& statement : scop_) {
      const isl::map time = times[&statement] = timeOf(statement).align_params(parameters);
      if (!time.get_space().params().is_equal(parameters) ||
          !statement.getDomain().intersect_params(scop_.getContext()).is_subset(time.domain()))
        refuse("Polly's model of the loop bounds is not the one that the steps were checked with");
      json accesses = json::array();
      for (const polly::MemoryAccess* access : statement)
        accesses.push_back({{"kind", access->isRead() ? "read" : "write"},
                            {"relation", access->getAccessRelationStr()}});
      file["statements"].push_back({{"name", statement.getBaseName()},
                                    {"domain", statement.getDomainStr()},
                                    {"schedule", polly::stringFromIslObj(time)},
                                    {"accesses", accesses}});
    }
    polly::DependenceAnalysis::Result analysis = polly::runDependenceAnalysis(scop_);
    const polly::Dependences& dependences =
        analysis.getDependences(polly::Dependences::AL_Statement);
    if (!forced &&
        !(dependences.hasValidDependences() && dependences.isValidSchedule(scop_, times)))
      refuse("Polly's importer would reject the schedule, since its own model of the arrays and "
             "scalars has more dependences");
    return file;
  }

private:
  /// Ours that does its work, if that is in the region.
  std::optional<int> counterpartOf(const polly::ScopStmt& statement) const {
    std::set<int> writers;
    std::optional<int> other;
    for (const Instruction* instruction : instructionsOf(statement))
      if (const auto found = schedule_.statements.find(instruction);
          found != schedule_.statements.end()) {
        other = found->second;
        if (instruction->mayWriteToMemory())
          writers.insert(found->second);
      }
    if (writers.size() > 1)
      refuse(fmt::format("Polly takes S{} and S{} as one statement", *writers.begin(),
                         *writers.rbegin()));
    if (const auto found = schedule_.lastInBlock.find(statement.getEntryBlock());
        !other && found != schedule_.lastInBlock.end())
      other = found->second;
    return writers.empty() ? other : *writers.begin();
  }

  /// The map with Polly's parameters in place of ours.
  isl::map withItsParameters(isl::map time) const {
    std::vector<isl::id> replaced;
    for (int at = unsignedFromIslSize(time.dim(isl::dim::param)) - 1; at >= 0; --at) {
      const isl::id name = isl::manage(isl_map_get_dim_id(time.get(), isl_dim_param, at));
      Value* value = schedule_.parameters.at(name.get_name());
      const SCEV* formula = value ? scop_.getSE()->getSCEV(value) : nullptr;
      if (polly::InvariantLoadsSetTy loads;
          !formula ||
          !polly::isAffineExpr(&scop_.getRegion(), nullptr, formula, *scop_.getSE(), &loads))
        refuse("Polly has no parameter for " + name.get_name());
      const isl::pw_aff theirs = scop_.getPwAffOnly(formula);
      const isl::pw_aff ours = isl::manage(isl_pw_aff_param_on_domain_id(
          isl_set_universe(theirs.domain().get_space().release()), name.copy()));
      time = time.intersect_params(ours.eq_set(theirs).params());
      replaced.push_back(name);
    }
    for (const isl::id& name : replaced)
      time = time.project_out(isl::dim::param,
                              isl_map_find_dim_by_id(time.get(), isl_dim_param, name.get()), 1);
    return time;
  }

  static isl::map constant(const isl::map& time, int dimension, int value) {
    return isl::manage(isl_map_insert_dims(time.copy(), isl_dim_out, dimension, 1))
        .fix_si(isl::dim::out, dimension, value);
  }

  /// Polly's region may begin earlier and end later than ours; those statements keep their order.
  isl::map timeOf(polly::ScopStmt& statement) const {
    const auto isOurs = [&](const polly::ScopStmt* each) {
      return counterpartOf(*each).has_value();
    };
    const auto place = find(order_, &statement);
    const bool before = std::none_of(order_.begin(), place, isOurs);
    const bool after = std::none_of(place, order_.end(), isOurs);
    const std::optional<int> ours = counterpartOf(statement);
    if (ours ? statement.getNumIterators() != schedule_.depths[*ours] : !before && !after)
      refuse("Polly cuts the region into other loops and statements");
    isl::map time = ours ? withItsParameters(isl::map(scop_.getIslCtx(), schedule_.times[*ours]))
                               .set_tuple_id(isl::dim::in, statement.getDomainId())
                         : statement.getSchedule();

    unsigned length =
        unsignedFromIslSize(isl::map(scop_.getIslCtx(), schedule_.times.front()).range_tuple_dim());
    const bool alone = all_of(order_, isOurs);
    if (!alone)
      length = std::max(length, unsignedFromIslSize(statement.getSchedule().range_tuple_dim()));
    while (unsignedFromIslSize(time.range_tuple_dim()) < length)
      time = constant(time, unsignedFromIslSize(time.range_tuple_dim()), 0);
    if (count_if(order_, isOurs) > std::ssize(schedule_.times))
      time = constant(time, length, place - order_.begin());
    return alone ? time : constant(time, 0, ours ? 1 : before ? 0 : 2);
  }

  polly::Scop& scop_;
  const Schedule& schedule_;
  std::vector<polly::ScopStmt*> order_;
};

/// Polly's own region around all of our stores.
polly::Scop& findScop(polly::ScopDetection& detection, polly::ScopInfo& scops,
                      const std::vector<const Instruction*>& stores) {
  for (const Region* region : detection)
    if (all_of(stores, [&](const Instruction* store) { return region->contains(store); }))
      if (polly::Scop* scop = scops.getScop(region))
        return *scop;
  refuse("by itself, Polly does not find the whole region; it cannot follow row pointers, nor "
         "subscripts that are not affine in arrays that may overlap");
}

} // namespace

json writeJscop(const json& request) {
  const LocatedRegion region(request);
  Function& function = region.stretch().function();
  Schedule schedule = scheduleOverCounts(*region.found, request.at("times"));
  std::vector<const Instruction*> stores;
  for (const Instruction* instruction : make_first_range(schedule.statements))
    if (instruction->mayWriteToMemory() && !polly::isIgnoredIntrinsic(instruction))
      stores.push_back(instruction);
  function.removeFnAttr(Attribute::OptimizeNone);
  if (region.normalized)
    mergeSubscripts(function);
  json reply = {{"module", printModule(*region.module)},
                {"normalized", region.normalized},
                {"function", function.getName().str()}};

  restorePollyDefaults();
  for (const auto& [name, value] : pollyOptions) {
    setOption(name, value);
    reply["options"].push_back(
        fmt::format("-{}{}", name, StringRef(value) == "true" ? "" : "=" + std::string(value)));
  }
  {
    Analyses stale(function);
    polly::runCodePreparation(function, &stale.dominators, &stale.loops, nullptr);
  }
  withAliasAnalysis(function, [&](AAResults& aliases) {
    Analyses analyses(function);
    OptimizationRemarkEmitter remarks(&function, nullptr);
    polly::ScopDetection detection(analyses.dominators, analyses.evolution, analyses.loops,
                                   analyses.regions, aliases, remarks);
    detection.detect(function);
    polly::ScopInfo scops(function.getDataLayout(), detection, analyses.evolution, analyses.loops,
                          aliases, analyses.dominators, analyses.assumes, remarks);
    polly::Scop& scop = findScop(detection, scops, stores);
    reply["jscop"] = JscopWriter(scop, schedule).write(request.at("forced"));
    reply["name"] = fmt::format("{}___{}.jscop", function.getName().str(), scop.getNameStr());
  });
  return reply;
}

} // namespace espalier::ir
