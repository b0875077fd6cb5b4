#include "core/frontend/ir/entry_conditions.h"

#include <isl/constraint.h>
#include <isl/set.h>

namespace espalier::ir {
namespace {

/// Those of the set's convex hull that have numbers of a useful size.
std::vector<Inequality> inequalitiesOf(const isl::set& values, const Outline& outlined) {
  constexpr long largest = 1L << 30;
  const isl::basic_set hull =
      isl::manage(isl_basic_set_remove_divs(values.simple_hull().release()));
  const std::unique_ptr<isl_constraint_list, decltype(&isl_constraint_list_free)> constraints(
      isl_basic_set_get_constraint_list(hull.get()), isl_constraint_list_free);
  std::vector<Inequality> all;
  for (int number = 0; number < isl_constraint_list_size(constraints.get()); ++number) {
    const isl::constraint constraint =
        isl::manage(isl_constraint_list_get_at(constraints.get(), number));
    bool usable = true;
    const auto integer = [&](isl_val* raw) {
      const isl::val value = isl::manage(raw);
      usable = usable && value.abs().lt(largest);
      return usable ? value.get_num_si() : 0;
    };
    Inequality inequality{integer(isl_constraint_get_constant_val(constraint.get()))};
    for (unsigned at = 0; at < unsignedFromIslSize(values.dim(isl::dim::param)); ++at)
      if (const int64_t coefficient =
              integer(isl_constraint_get_coefficient_val(constraint.get(), isl_dim_param, at))) {
        const auto* parameter = dyn_cast<SCEVUnknown>(
            static_cast<const SCEV*>(values.get_dim_id(isl::dim::param, at).get_user()));
        const Port* port = parameter ? outlined.portOf(parameter->getValue()) : nullptr;
        usable = usable && port;
        if (port)
          inequality.coefficients[port - outlined.ports.data()] = coefficient;
      }
    if (usable)
      all.push_back(inequality);
  }
  return all;
}

} // namespace

std::map<int, std::vector<Inequality>> entryConditions(const FoundRegion& region,
                                                       Analyses& analyses) {
  const std::unique_ptr<Outline> outlined = outline(region.stretch, analyses);
  const Nest nest(*outlined, {}, region.errorPaths);
  std::map<const Value*, BasicBlock*> modelled;
  for (BasicBlock& block : *outlined->function)
    if (nest.scop().isDomainDefined(&block))
      modelled[outlined->originals.lookup(&block)] = &block;

  std::map<int, std::vector<Inequality>> conditions;
  for (const auto [position, port] : enumerate(outlined->ports)) {
    if (port.kind == Port::Kind::Output || !region.stretch.computes(port.value))
      continue;
    const DomTreeNode* node =
        analyses.dominators.getNode(cast<Instruction>(port.value)->getParent());
    while (node && !modelled.contains(node->getBlock()))
      node = node->getIDom();
    conditions[position] =
        node ? inequalitiesOf(nest.scop().getDomainConditions(modelled[node->getBlock()]).params(),
                              *outlined)
             : std::vector<Inequality>();
  }
  return conditions;
}

} // namespace espalier::ir
