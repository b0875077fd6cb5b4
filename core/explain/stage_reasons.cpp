#include "core/explain/stage_reasons.h"

#include "core/explain/explanation.h"
#include "core/explain/working_set.h"
#include "core/measure/measurement.h"
#include "core/search/planner/survey.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <cmath>

namespace espalier {
namespace {

using planner::StatementShape;
using planner::Survey;

/// In both texts, {0} is the step's first argument, {1} its second, and {2} the threads.
struct StepPurpose {
  std::string_view verb;
  const char* title;
  const char* reason;
};

constexpr StepPurpose stepPurposes[] = {
    {"tile", "Cache tiles", "What a tile uses again is still in the cache."},
    {"diamond", "Diamond tiles", "A tile runs several steps while its data are in the cache."},
    {"interchange", "Loop order", "Another loop runs innermost."},
    {"permute", "Loop order", "Another loop runs innermost."},
    {"sink", "Loop order", "{0} runs innermost."},
    {"distribute", "Separate loops",
     "Each statement runs through a range by itself, in the order and vectors that suit it."},
    {"privatize", "Private copies", "Iterations no longer depend on each other through {0}."},
    {"expand", "Private copies", "Iterations no longer depend on each other through {0}."},
    {"fuse", "Fusion", "What one loop leaves in the cache, the other uses at once."},
    {"inline", "Inlining", "The elements of {0} are computed where they are read, and not stored."},
    {"compute-at", "Local computing",
     "Each iteration of {1} computes just the part of {0} that it needs."},
    {"fold", "Sliding windows",
     "Only the rows of {0} that are in use are kept, so they stay in the cache."},
    {"contract", "Smaller buffers", "{0} holds only what one iteration uses."},
    {"pack", "Packing", "The part of {0} in use is copied into the order in which it is read."},
    {"vectorize", "Vectors", "One instruction does several iterations of {0}."},
    {"hold", "Register block",
     "{1} iterations of {0} run at once, so none waits for its own last result."},
    {"unroll-jam", "Unroll and jam",
     "{1} iterations of {0} run side by side, and share what they load."},
    {"parallel", "Threads", "The iterations of {0} are shared among {2}."},
    {"wavefront", "Wavefronts", "Those on one diagonal are independent, and are shared among {2}."},
    {"collapse", "Collapsed loops", "The threads get more iterations to share."},
    {"split-edges", "Edges apart", "The interior of {0} needs no tests."},
    {"cut", "Ranges apart", "Each range of {0} can then be treated by itself."},
    {"isolate", "Full tiles apart", "Their loops get constant bounds."},
    {"hoist-loads", "Hoisting", "What stays the same throughout {0} is read once."},
    {"hoist-invariants", "Hoisting", "What stays the same throughout {0} is computed once."},
    {"reassociate", "Reordered sum", "The sum may then be taken in lanes or on threads."},
    {"assume", "Guard", "The new loops run only where {0}; other calls run the original."},
    {"set-tree", "New schedule", "The whole tree is replaced."},
};

/// " for S1", " for 7 statements", or nothing if it is for all.
std::string subjectOf(const StageSteps& steps) {
  constexpr std::size_t mostNames = 3;
  std::vector<std::string> names;
  for (const Statement& statement : steps.after->program->statements)
    if (steps.statements.contains(statement.name) && (steps.onlyCopies || !statement.generated))
      names.push_back(statement.name);
  std::ranges::sort(names, {},
                    [](const std::string& name) { return std::pair(name.size(), name); });
  const auto own =
      std::ranges::count(steps.after->program->statements, false, &Statement::generated);
  if (names.empty() || (own > 1 && std::ssize(names) == own))
    return {};
  return names.size() > mostNames ? fmt::format(" for {} statements", names.size())
                                  : fmt::format(" for {}", fmt::join(names, ", "));
}

/// The arguments at that position of all its steps with the main verb: "gx, gy".
std::string argumentsAt(const StageSteps& steps, std::size_t position) {
  std::vector<std::string> texts;
  for (const StepCall& call : steps.calls)
    if (call.verb() == steps.main().verb() && position < call.arguments.size() &&
        std::ranges::count(texts, toString(call.arguments[position])) == 0)
      texts.push_back(toString(call.arguments[position]));
  return fmt::format("{}", fmt::join(texts, ", "));
}

/// Of the statement among `names` that runs most often, or null.
const StatementShape* busiestOf(const Survey& survey, const std::set<std::string>& names) {
  const StatementShape* busiest = nullptr;
  for (const Placement* placement : survey.order().below({}))
    if (const Statement& statement = survey.statementOf(*placement);
        names.contains(statement.name) && !statement.generated)
      if (const StatementShape& shape = survey.shape(*placement);
          !shape.loops.empty() && (!busiest || shape.instances > busiest->instances))
        busiest = &shape;
  return busiest;
}

/// `inner` is the first loop within a tile.
void explainRegisterTile(PlanStage& stage, const StageSteps& steps, const StatementShape& shape,
                         std::size_t inner) {
  constexpr double mostElements = 1024;
  for (const planner::AccessShape& access : shape.accesses) {
    if (!access.access->writes() || access.subscripts.empty() || inner + 1 >= shape.loops.size() ||
        access.stride(shape.loops[inner]) != planner::Stride::Zero)
      continue;
    std::vector<long> sides;
    double elements = 1;
    for (std::size_t at = inner + 1; at < shape.loops.size(); ++at) {
      sides.push_back(std::lround(shape.loops[at].trips));
      elements *= shape.loops[at].trips;
    }
    if (elements > mostElements)
      continue;
    stage.title = "Register tiles" + subjectOf(steps);
    stage.reason = fmt::format(
        "{} elements of {} stay in registers throughout {}, so each load serves many operations.",
        fmt::join(sides, " × "), steps.after->program->array(access.access->array).label,
        shape.loops[inner].loop->name());
  }
}

void explainTiles(PlanStage& stage, const StageSteps& steps, const StatementShape& shape,
                  const StageContext& context) {
  const MemoryLevels& levels = context.levels;
  std::size_t inner = shape.loops.size();
  while (inner > 0 && shape.loops[inner - 1].loop->tileSize == 0)
    --inner;
  if (inner == 0 || inner == shape.loops.size())
    return;
  double bestRatio = 1;
  for (const planner::AccessShape& access : shape.accesses) {
    const double whole = planner::lineBytes * access.reach(shape.loops.front().extents).lines();
    const double part = planner::lineBytes * access.reach(shape.loops[inner].extents).lines();
    if (whole / part <= bestRatio || levelHolding(levels, part) >= levelHolding(levels, whole))
      continue;
    bestRatio = whole / part;
    stage.title = "Cache tiles" + subjectOf(steps);
    stage.reason =
        fmt::format("A tile uses {} of {}, and not {}, so it finds that again in {}.",
                    formatBytes(part), steps.after->program->array(access.access->array).label,
                    formatBytes(whole), levels[levelHolding(levels, part)].name);
    if (context.sizesAssumed)
      stage.reason += fmt::format(" That is at {}.", toString(context.sizes));
  }
  if (steps.calls.back().verb() == "isolate")
    explainRegisterTile(stage, steps, shape, inner);
}

/// Those that skip most of each cache line in the innermost loop.
std::set<std::string> jumpersIn(const Program& program, const StatementShape& shape) {
  std::set<std::string> texts;
  for (const planner::AccessShape& access : shape.accesses)
    if (const AccessPattern pattern =
            patternOf(program, *shape.statement, access, shape.loops.back());
        pattern.kind == AccessPattern::Kind::Strided)
      texts.insert(pattern.text);
  return texts;
}

/// "A[i][j] and B[i][j]", or "A[i][j] and 4 other accesses".
std::string namedBriefly(const std::set<std::string>& accesses) {
  return accesses.size() > 2
             ? fmt::format("{} and {} other accesses", *accesses.begin(), accesses.size() - 1)
             : fmt::format("{}", fmt::join(accesses, " and "));
}

void explainOrder(PlanStage& stage, const StageSteps& steps, const StatementShape& after,
                  const Sizes& sizes) {
  const Survey earlier(*steps.before, sizes);
  const StatementShape* before = busiestOf(earlier, {after.statement->name});
  const std::string& innermost = after.loops.back().loop->name();
  if (!before)
    return;
  std::set<std::string> cured = jumpersIn(*steps.before->program, *before);
  for (const std::string& text : jumpersIn(*steps.after->program, after))
    cured.erase(text);
  std::vector<std::string> order;
  for (const planner::LoopShape& loop : after.loops)
    order.push_back(loop.loop->name());
  if (!cured.empty())
    stage.reason = fmt::format("{} runs innermost, so {} no longer jump{} from row to row.",
                               innermost, namedBriefly(cured), cured.size() == 1 ? "s" : "");
  else if (earlier.carries(before->loops.back().place) &&
           !Survey(*steps.after, sizes).carries(after.loops.back().place))
    stage.reason =
        fmt::format("{} runs innermost, and its iterations do not wait for each other.", innermost);
  else if (steps.main().verb() != "tile")
    stage.reason = fmt::format("The loops now run in the order {}.", fmt::join(order, ", "));
}

} // namespace

PlanStage plainStage(const StageSteps& steps, const StageContext& context) {
  const StepCall& main = steps.main();
  PlanStage stage{static_cast<int>(steps.calls.size())};
  const auto* purpose = std::ranges::find(stepPurposes, main.verb(), &StepPurpose::verb);
  if (purpose == std::end(stepPurposes)) {
    stage.title = main.verb() + subjectOf(steps);
    stage.reason = main.signature->help;
    return stage;
  }
  stage.title = purpose->title + subjectOf(steps);
  stage.reason =
      fmt::format(fmt::runtime(purpose->reason), argumentsAt(steps, 0), argumentsAt(steps, 1),
                  context.threads > 1 ? fmt::format("{} threads", context.threads) : "the threads");
  return stage;
}

void addNumbers(PlanStage& stage, const StageSteps& steps, const StageContext& context) {
  const std::string& verb = steps.main().verb();
  if (verb != "tile" && verb != "interchange" && verb != "permute" && verb != "sink")
    return;
  const Survey survey(*steps.after, context.sizes);
  const StatementShape* shape = busiestOf(survey, steps.statements);
  if (!shape)
    return;
  const std::string plain = stage.reason;
  if (std::ranges::count(steps.calls, "tile", &StepCall::verb) > 0)
    explainTiles(stage, steps, *shape, context);
  // Where tiles change nothing for the caches, the order that prepared them may.
  if (stage.reason == plain && (verb != "tile" || steps.mainAt > 0))
    explainOrder(stage, steps, *shape, context.sizes);
}

} // namespace espalier
