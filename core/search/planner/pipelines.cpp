// Nests in a row that hand whole images on to each other, in arrays that nothing reads afterwards.

#include "core/search/planner/passes.h"

#include <fmt/ranges.h>

namespace espalier::planner {
namespace {

/// Arrays by name, in the order in which they are first written.
using Images = std::vector<std::string>;

/// Adds those that the loop writes, which are dead after the region and too large for the cache.
void addImages(const Draft& draft, const Tracked& loop, Images& images) {
  const Survey& survey = draft.survey();
  for (const Placement* one : survey.inside(draft.find(loop)))
    for (const Access& access : survey.statementOf(*one).accesses)
      if (const Array& array = survey.state().program->array(access.array);
          access.writes() && !array.liveOut && !array.temporary && array.rank() > 0 &&
          std::ranges::count(images, array.name) == 0 &&
          survey.bytesOf(array) > static_cast<double>(draft.goal().target.secondCache))
        images.push_back(array.name);
}

bool touches(const Draft& draft, const Tracked& loop, const std::string& array) {
  return std::ranges::any_of(draft.survey().inside(draft.find(loop)), [&](const Placement* one) {
    return std::ranges::count(draft.survey().statementOf(*one).accesses, array, &Access::array) !=
           0;
  });
}

/// Whether the nest does so little with each byte that memory bounds it, row after row.
bool isStage(const Draft& draft, const Tracked& loop) {
  constexpr double mostInstancesPerByte = 8;
  const Survey& survey = draft.survey();
  const LoopRef own = draft.find(loop);
  const auto walksNoWorse = [&](const LoopRef& inner) {
    return inner != own && survey.largeStrides(inner) <= survey.largeStrides(own);
  };
  return survey.work(own) < mostInstancesPerByte * survey.bytesIn(own) &&
         (survey.depth(own) == 1 ||
          std::ranges::any_of(Survey::loopsFrom(own, survey.mainOf(own)), walksNoWorse));
}

/// Whether one innermost loop reads the image, each element in just one of its iterations. Inlining
/// then repeats no work, once the compiler has merged equal expressions.
bool isReadOnce(const Draft& draft, const std::string& image) {
  const Survey& survey = draft.survey();
  std::optional<std::pair<std::vector<LoopRef>, isl::map>> first;
  for (const Placement* one : survey.order().below({})) {
    for (const Access& access : survey.statementOf(*one).accesses) {
      if (access.array != image || access.writes())
        continue;
      const std::vector<LoopRef> loops = loopsAbove(survey.state().tree, one->leaf);
      const isl::map read = access.relation.apply_domain(one->values(one->levels.size()));
      if (!first)
        first = {loops, read};
      if (loops != first->first || !read.is_equal(first->second))
        return false;
    }
  }
  if (!first)
    return false;
  // A loop around the pipeline makes the image anew in each iteration.
  std::vector<const Statement*> users;
  for (const Statement& statement : survey.state().program->statements)
    if (std::ranges::count(statement.accesses, image, &Access::array) != 0)
      users.push_back(&statement);
  const auto shared = static_cast<unsigned>(loopsAroundAll(survey.state().tree, users).size());
  return isl::manage(isl_map_project_out(first->second.copy(), isl_dim_in, 0, shared))
      .is_injective();
}

class Pipeline {
public:
  Pipeline(const Draft& draft, std::span<const Tracked> stages, Images images)
      : draft_(draft), stages_(stages.begin(), stages.end()), images_(std::move(images)),
        name_(stages.back()), share_(0) {
    for (const Tracked& stage : stages)
      share_ += shareOf(draft, stage);
  }

