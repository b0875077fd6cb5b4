#include "core/project/ranking.h"

#include "core/load/c_input.h"
#include "core/load/files.h"
#include "core/load/flags.h"
#include "core/load/worker.h"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include <filesystem>

namespace espalier {
namespace {

/// A file or loop with a smaller share of the samples is not worth reading.
constexpr double leastShare = 0.005;
constexpr std::size_t mostNests = 40;

struct SourceLoop {
  std::string file;
  std::string function;
  Lines lines;
  std::string unit;    ///< The compiled file that is or includes `file`.
  std::string failure; ///< Why that cannot be read. The loop then stands for a whole function.
  long samples = 0;
};

bool holds(const Lines& outer, const Lines& inner) {
  return outer.first <= inner.first && inner.last <= outer.last;
}

class Ranker {
public:
  Ranker(const Samples& samples, const Compilations& compilations, const ProjectCopy& copy,
         const Progress& progress)
      : samples_(samples), compilations_(compilations), copy_(copy), progress_(progress) {}

  std::vector<Nest> rank() {
    for (const auto& [stack, count] : samples_.counts)
      if (const auto unit = unitIn(stack.begin(), stack.end()))
        weights_[*unit] += count;
    for (const auto& [stack, count] : samples_.counts)
      if (SourceLoop* loop = loopOf(stack, count))
        loop->samples += count;

    std::vector<const SourceLoop*> hottest;
    for (const auto& [file, loops] : loops_)
      for (const SourceLoop& loop : loops)
        if (loop.samples > 0)
          hottest.push_back(&loop);
    std::ranges::sort(hottest, std::greater(), &SourceLoop::samples);
    for (const SourceLoop* loop : hottest)
      credit(*loop);
    std::ranges::sort(nests_, std::greater(), &Nest::share);
    return nests_;
  }

private:
  using Frame = CallStack::const_iterator;

  double shareOf(long count) const {
    return static_cast<double>(count) / static_cast<double>(samples_.total);
  }

  std::string relative(const std::string& file) const {
    return file.substr(copy_.path().size() + 1);
  }

  /// A header's code belongs to the nearest compiled file among its callers.
  std::optional<std::string> unitIn(Frame frame, Frame end) const {
    const auto found = std::find_if(
        frame, end, [&](const SourcePlace& place) { return compilations_.contains(place.file); });
    return found == end ? std::nullopt : std::optional(found->file);
  }

  SourceLoop* loopOf(const CallStack& stack, long count) {
    for (Frame frame = stack.begin(); frame != stack.end(); ++frame) {
      if (const auto unit = unitIn(frame, stack.end());
          unit && shareOf(std::max(weights_[*unit], count)) >= leastShare)
        listLoops(*unit);
      // The samples of a file that was not read may well lie in its own loops.
      if (compilations_.contains(frame->file) && !failures_.contains(frame->file))
        return nullptr;
      if (SourceLoop* loop = loopAt(*frame))
        return loop;
    }
    return nullptr;
  }

  SourceLoop* loopAt(const SourcePlace& place) {
    std::vector<SourceLoop>& loops = loops_[place.file];
    if (const auto failed = failures_.find(place.file);
        failed != failures_.end() && !failed->second.empty()) {
      const auto known = std::ranges::find(loops, place.function, &SourceLoop::function);
      return known != loops.end() ? &*known
                                  : &loops.emplace_back(SourceLoop{place.file,
                                                                   place.function,
                                                                   {place.line, place.line},
                                                                   place.file,
                                                                   failed->second});
    }
    SourceLoop* innermost = nullptr;
    for (SourceLoop& loop : loops)
      if (holds(loop.lines, {place.line, place.line}) &&
          (innermost == nullptr || holds(innermost->lines, loop.lines)))
        innermost = &loop;
    return innermost;
  }

  /// With the user's own text, unless the build makes the file.
  LoadRequest requestFor(const std::string& file, const std::string& unit) const {
    return {.path = file,
            .text = readIfPresent(copy_.inFolder(file)).value_or(readFile(file)),
            .flags = allowedFlags(compilations_.at(unit).flags),
            .stored = std::make_shared<Input>()}; // So that no other database adds flags.
  }

  void listLoops(const std::string& unit) {
    if (!failures_.try_emplace(unit).second)
      return;
    progress_("Reading " + relative(unit), 0);
    try {
      const LoadRequest request = requestFor(unit, unit);
      if (!isCompiled(unit))
        return listRegions(request);
      const Input source{.path = unit, .text = *request.text, .flags = request.flags};
      const nlohmann::json listed =
          askWorker(sourceRequest("listLoops", source, nullptr), unit, copy_.cancel());
      std::map<std::string, std::vector<SourceLoop>> found;
      for (const nlohmann::json& loop : listed.at("loops")) {
        const std::string file =
            std::filesystem::weakly_canonical(loop.at("file").get<std::string>());
        found[file].push_back(
            {file, loop.at("function"), {loop.at("first"), loop.at("last")}, unit});
      }
      for (auto& [file, loops] : found)
        if (loops_[file].empty())
          loops_[file] = std::move(loops);
    } catch (const InputError& failure) {
      failures_[unit] = copy_.inFolder(failure.what());
    }
  }

