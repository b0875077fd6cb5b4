#include "core/search/solve.h"

#include "core/legality/properties.h"
#include "core/model/isl_tools.h"
#include "core/model/names.h"

#include <fmt/format.h>

#include <map>

namespace espalier {
namespace {

constexpr long largestFactor = 1024;

/// { [d] -> [d with `factor` times coordinate `outer` added to `inner`] }
isl::multi_aff skewing(const isl::space& space, int inner, int outer, long factor) {
  const isl::multi_aff identity = space.identity_multi_aff_on_domain();
  return identity.set_at(inner, identity.at(inner).add(identity.at(outer).scale(factor)));
}

/// The least factor for which inner + factor * outer is nowhere negative, where outer is positive.
std::optional<long> leastFactor(const isl::set& distances, int inner, int outer) {
  const isl::pw_aff along = dimension(distances.space(), inner);
  const isl::pw_aff across = dimension(distances.space(), outer);
  const auto suffices = [&](long factor) {
    return distances.is_disjoint(
        along.add(across.scale(factor)).neg().gt_set(distances.space().zero_aff_on_domain()));
  };
  if (!suffices(largestFactor))
    return std::nullopt;
  long low = 0;
  long high = largestFactor;
  while (low < high) {
    const long middle = (low + high) / 2;
    if (suffices(middle))
      high = middle;
    else
      low = middle + 1;
  }
  return low;
}

/// Those of the dependences that no loop around the nest carries, if there are any.
std::optional<isl::set> distancesIn(const State& state, const std::vector<LoopRef>& nest) {
  const Order order(*state.program, state.tree);
  std::optional<isl::set> all;
  forEachUncarried(
      dependencesOf(state.program), order, nest.front(),
      [&](const Placement& source, const Placement& sink, std::size_t level,
          const isl::map& pairs) {
        const isl::set own =
            distances(pairs, source, sink, level, level + nest.size()).project_out_all_params();
        all = (all ? all->unite(own) : own).coalesce();
      });
  return all;
}

StepCall skewCall(const State& state, const LoopRef& loop, const LoopRef& outer, long factor) {
  return makeCall("skew", {loopTarget(state, loop), loopTarget(state, outer), factor});
}

/// The least affine function of the parameters that is found to bound a set of numbers from above.
std::optional<std::string> upperBound(const isl::set& values) {
  if (isl_set_dim_has_upper_bound(values.get(), isl_dim_set, 0) != isl_bool_true)
    return std::nullopt;
  const isl::pw_aff exact = values.max_multi_pw_aff().at(0).coalesce();
  for (const isl::aff& piece : piecesOf(exact))
    if (exact.gt_set(piece).is_empty())
      if (auto text = expressionText(piece))
        return text;
  const isl::val most = greatestOf(values, 0);
  return most.is_int() ? std::optional(std::to_string(toLong(most))) : std::nullopt;
}

} // namespace

std::optional<std::string> expressionText(const isl::aff& function,
                                          const std::vector<std::string>& dimensions) {
  if (function.involves_locals() ||
      !isl::manage(isl_aff_get_denominator_val(function.get())).is_one())
    return std::nullopt;
  std::string gains;
  std::string losses;
  const auto addTerms = [&](isl_dim_type type, const std::vector<std::string>& names) {
    for (int position = 0; const std::string& name : names) {
      const long factor =
          toLong(isl::manage(isl_aff_get_coefficient_val(function.get(), type, position++)));
      if (factor != 0)
        (factor > 0 ? gains : losses) +=
            fmt::format("{}{}{}", factor > 0 ? '+' : '-',
                        std::abs(factor) == 1 ? "" : fmt::format("{}*", std::abs(factor)), name);
    }
  };
  addTerms(isl_dim_in, dimensions);
  addTerms(isl_dim_param, parametersOf(isl::pw_aff(function).space()));
  const long constant = toLong(function.constant_val());
  const std::string text =
      gains + losses +
      (constant != 0 || (gains + losses).empty() ? fmt::format("{:+}", constant) : "");
  return text.substr(text.starts_with('+') ? 1 : 0);
}

std::optional<StepCalls> skewsToPermute(const State& state, const std::vector<LoopRef>& nest) {
  std::optional<isl::set> all = distancesIn(state, nest);
  StepCalls steps;
  for (int inner = 1; all && inner < std::ssize(nest); ++inner) {
    // From the inside out, as a skew by an outer loop spares what the loops within it carry.
    for (int outer = inner - 1; outer >= 0; --outer) {
      isl_set* carried = isl_set_lower_bound_si(all->copy(), isl_dim_set, outer, 1);
      for (int above = 0; above < outer; ++above)
        carried = isl_set_fix_si(carried, isl_dim_set, above, 0);
      const std::optional<long> factor = leastFactor(isl::manage(carried), inner, outer);
      if (!factor)
        return std::nullopt;
      if (*factor == 0)
        continue;
      all = all->apply(skewing(all->space(), inner, outer, *factor).as_map());
      steps.push_back(skewCall(state, nest[inner], nest[outer], *factor));
    }
  }
  return steps;
}

std::optional<DiamondFit> fitDiamonds(const State& state, const std::vector<LoopRef>& pair) {
  const std::optional<isl::set> all = distancesIn(state, pair);
  if (!all)
    return std::nullopt;
  // The distances lie between the lines i = -left * t and i = right * t.
  const isl::multi_aff identity = all->space().identity_multi_aff_on_domain();
  const std::optional<long> left = leastFactor(*all, 1, 0);
  const std::optional<long> right =
      leastFactor(all->apply(identity.set_at(1, identity.at(1).neg()).as_map()), 1, 0);
  if (!left || !right)
    return std::nullopt;
  const long factor = (*left - *right) / 2;
  DiamondFit fit{.slope = std::max({*left - factor, *right + factor, 1L})};
  if (factor != 0)
    fit.skew = {skewCall(state, pair[1], pair[0], factor)};
  return fit;
}

std::optional<StepCalls> shiftToFuse(const State& state, const LoopRef& first,
                                     const LoopRef& second) {
  const Order order(*state.program, state.tree);
  std::optional<isl::set> lead; // The source's value minus the sink's.
  forEachDependence(
      dependencesOf(state.program), order, {},
      [&](const auto&, const Placement& source, const Placement& sink, const isl::map& pairs) {
        const int from = source.levelOf(first);
        const int to = sink.levelOf(second);
        if (from < 0 || to < 0)
          return;
        const isl::map open = sameIteration(pairs, source, sink, sharedLevels(source, sink));
        const isl::set own = open.apply_domain(source.levels[from].value->as_map())
                                 .apply_range(sink.levels[to].value->as_map())
                                 .reverse()
                                 .deltas();
        lead = (lead ? lead->unite(own) : own).coalesce();
      });
  if (!lead || lead->is_empty())
    return StepCalls{};
  const std::optional<std::string> offset = upperBound(*lead);
  if (!offset)
    return std::nullopt;
  return *offset == "0" ? StepCalls{}
                        : StepCalls{makeCall("shift", {loopTarget(state, second), *offset})};
}

std::optional<StepCalls> shiftsToAlign(const State& state, const LoopRef& loop) {
  struct Link {
    int source, sink;
    long distance;
  };
  const Order order(*state.program, state.tree);
  std::vector<Link> links;
  bool uniform = true;
  forEachUncarried(dependencesOf(state.program), order, loop,
                   [&](const Placement& source, const Placement& sink, std::size_t level,
                       const isl::map& pairs) {
                     const isl::set own = distances(pairs, source, sink, level, level + 1);
                     uniform = uniform && leastOf(own, 0).eq(greatestOf(own, 0));
                     if (uniform)
                       links.push_back({source.statement, sink.statement, toLong(leastOf(own, 0))});
                   });
  // Spreads offsets along the dependences; one that disagrees cannot be met.
  std::map<int, long> offsets;
  while (uniform && !links.empty()) {
    const auto linked = std::ranges::find_if(links, [&](const Link& link) {
      return offsets.contains(link.source) || offsets.contains(link.sink);
    });
    const auto next = linked == links.end() ? links.begin() : linked;
    const auto [source, sink, distance] = *next;
    links.erase(next);
    offsets.try_emplace(source, offsets.contains(sink) ? offsets[sink] + distance : 0);
    uniform = offsets.try_emplace(sink, offsets[source] - distance).first->second ==
              offsets[source] - distance;
  }
  if (!uniform)
    return std::nullopt;
  StepCalls steps;
  for (const auto& [statement, offset] : offsets)
    if (offset != 0)
      steps.push_back(makeCall("shift", {loopTarget(state, loop), std::to_string(offset),
                                         state.program->statements[statement].name}));
  return steps;
}

} // namespace espalier
