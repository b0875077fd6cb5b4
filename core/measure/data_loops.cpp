#include "core/measure/data_loops.h"

#include "core/lower/reach.h"
#include "core/measure/counting.h"
#include "core/measure/integers.h"
#include "core/measure/workload.h"
#include "core/model/isl_tools.h"

#include <algorithm>
#include <cmath>

namespace espalier {
namespace {

/// The mean length of a row, as in Statement::typicalDomain.
constexpr long rowLength = 8;
constexpr long mostElements = 1L << 30;

/// Adds the array, or for a scalar the integer arrays from which the region sets it.
void addSources(const Program& program, const std::string& name, std::set<std::string>& arrays,
                std::set<std::string>& seen) {
  const Array& array = program.array(name);
  if (!array.type.isInteger() || !seen.insert(name).second)
    return;
  if (array.rank() > 0) {
    arrays.insert(name);
    return;
  }
  for (const Statement& statement : program.statements)
    if (statement.writes(name))
      for (const Access& access : statement.accesses)
        if (!access.writes() && !access.inBound)
          addSources(program, access.array, arrays, seen);
}

/// In `start[row[i]]` only `start` holds a bound.
void addRead(const Expr& node, const Statement& statement, const Program& program,
             std::set<std::string>& arrays) {
  const Expr& meant = node.meaning();
  const auto access = std::ranges::find(statement.accesses, meant.reference, &Access::reference);
  std::set<std::string> seen;
  if (meant.reference >= 0 && access != statement.accesses.end())
    addSources(program, access->array, arrays, seen);
  else
    for (const Expr& operand : meant.operands)
      addRead(operand, statement, program, arrays);
}

/// The least value from 0 on of the loop's iterator at which it passes a declared end.
long firstOutside(const Program& program, const DataLoop& loop,
                  const std::vector<isl::set>& domains, const Sizes& sizes) {
  long first = mostElements;
  for (const std::size_t at : loop.statements)
    for (const Access& access : program.statements[at].accesses) {
      const Array& array = program.array(access.array);
      if (array.rank() == 0 || !access.exact)
        continue;
      const isl::set declared =
          declaredElements(array, access.relation.range().space(), 0, array.rank() - 1);
      const isl::set instances = atLeast(domains[at], loop.iterator, 0);
      const isl::set inside = access.relation.intersect_range(declared).domain();
      const isl::val last = greatestOf(fixedAt(instances.intersect(inside), sizes), loop.iterator);
      if (last.is_int())
        first = std::min(first, toLong(last.min(mostElements)) + 1);
    }
  return first;
}

/// How many elements of the arrays the statements read, at most.
long elementsRead(const Program& program, const std::set<std::string>& arrays,
                  const std::vector<isl::set>& domains, const Sizes& sizes) {
  long longest = rowLength;
  for (const auto& [name, value] : sizes)
    longest = std::max(longest, value);
  double most = 1;
  for (std::size_t at = 0; at < domains.size(); ++at)
    for (const Access& access : program.statements[at].accesses) {
      if (!arrays.contains(access.array))
        continue;
      const isl::set elements =
          fixedAt(withinDeclared(program.array(access.array),
                                 access.relation.intersect_domain(domains[at]).range()),
                  sizes);
      const double count = countPoints(elements, 1);
      most = std::max(most, std::isinf(count) ? static_cast<double>(longest) : count);
    }
  return static_cast<long>(std::min<double>(most, mostElements));
}

} // namespace

std::vector<DataLoop> dataLoopsOf(const Program& program) {
  std::vector<DataLoop> loops;
  std::map<std::string, std::size_t> byBound;
  for (std::size_t at = 0; at < program.statements.size(); ++at) {
    const Statement& statement = program.statements[at];
    std::map<int, std::size_t> byIterator;
    for (const DataBound& bound : statement.bounds) {
      if (bound.kind == DataBound::Kind::Exit)
        continue;
      const std::size_t sibling =
          byIterator.contains(bound.iterator) ? byIterator[bound.iterator] : loops.size();
      const std::size_t position = byBound.try_emplace(bound.name, sibling).first->second;
      if (position == loops.size())
        loops.push_back({bound.iterator});
      DataLoop& loop = loops[position];
      if (byIterator.emplace(bound.iterator, position).second)
        loop.statements.push_back(at);
      const bool below = (bound.kind == DataBound::Kind::Start) == (bound.step > 0);
      loop.openBelow = loop.openBelow || below;
      addRead(bound.value, statement, program, below ? loop.lower : loop.upper);
    }
  }
  return loops;
}

std::vector<isl::set> closeDataLoops(const Program& program, const std::vector<DataLoop>& loops,
                                     const Sizes& sizes,
                                     std::map<std::string, BoundValues>& values) {
  using Kind = BoundValues::Kind;
  std::vector<isl::set> domains;
  for (const Statement& statement : program.statements)
    domains.push_back(statement.domain);
  for (const DataLoop& loop : loops) {
    for (const std::size_t at : loop.openBelow ? loop.statements : std::vector<std::size_t>())
      domains[at] = atLeast(domains[at], loop.iterator, 0);
    if (loop.upper.empty())
      continue;
    const long rows = loop.lower.empty() ? 2 : elementsRead(program, loop.lower, domains, sizes);
    const long limit = std::min(rows * rowLength, firstOutside(program, loop, domains, sizes));
    const auto choose = [&](const std::string& array, Kind kind, long most) {
      BoundValues& chosen = values.try_emplace(array, BoundValues{kind, most}).first->second;
      chosen.limit = std::min(chosen.limit, most);
    };
    // `at < start[i] + count[i]` reads the start too, but so does `at < start[i + 1]`.
    const bool addsCount = std::ranges::includes(loop.upper, loop.lower);
    for (const std::string& array : loop.lower)
      choose(array, loop.upper == loop.lower ? Kind::Offsets : Kind::Starts, limit);
    for (const std::string& array : loop.upper)
      if (!loop.lower.contains(array))
        choose(array, addsCount ? Kind::Counts : Kind::Ends,
               addsCount && !loop.lower.empty() ? limit / rows + 1 : limit);
    // An affine start may lie beyond that, with a count added to it; then a run finds the end.
    for (const std::size_t at : loop.statements)
      if (const isl::set closed = atMost(domains[at], loop.iterator, limit - 1);
          leading(fixedAt(domains[at], sizes), loop.iterator)
              .is_subset(leading(fixedAt(closed, sizes), loop.iterator)))
        domains[at] = closed;
  }
  return domains;
}

} // namespace espalier
