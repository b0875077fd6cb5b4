#include "api/compiled_region.h"

#include "api/espalier/results.h"
#include "core/measure/build_cache.h"
#include "core/model/isl_context.h"
#include "core/target/executor.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <dlfcn.h>

namespace espalier {
namespace {

/// A function that calls the export. It leaves the caller's own number of threads as it was.
std::string entryFor(const CallContract& contract) {
  return fmt::format(R"(
int omp_get_max_threads(void);
void omp_set_num_threads(int);

__attribute__((visibility("default")))
void espalier_call(void **espalier_variables, int espalier_threads) {{
#ifdef _OPENMP
  const int espalier_before = omp_get_max_threads();
  omp_set_num_threads(espalier_threads);
#endif
  {}({});
#ifdef _OPENMP
  omp_set_num_threads(espalier_before);
#endif
}}
)",
                     contract.function, fmt::join(argumentsFromAddresses(contract), ", "));
}

BuildJob libraryJob(const Input& input, const Target& target, const std::string& code,
                    const char* openMp) {
  BuildJob job{"the region", target.program, {"region.c"}, {{"region.c", code}}};
  // These change what the user's expressions mean.
  for (const char* flag : {"-fwrapv", "-funsigned-char", "-fno-math-errno"})
    if (std::ranges::count(input.flags, flag) > 0)
      job.arguments.emplace_back(flag);
  job.arguments.insert(job.arguments.end(), target.flags.begin(), target.flags.end());
  // The caller's arrays may be views of the same bytes with other types.
  job.arguments.insert(job.arguments.end(),
                       {openMp, "-fno-strict-aliasing", "-w", "-shared", "-fPIC",
                        "-fvisibility=hidden", "-Wl,-Bsymbolic", "-lm"});
  return job;
}

/// The library stays loaded, as OpenMP's threads may be in it.
void* loadEntry(const Built& built) {
  void* library = dlopen(built.path.c_str(), RTLD_NOW | RTLD_LOCAL);
  void* entry = library != nullptr ? dlsym(library, "espalier_call") : nullptr;
  if (entry == nullptr)
    throw RunError(fmt::format("cannot load the compiled region: {}. If it calls a library, add "
                               "that to the flags",
                               dlerror()));
  return entry;
}

} // namespace

api::Kernel::Implementation::Implementation(Engine& engine, const Steps& steps,
                                            const ExportRequest& request, bool checkIndices,
                                            const Cancel& cancel) {
  const std::string code = exportText(engine, steps, request, cancel);
  const State original = engine.state({}, cancel);
  const State state = engine.state(steps, cancel);
  const Target target = targetFor(request.settings);
  std::optional<Rehearsal> rehearsal;
  runLimited(cancel, engine.timeLimit(), [&] {
    contract = contractOf(original, state);
    dataDecide = std::ranges::any_of(
        contract.slots, [](const CallContract::Slot& slot) { return !slot.shown.checked; });
    const bool certain =
        std::ranges::all_of(contract.reaches, &CallContract::Reach::certain) &&
        std::ranges::all_of(
            contract.region->assumptions, [](const std::string& set) { return set.empty(); },
            &AssumptionDescription::condition);
    if (checkIndices && (dataDecide || !certain) && canRehearse(*original.program))
      rehearsal = rehearsalOf(contract, original, target);
  });
  const bool complete = rehearsal && rehearsal->complete;
  acceptsDoubt = complete || !checkIndices;
  for (const CallContract::Slot& slot : contract.slots)
    if (slot.given)
      parameters.emplace_back(slot.shown).checked |= complete;

  threads = target.threads;
  const bool parallel = !engine.region().threading.shares.empty() ||
                        std::ranges::any_of(allLoops(state.tree), [&](const LoopRef& loop) {
                          return loopAt(state.tree, loop).parallel;
                        });
  std::vector<BuildJob> jobs = {libraryJob(engine.input(), target, code + entryFor(contract),
                                           parallel ? "-fopenmp" : "-fopenmp-simd")};
  if (rehearsal)
    jobs.push_back(libraryJob(engine.input(), target, rehearsal->code, "-fno-openmp"));
  const std::vector<Built> built = buildAll(*localExecutor(), jobs, cancel);
  entry = reinterpret_cast<decltype(entry)>(loadEntry(built.front()));
  if (rehearsal)
    rehearsalEntry = reinterpret_cast<RehearsalEntry>(loadEntry(built.back()));
}

const std::vector<api::KernelParameter>& api::Kernel::parameters() const {
  return self_->parameters;
}

std::map<std::string, api::Number>
api::Kernel::operator()(const std::vector<Argument>& arguments) const {
  try {
    CallFrame frame(self_->contract, arguments);
    const std::string doubt = self_->checks.check(frame);
    if (!doubt.empty() && !self_->acceptsDoubt)
      frame.refuse(doubt);
    if (self_->rehearsalEntry != nullptr && (self_->dataDecide || !doubt.empty())) {
      CallFrame spare(self_->contract, arguments);
      rehearse(self_->rehearsalEntry, self_->contract, spare);
    }
    self_->entry(frame.variables().data(), self_->threads);
    return frame.results();
  } catch (const espalier::Error& failure) {
    throw api::Error(failure.what());
  }
}

} // namespace espalier
