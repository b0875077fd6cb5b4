#include "core/legality/checker.h"
#include "core/load/isl_text.h"
#include "core/load/region_request.h"
#include "core/load/worker.h"
#include "core/model/isl_context.h"
#include "core/model/isl_tools.h"
#include "core/model/lower.h"
#include "core/search/log.h"
#include "core/search/starts/starts.h"
#include "core/steps/catalog.h"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

namespace espalier {
namespace {

isl::pw_aff withoutUnusedParameters(isl::pw_aff function) {
  return isl::manage(isl_pw_aff_drop_unused_params(function.release()));
}

/// Restates Polly's tree on our statements, iterators and parameters. Its other statements go.
class PollyTranslator {
public:
  PollyTranslator(const State& state, const nlohmann::json& reply)
      : state_(state), ours_(parametersOf(state.program->context.space())),
        equations_(anyParameters()) {
    for (const std::string text : reply.at("parameters"))
      equations_ = equations_.intersect(isl::set(islContext(), text));
    for (const std::string text : reply.at("instances")) {
      const isl::map instances(islContext(), text);
      counterparts_.push_back(instances.gist_domain(instances.domain()));
    }
  }

  Tree translate(const Tree& root) {
    theirs_ = root.as<Domain>()->instances;
    for (const isl::map& counterpart : counterparts_)
      if (theirs_->extract_set(counterpart.space().range()).is_empty())
        throw NotApplicable(
            fmt::format("Polly does away with {}", tupleName(counterpart.domain())));
    return state_.tree.withChild(0, translate(root.child(), counterparts_));
  }

private:
  /// Polly's instances of the statement that answers to one of ours.
  isl::set domainOf(const isl::map& counterpart) const {
    return theirs_->extract_set(counterpart.space().range());
  }

  isl::set inOurParameters(isl::set set) const {
    set = isl::manage(isl_set_drop_unused_params(set.release()));
    if (parametersOf(set.space()).empty())
      return set;
    const auto withoutTheirs = [&](isl::set all) {
      for (const std::string& name : parametersOf(all.space()))
        if (std::ranges::count(ours_, name) == 0)
          all = all.project_out_param(name);
      return all;
    };
    return withoutTheirs(set.intersect_params(equations_)).gist_params(withoutTheirs(equations_));
  }

  isl::union_pw_aff translate(const isl::union_pw_aff& value,
                              const std::vector<isl::map>& statements) const {
    std::optional<isl::union_pw_aff> all;
    for (const isl::map& counterpart : statements) {
      const isl::set domain = domainOf(counterpart);
      const isl::pw_aff theirs =
          withoutUnusedParameters(partOn(value, domain.space()).gist(domain));
      isl::pw_aff part = withoutUnusedParameters(theirs.pullback(counterpart.as_pw_multi_aff()));
      // Only where it must be, as a function comes back from a relation in many pieces.
      if (!parametersOf(theirs.space()).empty())
        part = inOurParameters(part.as_map().wrap()).unwrap().as_pw_multi_aff().at(0);
      all = all ? all->union_add(part) : part;
    }
    return all->coalesce();
  }

  /// None if the filter passes none of the statements.
  std::optional<Tree> translateFilter(const Tree& node,
                                      const std::vector<isl::map>& statements) const {
    isl::union_set ours = isl::union_set::empty(islContext());
    std::vector<isl::map> passing;
    for (const isl::map& counterpart : statements) {
      const isl::set domain = domainOf(counterpart);
      const isl::set passed = node.as<Filter>()->instances.extract_set(domain.space());
      if (passed.is_disjoint(domain))
        continue;
      passing.push_back(counterpart);
      ours = ours.unite(domain.is_subset(passed)
                            ? counterpart.space().domain().universe_set()
                            : inOurParameters(passed.gist(domain).apply(counterpart.reverse())));
    }
    if (passing.empty())
      return std::nullopt;
    return Tree(Filter{ours}, translate(node.child(), passing));
  }

