// Nests whose innermost loops add up or recur, inside loops whose iterations are independent:
// filters, convolutions, contractions, all-pairs loops, batches of recurrences. A block of those
// outer iterations runs in lockstep, in the lanes of vectors.

#include "core/lower/lanes.h"
#include "core/search/planner/block_cost.h"
#include "core/search/planner/passes.h"

#include <ranges>

namespace espalier::planner {
namespace {

/// A copy must be read this often to pay for itself.
constexpr long leastReuse = 8;
/// A loop whose ends differ among the lanes must be this long, since the ends run lane by lane.
constexpr long leastRagged = 256;

struct Candidate {
  Draft draft; ///< With the variables that the loops need made private.
  Tracked lanes;
  std::optional<Tracked> rows;
  std::set<std::string> packed;
  std::vector<RegisterBlock> blocks;
  long width = 1;
  bool ragged = false; ///< See isOnlyRagged.
  int position = 0;    ///< Inner loops come first, and win a tie.
};

/// Whether the loop updates the same variable or element in all its iterations.
bool addsUp(const Survey& survey, const LoopRef& loop) {
  return std::ranges::any_of(survey.inside(loop), [&](const Placement* one) {
    return std::ranges::any_of(survey.statementOf(*one).accesses, [&](const Access& access) {
      return survey.accumulates(*one, access, loop);
    });
  });
}

/// The main statement's loops: the serial ones at its inner end, and those around them.
struct Chain {
  std::vector<Tracked> outer;
  std::vector<Tracked> serial;
  /// The iterations of short loops inside the serial ones, as over x, y and z. Each has its own
  /// sums.
  long unrolled = 1;
};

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

/// Whether the data choose a row, as in `x[column[at]][v]`, and the loop walks along it.
bool followsChosenRow(const Statement& statement, const Access& access, const Tracked& loop) {
  const Expr* element = access.exact ? nullptr : findReference(*statement.body, access.reference);
  return element &&
         Lanes(build::variable(loop.name, intType()), 0, 1, 2, {}).walksInSequence(*element, false);
}

class Ranker {
public:
  Ranker(const Chain& chain, Candidate& candidate)
      : chain_(chain), candidate_(candidate), draft_(candidate.draft), survey_(draft_.survey()) {}

  void rank(const BlockSide& lanes, const BlockSide& rows) {
    InnerLoop loop{.operations = 0, .lanes = lanes, .rows = rows};
    long widest = 1;
    bool addsFloats = false;
    const LoopRef innermost = draft_.find(chain_.serial.back());
    for (const Placement* one : survey_.inside(innermost)) {
      const Statement& statement = survey_.statementOf(*one);
      const Work work = workOf(statement);
      loop.operations += work.operations;
      loop.calls += work.calls;
      for (const Access& access : statement.accesses) {
        const Type& type = survey_.state().program->array(access.array).type;
        widest = std::max(widest, type.kind == Type::Kind::Record ? 1 : type.bytes());
        const bool sums = survey_.accumulates(*one, access, innermost);
        addsFloats = addsFloats || (access.writes() && type.isFloating());
        if (sums)
          loop.operands.push_back({.inLanes = true, .inRows = true, .stays = true});
        else if (!access.lifetime && !isSum(*one, access, innermost))
          loop.operands.push_back(operandFor(*one, access, innermost));
      }
    }
    loop.operations = std::max(loop.operations, 1.0);
    double length = 1;
    for (const Tracked& serial : chain_.serial)
      length *= static_cast<double>(survey_.length(draft_.find(serial)));
    // Where a statement hands its result to another, the chain has several links.
    const double links = survey_.inside(innermost).size() > 1 ? 2 : 1;
    loop.latency = (addsFloats ? sumLatency * links : 1) * unhiddenWait(length, loop.operations);
    loop.width = std::max(draft_.goal().target.vectorBytes / widest, 1L);
    // gcc is slow to fill more than 32 bytes lane by lane.
    if (mostlyGathers(loop))
      loop.width = std::min({loop.width, 8L, 32 / widestGathered_});
    candidate_.width = loop.width;
    candidate_.blocks = rankBlocks(loop, draft_.goal().target);
    // Around a short chain, a large block only adds code unless its rows share their loads.
    constexpr double shortChain = 32;
    const bool rowsShare = std::ranges::any_of(
        loop.operands, [](const Operand& one) { return one.inLanes && !one.inRows && !one.stays; });
    std::erase_if(candidate_.blocks, [&](const RegisterBlock& block) {
      if (length < shortChain && (block.vectors > 4 || (block.rows > 1 && !rowsShare)))
        return true;
      const bool spills =
          chain_.unrolled > 1 && (block.rows * chain_.unrolled + 1) * block.vectors >=
                                     draft_.goal().target.vectorRegisters;
      return block.rows * block.vectors > 1 && (spills || candidate_.ragged);
    });
    // A copy takes about this long for each element.
    constexpr double copyCycles = 2;
    const double before = cyclesEach(
        {.operands = loop.operands, .operations = loop.operations, .latency = loop.latency}, 1, 1);
    for (RegisterBlock& block : candidate_.blocks)
      block.gain = 1 / (1 / block.gain + copyCycles * copied_ / before);
  }

private:
  bool isSum(const Placement& one, const Access& read, const LoopRef& loop) const {
    return std::ranges::any_of(survey_.statementOf(one).accesses, [&](const Access& write) {
      return write.array == read.array && survey_.accumulates(one, write, loop);
    });
  }

