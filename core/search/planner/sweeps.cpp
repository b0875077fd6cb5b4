// Nests of depth two: a loop around one or more innermost loops.

#include "core/search/planner/passes.h"

namespace espalier::planner {
namespace {

bool isPerfect(const Draft& draft, const Tracked& top) {
  return perfectNest(draft.state().tree, draft.find(top)).size() > 1;
}

/// Moves the outer loop inside the inner ones.
bool moveInside(Draft& draft, const Tracked& top) {
  return isPerfect(draft, top) ? draft.arrange({draft.loopsIn(top).front(), top})
                               : draft.take("sink", top);
}

/// Tries `change` on the nest as it is, and else with its scratch variables expanded.
bool withOwnScratch(Draft& draft, const Tracked& top, const std::function<bool(Draft&)>& change) {
  for (const bool expanded : {false, true}) {
    Draft trial = draft;
    if (expanded)
      expandScratch(trial, top);
    if (change(trial)) {
      draft = trial;
      return true;
    }
  }
  return false;
}

/// Strips of the outer loop, run innermost, in a perfect nest of any shape.
bool interleave(Draft& draft, const Tracked& top, const Tracked& inner, long factor) {
  if (!draft.take("tile", top, factor))
    return false;
  const Tracked strips = draft.madeAround(top).front();
  if (!draft.arrange({inner, top}))
    return false;
  draft.take("split", top);
  draft.take("merge", strips);
  draft.take("isolate", strips);
  return true;
}

/// For a triangle, as in a forward substitution: interleaves the part left of the diagonal blocks.
bool interleaveInterior(Draft& draft, const Tracked& top, const Tracked& inner, long factor) {
  if (!draft.take("tile", top, factor))
    return false;
  const Tracked strips = draft.madeAround(top).front();
  if (!draft.take("detach", inner.statement, inner.name + " < " + strips.name))
    return false;
  const Tracked interior = top.around(draft.madeStatement());
  distributeFully(draft, top);
  if (draft.survey().inside(draft.find(interior)).size() != 1 || !moveInside(draft, interior))
    return false;
  draft.take("isolate", strips);
  return true;
}

/// Runs several iterations of the outer loop side by side, so that their chains of dependent
/// operations overlap, and what they share is loaded and stored once.
bool jam(Draft& draft, const Tracked& top, const std::vector<Tracked>& inner, long factor) {
  const Tracked& first = inner.front();
  const bool ragged = draft.survey().isRagged(draft.find(first), {draft.find(top)});
  const bool lanes = draft.choices().whether("lanes", false, shareOf(draft, top) / 2);
  if (!ragged && withOwnScratch(draft, top, [&](Draft& trial) {
        if (!lanes)
          return trial.take("unroll-jam", top, factor);
        if (!trial.take("tile", top, factor))
          return false;
        trial.take("isolate", top);
        return trial.take("vectorize", top) && moveInside(trial, top);
      }))
    return true;
  if (inner.size() > 1)
    return false;
  if (!isPerfect(draft, top))
    return ragged && withOwnScratch(draft, top, [&](Draft& trial) {
             return interleaveInterior(trial, top, first, factor);
           });
  // A skew by 1 would let each row wait for the one before it.
  for (const long skew : {0, 2, 3}) {
    Draft trial = draft;
    if ((skew == 0 || trial.take("skew", first, top, skew)) &&
        interleave(trial, top, first, factor)) {
      draft = trial;
      return true;
    }
  }
  return false;
}

/// The factors worth trying, the default first; 1 is none.
std::vector<long> jamFactors(const Draft& draft, const Tracked& top,
                             const std::vector<Tracked>& inner) {
  const Survey& survey = draft.survey();
  std::size_t chains = 0;
  bool rewrites = false;
  for (const Tracked& loop : inner) {
    const LoopRef own = draft.find(loop);
    if (isMinor(draft, loop))
      continue;
    if (survey.carries(own))
      chains += survey.inside(own).size();
    const Placement& main = survey.mainOf(own);
    // A scalar that an iteration declares is nothing that jammed iterations would share.
    const auto isOwn = [](const Access& access) {
      return access.lifetime && access.relation.range_tuple_dim() == 0;
    };
    for (const Access& access : survey.statementOf(main).accesses)
      rewrites = rewrites || (access.writes() && !isOwn(access) &&
                              survey.inside(own).size() == survey.inside(draft.find(top)).size() &&
                              survey.stride(main, access, draft.find(top)) == Stride::Zero);
  }
  if (chains == 0)
    return rewrites ? std::vector<long>{4, 8, 2, 1} : std::vector<long>{1, 2, 4};
  // From four chains on, clang gathers their rows into vectors, which is slower than leaving them.
  // A chain of many operations takes more company to hide its wait.
  constexpr int longChain = 6;
  const int flops = survey.statementOf(survey.mainOf(draft.find(top))).flops;
  return chains == 1 && flops >= longChain ? std::vector<long>{8, 12, 6, 4, 16, 1}
                                           : std::vector<long>{3, 4, 8, 2, 6, 1};
}

/// For a transposition, which jumps in either order.
bool tileBothWays(Draft& draft, const Tracked& top, const std::vector<Tracked>& inner) {
  const Survey& survey = draft.survey();
  const Placement& main = survey.mainOf(draft.find(top));
  // Tiles bring no order into elements that the data choose.
  const auto walksColumn = [&](const Access& access) {
    return access.exact && survey.stride(main, access, draft.find(inner.front())) == Stride::Large;
  };
  if (!isPerfect(draft, top) ||
      std::ranges::none_of(survey.statementOf(main).accesses, walksColumn) ||
      survey.carries(draft.find(inner.front())) ||
      !loopsAround(draft.state().tree, draft.find(top)).empty() ||
      survey.bytesIn(draft.find(top)) < static_cast<double>(draft.goal().target.secondCache))
    return false;
  const long size = draft.choices().size("square tile", 32, 8, 256, shareOf(draft, top));
  if (!draft.take("tile", top, size, size))
    return false;
  draft.note(fmt::format("{} walks rows and columns at once, so it is tiled.", top.statement));
  parallelize(draft, draft.madeAround(top).front());
  return true;
}

} // namespace

bool interchangeSweep(Draft& draft, const Tracked& top) {
  std::vector<Tracked> inner = draft.loopsIn(top);
  const double share = shareOf(draft, top);
  const long length = draft.survey().length(draft.find(top));
  const long threads = draft.goal().target.threads;
  const bool threaded = wantsThreads(draft, top);
  const long even = (length + 8 * threads - 1) / (8 * threads) * 8;
  const long strip =
      draft.choices().pick(question("strips", top),
                           threaded ? std::vector<long>{inner.size() > 1 ? 128 : even, 256, 64, 0}
                                    : std::vector<long>{0, 256, 64},
                           share);
  bool interchanged = withOwnScratch(draft, top, [&](Draft& trial) {
    if (strip != 0 && !trial.take("tile", top, strip))
      return false;
    if (strip != 0 && threaded)
      trial.take("parallel", trial.madeAround(top).front());
    return moveInside(trial, top);
  });
  for (const Embedding embedding : {Embedding::InOrder, Embedding::Last}) {
    Draft trial = draft;
    if (!interchanged && !isPerfect(draft, top) && makePerfect(trial, top, 2, embedding) &&
        moveInside(trial, top)) {
      draft = trial;
      inner = {draft.outerOf(top)};
      interchanged = true;
    }
  }
  if (!interchanged)
    return false;
  draft.note(fmt::format("{} walked memory by columns, so {} now runs innermost.", top.statement,
                         top.name));
  for (const Tracked& loop : inner) {
    // `sink` leaves a copy of the loop around each statement.
    if (draft.loopsIn(loop).size() > 1)
      for (const Tracked& copy : draft.loopsIn(loop))
        improveInnermost(draft, copy);
    else
      improveSweep(draft, loop);
  }
  return true;
}

bool walksColumns(const Draft& draft, const Tracked& top) {
  const Survey& survey = draft.survey();
  const LoopRef outer = draft.find(top);
  double inside = 0;
  for (const LoopRef& loop : survey.loopsIn(outer))
    inside += survey.largeStrides(loop) * survey.work(loop);
  // Statements beside the inner loops do not tip the balance.
  constexpr double margin = 1.05;
  return margin * survey.largeStrides(outer) * survey.work(outer) < inside;
}

void improveSweep(Draft& draft, const Tracked& top) {
  const double share = shareOf(draft, top);
  if (walksColumns(draft, top) &&
      draft.choices().whether(question("interchange", top), true, share / 4) &&
      interchangeSweep(draft, top))
    return;
  if (tileBothWays(draft, top, draft.loopsIn(top)))
    return;
  if (isMinor(draft, top))
    return;
  if (wantsThreads(draft, top)) {
    if (const std::vector<Tracked> parts = splitAtPivot(draft, top); parts.size() > 1) {
      for (const Tracked& part : parts)
        improveSweep(draft, part);
      return;
    }
    withOwnScratch(draft, top, [&](Draft& trial) { return parallelize(trial, top); });
  }
  std::vector<Tracked> inner;
  for (const Tracked& loop : draft.loopsIn(top))
    std::ranges::copy(untangle(draft, loop), std::back_inserter(inner));
  const long factor =
      draft.choices().pick(question("jam", top), jamFactors(draft, top, inner), share);
  for (const Tracked& loop : inner)
    vectorize(draft, loop);
  const bool waits = std::ranges::any_of(
      inner, [&](const Tracked& loop) { return draft.survey().carries(draft.find(loop)); });
  if (factor > 1 && draft.survey().length(draft.find(top)) >= factor &&
      jam(draft, top, inner, factor))
    draft.note(fmt::format("{} iterations of {} around {} run side by side, so that {}.", factor,
                           top.name, top.statement,
                           waits ? "none waits for its own last result"
                                 : "what they share is loaded once"));
}

} // namespace espalier::planner
