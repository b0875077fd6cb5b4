#include "core/legality/data_bounds.h"

#include "core/model/expr_text.h"
#include "core/model/isl_id.h"
#include "core/model/isl_tools.h"

#include <fmt/format.h>

#include <algorithm>

namespace espalier {
namespace {

/// { Statement[] -> [its first `count` iterators] }
isl::map firstIterators(const isl::set& instances, int count) {
  isl::map result = toNothing(instances);
  for (int position = 0; position < count; ++position)
    result = joinRanges(result, dimension(instances.space(), position).as_map());
  return result;
}

/// Whether instances on which `known` agrees agree on `wanted` too.
bool determines(const isl::map& known, const isl::map& wanted) {
  return known.reverse().apply_range(wanted).is_single_valued();
}

bool dependsOn(const isl::pw_aff& value, const isl::set& instances, int iterator) {
  const isl::map values = value.as_map().intersect_domain(instances);
  return !isl::manage(isl_map_project_out(values.copy(), isl_dim_in, iterator, 1))
              .is_single_valued();
}

/// Whether the loop at a level has finitely many iterations for given values of those around it.
bool isFinite(const Placement& placement, const isl::set& instances, std::size_t level) {
  isl::set values = placement.values(level + 1).intersect_domain(instances).range();
  const auto outer = static_cast<int>(values.tuple_dim()) - 1;
  // As parameters, the outer values count as given.
  isl::id_list names(values.ctx(), outer);
  for (int position = 0; position < outer; ++position)
    names = names.add(idNamed(fmt::format("\2{}", position)));
  const isl::map inner = splitAt(values, outer);
  values = inner.bind_domain(isl::multi_id(inner.space().domain(), names));
  return isl_set_is_bounded(values.get()) == isl_bool_true;
}

const std::string& iteratorOf(const Statement& statement, const DataBound& bound) {
  return statement.iterators[bound.iterator].name;
}

/// The model holds a C++ container as a struct, whose pointer to the items the user never wrote.
Expr withoutContainers(const Expr& value) {
  return rewritten(value, [](const Expr& node) -> std::optional<Expr> {
    if (node.kind != Expr::Kind::Member || node.text != "espalier_items")
      return std::nullopt;
    return withoutContainers(node[0].is(Operator::Dereference) ? node[0][0] : node[0]);
  });
}

Violation violationOf(const Placement& placement, std::string reason) {
  return {.cause = Witness::Cause::Unbounded,
          .source = placement.statement,
          .sink = placement.statement,
          .pairs = placement.instances.identity(),
          .reason = std::move(reason)};
}

class BoundChecker {
public:
  BoundChecker(const Program& program, const Order& order, const Placement& placement,
               const DataBound& bound, std::size_t level)
      : program_(program), order_(order), statement_(program.statements[placement.statement]),
        placement_(placement), bound_(bound), level_(level),
        outer_(placement.values(level).intersect_params(program.context)) {}

  /// Why the bound cannot be read at its level; empty if it can.
  std::string fault() const {
    for (const Binding& argument : argumentsOf(statement_, bound_))
      if (!determines(outer_, argument.value.as_map()))
        return fmt::format("{} depends on {}, so {} must stay inside the loops that give {}",
                           subject(), argument.name, loop(), argument.name);
    for (const Access& read : readsOf(statement_, bound_)) {
      if ((read.lifetime && !determines(outer_, *read.lifetime)) ||
          (read.rewritten && !determines(outer_, read.relation)))
        return fmt::format("{} reads {}, so {} must stay inside the loops that have one of their "
                           "own",
                           subject(), program_.array(read.array).label, loop());
      for (const Placement* other : order_.below(placeAfter(placement_, level_).band))
        if (const Statement& writer = program_.statements[other->statement];
            changes(writer, *other, read))
          return fmt::format("{} must be read before {} starts, but {} could change it after that",
                             subject(), loop(), writer.name);
    }
    for (const Placement* other : order_.below(placeAfter(placement_, level_).band))
      if (const Statement& leaver = program_.statements[other->statement]; leavesEarlier(leaver))
        return fmt::format("{} would be read before {}, which can end the loop around it",
                           subject(), leaver.name);
    return {};
  }

private:
  std::string subject() const {
    return fmt::format("the bound {} of {}", textOf(bound_), iteratorOf(statement_, bound_));
  }

