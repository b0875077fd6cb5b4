#include "tests/support/brute_force.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

namespace espalier::test {
namespace {

using Numbers = std::vector<long>;
using Instance = std::pair<std::string, Numbers>;

/// One coordinate of the time at which an instance runs.
struct Tick {
  long value = 0;
  bool ordered = true; ///< Else different values may run at once.
  bool operator==(const Tick&) const = default;
};
using Time = std::vector<Tick>;
using Times = std::multimap<Instance, Time>;

isl::set fixed(const Program& program, const std::map<std::string, long>& values) {
  isl::set set = program.context;
  for (const auto& [name, value] : values)
    set =
        set.intersect(isl::set(set.ctx(), fmt::format("[{0}] -> {{ : {0} = {1} }}", name, value)));
  return set;
}

/// Calls `visit` for each pair of a relation.
void forEachPair(const isl::map& relation,
                 const std::function<void(const Instance&, const Numbers&)>& visit) {
  const std::string name = relation.domain_tuple_id().name();
  const auto split = relation.domain_tuple_dim();
  relation.project_out_all_params().wrap().foreach_point([&](isl::point point) {
    const isl::multi_val coordinates = point.multi_val();
    Numbers all;
    for (int k = 0; k < static_cast<int>(coordinates.size()); ++k)
      all.push_back(coordinates.at(k).num_si());
    visit({name, {all.begin(), all.begin() + split}}, {all.begin() + split, all.end()});
  });
}

/// `loops` is { Statement[] -> [values of the loops so far] }; a tick without a value takes the
/// next.
void walk(const Tree& node, isl::union_map loops,
          std::vector<std::pair<std::optional<long>, bool>> ticks, Times& times) {
  if (const auto* filter = node.as<Filter>())
    loops = loops.intersect_domain(filter->instances);
  if (const auto* guard = node.as<Guard>())
    loops = loops.intersect_range(guard->values);
  if (const auto* expansion = node.as<Expansion>())
    loops = loops.apply_domain(expansion->expansion);
  if (const auto* band = node.as<Band>()) {
    for (const Loop& loop : band->loops) {
      loops = isl::manage(isl_union_map_flat_range_product(
          loops.release(), isl_union_map_from_union_pw_aff(loop.value.copy())));
      ticks.emplace_back(std::nullopt, !loop.parallel && !loop.vector);
    }
  }
  for (long position = 0; const Tree& child : node.children()) {
    auto own = ticks;
    if (node.branches())
      own.emplace_back(position++, node.type() == NodeType::Sequence);
    walk(child, loops, own, times);
  }
  if (!node.children().empty())
    return;
  // The statements of one leaf are in no order, but each runs its own instances lexicographically.
  long statement = 0;
  loops.foreach_map([&](isl::map map) {
    ++statement;
    forEachPair(map, [&](const Instance& instance, const Numbers& values) {
      Time time;
      for (auto next = values.begin(); const auto& [value, ordered] : ticks)
        time.push_back({value ? *value : *next++, ordered});
      time.push_back({statement, false});
      for (const long iterator : instance.second)
        time.push_back({iterator, true});
      times.emplace(instance, time);
    });
  });
}

Times timesOf(const Tree& tree, const isl::set& values) {
  Times times;
  walk(tree, isl::union_map::from_domain(tree.as<Domain>()->instances.intersect_params(values)), {},
       times);
  return times;
}

std::size_t common(const Time& a, const Time& b) {
  return std::ranges::mismatch(a, b).in1 - a.begin();
}

bool listedBefore(const Time& a, const Time& b) {
  const std::size_t k = common(a, b);
  return k < a.size() && a[k].value < b[k].value;
}

bool surelyBefore(const Time& a, const Time& b) {
  return listedBefore(a, b) && a[common(a, b)].ordered;
}

struct Touch {
  Instance instance;
  const Time* was;
  const Time* now;
  bool writes;
  bool adds; ///< The target of +=, which commutes with its like.
};

std::string nameOf(const Instance& instance) {
  return fmt::format("{}({})", instance.first, fmt::join(instance.second, ", "));
}

std::string reordered(const std::vector<Touch>& touches) {
  for (const Touch& a : touches)
    for (const Touch& b : touches)
      if ((a.writes || b.writes) && !(a.adds && b.adds) && listedBefore(*a.was, *b.was) &&
          !surelyBefore(*a.now, *b.now))
        return fmt::format("{} may not precede {}", nameOf(a.instance), nameOf(b.instance));
  return {};
}

/// Whether one lifetime ends before the other starts, or they lie in different iterations of a
/// parallel loop, where each has a variable of its own.
bool areApart(const std::vector<const Time*>& a, const std::vector<const Time*>& b) {
  const auto always = [&](const auto& holds) {
    return std::ranges::all_of(a, [&](const Time* x) {
      return std::ranges::all_of(b, [&](const Time* y) { return holds(*x, *y); });
    });
  };
  const std::size_t fork = common(*a.front(), *b.front());
  return always(surelyBefore) ||
         always([](const Time& x, const Time& y) { return surelyBefore(y, x); }) ||
         always([&](const Time& x, const Time& y) {
           return common(x, *a.front()) > fork && common(y, *b.front()) > fork;
         });
}

} // namespace

bool allows(const Program& program, const std::map<std::string, long>& values) {
  return !fixed(program, values).is_empty();
}

std::string findFaultByBruteForce(const State& state, const std::map<std::string, long>& values) {
  const Program& program = *state.program;
  const isl::set parameters = fixed(program, values);
  const Times was = timesOf(program.reference, parameters);
  const Times now = timesOf(state.tree, parameters);
  if (!std::ranges::equal(was, now, {}, &Times::value_type::first, &Times::value_type::first))
    return "some instance does not run just once";

  std::map<std::tuple<std::string, Numbers, Numbers>, std::vector<Touch>> cells;
  std::map<std::string, std::map<Numbers, std::vector<const Time*>>> lifetimes;
  for (const Statement& statement : program.statements) {
    for (const Access& access : statement.accesses) {
      const bool adds = statement.text.find(" += ") != std::string::npos &&
                        access.reference == (*statement.body)[0].reference;
      const isl::map relation = access.relation.intersect_params(parameters);
      const auto rank = relation.range_tuple_dim();
      forEachPair(
          access.lifetime ? relation.range_product(*access.lifetime) : relation,
          [&](const Instance& instance, const Numbers& place) {
            const Numbers lifetime(place.begin() + rank, place.end());
            const Time* time = &now.find(instance)->second;
            cells[{access.array, {place.begin(), place.begin() + rank}, lifetime}].push_back(
                {instance, &was.find(instance)->second, time, access.writes(), adds});
            if (access.lifetime)
              lifetimes[access.array][lifetime].push_back(time);
          });
    }
  }
  for (const auto& [cell, touches] : cells)
    if (const std::string fault = reordered(touches); !fault.empty())
      return fault + " on " + std::get<0>(cell);
  for (const auto& [array, all] : lifetimes)
    for (auto a = all.begin(); a != all.end(); ++a)
      for (auto b = std::next(a); b != all.end(); ++b)
        if (!areApart(a->second, b->second))
          return "two lifetimes of " + array + " overlap";
  return {};
}

} // namespace espalier::test
