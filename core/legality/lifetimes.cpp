#include "core/legality/lifetimes.h"

#include "core/model/isl_tools.h"

#include <map>

namespace espalier {
namespace {

/// { [lifetime] -> [what `of` gives for its instances] }
template <typename Of>
isl::map perLifetime(const std::vector<LocalUse>& uses, const Of& of) {
  std::optional<isl::map> all;
  for (const LocalUse& use : uses) {
    const isl::map one = use.lifetime.reverse().apply_range(of(*use.placement));
    all = all ? all->unite(one) : one;
  }
  return all->coalesce();
}

/// The equalities alone, which cover more and take far less time to compose.
isl::map roughly(const isl::map& map) {
  return isl::manage(isl_basic_map_remove_divs(isl_map_plain_unshifted_simple_hull(map.copy())))
      .affine_hull();
}

/// Whether the test, which must hold for each part of what it holds for, holds for perLifetime.
template <typename Of>
bool holdsPerLifetime(const std::vector<LocalUse>& uses, const Of& of,
                      bool (isl::map::*test)() const) {
  std::optional<isl::map> all;
  for (const LocalUse& use : uses) {
    const isl::map one =
        roughly(*use.access->lifetime).reverse().apply_range(roughly(of(*use.placement)));
    all = all ? all->unite(one).coalesce() : one;
  }
  if (((*all).*test)())
    return true;
  // Where it fails, one use mostly shows that.
  const auto holdsAlone = [&](const LocalUse& use) { return (perLifetime({use}, of).*test)(); };
  return std::ranges::all_of(uses, holdsAlone) && (perLifetime(uses, of).*test)();
}

isl::set lifetimesOf(const std::vector<LocalUse>& uses) {
  isl::set all = isl::set::empty(uses.front().lifetime.space().range());
  for (const LocalUse& use : uses)
    all = all.unite(use.lifetime.range());
  return all;
}

void findScopes(const std::vector<LocalUse>& uses, std::size_t depth, std::vector<Scope>& scopes) {
  const Placement& any = *uses.front().placement;
  if (depth < any.levels.size() && any.levels[depth].value) {
    if (holdsPerLifetime(
            uses,
            [&](const Placement& placement) { return placement.levels[depth].value->as_map(); },
            &isl::map::is_single_valued))
      return findScopes(uses, depth + 1, scopes);
  } else if (depth < any.levels.size()) {
    std::map<int, std::vector<LocalUse>> children;
    for (const LocalUse& use : uses)
      children[use.placement->levels[depth].place.member].push_back(use);
    isl::set seen = isl::set::empty(uses.front().lifetime.space().range());
    const bool apart =
        children.size() == 1 || std::ranges::all_of(children, [&](const auto& child) {
          const isl::set own = lifetimesOf(child.second);
          return std::exchange(seen, seen.unite(own)).is_disjoint(own);
        });
    if (apart) {
      for (const auto& [position, own] : children)
        findScopes(own, depth + 1, scopes);
      return;
    }
  }
  scopes.push_back({uses, depth});
}

/// { A[] -> B[] }: in one declaration, the first may start before the second ends.
isl::map mayPrecede(const LocalUse& first, const LocalUse& second, std::size_t depth,
                    Threads threads) {
  const Placement& a = *first.placement;
  const Placement& b = *second.placement;
  return possiblyInOrder(
      sameIteration(allPairs(first.lifetime.domain(), second.lifetime.domain()), a, b, depth), a, b,
      depth, threads);
}

/// { [lifetime] -> [another that overlaps it] }
isl::map overlappingLifetimes(const Scope& scope, const isl::space& lifetimes, Threads threads) {
  isl::map precedes = isl::map::empty(lifetimes.map_from_set());
  for (const LocalUse& first : scope.uses)
    for (const LocalUse& second : scope.uses)
      precedes = precedes
                     .unite(mayPrecede(first, second, scope.depth, threads)
                                .apply_domain(first.lifetime)
                                .apply_range(second.lifetime))
                     .coalesce();
  return precedes.intersect(precedes.reverse()).subtract(precedes.domain().identity()).coalesce();
}

std::vector<Violation> clashes(const std::shared_ptr<const Program>& program, const Scope& scope,
                               const isl::map& overlapping) {
  if (overlapping.is_empty())
    return {};
  // The later lifetime's access that comes too early is the sink.
  std::vector<Violation> violations;
  for (const LocalUse& source : scope.uses) {
    for (const LocalUse& sink : scope.uses) {
      const isl::map pairs =
          source.lifetime.apply_range(overlapping)
              .apply_range(sink.lifetime.reverse())
              .intersect(mayPrecede(sink, source, scope.depth, Threads::Many).reverse())
              .intersect(referenceOrder(program).inOrder(source.placement->statement,
                                                         sink.placement->statement));
      if (pairs.is_empty())
        continue;
      const DependenceKind kind = !sink.access->writes()    ? DependenceKind::Flow
                                  : source.access->writes() ? DependenceKind::Output
                                                            : DependenceKind::Anti;
      violations.push_back({Witness::Cause::Overlap,
                            source.placement->statement,
                            sink.placement->statement,
                            pairs.intersect_params(program->context),
                            {{kind, source.access->array, pairs}}});
    }
  }
  // It is the new lifetime's write that does the harm.
  const auto harmless = [](const Violation& violation) {
    return violation.dependences.front().kind == DependenceKind::Flow;
  };
  if (!std::ranges::all_of(violations, harmless))
    std::erase_if(violations, harmless);
  return violations;
}

} // namespace

std::vector<Scope> scopesOf(const Program& program, const Order& order, const Array& array) {
  std::vector<LocalUse> uses;
  for (int index = 0; const Statement& statement : program.statements) {
    for (const Access& access : statement.accesses)
      if (access.array == array.name && access.lifetime)
        for (const Placement& placement : order.of(index))
          uses.push_back(
              {&placement, &access,
               access.lifetime
                   ->intersect_domain(placement.instances.intersect(access.relation.domain()))
                   .intersect_params(program.context)});
    ++index;
  }
  std::vector<Scope> scopes;
  if (!uses.empty())
    findScopes(uses, 0, scopes);
  return scopes;
}

std::vector<Violation> overlaps(const std::shared_ptr<const Program>& program, const Scope& scope) {
  const auto declaration = [&](const Placement& placement) {
    return placement.values(scope.depth);
  };
  if (holdsPerLifetime(scope.uses, declaration, &isl::map::is_injective))
    return {};

  const isl::space lifetimes = scope.uses.front().lifetime.space().range();
  const isl::map overlapping = overlappingLifetimes(scope, lifetimes, Threads::Many);
  if (overlapping.is_empty())
    return {};

  // At some sizes, lifetimes that only threads bring together lie within one iteration each, and
  // could have been kept apart. Those that overlap on one thread make the better witness.
  const isl::map surely = overlappingLifetimes(scope, lifetimes, Threads::One);
  std::vector<Violation> violations = clashes(program, scope, surely);
  for (Violation& violation : clashes(program, scope, overlapping.subtract(surely))) {
    violation.lastResort = true;
    violations.push_back(std::move(violation));
  }
  return violations;
}

} // namespace espalier
