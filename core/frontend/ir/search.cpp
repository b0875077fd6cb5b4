#include "core/frontend/ir/search.h"

#include "core/frontend/ir/debug_info.h"
#include "core/frontend/ir/describe.h"
#include "core/frontend/ir/normalize.h"
#include "core/frontend/ir/rejections.h"

#include <llvm/Transforms/Utils/PromoteMemToReg.h>

namespace espalier::ir {
namespace {

bool holdsLine(const Loop& loop, const Places& places, int line) {
  const Lines lines = places.of(loop);
  return lines.first <= line && line <= lines.last;
}

class Search {
public:
  Search(Function& function, const Places& places, int line)
      : function_(function), places_(places), line_(line), analyses_(function),
        loops_(analyses_.loops.getLoopsInPreorder()) {
    for (const BasicBlock* block : ReversePostOrderTraversal(&function))
      order_.emplace(block, order_.size());
  }

  FunctionReading run() {
    if (line_ == 0) {
      cover(*analyses_.regions.getTopLevelRegion());
    } else {
      erase_if(loops_, [&](const Loop* loop) { return !holdsLine(*loop, places_, line_); });
      coverNest(*analyses_.regions.getTopLevelRegion());
    }
    const std::optional<std::string> optimized = adviceOnOptimized(function_);
    for (const Loop* loop : loops_) {
      if (any_of(reading_.regions,
                 [&](const FoundRegion& region) { return region.stretch.contains(loop); }))
        continue;
      const Unsupported why =
          reasons_.contains(loop) ? reasons_.at(loop) : notEnclosed(*loop, places_);
      reading_.rejected.push_back({functionName(function_), places_.of(*loop).first, why.what(),
                                   optimized.value_or(why.advice), why.cause});
    }
    if (optimized)
      for (FoundRegion& region : reading_.regions)
        region.description.note = "Its loops are not the source's: " + *optimized + ".";
    return std::move(reading_);
  }

private:
  /// The reason for a failure is kept only for a single part, whose loops are the ones at fault.
  std::optional<FoundRegion> attempt(ArrayRef<const Region*> parts,
                                     ErrorPaths errorPaths = ErrorPaths::Refuse) {
    const std::optional<Stretch> stretch =
        Stretch::between(parts.front()->getEntry(), parts.back()->getExit());
    if (!stretch)
      return {};
    try {
      return FoundRegion{*stretch, errorPaths,
                         describeRegion(*stretch, analyses_, places_, errorPaths)};
    } catch (const Unsupported& why) {
      if (parts.size() == 1 && errorPaths == ErrorPaths::Refuse)
        for (const Loop* loop : loops_)
          if (stretch->contains(loop))
            reasons_.insert_or_assign(loop, why);
      return {};
    }
  }

  /// Assuming that no assertion fails is worth it only if every loop still runs.
  std::optional<FoundRegion> attemptWithoutErrorPaths(const Region* part) {
    if (none_of(part->blocks(), [](const BasicBlock* block) {
          return any_of(*block, [](const Instruction& instruction) {
            return isa<UnreachableInst>(instruction) ||
                   (isa<CallInst>(instruction) && !isa<IntrinsicInst>(instruction));
          });
        }))
      return {};
    std::optional<FoundRegion> found = attempt(part, ErrorPaths::AssumeAway);
    return found && loopsIn(found->description.tree) == found->description.loops ? found
                                                                                 : std::nullopt;
  }

  static int loopsIn(const NodeDescription& node) {
    int count = node.loops.size();
    for (const NodeDescription& child : node.children)
      count += loopsIn(child);
    return count;
  }

  std::vector<const Region*> partsWithLoops(const Region& region) const {
    std::vector<const Region*> parts;
    for (const std::unique_ptr<Region>& part : region)
      if (any_of(loops_, [&](const Loop* loop) { return part->contains(loop); }))
        parts.push_back(part.get());
    std::ranges::sort(parts, {}, [&](const Region* part) { return order_.at(part->getEntry()); });
    return parts;
  }

  /// How many of the parts run one after the other, whatever happens.
  size_t lengthOfRun(ArrayRef<const Region*> parts) const {
    size_t length = 1;
    while (length < parts.size() &&
           Stretch::between(parts.front()->getEntry(), parts[length]->getExit()))
      ++length;
    return length;
  }