  Tree translate(const Tree& node, const std::vector<isl::map>& statements) const {
    if (node.children().empty())
      return node;
    if (node.branches()) {
      std::vector<Tree> children;
      for (const Tree& child : node.children())
        if (const std::optional<Tree> kept = translateFilter(child, statements))
          children.push_back(*kept);
      return children.size() == 1 ? children.front().child() : Tree(node.content(), children);
    }
    const Tree below = translate(node.child(), statements);
    if (!node.as<Band>())
      return node.as<Mark>() ? node.withChild(0, below) : below;
    Band band = *node.as<Band>();
    for (Loop& loop : band.loops)
      loop.value = translate(loop.value, statements);
    if (band.isolated)
      band.isolated = inOurParameters(*band.isolated);
    return {band, below};
  }

  const State& state_;
  std::vector<std::string> ours_;
  isl::set equations_;
  std::vector<isl::map> counterparts_; ///< { S0[iterators] -> Stmt3[counts] }
  std::optional<isl::union_set> theirs_;
};

CallPlan askPolly(const State& state, const PlanContext& context, bool simplify) {
  const RegionDescription& region = *state.program->region;
  nlohmann::json request = regionRequest("scheduleWithPolly", context.input, region);
  request["simplify"] = simplify;
  request["parameters"] = nlohmann::json::array();
  for (const Parameter& parameter : region.parameters)
    request["parameters"].push_back(parameter.name);
  const nlohmann::json reply = askWorker(request, context.input.path, context.cancel);
  const Tree theirs =
      buildTree(readIslText("Polly's tree", reply.at("tree"), context.cancel).regions.at(0).tree);
  CallPlan plan = planTree(state, PollyTranslator(state, reply).translate(theirs));
  plan.notes.emplace_back(reply.at("changed") ? "This is the tree that Polly's optimizer chooses."
                                              : "Polly's optimizer keeps the original order.");
  if (reply.at("packs"))
    plan.notes.emplace_back("Polly also copies the operands of the matrix product into buffers. "
                            "Those copies are left out; the step pack makes them.");
  return plan;
}

std::optional<CallPlan> ifLegalAfterSimplifying(const State& state, const PlanContext& context) {
  try {
    CallPlan plan = askPolly(state, context, true);
    if (isAccepted(applySteps(state, plan.steps)))
      return plan;
    logTo(plannerLog(), "Polly's tree is illegal after its simplifications");
  } catch (const NotApplicable& refusal) {
    logTo(plannerLog(), "Polly's tree does not apply after its simplifications: {}",
          refusal.what());
  }
  return std::nullopt;
}

CallPlan planPolly(const State& state, Arguments&, const PlanContext& context) {
  try {
    if (const std::optional<CallPlan> plan = ifLegalAfterSimplifying(state, context))
      return *plan;
    CallPlan plan = askPolly(state, context, false);
    plan.notes.emplace_back("Polly would first move scalars into arrays or other statements, which "
                            "no tree can say. Its optimizer ran without that.");
    return plan;
  } catch (const InputError& error) {
    throw NotApplicable(fmt::format("polly does not apply: {}", error.what()));
  }
}

std::string whyNotPolly(const State& state, const Input& input) {
  if (!input.frontEnd().hasModule)
    return input.frontEnd().regionsInText ? "Polly works on LLVM IR; load the file with --ir"
                                          : "Polly works on LLVM IR, and the input is isl text";
  const Program& program = *state.program;
  const bool same = std::ranges::equal(program.statements, program.region->statements, {},
                                       &Statement::name, &StatementDescription::name) &&
                    std::ranges::none_of(program.statements, &Statement::generated);
  return same ? "" : "earlier steps have changed the statements; take polly before them";
}

} // namespace

AutomaticStep pollyStep() {
  return {
      automaticSignature(
          "polly",
          "Replaces the tree with the one that Polly's optimizer chooses, for a region that was "
          "loaded from LLVM IR."),
      whyNotPolly, planPolly, 4};
}

} // namespace espalier
