// Nests whose innermost loops add up or recur, inside loops whose iterations are independent:
// filters, convolutions, contractions, all-pairs loops, batches of recurrences. A block of those
// outer iterations runs in lockstep, in the lanes of vectors.

#include "core/search/planner/block_candidates.h"
#include "core/search/planner/passes.h"

#include <ranges>

namespace espalier::planner {
namespace {

/// A loop whose ends differ among the lanes must be this long, since the ends run lane by lane.
constexpr long leastRagged = 256;

/// Whether the loop updates the same variable or element in all its iterations.
bool addsUp(const Survey& survey, const LoopRef& loop) {
  return std::ranges::any_of(survey.inside(loop),
                             [&](const Placement* one) { return survey.accumulates(*one, loop); });
}

Chain chainOf(const Draft& draft, const Tracked& top) {
  const Survey& survey = draft.survey();
  const Placement& main = survey.mainOf(draft.find(top));
  Chain chain;
  for (const LoopRef& loop : Survey::loopsFrom(draft.find(top), main) | std::views::reverse) {
    const bool serial = chain.outer.empty() &&
                        (addsUp(survey, loop) || (chain.serial.empty() && survey.carries(loop)));
    if (!serial && chain.serial.empty() && chain.outer.empty() &&
        std::ranges::find(survey.shape(main).loops, loop, &LoopShape::place)->constant) {
      chain.unrolled *= survey.length(loop);
      continue;
    }
    std::vector<Tracked>& side = serial ? chain.serial : chain.outer;
    side.insert(side.begin(), draft.track(loop, survey.statementOf(main).name));
  }
  return chain;
}

bool isUniform(const Draft& draft, const Tracked& loop) {
  return draft.survey().hasLikeIterations(draft.find(loop)) &&
         !hasClamps(draft.survey(), draft.find(loop));
}

/// Whether its iterations differ only in the ends of a long loop inside it, as those of all pairs
/// but `i == j` do. Lanes run most of that loop together.
bool isOnlyRagged(const Draft& draft, const Tracked& loop, const Chain& chain) {
  const LoopRef ragged = draft.find(chain.serial.front());
  return !hasClamps(draft.survey(), draft.find(loop)) &&
         draft.survey().length(ragged) >= leastRagged &&
         draft.survey().hasLikeIterations(draft.find(loop), ragged);
}

/// How many iterations at the loop's ends must run alone, about; none if all iterations differ.
std::optional<long> edgesOf(Draft draft, const Tracked& loop) {
  if (isUniform(draft, loop))
    return 0;
  const long whole = draft.survey().length(draft.find(loop));
  if (!draft.take("split-edges", loop) || !draft.survey().hasLikeIterations(draft.find(loop)))
    return std::nullopt;
  // Where the sizes are only guessed, an edge as wide as a window would seem to be the whole loop.
  return std::min(whole - draft.survey().length(draft.find(loop)), whole / 4);
}

/// Each choice of a loop for the lanes and of one for the rows, the most promising first.
std::vector<Candidate> candidatesFor(const Draft& draft, const Chain& chain) {
  std::vector<Candidate> candidates;
  std::map<LoopId, std::optional<long>> edges;
  const auto sideOf = [&](const Draft& in, const Tracked& loop) -> std::optional<BlockSide> {
    if (!edges.contains(loop.id))
      edges[loop.id] = edgesOf(in, loop);
    return edges[loop.id]
               ? std::optional(BlockSide{in.survey().length(in.find(loop)), *edges[loop.id]})
               : std::nullopt;
  };
  for (const Tracked& lanes : chain.outer | std::views::reverse) {
    Draft own = draft;
    if (!makeIndependent(own, lanes) || branchesByLane(own, lanes))
      continue;
    const auto across = sideOf(own, lanes);
    if (!across && isOnlyRagged(own, lanes, chain))
      findBlocks(candidates.emplace_back(Candidate{.draft = own, .lanes = lanes, .ragged = true}),
                 chain, {own.survey().length(own.find(lanes))}, {});
    if (!across)
      continue;
    findBlocks(candidates.emplace_back(Candidate{own, lanes}), chain, *across, {});
    for (const Tracked& rows : chain.outer | std::views::reverse)
      if (const auto down = rows.id != lanes.id && !own.survey().carries(own.find(rows))
                                ? sideOf(own, rows)
                                : std::nullopt)
        findBlocks(candidates.emplace_back(Candidate{own, lanes, rows}), chain, *across, *down);
  }
  for (int position = 0; Candidate& one : candidates)
    one.position = position++;
  // A copy takes time and memory, so it must gain something.
  std::ranges::sort(candidates, {}, [](const Candidate& one) {
    return std::pair(-one.blocks.front().gain * (one.packed.empty() ? 1 : 0.9), one.position);
  });
  return candidates;
}

/// Whether the loop changes an element of a packed array that the main statement's loop reads.
bool movesPacked(const Draft& draft, const Chain& chain, const Tracked& loop,
                 const std::set<std::string>& arrays) {
  const Survey& survey = draft.survey();
  return std::ranges::any_of(
      survey.inside(draft.find(chain.serial.back())), [&](const Placement* one) {
        return std::ranges::any_of(survey.statementOf(*one).accesses, [&](const Access& access) {
          return arrays.contains(access.array) &&
                 survey.stride(*one, access, draft.find(loop)) > Stride::Zero;
        });
      });
}

/// Copies a strip of the operands whose lanes lie apart, outside the loops that use it again.
/// Returns the outer loops in their new order.
std::optional<std::vector<Tracked>> packStrips(Draft& draft, const Chain& chain,
                                               const Candidate& candidate, long strip) {
  std::vector<Tracked> moving;
  std::vector<Tracked> reusing;
  for (const Tracked& loop : chain.outer)
    if (loop.id != candidate.lanes.id && (!candidate.rows || loop.id != candidate.rows->id))
      (movesPacked(draft, chain, loop, candidate.packed) ? moving : reusing).push_back(loop);
  if (candidate.rows)
    reusing.push_back(*candidate.rows);
  std::vector<Tracked> order = moving;
  order.push_back(candidate.lanes);
  order.insert(order.end(), reusing.begin(), reusing.end());
  if (!draft.arrange(order) || !draft.take("tile", candidate.lanes, strip))
    return std::nullopt;
  moving.push_back(draft.madeAround(candidate.lanes).front());
  reusing.push_back(candidate.lanes);
  if (!draft.arrange(reusing))
    return std::nullopt;
  for (const std::string& array : candidate.packed) {
    std::vector<Tracked> layout;
    std::ranges::copy_if(chain.serial, std::back_inserter(layout), [&](const Tracked& loop) {
      return movesPacked(draft, chain, loop, {array});
    });
    layout.push_back(candidate.lanes);
    if (!pack(draft, array, reusing.front(), layout))
      return std::nullopt;
  }
  moving.insert(moving.end(), reusing.begin(), reusing.end());
  return moving;
}

/// The loops of a statement that move the access, and outside those the outermost that does not.
struct Layout {
  std::optional<Tracked> around;
  std::vector<Tracked> loops;
};

Layout transposedLayout(const Draft& draft, const Placement& one, const Access& access,
                        const LoopRef& top, const LoopRef& lanes) {
  const Survey& survey = draft.survey();
  Layout layout;
  for (const LoopRef& loop : Survey::loopsFrom(top, one)) {
    const Tracked tracked = draft.track(loop, survey.statementOf(one).name);
    const bool moves = survey.stride(one, access, loop) > Stride::Zero;
    if (loop < lanes && moves)
      layout.around.reset();
    else if (loop < lanes && !layout.around)
      layout.around = tracked;
    else if (lanes < loop && moves)
      layout.loops.push_back(tracked);
  }
  layout.loops.push_back(draft.track(lanes, survey.statementOf(one).name));
  return layout;
}

/// Where the outer loops keep their order, as the steps of a recurrence do: copies each operand
/// whose lanes lie apart as a whole, outside the loops that use it again.
bool packWhole(Draft& draft, const Chain& chain, const Candidate& candidate) {
  const Draft before = draft;
  const Survey& survey = before.survey();
  const LoopRef lanes = before.find(candidate.lanes);
  std::set<std::string> packed;
  for (const Placement* one : survey.inside(lanes)) {
    for (const Access& access : survey.statementOf(*one).accesses) {
      if (survey.stride(*one, access, lanes) != Stride::Large || packed.contains(access.array) ||
          survey.state().program->writes(survey.state().program->array(access.array)))
        continue;
      const Layout layout =
          transposedLayout(before, *one, access, before.find(chain.outer.front()), lanes);
      if (layout.around && layout.loops.size() > 1 &&
          pack(draft, access.array, *layout.around, layout.loops))
        packed.insert(access.array);
    }
  }
  return std::ranges::includes(packed, candidate.packed);
}

/// Threads cannot share out a loop that is one block long, so a longer one moves outside it.
void leadWithLongLoop(Draft& draft, std::vector<Tracked>& order, const Tracked& lanes, long strip) {
  const auto isShort = [&](const Tracked& loop) {
    constexpr long blocksOfAThread = 4;
    return draft.survey().length(draft.find(loop)) <
           blocksOfAThread * draft.goal().target.threads * (loop.id == lanes.id ? strip : 1);
  };
  if (order.front().id != lanes.id || !isShort(lanes) || !wantsThreads(draft, lanes))
    return;
  std::vector<Tracked> turned = order;
  const auto next = std::ranges::find_if(turned, [&](const Tracked& loop) {
    return !isShort(loop) && !draft.survey().carries(draft.find(loop));
  });
  if (next == turned.end())
    return;
  std::rotate(turned.begin(), next, next + 1);
  if (draft.arrange(turned))
    order = turned;
}

bool hold(Draft& draft, const Tracked& loop, long count) {
  return (isUniform(draft, loop) || draft.take("split-edges", loop)) &&
         draft.take("hold", loop, count);
}

bool carryOut(Draft& draft, const Chain& chain, const Candidate& candidate) {
  constexpr std::size_t mostTried = 5;
  Draft trial = candidate.draft;
  std::vector<long> codes;
  for (const RegisterBlock& block : candidate.blocks | std::views::take(mostTried))
    codes.push_back(100 * block.rows + block.vectors);
  const long code = draft.choices().pick(question("block", candidate.lanes), codes,
                                         shareOf(trial, candidate.lanes));
  const long rows = code / 100;
  const long strip = code % 100 * candidate.width;

  std::optional<std::vector<Tracked>> order = chain.outer;
  const auto place = [&](const Tracked& loop) {
    return std::ranges::find(*order, loop.id, &Tracked::id);
  };
  if (!candidate.packed.empty()) {
    order = packStrips(trial, chain, candidate, strip);
    if (Draft whole = candidate.draft; !order && rows == 1 && packWhole(whole, chain, candidate)) {
      trial = whole;
      order = chain.outer;
    }
  } else if (rows > 1 && place(*candidate.rows) > place(candidate.lanes)) {
    std::iter_swap(place(*candidate.rows), place(candidate.lanes));
    if (!trial.arrange(*order))
      return false;
  }
  if (!order)
    return false;
  if (candidate.packed.empty())
    leadWithLongLoop(trial, *order, candidate.lanes, strip);
  // Threads take a loop that has enough iterations for all, outside the block's own.
  for (const Tracked& loop : *order) {
    const bool inBlock =
        loop.id == candidate.lanes.id || (rows > 1 && loop.id == candidate.rows->id);
    const bool enough = trial.survey().length(trial.find(loop)) >= trial.goal().target.threads;
    if (((enough || inBlock) && parallelize(trial, loop)) || inBlock)
      break;
  }
  if (!(candidate.ragged ? trial.take("hold", candidate.lanes, strip)
                         : hold(trial, candidate.lanes, strip)) ||
      (rows > 1 && !hold(trial, *candidate.rows, rows)))
    return false;
  trial.note(fmt::format(
      "Each iteration of {} waits for the one before it, so {} iterations of {}{} "
      "run at once.",
      chain.serial.back().name, strip, candidate.lanes.name,
      rows > 1 ? fmt::format(" for each of {} of {}", rows, candidate.rows->name) : ""));
  draft = trial;
  return true;
}

/// A window, as in `for (u = x - 1; u <= x + 1; u++)`, gets to count from its own middle. Its
/// iterations are then the same for each x.
void centreWindows(Draft& draft, const Chain& chain) {
  constexpr double widest = 16;
  for (const Tracked& window : chain.serial) {
    const Survey& survey = draft.survey();
    const LoopRef own = draft.find(window);
    const std::vector<LoopShape>& loops = survey.shape(survey.mainOf(own)).loops;
    const auto shape = std::ranges::find(loops, own, &LoopShape::place);
    const long span = survey.length(own);
    if (shape == loops.end() || shape->trips > widest || static_cast<double>(span) <= 2 * widest)
      continue;
    for (const Tracked& outer : chain.outer | std::views::reverse) {
      const long factor = std::lround(static_cast<double>(span) /
                                      static_cast<double>(survey.length(draft.find(outer))));
      if (Draft trial = draft;
          factor > 0 && factor <= 4 && trial.take("skew", window, outer, -factor) &&
          static_cast<double>(trial.survey().length(trial.find(window))) <= widest) {
        draft = trial;
        break;
      }
    }
  }
}

} // namespace

int serialDepth(const Draft& draft, const Tracked& top) {
  return static_cast<int>(chainOf(draft, top).serial.size());
}

bool blockInRegisters(Draft& draft, const Tracked& top) {
  constexpr double leastGain = 2;
  const Chain chain = chainOf(draft, top);
  if (chain.serial.empty() || chain.outer.empty() || isMinor(draft, top) || !suitsLanes(draft, top))
    return false;
  Draft centred = draft;
  centreWindows(centred, chain);
  for (const Candidate& candidate : candidatesFor(centred, chain)) {
    if (candidate.blocks.front().gain < leastGain || candidate.width < 2)
      return false;
    if (Draft trial = draft; carryOut(trial, chain, candidate)) {
      draft = trial;
      return true;
    }
  }
  return false;
}

} // namespace espalier::planner
