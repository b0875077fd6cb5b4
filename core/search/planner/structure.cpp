// Splitting loops, and making nests perfect.

#include "core/search/planner/passes.h"
#include "core/search/solve.h"

namespace espalier::planner {
namespace {

/// The value just before the loop's first or just after its last, in terms of the loops around.
std::optional<std::string> valueBeside(const Survey& survey, const LoopRef& loop, bool after) {
  const Placement& main = survey.mainOf(loop);
  const int level = main.levelOf(loop);
  const isl::map values = main.levels[level].value->as_map().apply_domain(main.values(level));
  const isl::pw_aff bound =
      (after ? values.max_multi_pw_aff() : values.min_multi_pw_aff()).at(0).coalesce();
  std::vector<std::string> names;
  for (const LoopRef& outer : loopsAround(survey.state().tree, loop))
    names.push_back(nameOf(survey.state(), outer));
  const std::vector<isl::aff> pieces = piecesOf(bound);
  return pieces.size() == 1 ? expressionText(pieces.front().add_constant(after ? 1 : -1), names)
                            : std::nullopt;
}

/// How far `second` must be shifted to need nothing of `first` too early, within one iteration of
/// `top`, if there is such a loop. None if no number does that.
std::optional<long> lead(const Survey& survey, const std::optional<LoopRef>& top,
                         const LoopRef& first, const LoopRef& second) {
  isl::val most = toVal(0);
  forEachDependence(
      dependencesOf(survey.state().program), survey.order(), top ? top->band : Path(),
      [&](const auto&, const Placement& source, const Placement& sink, const isl::map& pairs) {
        const int from = source.levelOf(first);
        const int to = sink.levelOf(second);
        if (from < 0 || to < 0)
          return;
        const isl::set leads =
            sameIteration(pairs, source, sink, top ? source.levelOf(*top) + 1 : 0)
                .apply_domain(source.levels[from].value->as_map())
                .apply_range(sink.levels[to].value->as_map())
                .reverse()
                .deltas();
        if (!leads.is_empty())
          most = most.max(greatestOf(leads, 0));
      });
  return most.is_int() ? std::optional(toLong(most)) : std::nullopt;
}

/// A child of a sequence.
struct Part {
  std::string statement;
  std::optional<LoopRef> loop;
  int depth = 0;
};

std::vector<Part> partsOf(const Survey& survey, const LoopRef& parent, const Path& sequence) {
  std::vector<Part> parts;
  for (int child = 0; child < std::ssize(survey.state().tree.at(sequence).children()); ++child) {
    const std::vector<const Placement*> placements = survey.order().below(sequence + child);
    if (placements.empty())
      continue;
    Part& part = parts.emplace_back(Part{survey.statementOf(*placements.front()).name});
    if (const auto loops = Survey::loopsFrom(parent, *placements.front()); loops.size() > 1) {
      part.loop = loops[1];
      part.depth = survey.depth(loops[1]);
    }
  }
  return parts;
}

/// Makes two of the parts one: it embeds the shallowest that has a deeper neighbour, else fuses.
/// Loops deeper than `levels` stay imperfect, so a part that has them takes guests first.
bool joinParts(Draft& draft, const LoopRef& top, const std::vector<Part>& parts, int levels,
               Embedding embedding) {
  const auto rank = [&](std::size_t guest, std::size_t host) {
    return std::pair(parts[host].depth < levels, parts[guest].depth);
  };
  std::optional<std::pair<std::size_t, std::size_t>> best; // The guest and its host.
  for (std::size_t guest = 0; guest < parts.size(); ++guest)
    for (const std::size_t host : {guest - 1, guest + 1})
      if (host < parts.size() && parts[host].depth > parts[guest].depth &&
          (!best || rank(guest, host) < rank(best->first, best->second)))
        best = {guest, host};
  if (best) {
    const LoopRef host = *parts[best->second].loop;
    const auto value = valueBeside(draft.survey(), host,
                                   best->first > best->second || embedding == Embedding::Last);
    return value && draft.take("embed", parts[best->first].statement, host, *value);
  }
  return parts.size() >= 2 && shiftAndFuse(draft, top, *parts[0].loop, *parts[1].loop);
}

/// The deepest of the first `levels` - 1 levels of loops that has a loop beside something else.
std::optional<LoopRef> deepestImperfect(const Survey& survey, const LoopRef& loop, int levels) {
  if (levels < 2)
    return std::nullopt;
  const std::vector<LoopRef> inner = survey.loopsIn(loop);
  for (const LoopRef& child : inner)
    if (std::optional<LoopRef> found = deepestImperfect(survey, child, levels - 1))
      return found;
  return !inner.empty() && perfectNest(survey.state().tree, loop).size() == 1 ? std::optional(loop)
                                                                              : std::nullopt;
}

bool carriesOnlyAt(const Survey& survey, const LoopRef& loop, const LoopRef& pivot) {
  bool only = true;
  forEachUncarried(
      dependencesOf(survey.state().program), survey.order(), loop,
      [&](const Placement& source, const Placement& sink, std::size_t level,
          const isl::map& pairs) {
        const auto at = [&](const Placement& one) {
          return one.levels[level].value->eq_set(*one.levels[one.levelOf(pivot)].value);
        };
        const isl::map same = equalMap(*source.levels[level].value, *sink.levels[level].value);
        only = only && pairs.is_subset(same.unite(pairs.intersect_domain(at(source)))
                                           .unite(pairs.intersect_range(at(sink))));
      });
  return only;
}

} // namespace

bool shiftAndFuse(Draft& draft, const std::optional<LoopRef>& top, const LoopRef& first,
                  const LoopRef& second) {
  const std::optional<long> shift = lead(draft.survey(), top, first, second);
  return shift && (*shift == 0 || draft.take("shift", second, std::to_string(*shift))) &&
         draft.take("fuse", first, second);
}

std::vector<Tracked> distributeFully(Draft& draft, const Tracked& loop) {
  const Survey& survey = draft.survey();
  const LoopRef own = draft.find(loop);
  const std::vector<std::vector<const Placement*>> groups = survey.groups(own);
  if (groups.size() < 2)
    return {loop};
  const Path sequence = belowNest(survey.state().tree, own.band);
  bool asTheyStand = groups.size() == survey.state().tree.at(sequence).children().size();
  std::vector<StatementGroup> named;
  std::vector<Tracked> copies;
  for (const std::vector<const Placement*>& group : groups) {
    StatementGroup names;
    for (const Placement* placement : group) {
      names.push_back(survey.statementOf(*placement).name);
      asTheyStand =
          asTheyStand && isPrefix(sequence + static_cast<int>(named.size()), placement->leaf);
    }
    named.push_back(names);
    copies.push_back(draft.track(own, names.front()));
  }
  if (!(asTheyStand ? draft.take("distribute", own) : draft.take("distribute", own, named)))
    return {loop};
  for (Tracked& copy : copies)
    copy = draft.track(draft.find(copy));
  return copies;
}

bool separateSums(Draft& draft, const Tracked& loop) {
  Draft trial = draft;
  expandScratch(trial, loop);
  const Survey& survey = trial.survey();
  const LoopRef own = trial.find(loop);
  const auto addsUp = [&](const Placement* one) { return survey.accumulates(*one, own); };
  std::vector<StatementGroup> parts;
  std::optional<bool> last;
  for (const std::vector<const Placement*>& group : survey.groups(own)) {
    if (const bool sums = std::ranges::any_of(group, addsUp); std::exchange(last, sums) != sums)
      parts.emplace_back();
    for (const Placement* one : group)
      parts.back().push_back(survey.statementOf(*one).name);
  }
  if (parts.size() < 2 || !trial.take("distribute", own, parts) ||
      trial.survey().carries(trial.find(loop)))
    return false;
  draft = trial;
  return true;
}

std::vector<Tracked> splitAtPivot(Draft& draft, const Tracked& loop) {
  const Survey& survey = draft.survey();
  const LoopRef own = draft.find(loop);
  if (survey.inside(own).size() != 1 || !survey.carries(own))
    return {loop};
  for (const LoopRef& outer : loopsAround(survey.state().tree, own)) {
    if (!carriesOnlyAt(survey, own, outer))
      continue;
    const std::string& pivot = nameOf(survey.state(), outer);
    Draft trial = draft;
    // One side may be empty.
    trial.take("detach", loop.statement, loop.name + " > " + pivot);
    trial.take("detach", loop.statement, loop.name + " = " + pivot);
    std::vector<Tracked> parts = distributeFully(trial, loop);
    if (parts.size() == 1)
      continue;
    trial.note(fmt::format(
        "Only the iteration {0} = {1} ties the others of {0} together, so it runs apart.",
        loop.name, pivot));
    draft = trial;
    return parts;
  }
  return {loop};
}

bool makePerfect(Draft& draft, const Tracked& top, int levels, Embedding embedding) {
  Draft trial = draft;
  while (const auto loop = deepestImperfect(trial.survey(), trial.find(top), levels)) {
    const Path sequence = belowNest(trial.state().tree, loop->band);
    if (trial.state().tree.at(sequence).type() != NodeType::Sequence)
      return false;
    const std::vector<Part> parts = partsOf(trial.survey(), *loop, sequence);
    if (std::ranges::none_of(parts, [](const Part& part) { return part.loop.has_value(); }) ||
        !joinParts(trial, trial.find(top), parts, levels, embedding))
      return false;
  }
  draft = trial;
  return true;
}

} // namespace espalier::planner