  /// Fortran is read as IR, which tells only where a loop starts if it is left out.
  void listRegions(const LoadRequest& request) {
    const std::shared_ptr<const Input> input = load(request, copy_.cancel());
    std::vector<SourceLoop>& loops = loops_[request.path];
    for (const RegionDescription& region : input->file.regions)
      loops.push_back({request.path, region.function, region.lines, request.path});
    for (const RejectedLoop& loop : input->file.rejected)
      loops.push_back({request.path, loop.function, {loop.line, loop.line}, request.path});
  }

  void credit(const SourceLoop& loop) {
    auto known = std::ranges::find_if(nests_, [&](const Nest& nest) {
      return nest.file == relative(loop.file) && holds(nest.lines, loop.lines) &&
             (nest.workspace || nest.lines.first == chainAround(loop).first);
    });
    if (known == nests_.end()) {
      if (shareOf(loop.samples) < leastShare || nests_.size() == mostNests)
        return;
      known = nests_.insert(nests_.end(), nestAround(loop));
    }
    known->share += shareOf(loop.samples);
  }

  /// The outermost loop that holds no other loops than those that lead to this one, or lie in it.
  Lines chainAround(const SourceLoop& loop) const {
    const std::vector<SourceLoop>& loops = loops_.at(loop.file);
    Lines chain = loop.lines;
    for (const SourceLoop& outer : loops)
      if (holds(outer.lines, chain) && std::ranges::all_of(loops, [&](const SourceLoop& other) {
            return !holds(outer.lines, other.lines) || holds(other.lines, loop.lines) ||
                   holds(loop.lines, other.lines);
          }))
        chain = outer.lines;
    return chain;
  }

  Nest nestAround(const SourceLoop& loop) const {
    Nest nest{.file = relative(loop.file), .function = loop.function, .lines = chainAround(loop)};
    const auto refused = [&](const std::string& reason, const char* advice, const char* cause) {
      nest.rejection = {loop.function, loop.lines.first, reason, advice, cause};
      return nest;
    };
    if (!loop.failure.empty())
      return refused("its file cannot be read: " + loop.failure, "", "unreadable-file");
    if (languageOf(loop.file) != languageOf(loop.unit))
      return refused(
          "it is in a header, which is read as C++ only if its name ends in .hpp",
          "Move its function into a source file, or end the name of a C++ header in .hpp.",
          "in-header");
    progress_("Loading " + nest.place(), 0);
    try {
      LoadRequest request = requestFor(loop.file, loop.unit);
      request.line = loop.lines.first;
      const std::shared_ptr<const Input> input = load(request, copy_.cancel());
      const FileDescription& found = input->file;
      if (found.regions.empty() && found.rejected.empty())
        return refused("the reader does not search its function", "", "not-searched");
      if (found.regions.empty()) {
        nest.rejection = found.rejected.back();
        return nest;
      }
      nest.workspace = {.input = inFolder(*input),
                        .settings = settingsOf(compilations_.at(loop.unit), copy_),
                        .standsAlone = true};
      if (input->frontEnd().hasModule)
        nest.workspace->settings.compiler = Compiler::Clang;
      nest.function = found.regions.front().function;
      nest.lines = found.regions.front().lines;
      return nest;
    } catch (const InputError& failure) {
      return refused("its file cannot be read: " + copy_.inFolder(failure.what()), "",
                     "unreadable-file");
    }
  }

  std::shared_ptr<const Input> inFolder(Input input) const {
    input.path = copy_.inFolder(input.path);
    for (std::vector<std::string>* texts : {&input.flags, &input.sources, &input.notes})
      for (std::string& text : *texts)
        text = copy_.inFolder(text);
    for (StoredFile& header : input.file.headers)
      header = {copy_.inFolder(header.path), copy_.inFolder(header.text)};
    if (input.origin)
      input.origin->path = copy_.inFolder(input.origin->path);
    return std::make_shared<Input>(std::move(input));
  }

  const Samples& samples_;
  const Compilations& compilations_;
  const ProjectCopy& copy_;
  const Progress& progress_;
  std::map<std::string, long> weights_;                  ///< The samples of each compiled file.
  std::map<std::string, std::vector<SourceLoop>> loops_; ///< By file.
  /// For each compiled file that was read: why that failed, or nothing.
  std::map<std::string, std::string> failures_;
  std::vector<Nest> nests_;
};

} // namespace

std::vector<Nest> rankNests(const Samples& samples, const Compilations& compilations,
                            const ProjectCopy& copy, const Progress& progress) {
  return Ranker(samples, compilations, copy, progress).rank();
}

} // namespace espalier
