#include "core/legality/occurrence.h"

#include "core/legality/witness.h"
#include "core/model/check.h"
#include "core/model/isl_context.h"
#include "core/model/isl_id.h"
#include "core/model/isl_tools.h"

#include <fmt/format.h>

#include <algorithm>

namespace espalier {
namespace {

/// How many values of a step or a factor are tried, from the smallest on.
constexpr long valuesTried = 4;

isl::pw_aff constantOn(const isl::pw_aff& like, long value) {
  return isl::pw_aff(like.domain().space().zero_aff_on_domain()).add_constant(toVal(value));
}

/// The least value that is not negative at these points, or else the greatest.
std::optional<long> smallestValue(const isl::pw_aff& function, const isl::set& points) {
  const isl::pw_aff here = function.intersect_domain(points);
  const isl::pw_aff above = here.intersect_domain(here.ge_set(constantOn(here, 0)));
  const isl::val least = leastOf(above.as_map().range(), 0);
  const isl::val best = least.is_int() ? least : greatestOf(here.as_map().range(), 0);
  return best.is_int() ? std::optional(toLong(best)) : std::nullopt;
}

const Access* obscureAccess(const Statement& statement, const std::string& array) {
  const auto found = std::ranges::find_if(statement.accesses, [&](const Access& access) {
    return access.array == array && !access.obscure.empty();
  });
  return found == statement.accesses.end() ? nullptr : &*found;
}

/// The pairs of the dependence that subscripts which are understood account for.
isl::map understoodPairs(const Dependence& dependence, const Statement& source,
                         const Statement& sink) {
  if (!obscureAccess(source, dependence.array) && !obscureAccess(sink, dependence.array))
    return dependence.pairs;
  const auto counts = [&](const Access& access, DependenceKind reading) {
    return access.array == dependence.array && access.obscure.empty() &&
           access.writes() == (dependence.kind != reading);
  };
  isl::map pairs = isl::map::empty(dependence.pairs.space());
  for (const Access& first : source.accesses)
    for (const Access& second : sink.accesses)
      if (counts(first, DependenceKind::Anti) && counts(second, DependenceKind::Flow))
        pairs = pairs.unite(first.relation.apply_range(second.relation.reverse()));
  return dependence.pairs.intersect(pairs);
}

/// Some of the values at which each product, from the parameter at `first` on, is that of its
/// factors. With one factor fixed a product is linear.
isl::set withTrueProducts(const isl::set& values, const std::vector<Parameter>& parameters,
                          std::size_t first, int& budget) {
  while (first < parameters.size() && parameters[first].factors.size() != 2)
    ++first;
  if (first == parameters.size() || values.is_empty())
    return values;
  const isl::pw_aff left(islContext(), parameters[first].factors[0]);
  const isl::pw_aff right(islContext(), parameters[first].factors[1]);
  const isl::pw_aff product =
      anyParameters().param_pw_aff_on_domain(idNamed(parameters[first].name));
  const isl::set line = isl::manage(isl_set_from_params(values.copy()));
  const long least = smallestValue(left.insert_domain(line.space()), line).value_or(0);
  for (long value = least; value < least + valuesTried && budget-- > 0; ++value) {
    const isl::set fixed =
        left.eq_set(constantOn(left, value)).intersect(product.eq_set(right.scale(toVal(value))));
    if (const isl::set found =
            withTrueProducts(values.intersect(fixed.params()), parameters, first + 1, budget);
        !found.is_empty())
      return found;
  }
  return isl::set::empty(values.space());
}

} // namespace

const isl::pw_aff& bindingOf(const Statement& statement, const std::string& name) {
  const auto found = std::ranges::find(statement.bindings, name, &Binding::name);
  ensure(found != statement.bindings.end(), "a stride names bindings of its statement");
  return found->value;
}

bool isStep(const Program& program, const std::string& parameter) {
  return std::ranges::any_of(program.statements, [&](const Statement& statement) {
    return std::ranges::any_of(statement.strides, [&](const Stride& stride) {
      return isl_pw_aff_involves_param_id(bindingOf(statement, stride.step).get(),
                                          idNamed(parameter).get()) == isl_bool_true;
    });
  });
}

isl::map withinStrides(isl::map pairs, const Statement& source, const Statement& sink) {
  const auto beforeFirstStep = [](const Statement& statement, const Stride& stride) {
    const isl::pw_aff& distance = bindingOf(statement, stride.distance);
    return distance.gt_set(constantOn(distance, 0))
        .intersect(distance.lt_set(bindingOf(statement, stride.step)));
  };
  for (const Stride& one : source.strides) {
    const isl::pw_aff& from = bindingOf(source, one.distance);
    const isl::pw_aff& step = bindingOf(source, one.step);
    for (const Stride& other : sink.strides) {
      if (other.distance != one.distance)
        continue;
      const isl::pw_aff& to = bindingOf(sink, other.distance);
      const isl::map near = lessMap(from, to)
                                .intersect(greaterMap(from.add(step), to))
                                .unite(greaterMap(from, to).intersect(lessMap(from.sub(step), to)));
      pairs = pairs.subtract(near.intersect(equalMap(step, bindingOf(sink, other.step))));
    }
    pairs = pairs.intersect_domain(source.domain.subtract(beforeFirstStep(source, one)));
  }
  for (const Stride& other : sink.strides)
    pairs = pairs.intersect_range(sink.domain.subtract(beforeFirstStep(sink, other)));
  return pairs;
}

isl::set onStrides(isl::set instances, const Statement& statement) {
  for (const Stride& stride : statement.strides) {
    const isl::pw_aff& distance = bindingOf(statement, stride.distance);
    const isl::pw_aff& step = bindingOf(statement, stride.step);
    const isl::pw_aff zero = constantOn(step, 0);
    const long least = std::max(smallestValue(step, instances).value_or(1), 1L);
    isl::set running = distance.eq_set(zero);
    for (long value = least; value < least + valuesTried; ++value)
      running = running.unite(
          step.eq_set(constantOn(step, value)).intersect(distance.mod(toVal(value)).eq_set(zero)));
    instances = instances.intersect(running);
  }
  return instances;
}

std::vector<Violation> occurring(const Program& program, const std::vector<Violation>& violations) {
  const auto overstates = [](const Statement& statement) {
    return !statement.strides.empty() ||
           std::ranges::any_of(statement.accesses,
                               [](const Access& access) { return !access.obscure.empty(); });
  };
  const std::vector<Parameter>& parameters = program.region->parameters;
  const bool products =
      std::ranges::any_of(parameters, [](const Parameter& one) { return !one.factors.empty(); });
  if (!products && std::ranges::none_of(program.statements, overstates))
    return violations;

  std::vector<Violation> found;
  for (Violation violation : violations) {
    const Statement& source = program.statements[violation.source];
    const Statement& sink = program.statements[violation.sink];
    isl::map pairs =
        violation.dependences.empty() ? violation.pairs : isl::map::empty(violation.pairs.space());
    for (Dependence& dependence : violation.dependences) {
      dependence.pairs = understoodPairs(dependence, source, sink);
      if (!dependence.reorderable)
        pairs = pairs.unite(violation.pairs.intersect(dependence.pairs));
    }
    pairs = pairs.intersect_params(program.context);
    pairs = pairs.intersect_domain(onStrides(pairs.domain(), source));
    violation.pairs = pairs.intersect_range(onStrides(pairs.range(), sink));
    if (!violation.pairs.is_empty())
      found.push_back(std::move(violation));
  }
  int budget = 256;
  const isl::set sizes = withTrueProducts(whereViolated(found), parameters, 0, budget);
  for (Violation& violation : found)
    violation.pairs = violation.pairs.intersect_params(sizes);
  std::erase_if(found, [](const Violation& violation) { return violation.pairs.is_empty(); });
  return found;
}

std::string whyNotShown(const Program& program, const std::vector<Violation>& violations) {
  for (const Violation& violation : violations)
    for (const Dependence& dependence : violation.dependences)
      for (const int index : {violation.source, violation.sink})
        if (const Access* access = obscureAccess(program.statements[index], dependence.array))
          return fmt::format(
              "{} has to be taken to touch any element of {}, as a subscript is not understood: {}",
              program.statements[index].name, program.array(dependence.array).label,
              access->obscure);
  return fmt::format("it cannot be shown that {} keeps its order with {}, as steps or products of "
                     "sizes decide that",
                     program.statements[violations.front().sink].name,
                     program.statements[violations.front().source].name);
}

} // namespace espalier
