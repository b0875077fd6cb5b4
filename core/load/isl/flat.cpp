#include "core/load/isl/schedule.h"

#include <fmt/format.h>

#include <algorithm>
#include <ranges>

namespace espalier::isltext {
namespace {

/// A statement's instances, and their time in each dimension.
struct Timed {
  isl::set instances;
  std::vector<isl::pw_aff> time;
};

std::optional<long> constantOf(const isl::pw_aff& value) {
  const isl::map map = value.as_map();
  const isl::val fixed = isl::manage(isl_map_plain_get_val_if_fixed(map.get(), isl_dim_out, 0));
  return fixed.is_nan() ? std::nullopt : std::optional(fixed.num_si());
}

isl::union_set instancesOf(const std::vector<Timed>& statements) {
  isl::union_set all = statements.front().instances;
  for (const Timed& statement : statements)
    all = all.unite(statement.instances);
  return all.coalesce();
}

/// The statements by their time in a dimension, or nothing if some time is not a constant.
std::map<long, std::vector<Timed>> byConstant(const std::vector<Timed>& statements,
                                              std::size_t dimension) {
  std::map<long, std::vector<Timed>> groups;
  for (const Timed& statement : statements) {
    const std::optional<long> constant = constantOf(statement.time[dimension]);
    if (!constant)
      return {};
    groups[*constant].push_back(statement);
  }
  return groups;
}

NodeDescription subtree(const std::vector<Timed>& statements, std::size_t dimension, int line) {
  if (dimension == statements.front().time.size())
    return {};
  const auto groups = byConstant(statements, dimension);
  if (groups.size() == 1)
    return subtree(statements, dimension + 1, line);
  if (groups.size() > 1) {
    NodeDescription sequence{NodeType::Sequence};
    for (const auto& [time, group] : groups)
      sequence.children.push_back({.type = NodeType::Filter,
                                   .text = toText(instancesOf(group).gist(instancesOf(statements))),
                                   .children = {subtree(group, dimension + 1, line)}});
    return sequence;
  }
  isl::union_pw_aff value = statements.front().time[dimension];
  for (const Timed& statement : statements | std::views::drop(1))
    value = value.union_add(statement.time[dimension]);
  NodeDescription below = subtree(statements, dimension + 1, line);
  if (below.type != NodeType::Band)
    below = {.type = NodeType::Band, .children = {below}};
  below.loops.insert(below.loops.begin(),
                     {.value = toText(value.gist(instancesOf(statements))), .lines = {line, line}});
  return below;
}

} // namespace

Schedule readFlat(const Source& source, std::size_t place, const isl::union_map& times) {
  const std::vector<isl::map> maps = mapsOf(times);
  if (maps.empty())
    source.fail(place, "this schedule has no statements");
  if (maps.size() > maxStatements)
    source.fail(place,
                fmt::format("there are more than the limit of {} statements", maxStatements));
  if (!times.is_single_valued())
    source.fail(place, "a schedule must give each instance one time, but this gives some several");
  unsigned dimensions = 0;
  for (const isl::map& map : maps)
    dimensions = std::max(dimensions, map.range_tuple_dim());
  std::vector<Timed> statements;
  for (const isl::map& map : maps) {
    const isl::multi_pw_aff time = map.as_pw_multi_aff();
    Timed& timed = statements.emplace_back(Timed{map.domain()});
    for (unsigned dimension = 0; dimension < dimensions; ++dimension)
      timed.time.push_back(dimension < time.size() ? time.at(static_cast<int>(dimension))
                                                   : timed.instances.pw_aff_on_domain(0));
  }
  const isl::union_set instances = times.domain();
  return {{.type = NodeType::Domain,
           .text = toText(instances),
           .children = {subtree(statements, 0, source.line(place))}},
          instances};
}

} // namespace espalier::isltext