  std::optional<Draft> plan() {
    const bool inlined = inlineImages();
    if (!images_.empty()) {
      // A window ties each row to the one before, whereas overlapped tiles are independent.
      const bool overlap = draft_.choices().whether(
          question("overlap", name_),
          wantsThreads(draft_, stages_.back()) || depthOf(stages_.back()) == 1, share_ / 2);
      if (const std::optional<Draft> tiled = overlap ? inOverlappedTiles() : std::nullopt)
        return tiled;
      if (Draft fused = draft_; depthOf(stages_.back()) > 1 && slide(fused, stages_, images_))
        return fused;
    }
    if (!inlined)
      return std::nullopt;
    for (const Tracked& stage : stages_)
      improve(draft_, stage);
    return draft_;
  }

private:
  int depthOf(const Tracked& loop) const { return draft_.survey().depth(draft_.find(loop)); }

  static std::string labelsOf(const Draft& draft, const Images& images) {
    std::vector<std::string> labels;
    for (const std::string& image : images)
      labels.push_back(draft.state().program->array(image).label);
    return fmt::format("{}", fmt::join(labels, ", "));
  }

  bool inlineImages() {
    const Draft before = draft_;
    Images inlined;
    for (const std::string& image : images_)
      if (draft_.choices().whether("inline " + image, isReadOnce(draft_, image), share_ / 4) &&
          draft_.take("inline", image))
        inlined.push_back(image);
    if (inlined.empty())
      return false;
    draft_.note(fmt::format("The elements of {} are computed where they are read, and not stored.",
                            labelsOf(before, inlined)));
    std::erase_if(images_,
                  [&](const std::string& image) { return std::ranges::count(inlined, image); });
    std::vector<Tracked> left;
    for (const Tracked& stage : stages_) {
      for (const Placement* one : before.survey().inside(before.find(stage))) {
        if (const std::string& name = before.survey().statementOf(*one).name;
            draft_.state().program->findStatement(name)) {
          left.push_back(draft_.track(draft_.find(stage.around(name))));
          break;
        }
      }
    }
    stages_ = left;
    return true;
  }

  /// Fuses the stages, cuts the images to the rows in use, and improves the loops along the rows.
  bool slide(Draft& draft, const std::vector<Tracked>& stages, const Images& images) const {
    const Tracked& first = stages.front();
    const std::vector<LoopRef> around = loopsAround(draft.state().tree, draft.find(first));
    const auto top = around.empty() ? std::nullopt : std::optional(around.back());
    for (const Tracked& stage : stages | std::views::drop(1))
      if (!shiftAndFuse(draft, top, draft.find(first), draft.find(stage)))
        return false;
    const Draft fused = draft;
    Images folded;
    for (const std::string& image : images)
      if (draft.choices().whether("fold " + image, true, share_ / 16) &&
          draft.take("fold", image, first))
        folded.push_back(image);
    if (folded.empty())
      return false;
    draft.note(
        fmt::format("{} nests are fused, so that only a few rows of {} are kept, in the cache.",
                    stages.size(), labelsOf(fused, folded)));
    improveAll(draft, draft.loopsIn(first));
    return true;
  }

  /// Joins the copies of one loop that stand side by side, as those of one stage's images do.
  static void rejoin(Draft& draft, const Tracked& parent) {
    std::vector<Tracked> loops = draft.loopsIn(parent);
    for (std::size_t at = 1; at < loops.size();)
      if (loops[at].id == loops[at - 1].id && draft.take("fuse", loops[at - 1], loops[at]))
        loops.erase(loops.begin() + static_cast<long>(at));
      else
        ++at;
    for (const Tracked& loop : loops)
      rejoin(draft, loop);
  }

  /// Strips of rows for the threads to share, each of which computes the rows that it needs.
  std::vector<long> tileSizes() const {
    // At 64 rows, the two that a small stencil repeats cost 3%.
    constexpr long rows = 64;
    constexpr long elements = 2048; // Of a few signals, they fit the first cache.
    Choices& choices = draft_.choices();
    const LoopRef last = draft_.find(stages_.back());
    if (depthOf(stages_.back()) == 1)
      return {choices.size("signal tile", elements, 256, 32768, share_ / 2)};
    const long fair = draft_.survey().length(last) / (2L * draft_.goal().target.threads);
    std::vector<long> sizes = {
        choices.size("strip rows", std::clamp(fair, 8L, rows), 4, 512, share_ / 2)};
    if (perfectNest(draft_.state().tree, last).size() > 1)
      if (const long columns = choices.pick("strip columns", {0, 1024, 256}, share_ / 2))
        sizes.push_back(columns);
    return sizes;
  }