  void cover(const Region& region) {
    const std::vector<const Region*> all = partsWithLoops(region);
    const Region* lastTriedWhole = nullptr;
    for (ArrayRef<const Region*> parts = all; !parts.empty();) {
      const size_t longest = lengthOfRun(parts);
      std::optional<FoundRegion> found;
      size_t length = longest;
      if (longest > 1 && std::exchange(lastTriedWhole, parts[longest - 1]) != parts[longest - 1])
        found = attempt(parts.take_front(longest));
      if (!found)
        for (length = 0; length < longest; ++length) {
          std::optional<FoundRegion> longer = attempt(parts.take_front(length + 1));
          if (!longer)
            break;
          found = std::move(longer);
        }
      if (!found)
        found = attemptWithoutErrorPaths(parts.front());
      if (found)
        reading_.regions.push_back(std::move(*found));
      else
        cover(*parts.front());
      parts = parts.drop_front(std::max<size_t>(length, 1));
    }
  }

  /// Takes the outermost of the loops that can be modelled, without the code around it.
  void coverNest(const Region& region) {
    const std::vector<const Region*> parts = partsWithLoops(region);
    if (parts.empty())
      return;
    const Region* part = parts.front();
    const Loop* outermost =
        *find_if(loops_, [&](const Loop* loop) { return part->contains(loop); });
    std::optional<FoundRegion> found;
    if (none_of(*part, [&](const auto& inner) { return inner->contains(outermost); })) {
      found = attempt(part);
      found = found ? found : attemptWithoutErrorPaths(part);
    }
    if (found)
      reading_.regions.push_back(std::move(*found));
    else
      coverNest(*part);
  }

  Function& function_;
  const Places& places_;
  int line_;
  Analyses analyses_;
  SmallVector<Loop*> loops_;
  std::map<const BasicBlock*, int> order_;
  std::map<const Loop*, Unsupported> reasons_;
  FunctionReading reading_;
};

/// As a compiler leaves it that does not optimise.
bool keepsVariablesInMemory(const Function& function) {
  return any_of(function.getEntryBlock(), [](const Instruction& instruction) {
    return isa<AllocaInst>(instruction) && isAllocaPromotable(cast<AllocaInst>(&instruction));
  });
}

/// Lower is better.
std::tuple<size_t, size_t, size_t> costOf(const FunctionReading& reading) {
  size_t arrays = 0;
  for (const FoundRegion& region : reading.regions)
    arrays += region.description.arrays.size();
  return {reading.rejected.size(), reading.regions.size(), arrays};
}

FunctionReading searchNormalized(Function& function, const Places& places, int line) {
  normalize(function);
  FunctionReading reading = Search(function, places, line).run();
  reading.normalized = true;
  return reading;
}

} // namespace

FunctionReading readFunction(Function& function, const Places& places, int line) {
  if (keepsVariablesInMemory(function) || isFortran(*function.getParent()))
    return searchNormalized(function, places, line);
  FunctionReading given = Search(function, places, line).run();
  const bool passesValues = any_of(given.regions, [](const FoundRegion& region) {
    return any_of(region.description.arrays,
                  [](const ArrayDescription& array) { return array.variable.empty(); });
  });
  if (given.rejected.empty() && given.regions.size() <= 1 && !passesValues)
    return given;

  ValueToValueMapTy copies;
  Function* trial = CloneFunction(&function, copies);
  const std::string name = function.getName().str();
  function.setName("");
  trial->setName(name);
  trial->setComdat(function.getComdat());
  function.replaceAllUsesWith(trial);
  FunctionReading tidy = searchNormalized(*trial, places, line);
  const bool better =
      costOf(tidy) < costOf(given) || (tidy.regions.empty() && given.regions.empty());
  Function* kept = better ? trial : &function;
  Function* dropped = better ? &function : trial;
  dropped->replaceAllUsesWith(kept);
  dropped->eraseFromParent();
  kept->setName(name);
  return better ? tidy : given;
}

std::vector<Function*> functionsWithLoops(Module& module, const Places& places, int line) {
  std::vector<Function*> functions;
  for (Function& function : module) {
    if (function.isDeclaration() || isSystemFunction(function))
      continue;
    SmallVector<std::pair<const BasicBlock*, const BasicBlock*>> backEdges;
    FindFunctionBackedges(function, backEdges);
    if (backEdges.empty())
      continue;
    const DominatorTree dominators(function);
    if (line == 0 || any_of(LoopInfo(dominators),
                            [&](const Loop* loop) { return holdsLine(*loop, places, line); }))
      functions.push_back(&function);
  }
  return functions;
}

} // namespace espalier::ir
