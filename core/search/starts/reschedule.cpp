#include "core/search/starts/reschedule.h"

#include "core/legality/dependences.h"
#include "core/legality/flatten.h"
#include "core/load/scheduler_options.h"
#include "core/model/isl_context.h"
#include "core/model/isl_tools.h"
#include "core/model/lower.h"
#include "core/search/starts/starts.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

namespace espalier {
namespace {

/// { Source[] -> Sink[] } with no certain write between the two, through the chosen accesses.
isl::union_map nearestConflicts(const Program& program, bool (*chosen)(const Access&)) {
  isl::union_map reads = isl::union_map::empty(islContext());
  isl::union_map writes = reads;
  isl::union_map kills = reads;
  for (const Statement& statement : program.statements) {
    for (const Access& access : statement.accesses) {
      if (!chosen(access))
        continue;
      const isl::map touched = access.relation.intersect_params(program.context);
      isl::union_map& kind = access.writes() ? writes : reads;
      kind = kind.unite(touched);
      if (access.kind == AccessKind::Write && access.exact && !access.conditional)
        kills = kills.unite(touched);
    }
  }
  const isl::schedule order = lower(flatten(program.reference).tree);
  const auto between = [&](const isl::union_map& sources, const isl::union_map& sinks) {
    return isl::union_access_info(sinks)
        .set_must_source(kills)
        .set_may_source(sources)
        .set_schedule(order)
        .compute_flow()
        .may_dependence();
  };
  return between(writes, reads).unite(between(writes.unite(reads), writes)).coalesce();
}

isl::schedule_constraints demandsOf(const State& state) {
  const Program& program = *state.program;
  const isl::union_set instances = flatten(state.tree).tree.as<Domain>()->instances;
  if (program.region->constraints) {
    const isl::schedule_constraints given(islContext(), program.region->constraints->text);
    // Unless steps have added statements, of which the file knows nothing.
    if (instances.is_subset(given.domain()))
      return given;
  }
  // A variable that is declared in a loop stays one scalar, so its lifetimes keep their order.
  isl::union_map validity =
      nearestConflicts(program, [](const Access& access) { return access.lifetime.has_value(); });
  isl::union_map coincidence = validity;
  for (const StatementDependences& between : dependencesOf(state.program)) {
    validity = validity.unite(between.ordered);
    for (const Dependence& part : between.parts)
      coincidence = coincidence.unite(part.pairs);
  }
  const isl::union_map proximity =
      program.region->dependences ? validity
                                  : nearestConflicts(program, [](const Access&) { return true; });
  return isl::schedule_constraints::on_domain(instances)
      .set_context(program.context)
      .set_validity(validity.coalesce())
      .set_coincidence(coincidence.coalesce())
      .set_proximity(proximity);
}

/// Parameter values without their upper limits, such as the `n <= 2000` of `A[2000][2000]`.
isl::set withoutLimits(const isl::set& values) {
  const isl::basic_set hull = isl::manage(isl_set_simple_hull(isl_set_remove_divs(values.copy())));
  isl::set kept = values.space().universe_set();
  for (const Constraint& constraint : constraintsOf(hull)) {
    bool limits = !constraint.isEquality() && constraint.constant().is_pos();
    for (int parameter = 0; parameter < isl_set_dim(values.get(), isl_dim_param); ++parameter)
      limits = limits && !constraint.coefficient(parameter, isl_dim_param).is_pos();
    if (!limits)
      kept = kept.intersect(constraint.side());
  }
  return kept;
}

/// The same problem for sizes of any magnitude. With limits, the scheduler bounds distances by
/// those large constants rather than by parameters, which is slow and gives needless skews.
isl::schedule_constraints withoutLimits(const isl::schedule_constraints& exact) {
  const isl::set context = withoutLimits(exact.context());
  if (context.is_equal(exact.context()))
    return exact;
  const auto widened = [&](const isl::union_map& pairs) {
    return pairs.gist_params(exact.context())
        .intersect_domain(exact.domain())
        .intersect_range(exact.domain())
        .intersect_params(context);
  };
  return exact.set_context(context)
      .set_validity(widened(exact.validity()))
      .set_coincidence(widened(exact.coincidence()))
      .set_proximity(widened(exact.proximity()));
}

std::optional<isl::schedule> solve(const isl::schedule_constraints& constraints) {
  isl_schedule* schedule = isl_schedule_constraints_compute_schedule(constraints.copy());
  if (schedule || isl_ctx_aborted(islContext().get()) != 0)
    return isl::manage(schedule);
  isl_ctx_reset_error(islContext().get());
  return std::nullopt;
}

/// isl's spelling of an option of `auto`.
std::vector<std::string> islOptions(const std::string& word) {
  static const std::map<std::string, std::vector<std::string>> shorthands = {
      {"fusion=max", {"--no-schedule-serialize-sccs", "--schedule-whole-component"}},
      {"fusion=min", {"--schedule-serialize-sccs"}},
      {"feautrier", {"--schedule-algorithm=feautrier"}}};
  if (const auto found = shorthands.find(word); found != shorthands.end())
    return found->second;
  const std::string option = word.starts_with("--")    ? word
                             : word.starts_with("no-") ? "--no-schedule-" + word.substr(3)
                                                       : "--schedule-" + word;
  try {
    const SchedulerOptions tried({option});
  } catch (const Error&) {
    throw NotApplicable(fmt::format(
        "\"{}\" is no option of auto. Write fusion=min, fusion=max, outer-coincidence, feautrier, "
        "max-coefficient=N, max-constant-term=N, or any of isl's --schedule- options",
        word));
  }
  return {option};
}

/// None if it takes more than this share of the time.
std::optional<Tree> rescheduleInTime(const State& state, const std::vector<std::string>& options,
                                     const PlanContext& context, double share) {
  std::optional<Tree> tree;
  try {
    runLimited(context.cancel, share * context.seconds, [&] { tree = reschedule(state, options); });
  } catch (const TimedOut&) {
    tree.reset();
  }
  return tree;
}

CallPlan planAuto(const State& state, Arguments& arguments, const PlanContext& context) {
  const auto& given = state.program->region->constraints;
  std::vector<std::string> options = given ? given->options : std::vector<std::string>{};
  while (arguments.more())
    std::ranges::move(islOptions(arguments.text()), std::back_inserter(options));
  // Feautrier's algorithm solves smaller problems, so it gets what the first attempt leaves.
  constexpr double firstShare = 0.6;
  const std::string simpler = islOptions("feautrier").front();
  const bool hasFallback = std::ranges::count(options, simpler) == 0;
  const std::string late = "isl's scheduler did not end within the time limit";
  if (context.progress)
    context.progress("Running isl's scheduler", 0);
  std::optional<Tree> found =
      rescheduleInTime(state, options, context, hasFallback ? firstShare : 1);
  const bool fallsBack = !found && hasFallback;
  if (fallsBack) {
    if (context.progress)
      context.progress("Running isl's scheduler with Feautrier's algorithm", firstShare);
    options.push_back(simpler);
    found = rescheduleInTime(state, options, context, 1 - firstShare);
  }
  if (!found)
    return {{}, {late + ", so the order stays as it is."}};
  const Tree& tree = *found;
  int bands = 0;
  int tileable = 0;
  int parallel = 0;
  tree.walk([&](const Tree& node, const Path&) {
    if (const auto* band = node.as<Band>()) {
      ++bands;
      tileable += band->permutable && band->loops.size() > 1 ? 1 : 0;
      parallel += band->loops.front().coincident ? 1 : 0;
    }
  });
  CallPlan plan = planTree(state, tree);
  plan.notes.insert(
      plan.notes.begin(),
      fmt::format("isl's scheduler{}{} made {} band{}: {} to tile, {} with a parallel "
                  "first loop.",
                  options.empty() ? "" : " with ", fmt::join(options, " "), bands,
                  bands == 1 ? "" : "s", tileable, parallel));
  if (fallsBack)
    plan.notes.insert(plan.notes.begin(), late + ", and Feautrier's algorithm took its place.");
  return plan;
}

} // namespace

Tree reschedule(const State& state, const std::vector<std::string>& options) {
  const isl::schedule_constraints constraints = demandsOf(state);
  const SchedulerOptions inForce(options);
  // A file's own constraints are solved as they stand.
  std::optional<isl::schedule> schedule;
  if (!state.program->region->constraints)
    schedule = solve(withoutLimits(constraints));
  if (!schedule)
    schedule = solve(constraints);
  if (!schedule)
    throw NotApplicable("isl's scheduler finds no schedule with these options");
  return buildTree(describe(*schedule));
}

AutomaticStep autoStep() {
  return {automaticSignature(
              "auto",
              "Replaces the tree with the one that isl's scheduler finds. Options: fusion=min, "
              "fusion=max, outer-coincidence, feautrier, max-coefficient=N, max-constant-term=N.",
              {arg::of(ArgumentKind::Word, "options", "OPTION").anyNumber()}),
          whyUnchecked, planAuto, 2};
}

} // namespace espalier
