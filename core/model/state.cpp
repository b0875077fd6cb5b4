#include "core/model/state.h"

#include "core/model/assumptions.h"
#include "core/model/isl_context.h"
#include "core/model/isl_id.h"
#include "core/model/isl_tools.h"
#include "core/model/lower.h"
#include "core/model/names.h"

namespace espalier {
namespace {

isl::pw_aff readFunction(const std::string& text) {
  return isl::pw_aff(islContext(), text);
}

Array buildArray(const ArrayDescription& description, const RegionDescription& region) {
  Array array{static_cast<const ArrayInfo&>(description)};
  for (const std::string& extent : description.extents)
    array.extents.push_back(extent.empty() ? std::nullopt : std::optional(readFunction(extent)));
  if (array.label.empty())
    array.label = array.name;
  const bool hasBodies = std::ranges::any_of(
      region.statements, [](const auto& statement) { return statement.body != nullptr; });
  array.temporary = array.localDepth > 0 || (array.variable.empty() && hasBodies);
  return array;
}

/// { Statement[iterators] -> [the first `depth` of them] }
isl::map outerIterators(const isl::set& domain, int depth) {
  isl::map outer = toNothing(domain);
  for (int position = 0; position < depth; ++position)
    outer = joinRanges(outer, dimension(domain.space(), position).as_map());
  return outer;
}

Statement buildStatement(const StatementDescription& description, const Program& program) {
  const isl::set domain(islContext(), description.domain);
  Statement statement{static_cast<const StatementInfo&>(description), domain};
  for (const AccessDescription& access : description.accesses) {
    const int depth = program.array(access.array).localDepth;
    statement.accesses.push_back(
        {static_cast<const AccessInfo&>(access),
         isl::map(islContext(), access.relation).intersect_domain(domain),
         depth > 0 ? std::optional(outerIterators(domain, depth)) : std::nullopt});
  }
  for (const BindingDescription& binding : description.bindings)
    statement.bindings.push_back(
        {static_cast<const Iterator&>(binding), readFunction(binding.value)});
  return statement;
}

/// What the region and the context nodes at the top of its tree say of the parameters.
isl::set knownValues(const RegionDescription& region, const Tree& root) {
  isl::set known = anyParameters();
  for (const Parameter& parameter : region.parameters)
    known = known.intersect(known.space().add_param(idNamed(parameter.name)).universe_set());
  if (!region.context.empty())
    known = known.intersect(isl::set(islContext(), region.context).params());
  for (const Tree* node = &root.child(); node->as<Context>() || node->as<Mark>();
       node = &node->child())
    if (const auto* context = node->as<Context>())
      known = known.intersect(context->values.params());
  return known;
}

} // namespace

State buildState(const std::shared_ptr<const RegionDescription>& region) {
  const Tree tree = buildTree(region->tree);
  const isl::set known = knownValues(*region, tree);
  const auto program =
      std::make_shared<Program>(Program{.region = region, .context = known, .known = known});
  for (const ArrayDescription& array : region->arrays)
    program->arrays.push_back(buildArray(array, *region));
  for (const StatementDescription& statement : region->statements)
    program->statements.push_back(buildStatement(statement, *program));
  for (const FinalValueDescription& last : region->finalValues)
    program->finalValues.push_back({last.variable, readFunction(last.value)});
  for (const AssumptionDescription& assumption : region->assumptions) {
    const auto condition =
        assumption.condition.empty()
            ? std::nullopt
            : std::optional(isl::set(islContext(), assumption.condition).params());
    addAssumption(*program, {assumption.text, condition, assumption.tested});
  }
  addArrayAssumptions(*program);
  program->reference = withLoopNames(*program, tree);
  return {program, program->reference};
}

} // namespace espalier
