// Deep nests that are neither products nor stencils, and come back to data that no cache holds.

#include "core/legality/reduction.h"
#include "core/search/planner/passes.h"

namespace espalier::planner {
namespace {

/// An access of a nest's main statement, to a large array, that ignores the nest's first loop and
/// follows its second along a row.
const Access* revisited(const Draft& draft, const Tracked& top) {
  const Survey& survey = draft.survey();
  const Placement& main = survey.mainOf(draft.find(top));
  const std::vector<LoopRef> loops = Survey::loopsFrom(draft.find(top), main);
  const std::vector<Access>& accesses = survey.statementOf(main).accesses;
  const auto found = std::ranges::find_if(accesses, [&](const Access& access) {
    return survey.stride(main, access, loops[0]) == Stride::Zero &&
           survey.stride(main, access, loops[1]) == Stride::Unit &&
           survey.stride(main, access, loops[2]) == Stride::Large &&
           survey.bytesOf(draft.state().program->array(access.array)) >
               static_cast<double>(draft.goal().target.secondCache);
  });
  return loops.size() == 3 && found != accesses.end() ? &*found : nullptr;
}

/// The loops of the main statement.
std::vector<Tracked> mainLoops(const Draft& draft, const Tracked& top) {
  const LoopRef loop = draft.find(top);
  return draft.track(Survey::loopsFrom(loop, draft.survey().mainOf(loop)));
}

/// Runs the whole outer loop on one strip of columns after another.
bool inStrips(Draft& draft, const Tracked& top, const Array& array) {
  const double share = shareOf(draft, top);
  expandScratch(draft, top);
  if (!makePerfect(draft, top, 2))
    return false;
  const std::vector<Tracked> loops = mainLoops(draft, top);
  const Tracked& across = loops[1];
  const long width = draft.choices().size("strip", 32, 8, 256, share);
  const bool threaded = wantsThreads(draft, top);
  if (threaded ? !draft.take("tile", top, width, width) ||
                     !draft.take("wavefront", draft.madeAround(top).front())
               : !draft.arrange({across, top}) || !draft.take("tile", across, width) ||
                     !draft.arrange({top, across}))
    return false;
  const Tracked main = across.around(loops[2].statement);
  StatementGroup others;
  StatementGroup sweeps;
  for (const Placement* placement : draft.survey().inside(draft.find(across)))
    (draft.survey().runsOnceIn(*placement, draft.find(across)) ? others : sweeps)
        .push_back(draft.survey().statementOf(*placement).name);
  if (!others.empty() && !sweeps.empty())
    draft.take("distribute", across, others, sweeps);
  if (!blockInRegisters(draft, main) && !interchangeSweep(draft, main))
    return false;
  if (draft.choices().whether("pack strip", true, share / 2))
    draft.take("pack", array.name, top);
  draft.note(fmt::format("{} is worked through in strips of {} columns, which stay in the cache.",
                         array.label, width));
  return true;
}

/// Copies each column into a buffer, for a tile of the loop that reads it again and again.
bool withPackedColumns(Draft& draft, const Tracked& top, const Array& array) {
  const std::vector<Tracked> loops = mainLoops(draft, top);
  const double share = shareOf(draft, top);
  const bool threaded = wantsThreads(draft, top);
  if (!draft.take("tile", top, draft.choices().size("column reuse", 64, 8, 512, share),
                  draft.choices().size("columns", 32, 8, 512, share / 2)))
    return false;
  const Tracked tiles = draft.madeAround(top).front();
  if (!draft.arrange({loops[1], top}))
    return false;
  // The part of the column that the tile itself writes is read where it is.
  for (const char* beyond : {"", "{} < {}", "{} >= -{}"}) {
    Draft trial = draft;
    Tracked inner = loops[2];
    if (*beyond != 0) {
      if (!trial.take("detach", inner.statement,
                      fmt::format(fmt::runtime(beyond), inner.name, tiles.name)))
        continue;
      inner.statement = trial.madeStatement();
      distributeFully(trial, inner);
    }
    if (!trial.take("pack", array.name, top, inner))
      continue;
    // With two vectors, one need not wait for its own last result.
    if (reorderableReduction(findStatement(trial.state(), inner.statement)))
      trial.take("hold", inner,
                 2 * draft.goal().target.vectorBytes / std::max(array.type.bytes(), 1L));
    if (threaded)
      trial.take("wavefront", tiles);
    trial.note(
        fmt::format("{} reads {} by columns, so each column is copied once for a tile of {}.",
                    loops[2].statement, array.label, top.name));
    draft = trial;
    return true;
  }
  return false;
}

} // namespace

std::optional<Tracked> tileForReuse(Draft& draft, const std::vector<Tracked>& nest) {
  constexpr long shortest = 64;
  const Survey& survey = draft.survey();
  const LoopRef top = draft.find(nest.front());
  const Placement& main = survey.mainOf(top);
  const auto cache = static_cast<double>(draft.goal().target.secondCache);
  const bool reuses =
      std::ranges::any_of(survey.statementOf(main).accesses, [&](const Access& own) {
        return survey.stride(main, own, top) == Stride::Zero &&
               survey.bytesOf(draft.state().program->array(own.array)) > cache;
      });
  const bool strided = survey.largeStrides(draft.find(nest.back())) > 0;
  if (std::ranges::count_if(nest, [&](const Tracked& loop) {
        return survey.length(draft.find(loop)) >= shortest;
      }) < 2)
    return std::nullopt;
  const double share = shareOf(draft, nest.front());
  if (!draft.choices().whether(question("tile", nest.front()), reuses || strided, share))
    return std::nullopt;
  std::vector<long> sizes(nest.size(), draft.choices().size("cache tile", 32, 4, 256, share));
  if (!strided)
    sizes.back() = draft.choices().size("row tile", 256, 32, 4096, share);
  if (!draft.take("tile", nest.front(), sizes))
    return std::nullopt;
  draft.note(fmt::format("{} is tiled, so that what it uses again stays in the cache.",
                         nest.front().statement));
  return draft.madeAround(nest.front()).front();
}

bool keepColumns(Draft& draft, const Tracked& top) {
  const bool perfect = std::ssize(perfectNest(draft.state().tree, draft.find(top))) ==
                       draft.survey().depth(draft.find(top));
  const Access* access = perfect ? nullptr : revisited(draft, top);
  if (!access)
    return false;
  const Array& array = draft.state().program->array(access->array);
  // An update that may be reordered runs in vectors along a packed column, and needs no strips.
  const Survey& survey = draft.survey();
  const bool reorders =
      reorderableReduction(survey.statementOf(survey.mainOf(draft.find(top)))).has_value();
  for (const auto keep : reorders ? std::array{withPackedColumns, inStrips}
                                  : std::array{inStrips, withPackedColumns}) {
    if (Draft trial = draft; keep(trial, top, array)) {
      draft = trial;
      return true;
    }
  }
  return false;
}

} // namespace espalier::planner
