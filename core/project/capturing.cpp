#include "core/project/capturing.h"

#include "core/measure/sizer.h"
#include "core/model/isl_context.h"
#include "core/model/state.h"
#include "core/project/preloads.h"
#include "core/project/probes.h"
#include "core/project/shapes.h"
#include "core/target/compiler.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <filesystem>
#include <fstream>
#include <list>

namespace espalier {
namespace {

namespace fs = std::filesystem;

/// These are those of runtime/capturing.c.
constexpr std::size_t mostSizes = 32;
constexpr std::size_t mostPlaces = 1024;

struct PlannedCall {
  CallShape shape;
  Sizes sizes;
  Footprints footprints;
  int folder = 0;
};

/// An array's bytes in the program's memory.
struct Extent {
  long begin = 0;
  long end = 0;
  std::size_t array = 0; ///< A position in CapturedCall::arrays.
};

/// Gives each array that overlaps others the first of them as its host.
void noteOverlaps(std::vector<Extent> extents, CapturedCall& call) {
  std::ranges::sort(extents, {}, [](const Extent& one) { return std::pair(one.begin, one.array); });
  Extent host;
  for (const Extent& extent : extents) {
    if (extent.begin >= host.end) {
      host = extent;
      continue;
    }
    call.arrays[extent.array].host = call.arrays[host.array].label;
    call.arrays[extent.array].offset = extent.begin - host.begin;
    host.end = std::max(host.end, extent.end);
  }
}

/// The fields of one array of structs lie among each other without overlapping.
void forgetFields(const std::vector<ProbedPlace>& places, CapturedCall& call) {
  const auto pointersOf = [&](const std::string& label) {
    return std::ranges::find(places, label, &Place::label)->pointers;
  };
  for (CapturedArray& array : call.arrays)
    if (!array.host.empty() && pointersOf(array.host) == pointersOf(array.label))
      array.host.clear();
}

/// One nest on its way from a probe to captured calls.
class Watch {
public:
  Watch(Nest& nest, int number, const Cancel& cancel)
      : nest_(nest), probe_{number, nest.workspace->input}, cancel_(cancel) {}

  Nest& nest() const { return nest_; }
  const Probe& probe() const { return probe_; }

  /// Finds a probe that compiles. Throws Error if there is none.
  void prepare(const std::function<std::string(const std::string& text)>& errorsIn) {
    if (!probe_.input->frontEnd().regionsInText)
      throw Error("only calls of C and C++ can be captured");
    const RegionDescription& region = probe_.input->file.regions.front();
    std::vector<std::vector<ProbedPlace>> choices;
    runLimited(cancel_, analysisSeconds, [&] {
      program_ = buildState(std::make_shared<RegionDescription>(region)).program;
      choices = {probedPlaces(*program_, true), probedPlaces(*program_, false), {}};
    });
    if (shapeParameters(region).size() > mostSizes || choices.front().size() > mostPlaces)
      throw Error("it has too many parameters or arrays");
    std::string errors;
    for (const std::vector<ProbedPlace>& places : choices) {
      probe_.places = places;
      try {
        errors = errorsIn(withProbes({probe_}));
      } catch (const Error& unnamed) {
        cancel_.throwIfRequested();
        errors = unnamed.what();
      }
      if (errors.empty())
        return;
    }
    throw Error("the code that records them does not compile: " + errors);
  }

  /// Chooses the calls to record, and returns their entries in the plan. Throws Error.
  std::string plan(ShapeCounts counts, int& folders) {
    total_ = counts.total;
    std::string refusal = "the run made no call that does any work";
    runLimited(cancel_, analysisSeconds, [&] {
      const Workload workload(program_);
      for (CallShape& shape : counts.shapes)
        shape.work = workload.instances(withProducts(sizesOf(shape)));
      for (const CallShape& shape : representatives(counts.shapes, mostCapturedCalls))
        try {
          const Sizer sizer(program_, *program_, sizesOf(shape));
          calls_.push_back(
              {shape, sizesOf(shape), workload.footprints(sizer.atScale(1)), folders++});
        } catch (const Error& unfit) {
          refusal = unfit.what();
        }
    });
    if (calls_.empty())
      throw Error(refusal);
    std::string entries;
    for (const PlannedCall& call : calls_)
      entries += entryOf(call);
    return entries;
  }

  /// Moves what the run recorded in `recorded` to a capture in `folder`, for the nest's workspace.
  void collect(const std::string& recorded, const std::string& folder) const {
    RunSettings& settings = nest_.workspace->settings;
    Capture capture{.folder = folder,
                    .function = program_->region->function,
                    .total = total_,
                    .compiler = settings.compiler};
    if (settings.programs.contains(settings.compiler))
      capture.program = fs::path(settings.programs.at(settings.compiler)).filename();
    fs::create_directories(folder);
    for (const PlannedCall& call : calls_)
      addCall(call, fmt::format("{}/{}", recorded, call.folder), capture);
    saveCapture(capture);
    settings.sizes = calls_.front().sizes;
    if (const int threads = calls_.front().shape.threads; settings.threads != 1)
      settings.threads = threads > 0 ? threads : program_->region->threading.team ? -threads : 1;
    settings.capture = std::make_shared<Capture>(std::move(capture));
  }

private:
  Sizes sizesOf(const CallShape& shape) const {
    Sizes sizes;
    for (std::size_t at = 0; const Parameter& parameter : shapeParameters(*program_->region))
      sizes[parameter.name] = shape.values.at(at++);
    return sizes;
  }

  Sizes withProducts(Sizes sizes) const {
    for (const Parameter& parameter : program_->region->parameters)
      if (!parameter.factors.empty())
        sizes[parameter.name] = productAt(parameter, sizes);
    return sizes;
  }