  Operand operandFor(const Placement& one, const Access& access, const LoopRef& innermost) {
    const auto stride = [&](const Tracked& loop) {
      return survey_.stride(one, access, draft_.find(loop));
    };
    Operand operand{.inLanes = stride(candidate_.lanes) > Stride::Zero,
                    .inRows = candidate_.rows && stride(*candidate_.rows) > Stride::Zero,
                    .stays = survey_.stride(one, access, innermost) <= Stride::Zero,
                    .gathered =
                        stride(candidate_.lanes) == Stride::Large &&
                        !followsChosenRow(survey_.statementOf(one), access, candidate_.lanes)};
    // The fields of one struct lie between those of the next.
    const bool isRecord =
        survey_.state().program->array(access.array).type.kind == Type::Kind::Record;
    operand.gathered = operand.gathered || (isRecord && operand.inLanes);
    if (operand.gathered && !isRecord)
      widestGathered_ =
          std::max(widestGathered_, survey_.state().program->array(access.array).type.bytes());
    operand.jumps = operand.inLanes && !operand.gathered &&
                    survey_.stride(one, access, innermost) == Stride::Large &&
                    survey_.bytesOf(survey_.state().program->array(access.array)) >
                        static_cast<double>(draft_.goal().target.secondCache) &&
                    std::ranges::none_of(chain_.outer, [&](const Tracked& loop) {
                      return stride(loop) == Stride::Zero;
                    });
    if (!operand.gathered || operand.stays || access.writes() || !access.exact ||
        access.conditional)
      return operand;
    double reuse = 1;
    for (const auto* side : {&chain_.outer, &chain_.serial})
      for (const Tracked& loop : *side)
        if (stride(loop) == Stride::Zero)
          reuse *= static_cast<double>(survey_.length(draft_.find(loop)));
    if (reuse >= leastReuse && !operand.inRows && !isRecord && !candidate_.ragged) {
      copied_ += candidate_.packed.insert(access.array).second ? 1 / reuse : 0;
      operand.gathered = false;
    }
    return operand;
  }

  const Chain& chain_;
  Candidate& candidate_;
  const Draft& draft_;
  const Survey& survey_;
  long widestGathered_ = 1; ///< In bytes.
  double copied_ = 0;       ///< The elements that are packed, for each iteration.
};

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
      Ranker(chain,
             candidates.emplace_back(Candidate{.draft = own, .lanes = lanes, .ragged = true}))
          .rank({own.survey().length(own.find(lanes))}, {});
    if (!across)
      continue;
    Ranker(chain, candidates.emplace_back(Candidate{own, lanes})).rank(*across, {});
    for (const Tracked& rows : chain.outer | std::views::reverse)
      if (const auto down = rows.id != lanes.id && !own.survey().carries(own.find(rows))
                                ? sideOf(own, rows)
                                : std::nullopt)
        Ranker(chain, candidates.emplace_back(Candidate{own, lanes, rows})).rank(*across, *down);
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
