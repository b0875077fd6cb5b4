#include "api/compiled_region.h"

#include "api/espalier/results.h"
#include "core/lower/region_function.h"
#include "core/measure/build_cache.h"
#include "core/model/expr_text.h"
#include "core/model/isl_context.h"
#include "core/target/executor.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <dlfcn.h>

namespace espalier {
namespace {

/// A function that calls the export. It leaves the caller's own number of threads as it was.
std::string entryFor(const CallContract& contract) {
  std::vector<std::string> arguments;
  for (int at = 0; const CallContract::Slot& slot : contract.slots) {
    const Type& type = slot.variable.type;
    const std::string cast =
        isPassedByAddress(slot.variable)
            ? ""
            : fmt::format("*({} *)", type.isPointer() ? "void *" : declarationOf(type));
    arguments.push_back(fmt::format("{}espalier_variables[{}]", cast, at++));
  }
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
                     contract.function, fmt::join(arguments, ", "));
}

BuildJob libraryJob(const Input& input, const Target& target, std::string code, bool threads) {
  BuildJob job{
      "the transformed code", target.program, {"region.c"}, {{"region.c", std::move(code)}}};
  // These change what the user's expressions mean.
  for (const char* flag : {"-fwrapv", "-funsigned-char", "-fno-math-errno"})
    if (std::ranges::count(input.flags, flag) > 0)
      job.arguments.emplace_back(flag);
  job.arguments.insert(job.arguments.end(), target.flags.begin(), target.flags.end());
  // The caller's arrays may be views of the same bytes with other types.
  job.arguments.insert(job.arguments.end(),
                       {threads ? "-fopenmp" : "-fopenmp-simd", "-fno-strict-aliasing", "-w",
                        "-shared", "-fPIC", "-fvisibility=hidden", "-Wl,-Bsymbolic", "-lm"});
  return job;
}

} // namespace

api::Kernel::Implementation::Implementation(Engine& engine, const Steps& steps,
                                            const ExportRequest& request, const Cancel& cancel) {
  const std::string code = exportText(engine, steps, request, cancel);
  const State original = engine.state({}, cancel);
  const State state = engine.state(steps, cancel);
  runLimited(cancel, engine.timeLimit(), [&] { contract = contractOf(original, state); });
  for (const CallContract::Slot& slot : contract.slots)
    if (slot.given)
      parameters.push_back(slot.shown);

  const Target target = targetFor(request.settings);
  threads = target.threads;
  const bool parallel = !engine.region().threading.shares.empty() ||
                        std::ranges::any_of(allLoops(state.tree), [&](const LoopRef& loop) {
                          return loopAt(state.tree, loop).parallel;
                        });
  const BuildJob job = libraryJob(engine.input(), target, code + entryFor(contract), parallel);
  const std::string path = buildAll(*localExecutor(), {job}, cancel).front().path;
  void* library = dlopen(path.c_str(), RTLD_NOW | RTLD_LOCAL);
  if (library != nullptr)
    entry = reinterpret_cast<decltype(entry)>(dlsym(library, "espalier_call"));
  if (entry == nullptr)
    throw RunError(fmt::format("cannot load the compiled region: {}. If it calls a library, add "
                               "that to the flags",
                               dlerror()));
}

const std::vector<api::KernelParameter>& api::Kernel::parameters() const {
  return self_->parameters;
}

std::map<std::string, api::Number>
api::Kernel::operator()(const std::vector<Argument>& arguments) const {
  try {
    CallFrame frame(self_->contract, arguments);
    self_->checks.check(frame);
    self_->entry(frame.variables().data(), self_->threads);
    return frame.results();
  } catch (const espalier::Error& failure) {
    throw api::Error(failure.what());
  }
}

} // namespace espalier