  std::optional<Draft> inOverlappedTiles() const {
    Draft draft = draft_;
    const Tracked& last = stages_.back();
    if (!draft.take("tile", last, tileSizes()))
      return std::nullopt;
    const std::vector<Tracked> tiles = draft.madeAround(last);
    Images buffers;
    for (const std::string& image : images_ | std::views::reverse) {
      // An image that another nest reads too would be computed twice.
      if (!draft.take("compute-at", image, tiles.back()) || draft.state().program->findArray(image))
        return std::nullopt;
      const auto& arrays = draft.state().program->arrays;
      buffers.insert(buffers.begin(),
                     std::ranges::find_if(arrays | std::views::reverse, [&](const Array& array) {
                       return array.name.starts_with(image + "_tile");
                     })->name);
    }
    // The stages that wrote nothing but images have moved into the tiles.
    for (const Tracked& stage : stages_)
      for (const Placement* one : draft_.survey().inside(draft_.find(stage)))
        if (std::ranges::count(
                loopsAroundAll(
                    draft.state().tree,
                    {&findStatement(draft.state(), draft_.survey().statementOf(*one).name)}),
                draft.find(tiles.back())) == 0)
          return std::nullopt;
    draft.note(fmt::format("Each tile of {} computes the part of {} that it needs, in the cache.",
                           last.statement, labelsOf(draft_, images_)));
    rejoin(draft, tiles.back());
    parallelize(draft, tiles.front());
    const std::vector<Tracked> stages = draft.loopsIn(tiles.back());
    if (Draft fused = draft; depthOf(last) > 1 &&
                             draft.choices().whether("slide in tiles", true, share_ / 4) &&
                             slide(fused, stages, buffers))
      return fused;
    for (const Tracked& stage : stages)
      improveAll(draft, depthOf(last) > 1 && !draft.loopsIn(stage).empty() ? draft.loopsIn(stage)
                                                                           : std::vector{stage});
    return draft;
  }

  Draft draft_;
  std::vector<Tracked> stages_;
  Images images_;
  Tracked name_; ///< For questions.
  double share_;
};

} // namespace

std::size_t fusePipeline(Draft& draft, std::span<const Tracked> siblings) {
  Images images;
  addImages(draft, siblings.front(), images);
  if (images.empty() || !isStage(draft, siblings.front()))
    return 0;
  std::size_t stages = 1;
  for (std::size_t next = 1; next < siblings.size() && isStage(draft, siblings[next]); ++next) {
    if (std::ranges::none_of(images, [&](const std::string& image) {
          return touches(draft, siblings[next], image);
        }))
      continue;
    for (; stages <= next; ++stages)
      addImages(draft, siblings[stages], images);
  }
  if (stages == 1)
    return 0;
  // What the last stage writes, or a later nest reads, leaves the pipeline.
  Images last;
  addImages(draft, siblings[stages - 1], last);
  std::erase_if(images, [&](const std::string& image) {
    return std::ranges::count(last, image) != 0 ||
           std::ranges::any_of(siblings.subspan(stages),
                               [&](const Tracked& later) { return touches(draft, later, image); });
  });
  const auto propose = [&](Draft& trial) {
    const std::optional<Draft> planned = Pipeline(trial, siblings.first(stages), images).plan();
    trial = planned.value_or(trial);
    return planned.has_value();
  };
  return !images.empty() &&
                 takeBest(draft, "pipeline", siblings.first(stages), {{"fusion", propose}})
             ? stages
             : 0;
}

} // namespace espalier::planner