  static Box boxOf(const PlannedCall& call, const Place& place) {
    return place.rank == 0 ? Box() : call.footprints.boxes.at(place.array);
  }

  /// It takes the middle call of a shape, since the first often sees arrays that are still zero.
  std::string entryOf(const PlannedCall& call) const {
    std::vector<std::string> jobs;
    if (std::ranges::any_of(probe_.places, &ProbedPlace::traced))
      jobs.emplace_back("0 0 0 0");
    for (int job = 0; const ProbedPlace& place : probe_.places) {
      std::string line =
          fmt::format("{} {:d} {} {}", ++job, place.read, place.element.type.bytes(), place.rank);
      bool empty = false;
      for (const auto& [first, last] : boxOf(call, place)) {
        line += fmt::format(" {} {}", first, last);
        empty = empty || last < first;
      }
      if (!empty)
        jobs.push_back(line);
    }
    return fmt::format("{} {} {} {} {} {} {}\n{}\n", probe_.number, call.shape.values.size(),
                       fmt::join(call.shape.values, " "), call.shape.inOneProcess / 2 + 1,
                       call.folder, mostCapturedBytes, jobs.size(), fmt::join(jobs, "\n"));
  }

  void addCall(const PlannedCall& planned, const std::string& recorded, Capture& capture) const {
    CapturedCall call{planned.sizes, planned.shape.calls, planned.shape.weight};
    std::vector<Extent> extents;
    for (int job = 0; const ProbedPlace& place : probe_.places) {
      const std::string stem = fmt::format("{}/{}", recorded, ++job);
      CapturedArray array{place.label, place.element.type.name, boxOf(planned, place)};
      Extent extent{.array = call.arrays.size()};
      std::pair<long, long> rows;
      // A job that reached memory which the program does not have has left no such file.
      if (std::ifstream file(stem + ".box");
          !(file >> array.stored >> extent.begin >> extent.end >> rows.first >> rows.second))
        continue;
      if (place.rank > 0)
        array.box.front() = rows;
      if (array.stored)
        fs::rename(stem + ".data", capture.dataFile(capture.calls.size(), call.arrays.size()));
      extent.end += place.element.type.bytes();
      if (place.mayOverlap)
        extents.push_back(extent);
      call.arrays.push_back(array);
    }
    noteOverlaps(extents, call);
    forgetFields(probe_.places, call);
    capture.calls.push_back(call);
  }

  Nest& nest_;
  Probe probe_;
  Cancel cancel_;
  std::shared_ptr<const Program> program_;
  std::vector<PlannedCall> calls_;
  long total_ = 0;
};

/// Does `work` for each watch, and drops those for which it fails.
void keepWorking(std::list<Watch>& watches, const Cancel& cancel,
                 const std::function<void(Watch&)>& work) {
  watches.remove_if([&](Watch& watch) {
    try {
      work(watch);
      return false;
    } catch (const Error& failure) {
      cancel.throwIfRequested();
      watch.nest().whyNotCaptured = failure.what();
      return true;
    }
  });
}

Sources probedSources(const std::list<Watch>& watches) {
  std::map<std::string, std::vector<Probe>> probes;
  for (const Watch& watch : watches)
    probes[watch.nest().file].push_back(watch.probe());
  Sources sources;
  for (const auto& [file, inFile] : probes)
    sources[file] = withProbes(inFile);
  return sources;
}

} // namespace

void captureCalls(const std::vector<Nest*>& nests, const Project& project,
                  const Compilations& compilations, ProjectCopy& copy, const Progress& progress) {
  std::list<Watch> watches;
  for (Nest* nest : nests)
    watches.emplace_back(*nest, static_cast<int>(watches.size()), copy.cancel());
  keepWorking(watches, copy.cancel(), [&](Watch& watch) {
    progress("Preparing to capture " + watch.nest().place(), 0);
    const std::string file = copy.path() + '/' + watch.nest().file;
    const Workspace& workspace = *watch.nest().workspace;
    // A header that has loaded also compiles alone.
    Compilation alone{copy.path(), programFor(workspace.settings, copy.machine())};
    for (const std::string& flag : workspace.input->flags)
      alone.flags.push_back(copy.inCopy(flag));
    watch.prepare([&](const std::string& text) {
      return compilerErrors(file, copy.inCopy(text),
                            compilations.contains(file) ? compilations.at(file) : alone, copy);
    });
  });
  if (watches.empty())
    return;

  const std::string folder = copy.scratch() + "/recorded";
  copy.machine().put(folder, {{"/", ""}});
  try {
    progress("Building with probes", 0);
    copy.build(withDebugLines({"the build with probes", project.build}, copy, "-w"),
               probedSources(watches));
    progress("Counting calls", 0);
    const ShellLine run = withCapturing({"the run with probes", project.run}, copy, folder);
    copy.run(run);
    std::map<int, ShapeCounts> counts = readShapes(folder);
    std::string plan;
    int folders = 0;
    keepWorking(watches, copy.cancel(),
                [&](Watch& watch) { plan += watch.plan(counts[watch.probe().number], folders); });
    copy.machine().put(folder, {{"plan", plan}});
    progress("Capturing calls", 0);
    if (!watches.empty())
      copy.run(run);
  } catch (const CommandFailed& failure) {
    for (const Watch& watch : watches)
      watch.nest().whyNotCaptured = "see " + watches.front().nest().place();
    watches.front().nest().whyNotCaptured = failure.what();
    return;
  }
  for (const Watch& watch : watches)
    watch.collect(folder, copy.machine().makeScratchFolder());
}

} // namespace espalier