  std::string loop() const {
    return level_ < placement_.levels.size() ? placement_.levels[level_].loop()->name()
                                             : iteratorOf(statement_, bound_);
  }

  bool sharesBound(const Statement& other) const {
    return std::ranges::count(other.bounds, bound_.name, &DataBound::name) > 0;
  }

  bool leavesEarlier(const Statement& other) const {
    return !sharesBound(other) && std::ranges::any_of(other.exits, [&](const std::string& name) {
      return findExit(statement_, name) != nullptr;
    });
  }

  bool changes(const Statement& writer, const Placement& other, const Access& read) const {
    if (writer.touchesAnything && !sharesBound(writer) &&
        program_.escapes(program_.array(read.array)))
      return true;
    const isl::map together = outer_.apply_range(other.values(level_).reverse());
    return std::ranges::any_of(writer.accesses, [&](const Access& write) {
      return write.writes() && write.array == read.array &&
             !together.is_disjoint(read.relation.apply_range(write.relation.reverse()));
    });
  }

  const Program& program_;
  const Order& order_;
  const Statement& statement_;
  const Placement& placement_;
  const DataBound& bound_;
  std::size_t level_;
  isl::map outer_; ///< { Statement[] -> [values of the loops before the read] }
};

} // namespace

std::string parameterOf(const DataBound& bound) {
  return '\2' + bound.name;
}

std::string textOf(const DataBound& bound) {
  return toC(withoutContainers(bound.value));
}

isl::set withinBound(const isl::set& instances, const DataBound& bound) {
  if (bound.kind == DataBound::Kind::Exit)
    return instances;
  const isl::set all = instances.space().universe_set();
  const isl::pw_aff value =
      isl::manage(isl_pw_aff_param_on_domain_id(all.copy(), idNamed(parameterOf(bound)).release()));
  const isl::pw_aff beyond =
      dimension(all.space(), bound.iterator).sub(value).scale(bound.step > 0 ? 1 : -1);
  const isl::pw_aff zero = all.space().zero_aff_on_domain();
  if (bound.kind == DataBound::Kind::Start)
    return instances.intersect(beyond.ge_set(zero))
        .intersect(beyond.mod(std::abs(bound.step)).eq_set(zero));
  return instances.intersect(bound.kind == DataBound::Kind::Exclusive ? beyond.lt_set(zero)
                                                                      : beyond.le_set(zero));
}

std::vector<std::size_t> levelsOfBounds(const Statement& statement, const Placement& placement) {
  const std::vector<DataBound>& bounds = statement.bounds;
  std::vector<std::size_t> levels;
  isl::set instances = placement.instances;
  // A loop that only an exit ends has no end here either.
  for (const DataBound& bound : bounds)
    if (bound.kind == DataBound::Kind::Exit)
      instances = withinBound(instances,
                              {DataBound::Kind::Exclusive, bound.name, bound.iterator, bound.step});
  for (std::size_t level = 0; level < placement.levels.size(); ++level) {
    const std::optional<isl::pw_aff>& value = placement.levels[level].value;
    if (!value)
      continue;
    // The source reads a bound only once those before it have let it come so far.
    std::size_t needed = levels.size();
    for (std::size_t at = levels.size(); at < bounds.size(); ++at)
      if (bounds[at].kind != DataBound::Kind::Exit &&
          dependsOn(*value, placement.instances, bounds[at].iterator))
        needed = at + 1;
    while (levels.size() < bounds.size() &&
           (levels.size() < needed || !isFinite(placement, instances, level))) {
      instances = withinBound(instances, bounds[levels.size()]);
      levels.push_back(level);
    }
  }
  levels.resize(bounds.size(), placement.levels.size());
  return levels;
}

LoopRef placeAfter(const Placement& placement, std::size_t count) {
  if (count == placement.levels.size())
    return {placement.leaf};
  const Level& level = placement.levels[count];
  return level.value ? level.place : LoopRef{level.place.band};
}

std::vector<Binding> argumentsOf(const Statement& statement, const DataBound& bound) {
  std::vector<Binding> arguments;
  const auto add = [&](const Binding& argument) {
    if (mentions(bound.value, argument.name) &&
        std::ranges::count(arguments, argument.name, &Binding::name) == 0)
      arguments.push_back(argument);
  };
  // A binding hides an iterator of its name, and an inner iterator an outer one.
  std::ranges::for_each(statement.bindings, add);
  for (int position = bound.iterator; position-- > 0;)
    add({statement.iterators[position], dimension(statement.domain.space(), position)});
  return arguments;
}

std::vector<Access> readsOf(const Statement& statement, const DataBound& bound) {
  std::vector<Access> reads;
  std::ranges::copy_if(statement.accesses, std::back_inserter(reads), [&](const Access& access) {
    return access.inBound && (access.reference < 0 || findReference(bound.value, access.reference));
  });
  return reads;
}

const DataBound* findExit(const Statement& statement, const std::string& name) {
  const auto found = std::ranges::find(statement.bounds, name, &DataBound::name);
  return found != statement.bounds.end() && found->kind == DataBound::Kind::Exit ? &*found
                                                                                 : nullptr;
}

std::optional<LoopRef> placeOfExit(const Program& program, const Order& order,
                                   const std::string& name) {
  const auto inside = [&](const Placement* placement) {
    return findExit(program.statements[placement->statement], name) != nullptr;
  };
  std::vector<const Placement*> members = order.below({});
  std::erase_if(members, std::not_fn(inside));
  if (members.empty())
    return std::nullopt;
  const Placement& first = *members.front();
  const int depth = findExit(program.statements[first.statement], name)->iterator;
  std::size_t shared = first.levels.size();
  for (const Placement* member : members)
    shared = std::min(shared, sharedLevels(first, *member));
  for (std::size_t count = 0; count <= shared; ++count) {
    // { [iterators of the loops around it in the source] -> [values of those around it now] }
    std::optional<isl::map> runs;
    for (const Placement* member : members) {
      const isl::map own = firstIterators(member->instances, depth)
                               .reverse()
                               .apply_range(member->values(count))
                               .intersect_params(program.context);
      runs = runs ? runs->unite(own) : own;
    }
    LoopRef place = placeAfter(first, count);
    if (runs->is_bijective() && std::ranges::all_of(order.below(place.band), inside))
      return place;
  }
  return std::nullopt;
}

std::optional<std::string> loopOnDataWithin(const Statement& statement, const Placement& placement,
                                            std::size_t count) {
  const std::vector<std::size_t> levels = levelsOfBounds(statement, placement);
  for (std::size_t at = 0; at < levels.size(); ++at)
    if (statement.bounds[at].kind == DataBound::Kind::Exit || levels[at] < count)
      return iteratorOf(statement, statement.bounds[at]);
  return std::nullopt;
}

std::optional<Violation> misplacedBound(const State& state, const Order& order) {
  const Program& program = *state.program;
  std::set<std::string> exits;
  for (int index = 0; const Statement& statement : program.statements) {
    for (const Placement& placement : order.of(index++)) {
      if (statement.bounds.empty())
        break;
      const std::vector<std::size_t> levels = levelsOfBounds(statement, placement);
      for (std::size_t at = 0; const DataBound& bound : statement.bounds) {
        const std::size_t level = levels[at++];
        std::string fault;
        if (bound.kind != DataBound::Kind::Exit)
          fault = BoundChecker(program, order, placement, bound, level).fault();
        else if (exits.insert(bound.name).second && !placeOfExit(program, order, bound.name))
          fault = fmt::format("{} can end early, so it must stay one loop, with its own statements "
                              "alone, inside the loops that are around it",
                              iteratorOf(statement, bound));
        if (!fault.empty())
          return violationOf(placement, fault);
      }
    }
  }
  return std::nullopt;
}

} // namespace espalier
