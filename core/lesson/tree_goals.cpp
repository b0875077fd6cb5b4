#include "core/lesson/tree_goals.h"

#include "core/model/isl_tools.h"
#include "core/model/names.h"
#include "core/model/words.h"
#include "core/trace/window.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

namespace espalier::goal {
namespace {

/// A place where a statement runs, and the loops around it.
struct Nest {
  Path leaf;
  std::vector<LoopRef> loops;
};

/// The number of dimensions in which the set grows without limit as the parameters do.
int growingDimensions(const isl::set& instances) {
  const isl::set spans = allPairs(instances, instances).deltas();
  int growing = 0;
  for (int position = 0; position < static_cast<int>(spans.tuple_dim()); ++position)
    growing += greatestOf(spans, position).is_infty() ? 1 : 0;
  return growing;
}

const Statement& statementOf(const TreeQuery& query, std::size_t word) {
  return findStatement(query.state, query.words.at(word));
}

std::vector<Nest> nestsOf(const TreeQuery& query, std::size_t word) {
  std::vector<Nest> found;
  for (const Path& leaf : leavesOf(query.state.tree, statementOf(query, word)))
    found.push_back({leaf, loopsAbove(query.state.tree, leaf)});
  return found;
}

/// Those that do a real share of the work. A few peeled iterations, or a version for small sizes,
/// meet no goal in place of the rest.
std::vector<Nest> mainNestsOf(const TreeQuery& query, std::size_t word) {
  const Statement& statement = statementOf(query, word);
  const Statement* source = query.original.program->findStatement(statement.name);
  const int needed = std::min(growingDimensions((source ? *source : statement).domain),
                              static_cast<int>(statement.domain.tuple_dim()));
  std::vector<Nest> nests = nestsOf(query, word);
  std::erase_if(nests, [&](const Nest& nest) {
    const isl::union_set reaching = instancesAt(query.state.tree, nest.leaf);
    return growingDimensions(reaching.extract_set(statement.domain.space())) < needed;
  });
  return nests;
}

bool isTileLoop(const Loop& loop) {
  return tileSize(loop) > 1;
}

/// The values that the outermost `count` loops take together.
isl::union_set outerValues(const Tree& tree, const Nest& nest, std::size_t count) {
  return valuesAt(tree, nest.leaf, {nest.loops.begin(), nest.loops.begin() + count}).range();
}

/// Looks for a loop that has the mark and `fits`. One with a single iteration has nothing to share.
Finding marked(const TreeQuery& query, bool Loop::* mark,
               const std::function<bool(const Loop&, int depth)>& fits) {
  const Tree& tree = query.state.tree;
  Finding finding;
  std::vector<std::string> loops;
  for (const Nest& nest : mainNestsOf(query, 0))
    for (int outside = 0; outside < std::ssize(nest.loops); ++outside)
      if (const Loop& loop = loopAt(tree, nest.loops[outside]);
          loop.*mark &&
          !splitAt(outerValues(tree, nest, outside + 1).as_set(), outside).is_single_valued()) {
        finding.met = finding.met || fits(loop, outside + 1);
        loops.push_back(fmt::format("{}, at depth {}", loop.name(), outside + 1));
      }
  finding.value = loops.empty() ? "none" : fmt::format("{}", fmt::join(loops, "; "));
  return finding;
}

/// The highest count that `continues` reaches on a way down the loops around the statement.
int longestRun(const TreeQuery& query,
               const std::function<int(int run, const LoopRef& loop)>& continues) {
  int longest = 0;
  for (const Nest& nest : mainNestsOf(query, 0))
    for (int run = 0; const LoopRef& loop : nest.loops)
      longest = std::max(longest, run = continues(run, loop));
  return longest;
}

std::size_t sharedLoops(const Nest& first, const Nest& second) {
  return std::ranges::mismatch(first.loops, second.loops).in1 - first.loops.begin();
}

} // namespace

Finding parallel(const TreeQuery& query) {
  return marked(query, &Loop::parallel, [](const Loop&, int) { return true; });
}

Finding parallelOuter(const TreeQuery& query) {
  return marked(query, &Loop::parallel, [](const Loop&, int depth) { return depth == 1; });
}

Finding parallelAtDepth(const TreeQuery& query) {
  return marked(query, &Loop::parallel,
                [&](const Loop&, int depth) { return depth == query.number(1); });
}

Finding parallelTiles(const TreeQuery& query) {
  return marked(query, &Loop::parallel, [](const Loop& loop, int) { return isTileLoop(loop); });
}

Finding vectorized(const TreeQuery& query) {
  return marked(query, &Loop::vector, [](const Loop&, int) { return true; });
}

/// Strip-mining each loop where it stands makes no tiles, so the tile loops must be adjacent.
Finding tiled(const TreeQuery& query) {
  const int dimensions = longestRun(query, [&](int run, const LoopRef& loop) {
    return isTileLoop(loopAt(query.state.tree, loop)) ? run + 1 : 0;
  });
  return {dimensions >= query.number(1),
          dimensions == 0 ? "not tiled" : counted(dimensions, "dimension")};
}

Finding banded(const TreeQuery& query) {
  const int members = longestRun(query, [](int, const LoopRef& loop) { return loop.member + 1; });
  return {members >= query.number(1), counted(members, "loop")};
}

Finding shallow(const TreeQuery& query) {
  long depth = 0;
  for (const Nest& nest : nestsOf(query, 0))
    depth = std::max(depth, std::ranges::count_if(nest.loops, [&](const LoopRef& loop) {
                       return !isTileLoop(loopAt(query.state.tree, loop));
                     }));
  return {depth <= query.number(1), fmt::format("{} deep", depth)};
}

/// Statements that are shifted clear of each other share a loop in name only.
Finding fused(const TreeQuery& query) {
  const Tree& tree = query.state.tree;
  int most = 0;
  bool inNameOnly = false;
  for (const Nest& first : mainNestsOf(query, 0))
    for (const Nest& second : mainNestsOf(query, 1)) {
      const std::size_t shared = sharedLoops(first, second);
      if (shared > 0 &&
          outerValues(tree, first, shared).is_disjoint(outerValues(tree, second, shared)))
        inNameOnly = true;
      else
        most = std::max(most, static_cast<int>(shared));
    }
  return {most >= (query.words.size() > 2 ? query.number(2) : 1),
          most == 0 && inNameOnly ? "no iteration has both" : counted(most, "shared loop")};
}

Finding apart(const TreeQuery& query) {
  std::size_t most = 0;
  for (const Nest& first : nestsOf(query, 0))
    for (const Nest& second : nestsOf(query, 1))
      most = std::max(most, sharedLoops(first, second));
  return {most == 0, counted(most, "shared loop")};
}

Finding gone(const TreeQuery& query) {
  const Array& array = findArray(query.original, query.words[0]);
  std::vector<std::string> writers;
  for (const Statement& statement : query.state.program->statements)
    if (statement.writes(array.name))
      writers.push_back(statement.name);
  return {writers.empty(), writers.empty()
                               ? "nothing writes it"
                               : fmt::format("written by {}", fmt::join(writers, ", "))};
}

} // namespace espalier::goal
