#pragma once

// The parts of the planner. Each works on the nest from one loop inward, and leaves the loops
// around it as they are. One that returns false has not changed the draft.

#include "core/search/planner/draft.h"
#include "core/steps/edit.h"

namespace espalier::planner {

// ranking.cpp
/// A way to improve some loops. It returns false where it does not apply.
struct Rule {
  const char* name;
  std::function<bool(Draft&)> propose;
};
/// Takes the proposal that the cost model ranks first, unless that is to leave the loops alone.
bool takeBest(Draft& draft, const std::string& what, std::span<const Tracked> loops,
              const std::vector<Rule>& rules);

// size_guard.cpp
/// Leaves the sizes at which the plan would be slower to the loops of `before`. If the guard
/// `scans` memory, that time counts too.
void guardBySize(Draft& draft, const Survey& before, bool scans);

// nests.cpp
void improve(Draft& draft, const Tracked& top);
/// Fuses sibling loops that sweep the same matrix, and improves each.
void improveAll(Draft& draft, std::vector<Tracked> siblings);
/// Puts a perfect nest in the order that walks memory best, and returns its loops as they end up.
std::vector<Tracked> improveOrder(Draft& draft, const Tracked& top);

// products.cpp
/// Gives the matrix products in a nest cache tiles, packed operands and register tiles.
bool blockProducts(Draft& draft, const Tracked& top);

// register_blocks.cpp
/// How many of the innermost loops around the nest's main statement add up or recur.
int serialDepth(const Draft& draft, const Tracked& top);
/// Runs a block of the independent iterations around those loops in lockstep, in vectors.
bool blockInRegisters(Draft& draft, const Tracked& top);

// lane_checks.cpp
/// Whether the nest's statements can be written in vectors: none jumps, and those that run most
/// often call no function of the user's.
bool suitsLanes(const Draft& draft, const Tracked& top);
/// Whether vectors along a loop of such a nest would often take their lanes one by one.
bool branchesByLane(const Draft& draft, const Tracked& lanes);

// elements.cpp
/// Gives each iteration its own scratch variables, if only those tie the iterations together.
bool makeIndependent(Draft& draft, const Tracked& loop);
/// Runs the loop in vectors if all the loops in it are short.
bool vectorizeElements(Draft& draft, const Tracked& top);

// pipelines.cpp
/// Keeps the images that the first siblings hand on out of memory: inlined, in windows or in tiles.
/// Returns how many of the siblings it has dealt with.
std::size_t fusePipeline(Draft& draft, std::span<const Tracked> siblings);

// time_tiles.cpp
/// Tiles a loop that sweeps the same arrays again and again together with the sweeps.
bool tileTime(Draft& draft, const Tracked& top);

// cache_tiles.cpp
/// Tiles a deep perfect nest that comes back to its data, and returns the outer tile loop.
std::optional<Tracked> tileForReuse(Draft& draft, const std::vector<Tracked>& nest);
/// For an imperfect nest of depth three that walks the same columns in each outer iteration.
bool keepColumns(Draft& draft, const Tracked& top);

// sweeps.cpp
/// Lets the outer loop of a nest of depth two run innermost: whole, or in strips.
bool interchangeSweep(Draft& draft, const Tracked& top);
/// Whether a nest of depth two would walk memory better with its outer loop inside.
bool walksColumns(const Draft& draft, const Tracked& top);
/// For a nest of depth two.
void improveSweep(Draft& draft, const Tracked& top);

// inner_loops.cpp
/// Whether some subscript follows one rule in most of the loop, and another at its ends.
bool hasClamps(const Survey& survey, const LoopRef& loop);
/// Separates what can run in vectors from what cannot, and returns the loops that result.
std::vector<Tracked> untangle(Draft& draft, const Tracked& loop);
void vectorize(Draft& draft, const Tracked& loop);
void improveInnermost(Draft& draft, const Tracked& loop);

// structure.cpp
/// Fuses two siblings, and first lets the second lag as far as it must within one iteration of
/// `top`. The draft may be left with the shift alone.
bool shiftAndFuse(Draft& draft, const std::optional<LoopRef>& top, const LoopRef& first,
                  const LoopRef& second);
/// Gives each group of statements that can have one a copy of the loop, and returns the copies.
std::vector<Tracked> distributeFully(Draft& draft, const Tracked& loop);
/// Gives the statements that add up along the loop copies of it, apart from those that do not.
/// False unless that frees the copy around the loop's main statement.
bool separateSums(Draft& draft, const Tracked& loop);
/// For a loop that carries dependences only to and from the iteration in which it equals a loop
/// around it: makes that iteration, those before and those after a loop each.
std::vector<Tracked> splitAtPivot(Draft& draft, const Tracked& loop);
/// Where a statement goes that stands before a loop.
enum class Embedding { InOrder, Last };
/// Embeds, shifts and fuses until `levels` loops from `top` on are perfectly nested.
bool makePerfect(Draft& draft, const Tracked& top, int levels,
                 Embedding embedding = Embedding::InOrder);

// wrap_arounds.cpp
/// Splits off the edges of the loops along which subscripts wrap around, and improves the interior.
bool unwrap(Draft& draft, const Tracked& top);

// scratch.cpp
/// Gives the iterations their own copies of variables that they only share by name. Returns the
/// arrays that got dimensions for it.
std::vector<std::string> expandScratch(Draft& draft, const Tracked& top);
/// Takes the step `pack`, and writes the copy in vectors.
bool pack(Draft& draft, const std::string& array, const Tracked& loop,
          const std::vector<Tracked>& layout);

// threads.cpp
/// How many loops run on threads.
long teamsIn(const State& state);
/// Whether threads are wanted here: none run yet, and one run of the loop is long enough.
bool wantsThreads(Draft& draft, const Tracked& loop);
/// Marks the loop parallel, if threads are wanted and it is legal.
bool parallelize(Draft& draft, const Tracked& loop);

/// A question about one loop, the same in every plan.
inline std::string question(const std::string& what, const Tracked& loop) {
  return fmt::format("{} {}:{}", what, loop.statement, loop.name);
}

inline double shareOf(const Draft& draft, const Tracked& loop) {
  return draft.survey().share(draft.find(loop));
}

/// Whether the loop does too little of the work for marks and unrolling to be worth their lines.
inline bool isMinor(const Draft& draft, const Tracked& loop) {
  constexpr double least = 0.004; // A gain on so small a share is lost in the noise of a timing.
  return shareOf(draft, loop) < least;
}

} // namespace espalier::planner
