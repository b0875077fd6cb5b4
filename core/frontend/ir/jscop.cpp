#include "core/frontend/ir/commands.h"
#include "core/frontend/ir/own_scop.h"
#include "core/frontend/ir/parsing.h"
#include "core/model/error.h"

#include <isl/map.h>
#include <nlohmann/json.hpp>
#include <polly/DependenceInfo.h>

namespace espalier::ir {
namespace {

using nlohmann::json;

[[noreturn]] void refuse(const std::string& why) {
  throw Error("cannot export as jscop: " + why + ". Try: --format llvm");
}

/// For each statement, { [counts] -> [time] }.
std::vector<isl::map> timesOverCounts(const OwnScop& own, isl::ctx context,
                                      const std::vector<std::string>& times) {
  std::vector<isl::map> all;
  for (const auto [time, text] : zip_equal(times, own.counts())) {
    const isl::map counts(context, text);
    all.push_back(isl::manage(isl_map_drop_unused_params(isl::map(context, time)
                                                             .apply_domain(counts)
                                                             .gist_domain(counts.range())
                                                             .coalesce()
                                                             .release())));
  }
  return all;
}

/// Writes the schedule for the statements that Polly finds when it is left to itself.
class JscopWriter {
public:
  JscopWriter(polly::Scop& scop, const OwnScop& own, const std::vector<std::string>& times)
      : scop_(scop), own_(own), times_(timesOverCounts(own, scop.getIslCtx(), times)),
        order_(statementsInOrder(scop)) {}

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
  /// The map with Polly's parameters in place of ours.
  isl::map withItsParameters(isl::map time) const {
    std::vector<isl::id> replaced;
    for (int at = unsignedFromIslSize(time.dim(isl::dim::param)) - 1; at >= 0; --at) {
      const isl::id name = isl::manage(isl_map_get_dim_id(time.get(), isl_dim_param, at));
      const std::optional<isl::set> equal = own_.inItsParameters(scop_, name);
      if (!equal)
        refuse("Polly has no parameter for " + name.get_name());
      time = time.intersect_params(*equal);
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
      return own_.counterpartOf(*each).has_value();
    };
    const auto place = find(order_, &statement);
    const bool before = std::none_of(order_.begin(), place, isOurs);
    const bool after = std::none_of(place, order_.end(), isOurs);
    const std::optional<int> ours = own_.counterpartOf(statement);
    if (ours ? statement.getNumIterators() != own_.depthOf(*ours) : !before && !after)
      refuse("Polly cuts the region into other loops and statements");
    isl::map time =
        ours ? withItsParameters(times_[*ours]).set_tuple_id(isl::dim::in, statement.getDomainId())
             : statement.getSchedule();

    unsigned length = unsignedFromIslSize(times_.front().range_tuple_dim());
    const bool alone = all_of(order_, isOurs);
    if (!alone)
      length = std::max(length, unsignedFromIslSize(statement.getSchedule().range_tuple_dim()));
    while (unsignedFromIslSize(time.range_tuple_dim()) < length)
      time = constant(time, unsignedFromIslSize(time.range_tuple_dim()), 0);
    if (count_if(order_, isOurs) > std::ssize(times_))
      time = constant(time, length, place - order_.begin());
    return alone ? time : constant(time, 0, ours ? 1 : before ? 0 : 2);
  }

  polly::Scop& scop_;
  const OwnScop& own_;
  std::vector<isl::map> times_;
  std::vector<polly::ScopStmt*> order_;
};

} // namespace

json writeJscop(const json& request) {
  const LocatedRegion region(request);
  const OwnScop own(region);
  const std::string function = region.stretch().function().getName().str();
  json reply = {{"module", printModule(*region.module)},
                {"normalized", region.normalized},
                {"function", function}};
  for (const auto& [name, value] : OwnScop::options)
    reply["options"].push_back(
        fmt::format("-{}{}", name, StringRef(value) == "true" ? "" : "=" + std::string(value)));
  try {
    own.model([&](polly::Scop& scop, bool alone) {
      // opt wants a file for each region that it finds, and tells regions apart only by a part of
      // their first block's name.
      if (!alone) {
        scop.getEntry()->setName("espalier.region");
        reply["options"].push_back("-polly-only-region=" + scop.getEntry()->getName().str());
        reply["module"] = printModule(*region.module);
        reply["normalized"] = true;
      }
      reply["jscop"] = JscopWriter(scop, own, request.at("times")).write(request.at("forced"));
      reply["name"] = fmt::format("{}___{}.jscop", function, scop.getNameStr());
    });
  } catch (const Unsupported& unsupported) {
    refuse(unsupported.what());
  }
  return reply;
}

} // namespace espalier::ir
