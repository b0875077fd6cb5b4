// Copies, threads and the scans of a guard take time to start, which a small call does not win
// back.

#include "core/measure/workload.h"
#include "core/search/planner/cost.h"
#include "core/search/planner/passes.h"

#include <fmt/ranges.h>

namespace espalier::planner {
namespace {

/// Whether a call must get memory or threads first.
bool costsToStart(const State& before, const State& after) {
  const auto buffers = [](const State& state) {
    return std::ranges::count_if(state.program->arrays, [](const Array& array) {
      return array.temporary && array.rank() > 0;
    });
  };
  return buffers(after) > buffers(before) || teamsIn(after) > teamsIn(before);
}

class Comparison {
public:
  Comparison(const Survey& before, const Draft& after, bool scans)
      : before_(before), after_(after), scans_(scans) {}

  /// The least power of two, below their likely values, from which on the plan pays while these
  /// parameters are no larger. None if it pays for all.
  std::optional<long> threshold(const std::vector<std::string>& names, long from) const {
    const Sizes& likely = after_.goal().sizes;
    long largest = 0;
    for (const std::string& name : names)
      largest = std::max(largest, likely.at(name));
    std::optional<long> least;
    for (long limit = from; limit < largest; limit *= 2) {
      Sizes sizes = likely;
      for (const std::string& name : names)
        sizes[name] = std::min(sizes[name], limit);
      const std::optional<bool> gains = pays(sizes);
      if (gains.value_or(false))
        break;
      if (gains)
        least = std::min(2 * limit, largest);
    }
    return least;
  }

private:
  /// None if nothing runs at these sizes.
  std::optional<bool> pays(Sizes sizes) const {
    constexpr double tolerated = 1.1;
    for (const Parameter& parameter : before_.state().program->region->parameters)
      if (!parameter.factors.empty())
        sizes[parameter.name] = productAt(parameter, sizes);
    if (fixedAt(before_.state().program->context, sizes).is_empty())
      return std::nullopt;
    const Target& target = after_.goal().target;
    const Survey before = before_.at(sizes);
    const double old = estimate(before, target).cycles;
    if (old == 0)
      return std::nullopt;
    return estimate(after_.survey().at(sizes), target).cycles + (scans_ ? scanCycles(before) : 0) <=
           tolerated * old;
  }

  const Survey& before_;
  const Draft& after_;
  bool scans_;
};

/// The parameters that bound loops, and that the user can name.
std::vector<std::string> lengthsOf(const Program& program) {
  std::vector<std::string> names;
  for (const Parameter& parameter : program.region->parameters) {
    const auto isBound = [&](const Statement& statement) {
      const isl::set& domain = statement.domain;
      const int position =
          isl_set_find_dim_by_name(domain.get(), isl_dim_param, parameter.name.c_str());
      return position >= 0 &&
             isl_set_involves_dims(domain.get(), isl_dim_param, position, 1) == isl_bool_true;
    };
    if (parameter.factors.empty() && std::ranges::any_of(program.statements, isBound))
      names.push_back(parameter.name);
  }
  return names;
}

} // namespace

void guardBySize(Draft& draft, const Survey& before, bool scans) {
  if (!scans && !costsToStart(before.state(), draft.state()))
    return;
  const Comparison comparison(before, draft, scans);
  const std::vector<std::string> lengths = lengthsOf(*before.state().program);
  std::vector<std::string> conditions;
  long settled = 4;
  for (const std::string& name : lengths) {
    if (const std::optional<long> least = comparison.threshold({name}, 1)) {
      conditions.push_back(fmt::format("{} >= {}", name, *least));
      settled = std::max(settled, *least);
    }
  }
  if (const auto least =
          lengths.size() > 1 ? comparison.threshold(lengths, settled) : std::nullopt) {
    std::vector<std::string> any;
    for (const std::string& name : lengths)
      if (draft.goal().sizes.at(name) >= *least)
        any.push_back(fmt::format("{} >= {}", name, *least));
    conditions.push_back(
        fmt::format(fmt::runtime(conditions.empty() || any.size() == 1 ? "{}" : "({})"),
                    fmt::join(any, " or ")));
  }
  const std::string condition = fmt::format("{}", fmt::join(conditions, " and "));
  if (!conditions.empty() && draft.take("assume", condition))
    draft.note(
        fmt::format("The plan pays where {}. Other calls run the original loops.", condition));
}

} // namespace espalier::planner
