#include "core/steps/edit.h"
#include "core/steps/promise.h"
#include "core/steps/steps.h"

#include "core/legality/reduction.h"
#include "core/model/assumptions.h"

namespace espalier {
namespace {

State assumeDistinct(const State& state, const Array& first, const Array& second) {
  const auto program = std::make_shared<Program>(*state.program);
  program->distinct.emplace(first.name, second.name);
  addAssumption(
      *program,
      {.text =
           &first == &second
               ? fmt::format("you promise that {} overlaps no scalar, and its rows not each other",
                             first.label)
               : fmt::format("you promise that {} and {} do not overlap", first.label,
                             second.label),
       .tested = false});
  return {program, state.tree};
}

State assume(const State& state, Arguments& arguments) {
  if (const auto names = promisedDistinct(arguments.peek())) {
    arguments.text();
    return assumeDistinct(state, findArray(state, names->first), findArray(state, names->second));
  }
  const isl::set condition = arguments.condition();
  const auto program = std::make_shared<Program>(*state.program);
  addAssumption(*program, {"you assume that " + conditionText(condition), condition});
  if (state.tree.as<Domain>()->instances.intersect_params(program->context).is_empty())
    throw NotApplicable(fmt::format(
        "cannot assume {}: with that and the other assumptions, no statement would ever run",
        conditionText(condition)));
  return {program, state.tree};
}

State reassociate(const State& state, Arguments& arguments) {
  const Statement& statement = arguments.statement();
  if (!findReduction(statement))
    throw NotApplicable(
        fmt::format(
            "cannot reassociate {}: it is no reduction, such as x += e, x *= e or x = fmax(x, e)",
            statement.name),
        statement.lines.first);
  const auto program = std::make_shared<Program>(*state.program);
  program->statements[program->indexOf(statement.domain.space())].reassociated = true;
  return {program, state.tree};
}

Proposal proposeAssume(const State& state, const Selection&) {
  const std::vector<std::string> names = parametersOf(state.program->context.space());
  if (names.empty())
    throw NotApplicable("the region has no parameters to assume anything of");
  return {.editable = names.front() + " >= 1"};
}

} // namespace

StepList permissionSteps() {
  return {
      {{"reassociate",
        {arg::statement()},
        "Parallel",
        "Allows the floating-point reduction STMT to be reordered, which changes its rounding. "
        "Integer reductions need no permission.",
        {.concedes = true}},
       reassociate,
       [](const State&, const Selection& selection) {
         return Proposal{selectedStatement(selection).name};
       }},
      {{"assume",
        {arg::of(ArgumentKind::Condition, "condition")},
        "Parallel",
        "Adds a condition on the parameters, such as k >= n. Exported code tests it, and else runs "
        "the original. `assume distinct A B` is your promise that two arrays do not overlap, which "
        "is then not tested.",
        {.concedes = true, .key = "A"}},
       assume,
       proposeAssume},
  };
}

} // namespace espalier
